import type { Arguments } from '../../table/flags';
import {
  CONNECTS,
  type Program,
  risk,
  runScript,
  type ProgramContext,
  SHOWS_ENVIRONMENT,
  type Table,
  type OperandUse,
  use,
} from '../../table/program';
import { UNKNOWN } from '../../word';
import { remove, REMOVES_TREES, transfer } from '../files/writers';
import { listsChildItems, opensChildItems, searchesBelow } from '../listings';

interface Parameters {
  /** In lower case, and in full where they are known. */
  readonly switches: ReadonlySet<string>;
  readonly named: ReadonlyMap<string, readonly string[]>;
  readonly positional: readonly string[];
}

/** PowerShell takes any unambiguous start of a parameter's name. Switches come first, as they hide no operand. */
const SWITCHES = 'recurse force raw wait append nonewline whatif confirm passthru noclobber'.split(' ');
const VALUES = `path literalpath filepath destination value pattern filter include exclude encoding totalcount tail head
  itemtype type name newname target outfile infile uri erroraction depth context inputobject argumentlist first last
  destinationpath delimiter method body headers verb`.split(/\s+/);

/** An array's elements arrive as words with a comma between them. */
function parameters(words: readonly string[]): Parameters {
  const switches = new Set<string>();
  const named = new Map<string, string[]>();
  const positional: string[] = [];
  let [list, wanted] = [positional, false];
  for (const word of words) {
    const [, written, attached] = /^-([a-z]+)(?::(.*))?$/is.exec(word) ?? [];
    if (word === ',') wanted = true;
    else if (written === undefined) {
      if (!wanted) list = positional;
      list.push(word);
      wanted = false;
    } else {
      const start = written.toLowerCase();
      const name =
        start === 'lp' || start === 'pspath'
          ? 'literalpath'
          : VALUES.includes(start)
            ? start
            : [...SWITCHES, ...VALUES].find(
                (each) => each.startsWith(start) && (each !== 'passthru' || start.length > 2),
              );
      wanted = name !== undefined && VALUES.includes(name) && !attached;
      if (name === undefined || !VALUES.includes(name)) switches.add(name ?? start);
      else named.set(name, (list = attached ? [attached] : []));
    }
  }
  return { switches, named, positional };
}

function namedPaths({ named }: Parameters): string[] {
  return ['path', 'literalpath', 'filepath'].flatMap((name) => named.get(name) ?? []);
}

function cmdlet(inspect: (given: Parameters, context: ProgramContext) => void, more?: Program): Program {
  return {
    style: 'none',
    operands: 'text',
    ...more,
    inspect: ({ operands }, context) => inspect(parameters(operands), context),
  };
}

/** The parameters of cmdlets that read, list, select and print, which do no more than that. */
const HARMLESS =
  `path literalpath filter include exclude recurse depth force name file directory hidden attributes raw tail
  totalcount head first last skip wait encoding readcount delimiter header algorithm count offset pattern simplematch
  casesensitive notmatch allmatches list quiet context pathtype isvalid relative passthru inputobject object nonewline
  separator foregroundcolor backgroundcolor format uformat date asutc all commandtype module syntax id seconds
  milliseconds property expandproperty excludeproperty unique index descending line word character sum average maximum
  minimum autosize wrap hidetableheaders groupby width stream erroraction ea lp`.split(/\s+/);

/** PowerShell takes a long dash for a hyphen. `--name` is a flag of the Unix program that a name may stand for. */
function hasOnlyHarmless({ operands }: Arguments): boolean {
  return operands.every((word) => {
    const start = /^[-\u2013-\u2015](-?[a-z][^:\s]*)(?::|$)/i.exec(word)?.[1]?.toLowerCase();
    return (
      start === undefined || (word.startsWith('-') && start !== 'o' && HARMLESS.some((name) => name.startsWith(start)))
    );
  });
}

/** A path of Windows may be on another machine, or on a drive that holds variables, settings or keys. */
function usePath(context: ProgramContext, path: string, how: OperandUse): void {
  if (/^(?:env|variable):|environment::|variable::/i.test(path)) return risk(context, 'env:', SHOWS_ENVIRONMENT);
  if (/^[\\/]{2}[^\\/.?]|^[\\/]{2}[.?][\\/]unc/i.test(path)) risk(context, '\\\\HOST', CONNECTS);
  if (/^\w{2,}:|::/.test(path)) context.part.readOnly = false;
  use(context, path.replace(/^.*filesystem::/i, ''), how);
}

