// How much an entry of any form covers.
import { type CommandEntry, fieldsOf } from './entry';
import { patternList } from './pattern';
import { startsOf } from './whole-part';
import { runsAnything, widthWarning } from './width';

/** Patterns that cover all that an entry leaves open. An exact command leaves nothing open. */
function asPatterns(entry: CommandEntry): string[] {
  const { form, text } = fieldsOf(entry);
  if (form === 'pattern') return [text];
  return patternList([entry])
    .whole.flatMap(startsOf)
    .flatMap((start) => (start.then === 'end' ? [] : start.then === 'boundary' ? start.text || '*' : `${start.text}*`));
}

export function entryRunsAnything(entry: CommandEntry): boolean {
  return asPatterns(entry).some(runsAnything);
}

/** A sentence for an entry that allows more than it seems to. */
export function entryWarning(entry: CommandEntry): string | undefined {
  const { form, text } = fieldsOf(entry);
  const patterns = asPatterns(entry);
  if (form === 'pattern') return patterns.map(widthWarning)[0];
  if (patterns.includes('*'))
    return `This can match any program. Start it with ${form === 'regex' ? '^ and ' : ''}a program's name.`;
  // `npm run *:check` covers few scripts, but `git * main` every subcommand.
  if (form === 'glob' && /^[^*]*\*[^\s*]/.test(text) && !patterns.some(runsAnything)) return undefined;
  // Only the start is known here, and the rest of the entry may narrow it.
  return patterns
    .map(widthWarning)
    .find(Boolean)
    ?.replace(/^This (let|cover)s/, 'This may $1');
}
