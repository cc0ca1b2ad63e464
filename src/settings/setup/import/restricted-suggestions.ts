// Keeps Countersign's own suggestions from allowing a command that the other tool's rules stop.
import { partsOfText } from '../../../policy/commands/machine-view';
import { type CommandEntry, fieldsOf } from '../../../policy/patterns/entry';
import { findEntry } from '../../../policy/patterns/list-matching';
import type { PathResolver } from '../../../policy/paths/resolver';
import type { ProposedValues } from '../proposal';
import type { FoundRule } from './imported-rules';

/** The first rule that stops the command which an entry spells out. */
function stoppedBy(entry: CommandEntry, rules: readonly FoundRule[], resolver: PathResolver): FoundRule | undefined {
  const { form, text } = fieldsOf(entry);
  if (form === 'regex') return undefined;
  const [part] = partsOfText(text.replace(/ \*$/, ''), 'bash', resolver.folder);
  return rules.find(({ values = {} }) => {
    const entries = values.deniedCommands ?? values.askCommands;
    return part && entries && findEntry(entries, part, 'bash', resolver);
  });
}

/** A suggestion loses its stopped commands. One that has no others gets a caution instead. */
export function withoutRestricted(
  suggestions: readonly ProposedValues[],
  rules: readonly FoundRule[],
  resolver: PathResolver,
): ProposedValues[] {
  const restrictions = rules.filter(({ permits, about }) => !permits && about === 'command');
  return suggestions.map((suggestion) => {
    const { values } = suggestion;
    const entries = restrictions.length > 0 ? (values.allowedCommands ?? []) : [];
    const stopped = entries.map((entry) => stoppedBy(entry, restrictions, resolver));
    const rule = stopped.find(Boolean);
    if (!rule) return suggestion;
    const allowedCommands = entries.filter((_, at) => !stopped[at]);
    if (allowedCommands.length > 0) return { ...suggestion, values: { ...values, allowedCommands } };
    return { ...suggestion, caution: `It goes against ${rule.text} in ${rule.origin}.` };
  });
}
