// PowerShell's cmdlets that work on files.
import { posix } from 'node:path';
import type { FileAccess, Invocation } from '../../part';
import { addSearch } from '../../search/search';
import { mention, risk, typeOf, use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Cmdlet } from '../../table/parameters';
import type { Inspect, Program, ProgramContext, Table } from '../../table/program';
import { isComputed, UNKNOWN } from '../../word';
import { transfer } from '../files/writers';
import { cmdlet } from './cmdlet';
import { filesOf, nameFilter, slashed, usePath } from './paths';

const PATHS = '-Path -LiteralPath|-PSPath|-LP';
const FILTERS = '-Filter -Include -Exclude';
const CONFIRMS = '-WhatIf|-wi -Confirm|-cf';

/** A cmdlet whose operands are the paths that it is given, by name, by position or through the pipeline. */
function onPaths(facts: Partial<Cmdlet>, row: Program): Program {
  const subject = '-Path -LiteralPath -FilePath';
  return cmdlet(
    { positional: '-Path', subject, input: 'paths', ...facts },
    { ...row, values: `${facts.positional?.startsWith('-FilePath') ? '' : PATHS} ${row.values ?? ''}` },
  );
}

const uses =
  (how: FileAccess): Inspect =>
  (args, context) => {
    const mustAsk = how === 'read' && context.position.stdin === undefined && !has(args, '-InputObject', '-Pattern');
    for (const path of mustAsk ? orUnknown(args.operands) : args.operands) usePath(context, path, how);
    if (how === 'read')
      mention(context, [...valuesOf(args, '-Filter', '-Include'), ...valuesOf(args, '-Pattern').slice(1)]);
  };

const reads = (facts: Partial<Cmdlet>, row: Program): Program =>
  onPaths({ onlyReads: true, output: 'data', ...facts }, { readOnly: true, inspect: uses('read'), ...row });

const names = (facts: Partial<Cmdlet>, row: Program): Program =>
  onPaths(facts, { readOnly: true, inspect: uses('name'), ...row });

/** `-Append:$false` is a switch that is off. */
const isOn = ({ flags }: Arguments, name: string): boolean =>
  flags.some((flag) => flag.name === name && (flag.value ?? 'True') === 'True');

/** With no path, it takes one from its input, or asks for one. */
const orUnknown = (paths: readonly string[]): readonly string[] => (paths.length > 0 ? paths : [UNKNOWN]);

function writes(how: FileAccess, facts: Partial<Cmdlet>, row: Program): Program {
  const inspect: Inspect = (args, context) => {
    const paths = has(args, '-Variable') ? args.operands : orUnknown(args.operands);
    for (const path of paths) usePath(context, path, isOn(args, '-Append') ? 'change' : how);
  };
  return onPaths({ input: 'values', output: 'data', ...facts }, { inspect, neverSuggest: true, ...row });
}

const CONTENT = { flags: `-Force -NoNewline ${CONFIRMS}`, values: `-Value -Encoding ${FILTERS}` };
const TO_FILE = '-FilePath|-Path -LiteralPath|-PSPath|-LP -InputObject -Encoding';

