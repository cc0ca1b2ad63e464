import { posix } from 'node:path';
import type { FileAccess } from '../../part';
import { mention, risk, typeOf, use, WHY } from '../../table/effects';
import type { Arguments } from '../../table/flags';
import type { Inspect, Program, ProgramContext, Table } from '../../table/program';
import { runsNothing } from '../../table/rows';
import { remove, transfer } from '../files/writers';
import { findstr } from './findstr';
import { slashed, usePath } from './paths';

/** cmd's switches start with a slash, and may be joined as in `/s/q`. */
const SWITCH = /^(?:\/-?[a-z?](?::[^/]*)?)+$/i;

/** `switches` are joined, in lower case. */
type InspectCommand = (paths: string[], switches: string, context: ProgramContext) => void;

function withSwitches(inspectCommand: InspectCommand, more?: Program): Program {
  const inspect: Inspect = ({ words }, context) => {
    const paths = words.filter((word) => !SWITCH.test(word));
    const switches = words.filter((word) => SWITCH.test(word));
    inspectCommand(paths, switches.join('').toLowerCase(), context);
  };
  return { style: 'none', operands: 'text', ...more, inspect };
}

function onPaths(how: FileAccess, first = 0): Program {
  const inspect: InspectCommand = (paths, _, context) =>
    paths.slice(first).forEach((path) => usePath(context, path, how));
  return withSwitches(inspect, { readOnly: how === 'read' || how === 'name' });
}

function del(paths: string[], switches: string, context: ProgramContext): void {
  if (switches.includes('/s')) risk(context, 'del /s', WHY.REMOVES_TREES);
  remove(paths, switches.includes('/s'), context);
}

/** `a + b` joins files. A wildcard has become all that it matches, so the target is the last path. */
function copy(paths: string[], _: string, context: ProgramContext): void {
  const hasTarget = paths.length > 1 && !paths.at(-2)?.endsWith('+') && !paths.at(-1)?.startsWith('+');
  const sources = paths.slice(0, hasTarget ? -1 : undefined).flatMap((path) => path.match(/[^+]+/g) ?? []);
  const target = hasTarget ? paths.at(-1) : '.';
  for (const source of sources) transfer('copy', [source], target, context);
}

/** Their switches are whole words, and robocopy also takes them with a dash. */
function copyTree({ words }: Arguments, context: ProgramContext): void {
  const isSwitch = (word: string): boolean =>
    SWITCH.test(word) || (/^[/-][a-z][\w+-]*(?::|$)/i.test(word) && typeOf(context, word) !== 'folder');
  const switches = words.filter(isSwitch).map((word) => `/${word.slice(1)}`);
  const findSwitch = (pattern: RegExp): string | undefined => switches.find((word) => pattern.test(word));
  const [source = '', target = '.'] = words.filter((word) => !isSwitch(word));
  for (const path of [source, target]) usePath(context, path, 'name');
  // A switch can name a file, as `/EXCLUDE:` does.
  mention(
    context,
    switches.map((word) => word.replace(/^[^:]*:?/, '')),
  );
  transfer('copy', [source], target, context, true);
  const deletes = findSwitch(/^\/(?:mir|purge)$/i)?.toLowerCase();
  if (deletes) risk(context, `robocopy ${deletes}`, 'deletes files at the target');
  if (deletes) remove([target], true, context);
  if (findSwitch(/^\/move?$/i)) {
    risk(context, 'robocopy /move', 'deletes what it copies');
    transfer('move', [source], target, context, true);
  }
  if (findSwitch(/^\/job:/i)) risk(context, 'robocopy /job', WHY.ARGUMENTS_FROM_FILE);
  for (const word of switches) {
    const [, appends, log] = /^\/(?:(?:uni)?log|save)(\+?):(.+)/i.exec(word) ?? [];
    if (log) use(context, log, appends ? 'change' : 'overwrite');
  }
}

/** cmd's own commands. */
export const CMD: Table = {
  'type more': onPaths('read'),
  find: onPaths('read', 1),
  'dir cd|chdir pushd popd': onPaths('name'),
  'md|mkdir': onPaths('change'),
  'del|erase rd|rmdir': withSwitches(del, { neverSuggest: true }),
  copy: withSwitches(copy),
  move: withSwitches((paths, _, context) =>
    transfer('move', paths.slice(0, paths.length > 1 ? -1 : 1), paths.slice(1).at(-1) ?? '.', context),
  ),
  'ren|rename': withSwitches((paths, _, context) => {
    // A new name is in the item's own folder.
    for (const source of paths.slice(0, -1))
      transfer('move', [source], `${posix.dirname(slashed(source))}/${paths.at(-1) ?? ''}`, context, true);
  }),
  mklink: withSwitches(([link, target = ''], _, context) => transfer('link', [target], link, context, true)),
  'call start': {
    runs: 'wrapper',
    style: 'none',
    rewrite: ({ operands }) => operands.filter((word) => !/^(?:\/\w+)?$/.test(word)),
  },
  // These differ from the Unix programs of the same names.
  'set date time': runsNothing,
  'rem ver cls': { readOnly: true, operands: 'text', style: 'none' },
};

/** Programs that come with Windows. */
export const WINDOWS: Table = {
  findstr: { style: 'none', operands: 'text', inspect: findstr },
  // Unlike the Unix program, it unpacks its first file over its second.
  expand: withSwitches((paths, _, context) => {
    const files = paths.filter((path) => !path.startsWith('-'));
    transfer('copy', files.slice(0, files.length > 1 ? -1 : 1), files.slice(1).at(-1), context);
  }),
  'xcopy robocopy': { style: 'none', operands: 'text', inspect: copyTree },
  // Unlike the Unix program, it takes the file to write after `/O`.
  sort: {
    style: 'none',
    operands: 'text',
    inspect: ({ words }, context) =>
      words.forEach((word, at) => {
        const isOutput = /^(?:\/o\w*|-o|--output)$/i.test(words[at - 1] ?? '');
        if (!SWITCH.test(word)) usePath(context, word.replace(/^--output=/, ''), isOutput ? 'overwrite' : 'read');
      }),
  },
  where: withSwitches(() => undefined, { readOnly: ({ words }) => words.every((word) => /^[\w.*-]+$/.test(word)) }),
  runas: { runsAnything: true },
  format: { dangers: { mkfs: / [a-z]:\\? / } },
  netsh: {
    dangers: {
      'interface-down': /^ int\w* set int\w* .*disabled? /,
      'firewall-flush': /^ (?:adv)?firewall (?:reset|set .*(?:state off|disable)) /,
    },
  },
  net: {
    dangers: { passwd: /^ user \S+ [^/ ]/ },
    secrets: { when: { user: { operands: 1 }, use: { after: /^(?![/\\*]|[a-z]:$)/i } } },
  },
  'psexec signtool': { secrets: { flags: '-p /p' } },
  schtasks: { secrets: { flags: '/rp /RP /p /P' } },
};