/** Its paths are named, or else its positional words from `first` to `end`. With none, they come down the pipeline. */
function onPaths(how: OperandUse, first = 0, end?: number): Program {
  const inspect = (given: Parameters, context: ProgramContext): void => {
    const named = namedPaths(given);
    const paths = named.length > 0 ? named : given.positional.slice(given.named.has('pattern') ? 0 : first, end);
    for (const path of paths.length === 0 && how !== 'name' && first === 0 ? [UNKNOWN] : paths) {
      usePath(context, path, given.switches.has('append') ? 'change' : how);
    }
  };
  return cmdlet(inspect, { readOnly: (how === 'read' || how === 'name') && hasOnlyHarmless });
}

function alsoDoes(program: Program, more: (given: Parameters, context: ProgramContext) => void): Program {
  return {
    ...program,
    inspect(args, context, commands) {
      program.inspect?.(args, context, commands);
      more(parameters(args.operands), context);
    },
  };
}

function childItems(given: Parameters, context: ProgramContext): void {
  const { named, positional, switches } = given;
  listsChildItems(
    {
      paths: [...namedPaths(given), ...positional],
      filters: named.get('filter') ?? named.get('include') ?? [],
      recurses: switches.has('recurse') || switches.has('s') || named.has('depth'),
      showsHidden: [...switches].some((name) => /^(?:force|h|a)/.test(name)),
    },
    context,
  );
}

function transfers(way: 'copy' | 'move'): Program {
  return cmdlet((given, context) => {
    const sources = [...namedPaths(given), ...given.positional];
    const named = ['destination', 'destinationpath', 'newname'].flatMap((name) => given.named.get(name) ?? []);
    const target = named[0] ?? (sources.length > 1 ? sources.pop() : '.');
    transfer(way, sources.length > 0 ? sources : [UNKNOWN], target, context);
  });
}

export const POWERSHELL: Table = {
  'get-content|gc|cat|type import-csv get-filehash format-hex': onPaths('read'),
  'select-string|sls': alsoDoes(onPaths('read', 1), (_, context) => opensChildItems(context)),
  'get-childitem|gci|ls|dir': alsoDoes(onPaths('name'), childItems),
  'get-item|gi test-path resolve-path': onPaths('name'),
  'cd|set-location|sl|chdir pushd|push-location popd|pop-location': onPaths('name'),
  'set-content|sc out-file tee-object|tee export-csv': onPaths('overwrite', 0, 1),
  'clear-content|clc': onPaths('overwrite'),
  'add-content|ac': onPaths('change', 0, 1),
  'new-item|ni mkdir|md': cmdlet((given, context) => {
    const folders = [...namedPaths(given), ...given.positional];
    const [name] = given.named.get('name') ?? [];
    for (const folder of folders.length > 0 ? folders : ['.']) {
      use(
        context,
        name === undefined ? folder : `${folder}/${name}`,
        given.switches.has('force') ? 'overwrite' : 'change',
      );
    }
    for (const target of given.named.get('target') ?? []) use(context, target, 'read');
  }),
  'remove-item|ri|rm|del|erase|rd|rmdir': cmdlet((given, context) => {
    // On Linux and macOS, `rm` is the real one.
    const recursive =
      [...given.switches].some((name) => /^(?:recurse|rf|fr)$/.test(name)) || given.positional.includes('--recursive');
    const paths = [...namedPaths(given), ...given.positional].filter((path) => !/^(?:--\w+|\/[sqf])$/i.test(path));
    if (recursive) risk(context, 'Remove-Item -Recurse', REMOVES_TREES);
    remove(paths.length > 0 ? paths : [UNKNOWN], recursive, context);
  }),
  'copy-item|cpi|cp|copy compress-archive expand-archive': transfers('copy'),
  'move-item|mi|mv|move rename-item|rni|ren': transfers('move'),
  'invoke-webrequest|iwr invoke-restmethod|irm start-bitstransfer': cmdlet(
    ({ named }, context) => {
      for (const path of named.get('outfile') ?? []) use(context, path, 'overwrite');
      for (const path of named.get('infile') ?? []) use(context, path, 'read');
    },
    { network: true },
  ),
  'test-connection test-netconnection resolve-dnsname install-module enter-pssession send-mailmessage': {
    network: true,
  },
  'invoke-expression|iex': cmdlet(({ positional }, context) => runScript(context, positional.join(' '), 'powershell')),
  'start-process|saps|start': cmdlet((given, context) => {
    const words = [...namedPaths(given), ...given.positional, ...(given.named.get('argumentlist') ?? [])];
    runScript(context, words.join(' '), 'powershell');
  }),
  'write-output|echo|write write-host get-location|gl|pwd get-date get-command|gcm get-process|gps|ps start-sleep|sleep':
    cmdlet(() => undefined, { readOnly: hasOnlyHarmless }),
  'select-object|select measure-object|measure format-table|ft format-list|fl out-string out-null': cmdlet(
    () => undefined,
    { readOnly: hasOnlyHarmless },
  ),
  // On Linux and macOS, `sort` is the real one, whose operands are files.
  'sort-object|sort': cmdlet(
    ({ positional }, context) => {
      context.part.mentions.push({ words: positional, cwd: context.cwd });
    },
    { readOnly: hasOnlyHarmless },
  ),
};