/** In lower case, with their aliases. */
export const FILE_CMDLETS: Table = {
  'get-content|gc|cat|type': reads(
    { output: 'text' },
    {
      flags: '-Force -Raw -Wait -AsByteStream',
      values: `-TotalCount|-First|-Head -Tail|-Last -ReadCount -Encoding -Delimiter ${FILTERS}`,
    },
  ),
  'import-csv|ipcsv': reads({}, { values: '-Delimiter -Header -Encoding' }),
  'get-filehash': reads({}, { values: '-Algorithm' }),
  'format-hex|fhx': reads({ input: 'files' }, { values: '-Count -Offset -Encoding' }),
  'select-string|sls': reads(
    { positional: '-Pattern -Path', input: 'files' },
    {
      flags: '-SimpleMatch -CaseSensitive -Quiet -List -NotMatch -AllMatches -Raw -NoEmphasis',
      values: '-Pattern -Context -Encoding -Include -Exclude -InputObject',
    },
  ),
  'get-childitem|gci|ls|dir': names(
    { positional: '-Path -Filter', output: 'listing' },
    {
      flags: '-Recurse|-s -Force -Name -File|-af -Directory|-ad -Hidden|-ah|-h',
      values: `${FILTERS} -Depth -Attributes`,
      inspect: listsChildItems,
    },
  ),
  'get-item|gi': names({}, { flags: '-Force', values: FILTERS }),
  'test-path': names({ output: 'data' }, { flags: '-IsValid', values: `-PathType|-Type ${FILTERS}` }),
  'resolve-path|rvpa': names({ output: 'data' }, { flags: '-Relative' }),
  'convert-path|cvpa': names({ output: 'text' }, {}),
  'split-path': onPaths(
    { input: 'values', output: 'text' },
    { readOnly: true, flags: '-Parent -Leaf -LeafBase -Extension -Qualifier -NoQualifier -IsAbsolute' },
  ),
  'join-path': cmdlet(
    { positional: '-Path -ChildPath', output: 'text', gives: joinedPath },
    { readOnly: true, values: '-Path|-PSPath -ChildPath' },
  ),
  'cd|set-location|sl|chdir pushd|push-location': names(
    { output: 'data' },
    { flags: '-PassThru', values: '-StackName' },
  ),
  'popd|pop-location': cmdlet(
    { positional: '', output: 'data' },
    { readOnly: ({ operands }) => operands.length === 0, flags: '-PassThru', values: '-StackName' },
  ),
  'set-content|sc': writes('overwrite', { positional: '-Path -Value' }, CONTENT),
  'add-content|ac': writes('change', { positional: '-Path -Value' }, CONTENT),
  'clear-content|clc': writes('overwrite', { input: 'paths' }, { flags: `-Force ${CONFIRMS}`, values: FILTERS }),
  'out-file': writes(
    'overwrite',
    { positional: '-FilePath -Encoding' },
    { flags: `-Append -Force -NoClobber|-NoOverwrite -NoNewline ${CONFIRMS}`, values: `${TO_FILE} -Width` },
  ),
  'tee-object|tee': writes(
    'overwrite',
    { positional: '-FilePath', output: 'input' },
    { flags: '-Append', values: `${TO_FILE} -Variable`, risky: { '-Variable': WHY.SETS_VARIABLE } },
  ),
  'export-csv|epcsv': writes(
    'overwrite',
    { positional: '-Path -Delimiter' },
    { flags: `-Append -Force -NoTypeInformation|-NTI ${CONFIRMS}`, values: '-Delimiter -Encoding -InputObject' },
  ),
  'new-item|ni': newItem(false),
  'mkdir|md': newItem(true),
  'remove-item|ri|rm|del|erase|rd|rmdir': onPaths(
    { output: 'data' },
    {
      flags: `-Recurse -Force ${CONFIRMS}`,
      values: FILTERS,
      inspect: removeItem,
      dangers: { 'sudo-rm': ({ elevated }) => elevated },
    },
  ),
  'copy-item|cpi|cp|copy': transfers('copy', '-Destination', '-Recurse -Container', FILTERS),
  'move-item|mi|mv|move': transfers('move', '-Destination', '', FILTERS),
  'rename-item|rni|ren': transfers('move', '-NewName', '', ''),
  'compress-archive': transfers('copy', '-DestinationPath', '-Update', '-CompressionLevel'),
  'expand-archive': transfers('copy', '-DestinationPath', '', ''),
};

function joinedPath(call: Invocation): string | undefined {
  const [children, [parent, ...more]] = [valuesOf(call, '-ChildPath'), call.operands];
  const isOne = parent && more.length === 0 && children.length === 1;
  return isOne ? `${parent.replace(/[/\\]$/, '')}/${children.join().replace(/^[/\\]/, '')}` : undefined;
}

