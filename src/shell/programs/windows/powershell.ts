import { posix } from 'node:path';
import { addSearch, type NameFilter } from '../../search/search';
import { wildcard } from '../../search/wildcards';
import { mention, risk, runScript, use, WHY } from '../../table/effects';
import type { Arguments } from '../../table/flags';
import type { OperandUse, Program, ProgramContext, Table } from '../../table/program';
import { online } from '../../table/rows';
import { UNKNOWN } from '../../word';
import { remove, transfer } from '../files/writers';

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

function fullName(start: string): string | undefined {
  if (start === 'lp' || start === 'pspath') return 'literalpath';
  if (VALUES.includes(start)) return start;
  return [...SWITCHES, ...VALUES].find((each) => each.startsWith(start) && (each !== 'passthru' || start.length > 2));
}

/** An array's elements arrive as words with a comma between them. */
function parse({ words }: Arguments): Parameters {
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
      const name = fullName(start);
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

type InspectCmdlet = (given: Parameters, context: ProgramContext) => void;

function cmdlet(inspect: InspectCmdlet, more?: Program): Program {
  return { style: 'none', operands: 'text', ...more, inspect: (args, context) => inspect(parse(args), context) };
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
export function usePath(context: ProgramContext, path: string, how: OperandUse): void {
  if (/^(?:env|variable):|environment::|variable::/i.test(path)) return risk(context, 'env:', WHY.SHOWS_ENVIRONMENT);
  if (/^[\\/]{2}[^\\/.?]|^[\\/]{2}[.?][\\/]unc/i.test(path)) risk(context, '\\\\HOST', WHY.CONNECTS);
  if (/^\w{2,}:|::/.test(path)) context.part.readOnly = false;
  use(context, path.replace(/^.*filesystem::/i, ''), how);
}

/** Its paths are named, or else its positional words from `first` to `end`. With none, they come down the pipeline. */
function onPaths(how: OperandUse, first = 0, end?: number, also?: InspectCmdlet): Program {
  const inspect: InspectCmdlet = (given, context) => {
    const named = namedPaths(given);
    const paths = named.length > 0 ? named : given.positional.slice(given.named.has('pattern') ? 0 : first, end);
    for (const path of paths.length === 0 && how !== 'name' && first === 0 ? [UNKNOWN] : paths) {
      usePath(context, path, given.switches.has('append') ? 'change' : how);
    }
    also?.(given, context);
  };
  return cmdlet(inspect, { readOnly: (how === 'read' || how === 'name') && hasOnlyHarmless });
}

export const slashed = (path: string): string => path.replaceAll('\\', '/');

/** The part's globs count too, since expanding them found only the matches in the working folder. */
export function nameFilter(patterns: readonly string[], { part }: ProgramContext): NameFilter | undefined {
  if (patterns.length === 0) return undefined;
  const tests = [...patterns, ...part.globs]
    .map((pattern) => posix.basename(slashed(pattern)).replace(/\.\*$/, '*'))
    .map((pattern) => wildcard(pattern, { ignoreCase: true }));
  return ({ name, isFolder }) => (isFolder || tests.some((test) => test?.(name) ?? true) ? undefined : false);
}

/** With -Recurse, a path that is not a folder is a filter for the folder above it. */
function listsChildItems(given: Parameters, context: ProgramContext): void {
  const { named, positional, switches } = given;
  const { machine } = context.position.analysis;
  const paths = [...namedPaths(given), ...positional];
  const filters = named.get('filter') ?? named.get('include') ?? [];
  const recurses = switches.has('recurse') || switches.has('s') || named.has('depth');
  // On Windows, a dot hides nothing.
  const skipsHidden = !machine.windows && ![...switches].some((name) => /^(?:force|h|a)/.test(name));
  const listing = { depth: recurses ? undefined : 1, skipsHidden, listsAs: [], listsLinks: true };
  addSearch(context, { ...listing, roots: paths.length > 0 ? paths : ['.'], filter: nameFilter(filters, context) });
  const files = paths.map(slashed).filter((path) => machine.typeOf(path, context.cwd) !== 'folder');
  const patterns = recurses ? [...files, ...context.part.globs] : [];
  if (patterns.length === 0) return;
  const roots = [...new Set(patterns.map((path) => posix.dirname(path)))];
  addSearch(context, { ...listing, roots, filter: nameFilter(filters.length > 0 ? filters : patterns, context) });
}

/** After Get-ChildItem, a variable may hold the files that it lists, and Select-String opens those piped to it. */
export function opensChildItems(context: ProgramContext): void {
  const before = context.position.analysis.parts.slice(-8);
  if (before.some(({ searches }) => searches.some(({ listsAs }) => listsAs))) use(context, UNKNOWN, 'read');
}

function transfers(way: 'copy' | 'move'): Program {
  return cmdlet((given, context) => {
    const sources = [...namedPaths(given), ...given.positional];
    const named = ['destination', 'destinationpath', 'newname'].flatMap((name) => given.named.get(name) ?? []);
    const target = named[0] ?? (sources.length > 1 ? sources.pop() : '.');
    transfer(way, sources.length > 0 ? sources : [UNKNOWN], target, context);
  });
}

function removeItem(given: Parameters, context: ProgramContext): void {
  // On Linux and macOS, `rm` is the real one.
  const recursive =
    [...given.switches].some((name) => /^(?:recurse|rf|fr)$/.test(name)) || given.positional.includes('--recursive');
  const paths = [...namedPaths(given), ...given.positional].filter((path) => !/^(?:--\w+|\/[sqf])$/i.test(path));
  if (recursive) risk(context, 'Remove-Item -Recurse', WHY.REMOVES_TREES);
  remove(paths.length > 0 ? paths : [UNKNOWN], recursive, context);
}

function startProcess(given: Parameters, context: ProgramContext): void {
  const words = [...namedPaths(given), ...given.positional, ...(given.named.get('argumentlist') ?? [])];
  runScript(context, words.join(' '), 'powershell');
}

const prints = cmdlet(() => undefined, { readOnly: hasOnlyHarmless });

/** PowerShell's cmdlets, in lower case, with their aliases. */
export const POWERSHELL: Table = {
  'get-content|gc|cat|type import-csv get-filehash format-hex': onPaths('read'),
  'select-string|sls': onPaths('read', 1, undefined, (_, context) => opensChildItems(context)),
  'get-childitem|gci|ls|dir': onPaths('name', 0, undefined, listsChildItems),
  'get-item|gi test-path resolve-path': onPaths('name'),
  'cd|set-location|sl|chdir pushd|push-location popd|pop-location': onPaths('name'),
  'set-content|sc out-file tee-object|tee export-csv': onPaths('overwrite', 0, 1),
  'clear-content|clc': onPaths('overwrite'),
  'add-content|ac': onPaths('change', 0, 1),
  'new-item|ni mkdir|md': cmdlet((given, context) => {
    const folders = [...namedPaths(given), ...given.positional];
    const [name] = given.named.get('name') ?? [];
    const how = given.switches.has('force') ? 'overwrite' : 'change';
    for (const folder of folders.length > 0 ? folders : ['.']) {
      use(context, name === undefined ? folder : `${folder}/${name}`, how);
    }
    for (const target of given.named.get('target') ?? []) use(context, target, 'read');
  }),
  'remove-item|ri|rm|del|erase|rd|rmdir': cmdlet(removeItem, { dangers: { 'sudo-rm': ({ elevated }) => elevated } }),
  'copy-item|cpi|cp|copy compress-archive expand-archive': transfers('copy'),
  'move-item|mi|mv|move rename-item|rni|ren': transfers('move'),
  'invoke-webrequest|iwr invoke-restmethod|irm start-bitstransfer': cmdlet(
    ({ named }, context) => {
      for (const path of named.get('outfile') ?? []) use(context, path, 'overwrite');
      for (const path of named.get('infile') ?? []) use(context, path, 'read');
    },
    { network: true },
  ),
  'test-connection test-netconnection resolve-dnsname install-module enter-pssession send-mailmessage': online,
  'invoke-expression|iex': {
    ...cmdlet(({ positional }, context) => runScript(context, positional.join(' '), 'powershell')),
    runsAnything: true,
  },
  'start-process|saps|start': cmdlet(startProcess, { runsAnything: true }),
  'invoke-command': { runsAnything: true },
  'write-output|echo|write write-host get-location|gl|pwd get-date get-command|gcm get-process|gps|ps': prints,
  'select-object|select measure-object|measure format-table|ft format-list|fl out-string out-null': prints,
  'start-sleep|sleep': prints,
  // On Linux and macOS, `sort` is the real one, whose operands are files.
  'sort-object|sort': cmdlet(({ positional }, context) => mention(context, positional), { readOnly: hasOnlyHarmless }),
  'format-volume': { dangers: { mkfs: true } },
  'clear-disk remove-partition': { dangers: { 'disk-overwrite': true } },
  'stop-computer restart-computer': { dangers: { shutdown: true } },
  'disable-netadapter': { dangers: { 'interface-down': true } },
  'set-netfirewallprofile': { dangers: { 'firewall-flush': / -enabled[ :]\$?(?:false|0) / } },
  'set-localuser': { dangers: { passwd: / -password / } },
  'clear-history clhy': { dangers: { 'history-clear': true } },
  'set-item': { secrets: { flags: '-Value -value' } },
  'convertto-securestring': { secrets: { operands: 0 } },
};