/** cmd's switches start with a slash, and may be joined as in `/s/q`. */
function switched(
  inspect: (paths: string[], switches: string, context: ProgramContext) => void,
  more?: Program,
): Program {
  const isSwitch = (word: string): boolean => /^(?:\/-?[a-z?](?::[^/]*)?)+$|^\/(?:mir|purge|move?)$/i.test(word);
  return {
    style: 'none',
    operands: 'text',
    ...more,
    inspect: ({ operands }, context) =>
      inspect(
        operands.filter((word) => !isSwitch(word)),
        operands.filter(isSwitch).join('').toLowerCase(),
        context,
      ),
  };
}

function each(how: OperandUse, first = 0): Program {
  const inspect = (paths: string[], _: string, context: ProgramContext): void => {
    for (const path of paths.slice(first)) usePath(context, path, how);
  };
  return switched(inspect, { readOnly: how === 'read' || how === 'name' });
}

export const CMD: Table = {
  'type more': each('read'),
  find: each('read', 1),
  'dir cd|chdir pushd popd': each('name'),
  'md|mkdir': each('change'),
  'del|erase rd|rmdir': switched((paths, switches, context) => {
    if (switches.includes('/s')) risk(context, 'del /s', REMOVES_TREES);
    remove(paths, switches.includes('/s'), context);
  }),
  copy: switched(([source = '', target = '.'], _, context) => transfer('copy', source.split('+'), target, context)),
  'move ren|rename': switched(([source = '', target = '.'], _, context) => transfer('move', [source], target, context)),
  mklink: switched(([link, target = ''], _, context) => transfer('link', [target], link, context, true)),
  'call start': {
    runs: 'wrapper',
    style: 'none',
    rewrite: ({ operands }) => operands.filter((word) => !/^(?:\/\w+)?$/.test(word)),
  },
  // These mean something else than their namesakes elsewhere.
  'set date time sort': {},
  'rem ver cls': { readOnly: true, operands: 'text', style: 'none' },
};

/** Programs that come with Windows. */
export const WINDOWS: Table = {
  findstr: switched((paths, switches, context) => {
    const files = paths.slice(switches.includes('/c:') ? 0 : 1);
    for (const path of files) use(context, path, 'read');
    if (switches.includes('/s')) searchesBelow(files, context);
  }),
  'xcopy robocopy': switched(([source = '', target = '.'], switches, context) => {
    transfer('copy', [source], target, context, true);
    const [deletes] = /\/(?:mir|purge)/.exec(switches) ?? [];
    if (deletes) risk(context, `robocopy ${deletes}`, 'deletes files at the target');
    if (deletes) remove([target], true, context);
    if (switches.includes('/mov')) risk(context, 'robocopy /move', 'deletes what it copies');
    if (switches.includes('/mov')) transfer('move', [source], target, context, true);
  }),
};