/** With -Recurse, a path that is not a folder is a filter for the folder above it. */
function listsChildItems(args: Arguments, context: ProgramContext): void {
  const { machine } = context.position.analysis;
  const paths = (args.operands.length > 0 ? args.operands : ['.']).flatMap((path) => filesOf(path, context));
  for (const path of paths) use(context, path, 'name');
  const filters = valuesOf(args, has(args, '-Filter') ? '-Filter' : '-Include');
  // A filter can lead to another folder, and has wildcards of its own.
  const isOdd = (filter: string): boolean => /[/\\<>"]/.test(filter) || isComputed(filter);
  if (valuesOf(args, '-Filter').some(isOdd)) context.part.readOnly = false;
  const recurses = has(args, '-Recurse', '-Depth');
  // On Windows a dot hides nothing, and version 5.1 follows links.
  const skipsHidden = !machine.windows && !has(args, '-Force', '-Hidden', '-Attributes') && !args.hasUnknownFlag;
  const followsLinks = machine.windows;
  const listing = { depth: recurses ? undefined : 1, skipsHidden, followsLinks, listsAs: [], listsLinks: true };
  addSearch(context, { ...listing, roots: paths, filter: nameFilter(filters, context) });
  const files = paths.map(slashed).filter((path) => path !== '.' && machine.typeOf(path, context.cwd) !== 'folder');
  const patterns = recurses ? [...files, ...context.part.globs] : [];
  if (patterns.length === 0) return;
  const roots = [...new Set(patterns.map((path) => posix.dirname(path)))];
  addSearch(context, { ...listing, roots, filter: nameFilter(filters.length > 0 ? filters : patterns, context) });
}

function newItem(isFolder: boolean): Program {
  const inspect: Inspect = (args, context) => {
    const [name] = valuesOf(args, '-Name');
    const type = valuesOf(args, '-ItemType').join() || (isFolder ? 'd' : 'f');
    // Forced, it empties a file that is there, and leaves a folder as it is.
    const how = has(args, '-Force') && !/^d[a-z]*$/i.test(type) ? 'overwrite' : 'change';
    const paths = (args.operands.length > 0 ? args.operands : ['.']).map((path) => (name ? `${path}/${name}` : path));
    for (const path of paths) usePath(context, path, how);
    if (/^[df][a-z]*$/i.test(type)) return mention(context, valuesOf(args, '-Value'));
    for (const target of orUnknown(valuesOf(args, '-Value')).flatMap((path) => filesOf(path, context))) {
      use(context, target, 'read');
      for (const path of paths) transfer(/^h/i.test(type) ? 'hard-link' : 'link', [target], path, context, true);
    }
  };
  return cmdlet(
    { positional: '-Path' },
    { flags: `-Force ${CONFIRMS}`, values: `-Path -Name -Value|-Target ${isFolder ? '' : '-ItemType|-Type'}`, inspect },
  );
}

function removeItem(args: Arguments, context: ProgramContext): void {
  // Agents also write the flags of `rm` and of cmd's `rd`.
  const recursive = has(args, '-Recurse', '-rf', '-fr') || args.operands.includes('--recursive');
  const paths = args.operands.filter((path) => !/^(?:--\w+|\/[sqf])$/i.test(path));
  if (recursive) risk(context, 'Remove-Item -Recurse', WHY.REMOVES_TREES);
  for (const path of orUnknown(paths)) usePath(context, path, 'remove', { recursive });
}

function transfers(way: 'copy' | 'move', destination: string, flags: string, values: string): Program {
  const inspect: Inspect = (args, context) => {
    const sources = orUnknown(args.operands).flatMap((path) => filesOf(path, context));
    const written = has(args, destination) ? valuesOf(args, destination) : ['.'];
    mention(context, valuesOf(args, ...values.split(' ').filter((name) => name !== '-Exclude')));
    for (const target of orUnknown(written.flatMap((path) => filesOf(path, context)))) {
      const isFile = typeOf(context, target) === 'file' || /\.zip$/i.test(target);
      if (destination !== '-NewName' || /[/\\]/.test(target)) transfer(way, sources, target, context, isFile);
      else {
        // A new name is in the item's own folder.
        for (const source of sources) {
          const folder = isComputed(source) ? UNKNOWN : posix.dirname(slashed(source));
          transfer(way, [source], `${folder}/${target}`, context, true);
        }
      }
    }
  };
  return onPaths(
    { positional: `-Path ${destination}` },
    { flags: `${flags} -Force -PassThru ${CONFIRMS}`, values: `${destination} ${values}`, inspect },
  );
}
