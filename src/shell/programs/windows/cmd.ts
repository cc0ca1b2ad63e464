import { posix } from 'node:path';
import { addSearch } from '../../search/search';
import { risk, use, WHY } from '../../table/effects';
import type { Inspect, OperandUse, Program, ProgramContext, Table } from '../../table/program';
import { runsNothing } from '../../table/rows';
import { remove, transfer } from '../files/writers';
import { nameFilter, slashed, usePath } from './powershell';

/** cmd's switches start with a slash, and may be joined as in `/s/q`. */
const SWITCH = /^(?:\/-?[a-z?](?::[^/]*)?)+$|^\/(?:mir|purge|move?)$/i;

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

function onPaths(how: OperandUse, first = 0): Program {
  const inspect: InspectCommand = (paths, _, context) =>
    paths.slice(first).forEach((path) => usePath(context, path, how));
  return withSwitches(inspect, { readOnly: how === 'read' || how === 'name' });
}

function del(paths: string[], switches: string, context: ProgramContext): void {
  if (switches.includes('/s')) risk(context, 'del /s', WHY.REMOVES_TREES);
  remove(paths, switches.includes('/s'), context);
}

/** cmd's own commands. */
export const CMD: Table = {
  'type more': onPaths('read'),
  find: onPaths('read', 1),
  'dir cd|chdir pushd popd': onPaths('name'),
  'md|mkdir': onPaths('change'),
  'del|erase rd|rmdir': withSwitches(del, { neverSuggest: true }),
  copy: withSwitches(([source = '', target = '.'], _, context) => transfer('copy', source.split('+'), target, context)),
  'move ren|rename': withSwitches(([source = '', target = '.'], _, context) =>
    transfer('move', [source], target, context),
  ),
  mklink: withSwitches(([link, target = ''], _, context) => transfer('link', [target], link, context, true)),
  'call start': {
    runs: 'wrapper',
    style: 'none',
    rewrite: ({ operands }) => operands.filter((word) => !/^(?:\/\w+)?$/.test(word)),
  },
  // These differ from the Unix programs of the same names.
  'set date time sort': runsNothing,
  'rem ver cls': { readOnly: true, operands: 'text', style: 'none' },
};

/** Programs that come with Windows. */
export const WINDOWS: Table = {
  findstr: withSwitches((paths, switches, context) => {
    const files = paths.slice(switches.includes('/c:') ? 0 : 1);
    for (const path of files) use(context, path, 'read');
    if (!switches.includes('/s')) return;
    // It tries the last name of each path in every folder below the rest of that path.
    const roots = new Set(files.map((path) => posix.dirname(slashed(path))));
    addSearch(context, { roots: [...roots], followsLinks: true, filter: nameFilter(files, context) });
  }),
  'xcopy robocopy': withSwitches(([source = '', target = '.'], switches, context) => {
    transfer('copy', [source], target, context, true);
    const [deletes] = /\/(?:mir|purge)/.exec(switches) ?? [];
    if (deletes) risk(context, `robocopy ${deletes}`, 'deletes files at the target');
    if (deletes) remove([target], true, context);
    if (switches.includes('/mov')) risk(context, 'robocopy /move', 'deletes what it copies');
    if (switches.includes('/mov')) transfer('move', [source], target, context, true);
  }),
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
