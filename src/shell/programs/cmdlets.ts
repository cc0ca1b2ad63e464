import type { Arguments } from '../flags';
import {
  CONNECTS,
  type Program,
  risk,
  runScript,
  type Scene,
  SHOWS_ENVIRONMENT,
  type Table,
  type Use,
  use,
} from '../program';
import { UNKNOWN } from '../word';
import { remove, REMOVES_TREES, transfer } from './files';
import { listsChildItems, opensChildItems, searchesBelow } from './listings';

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

function cmdlet(inspect: (given: Parameters, scene: Scene) => void, more?: Program): Program {
  return {
    style: 'none',
    operands: 'text',
    ...more,
    inspect: ({ operands }, scene) => inspect(parameters(operands), scene),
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
function usePath(scene: Scene, path: string, how: Use): void {
  if (/^(?:env|variable):|environment::|variable::/i.test(path)) return risk(scene, 'env:', SHOWS_ENVIRONMENT);
  if (/^[\\/]{2}[^\\/.?]|^[\\/]{2}[.?][\\/]unc/i.test(path)) risk(scene, '\\\\HOST', CONNECTS);
  if (/^\w{2,}:|::/.test(path)) scene.part.readOnly = false;
  use(scene, path.replace(/^.*filesystem::/i, ''), how);
}

/** Its paths are named, or else its positional words from `first` to `end`. With none, they come down the pipeline. */
function onPaths(how: Use, first = 0, end?: number): Program {
  const inspect = (given: Parameters, scene: Scene): void => {
    const named = namedPaths(given);
    const paths = named.length > 0 ? named : given.positional.slice(given.named.has('pattern') ? 0 : first, end);
    for (const path of paths.length === 0 && how !== 'name' && first === 0 ? [UNKNOWN] : paths) {
      usePath(scene, path, given.switches.has('append') ? 'change' : how);
    }
  };
  return cmdlet(inspect, { readOnly: (how === 'read' || how === 'name') && hasOnlyHarmless });
}

function alsoDoes(program: Program, more: (given: Parameters, scene: Scene) => void): Program {
  return {
    ...program,
    inspect(args, scene, commands) {
      program.inspect?.(args, scene, commands);
      more(parameters(args.operands), scene);
    },
  };
}

function childItems(given: Parameters, scene: Scene): void {
  const { named, positional, switches } = given;
  listsChildItems(
    {
      paths: [...namedPaths(given), ...positional],
      filters: named.get('filter') ?? named.get('include') ?? [],
      recurses: switches.has('recurse') || switches.has('s') || named.has('depth'),
      showsHidden: [...switches].some((name) => /^(?:force|h|a)/.test(name)),
    },
    scene,
  );
}

function transfers(way: 'copy' | 'move'): Program {
  return cmdlet((given, scene) => {
    const sources = [...namedPaths(given), ...given.positional];
    const named = ['destination', 'destinationpath', 'newname'].flatMap((name) => given.named.get(name) ?? []);
    const target = named[0] ?? (sources.length > 1 ? sources.pop() : '.');
    transfer(way, sources.length > 0 ? sources : [UNKNOWN], target, scene);
  });
}

export const POWERSHELL: Table = {
  'get-content|gc|cat|type import-csv get-filehash format-hex': onPaths('read'),
  'select-string|sls': alsoDoes(onPaths('read', 1), (_, scene) => opensChildItems(scene)),
  'get-childitem|gci|ls|dir': alsoDoes(onPaths('name'), childItems),
  'get-item|gi test-path resolve-path': onPaths('name'),
  'cd|set-location|sl|chdir pushd|push-location popd|pop-location': onPaths('name'),
  'set-content|sc out-file tee-object|tee export-csv': onPaths('overwrite', 0, 1),
  'clear-content|clc': onPaths('overwrite'),
  'add-content|ac': onPaths('change', 0, 1),
  'new-item|ni mkdir|md': cmdlet((given, scene) => {
    const folders = [...namedPaths(given), ...given.positional];
    const [name] = given.named.get('name') ?? [];
    for (const folder of folders.length > 0 ? folders : ['.']) {
      use(
        scene,
        name === undefined ? folder : `${folder}/${name}`,
        given.switches.has('force') ? 'overwrite' : 'change',
      );
    }
    for (const target of given.named.get('target') ?? []) use(scene, target, 'read');
  }),
  'remove-item|ri|rm|del|erase|rd|rmdir': cmdlet((given, scene) => {
    // On Linux and macOS, `rm` is the real one.
    const recursive =
      [...given.switches].some((name) => /^(?:recurse|rf|fr)$/.test(name)) || given.positional.includes('--recursive');
    const paths = [...namedPaths(given), ...given.positional].filter((path) => !/^(?:--\w+|\/[sqf])$/i.test(path));
    if (recursive) risk(scene, 'Remove-Item -Recurse', REMOVES_TREES);
    remove(paths.length > 0 ? paths : [UNKNOWN], recursive, scene);
  }),
  'copy-item|cpi|cp|copy compress-archive expand-archive': transfers('copy'),
  'move-item|mi|mv|move rename-item|rni|ren': transfers('move'),
  'invoke-webrequest|iwr invoke-restmethod|irm start-bitstransfer': cmdlet(
    ({ named }, scene) => {
      for (const path of named.get('outfile') ?? []) use(scene, path, 'overwrite');
      for (const path of named.get('infile') ?? []) use(scene, path, 'read');
    },
    { network: true },
  ),
  'test-connection test-netconnection resolve-dnsname install-module enter-pssession send-mailmessage': {
    network: true,
  },
  'invoke-expression|iex': cmdlet(({ positional }, scene) => runScript(scene, positional.join(' '), 'powershell')),
  'start-process|saps|start': cmdlet((given, scene) => {
    const words = [...namedPaths(given), ...given.positional, ...(given.named.get('argumentlist') ?? [])];
    runScript(scene, words.join(' '), 'powershell');
  }),
  'write-output|echo|write write-host get-location|gl|pwd get-date get-command|gcm get-process|gps|ps start-sleep|sleep':
    cmdlet(() => undefined, { readOnly: hasOnlyHarmless }),
  'select-object|select measure-object|measure format-table|ft format-list|fl out-string out-null': cmdlet(
    () => undefined,
    { readOnly: hasOnlyHarmless },
  ),
  // On Linux and macOS, `sort` is the real one, whose operands are files.
  'sort-object|sort': cmdlet(
    ({ positional }, scene) => {
      scene.part.mentions.push({ words: positional, cwd: scene.cwd });
    },
    { readOnly: hasOnlyHarmless },
  ),
};

/** cmd's switches start with a slash, and may be joined as in `/s/q`. */
function switched(inspect: (paths: string[], switches: string, scene: Scene) => void, more?: Program): Program {
  const isSwitch = (word: string): boolean => /^(?:\/-?[a-z?](?::[^/]*)?)+$|^\/(?:mir|purge|move?)$/i.test(word);
  return {
    style: 'none',
    operands: 'text',
    ...more,
    inspect: ({ operands }, scene) =>
      inspect(
        operands.filter((word) => !isSwitch(word)),
        operands.filter(isSwitch).join('').toLowerCase(),
        scene,
      ),
  };
}

function each(how: Use, first = 0): Program {
  const inspect = (paths: string[], _: string, scene: Scene): void => {
    for (const path of paths.slice(first)) usePath(scene, path, how);
  };
  return switched(inspect, { readOnly: how === 'read' || how === 'name' });
}

export const CMD: Table = {
  'type more': each('read'),
  find: each('read', 1),
  'dir cd|chdir pushd popd': each('name'),
  'md|mkdir': each('change'),
  'del|erase rd|rmdir': switched((paths, switches, scene) => {
    if (switches.includes('/s')) risk(scene, 'del /s', REMOVES_TREES);
    remove(paths, switches.includes('/s'), scene);
  }),
  copy: switched(([source = '', target = '.'], _, scene) => transfer('copy', source.split('+'), target, scene)),
  'move ren|rename': switched(([source = '', target = '.'], _, scene) => transfer('move', [source], target, scene)),
  mklink: switched(([link, target = ''], _, scene) => transfer('link', [target], link, scene, true)),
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
  findstr: switched((paths, switches, scene) => {
    const files = paths.slice(switches.includes('/c:') ? 0 : 1);
    for (const path of files) use(scene, path, 'read');
    if (switches.includes('/s')) searchesBelow(files, scene);
  }),
  'xcopy robocopy': switched(([source = '', target = '.'], switches, scene) => {
    transfer('copy', [source], target, scene, true);
    const [deletes] = /\/(?:mir|purge)/.exec(switches) ?? [];
    if (deletes) risk(scene, `robocopy ${deletes}`, 'deletes files at the target');
    if (deletes) remove([target], true, scene);
    if (switches.includes('/mov')) risk(scene, 'robocopy /move', 'deletes what it copies');
    if (switches.includes('/mov')) transfer('move', [source], target, scene, true);
  }),
};
