// What a PowerShell command takes from its pipeline, and what it sends on.
import { doubt } from '../part';
import { findCmdlet } from '../programs';
import { has } from '../table/flags';
import type { CmdletArgument } from '../table/parameters';
import type { ProgramContext, Row } from '../table/program';
import { ANYTHING, isComputed, somewhereIn, UNKNOWN } from '../word';
import { mayBeFile, type Scope } from './scope';
import { itemsOf, type Stream, unknownFrom } from './values';

/** The input as a program's standard input. */
export function textIn({ value }: Stream): string {
  return itemsOf(value).some(isComputed) ? unknownFrom([value]) : itemsOf(value).join('\n');
}

/** The paths that a cmdlet takes from its input, as one more argument. */
export function argumentsFromInput(
  { program: { cmdlet } }: Row,
  given: readonly CmdletArgument[],
  input: Stream | undefined,
  { part, position }: ProgramContext,
  scope: Scope,
): CmdletArgument[] {
  const paths = (values: readonly string[]): CmdletArgument[] => [{ name: 'Path', values, isPiped: true }];
  if (cmdlet?.input === 'files' && given.some(({ name = '' }) => /^inp/i.test(name))) {
    return given.some(({ values = [] }) => mayBeFile(values, scope)) ? paths([UNKNOWN]) : [];
  }
  if (!input || !cmdlet || cmdlet.input === 'values') return [];
  if (!cmdlet.input) {
    doubt(part, 'computed-argument', 'What is piped into it could set any of its parameters.');
    return [];
  }
  if (input.listing && cmdlet.onlyReads) {
    // As with `find -exec`, the listing is repeated on the disk to see which files would be opened.
    const { machine } = position.analysis;
    return input.listing.flatMap((search) => {
      const roots = search.roots.map((root) => machine.resolve(root, search.cwd) ?? UNKNOWN);
      const listsAs = roots.map((root) => (machine.typeOf(root, null) === 'file' ? root : somewhereIn(root)));
      part.searches.push({ ...search, listsAs });
      return paths(listsAs);
    });
  }
  if (cmdlet.input === 'paths') return paths(itemsOf(input.value).length > 0 ? itemsOf(input.value) : [UNKNOWN]);
  return !input.isText && mayBeFile(input.value, scope) ? paths([UNKNOWN]) : [];
}

export function outputOf({ part, position }: ProgramContext, input: Stream | undefined, isProgram: boolean): Stream {
  const [call] = part.invocations;
  const value = unknownFrom([input?.value ?? [], part.words]);
  if (isProgram || !call) return { value, isText: true };
  const { cmdlet } = findCmdlet(call.name)?.program ?? {};
  const isSure = part.readOnly && part.invocations.length === 1 && !input;
  const known = isSure ? cmdlet?.gives?.(call) : undefined;
  if (known !== undefined) return { value: known };
  switch (cmdlet?.output) {
    case 'text':
      return { value, isText: true };
    case 'data':
      return { value };
    case 'revealing':
      return { value: ANYTHING };
    case 'input':
      return call.operands.length > 0 && !cmdlet.runsBlocks ? { value } : { ...input, value };
    case 'selection':
      return call.operands.length > 0 || has(call, '-ExpandProperty') ? { value } : { ...input, value };
    default: {
      position.analysis.hasFileObjects = true;
      const isListing = cmdlet?.output === 'listing' && part.readOnly && !has(call, '-Name');
      return { value, listing: isListing && part.searches.length > 0 ? part.searches : undefined };
    }
  }
}
