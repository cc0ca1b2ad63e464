// PowerShell's cmdlets that filter, format and print what comes down a pipeline.
import { isPlainProperty } from '../../powershell/members';
import { BLOCK } from '../../powershell/values';
import { doubt } from '../../part';
import { computedArgument, use } from '../../table/effects';
import { type Arguments, valuesOf } from '../../table/flags';
import type { Cmdlet } from '../../table/parameters';
import type { Inspect, Program, ProgramContext, Table } from '../../table/program';
import { ENVIRONMENT, isComputed, UNKNOWN } from '../../word';
import { cmdlet } from './cmdlet';

const isRevealing = ({ position }: ProgramContext): boolean => position.stdin?.includes(ENVIRONMENT) === true;

/** Its operands are the names of properties, or script blocks. */
function onProperties(output: Cmdlet['output'], flags: string, values = '', facts?: Partial<Cmdlet>): Program {
  const inspect: Inspect = (args, context) => {
    const properties = [...args.operands, ...valuesOf(args, '-ExpandProperty', '-GroupBy')];
    if (properties.some(isComputed)) computedArgument(context, context.part.words[0] ?? '');
    const isPlain = properties.every((name) => name === BLOCK || isPlainProperty(name));
    if (isRevealing(context) && !isPlain) context.part.readOnly = false;
  };
  return cmdlet(
    { positional: '-Property', input: 'values', output, runsBlocks: true, ...facts },
    { readOnly: true, flags, values: `-Property ${values}`, inspect },
  );
}

function prints(positional: string, output: Cmdlet['output'], flags: string, values = '', more?: Program): Program {
  const row = { readOnly: true, flags, values: `${positional} ${values}`, ...more };
  return cmdlet({ positional: positional.replace(/\|.*/, ''), input: 'values', output }, row);
}

/** It shows all that its input leads to. */
const DEEP: Program = {
  inspect(_, context) {
    if (isRevealing(context)) context.part.readOnly = false;
  },
};

const COMPARISONS = 'EQ NE GT GE LT LE Like NotLike Match NotMatch Contains NotContains In NotIn'
  .split(' ')
  .map((name) => `-${name}|-I${name} -C${name}`)
  .join(' ');

/** In lower case, with their aliases. */
export const PIPELINE_CMDLETS: Table = {
  'select-object|select': onProperties(
    'selection',
    '-Unique -Wait',
    '-First -Last -Skip -SkipLast -Index -ExpandProperty -ExcludeProperty',
  ),
  'where-object|where|?': onProperties('input', `${COMPARISONS} -Not`, '-FilterScript -Value', {
    positional: '-Property -Value',
    subject: '-Property -FilterScript',
  }),
  'sort-object|sort': onProperties('input', '-Descending -Unique -CaseSensitive -Stable', '-Top -Bottom'),
  'group-object|group': onProperties('data', '-NoElement -CaseSensitive -AsHashTable -AsString'),
  'measure-object|measure': onProperties(
    'data',
    '-Line -Word -Character -Sum -Average -Maximum -Minimum -IgnoreWhiteSpace',
  ),
  'format-table|ft': onProperties('data', '-AutoSize -Wrap -HideTableHeaders -Force', '-GroupBy'),
  'format-list|fl': onProperties('data', '-Force', '-GroupBy'),
  'format-wide|fw': onProperties('data', '-AutoSize', '-Column -GroupBy'),
  'foreach-object|foreach|%': cmdlet(
    { positional: '-Process', subject: '-Process -MemberName', input: 'values', output: 'data', runsBlocks: true },
    { readOnly: true, values: '-Process -Begin -End -MemberName', inspect: forEachObject },
  ),
  'get-unique|gu': prints('', 'input', '-AsString'),
  'get-member|gm': prints('-Name', 'data', '', '-MemberType|-Type', DEEP),
  'compare-object|compare|diff': cmdlet(
    { positional: '-ReferenceObject -DifferenceObject', input: 'values', output: 'data' },
    {
      readOnly: true,
      flags: '-IncludeEqual -ExcludeDifferent -CaseSensitive -PassThru',
      values: '-ReferenceObject -DifferenceObject -SyncWindow',
    },
  ),
  'convertto-json': prints('-InputObject', 'text', '-Compress -AsArray -EnumsAsStrings', '-Depth', DEEP),
  'convertto-csv': prints('-InputObject', 'text', '-NoTypeInformation|-NTI', '-Delimiter', DEEP),
  'convertfrom-json': prints('-InputObject', 'data', '-AsHashtable -NoEnumerate', '-Depth'),
  'convertfrom-csv': prints('-InputObject', 'data', '', '-Delimiter -Header'),
  'out-string': prints('', 'text', '-Stream -NoNewline', '-Width -InputObject'),
  'out-null out-host|oh': prints('', 'text', '', '-InputObject'),
  'write-output|echo|write': cmdlet(
    {
      positional: '-InputObject',
      input: 'values',
      output: 'data',
      gives: ({ flags, operands }) => (flags.length === 0 && operands.length === 1 ? operands[0] : undefined),
    },
    { readOnly: true, flags: '-NoEnumerate', values: '-InputObject' },
  ),
  'write-host': prints('-Object|-Msg|-Message', 'text', '-NoNewline', '-ForegroundColor -BackgroundColor -Separator'),
  'write-warning write-error write-verbose': prints('-Message|-Msg', 'text', ''),
};

/** Given a name in place of a script block, it calls the method of that name on each item. */
function forEachObject(args: Arguments, context: ProgramContext): void {
  for (const word of [...args.operands, ...valuesOf(args, '-Begin', '-End')]) {
    if (word === BLOCK || isPlainProperty(word)) continue;
    doubt(context.part, 'syntax', 'It may call a method of each item.');
    if (/^del/i.test(word)) use(context, UNKNOWN, 'remove', { recursive: args.operands.length > 1 });
  }
}
