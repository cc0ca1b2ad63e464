// Other tools compare a rule with a command's text. Here an entry is compared with the words of one part.
import { partsOfText } from '../../../policy/commands/machine-view';
import { type EntryFields, entryFrom, type Form } from '../../../policy/patterns/entry';
import { hasQuotedStar } from '../../../policy/patterns/pattern';
import type { Start } from '../../../policy/patterns/regex-starts';
import type { Decision } from '../../../policy/verdict';
import { isComputed } from '../../../shell/word';
import { asCommands, type Translation } from './rule';

export const SEVERAL_COMMANDS = 'It is about several commands together, and Countersign judges each by itself.';

const QUOTED = /\\.|"(?:[^"\\]|\\.)*"|'[^']*'/gs;
/** These need no permission, and are no words of the command. */
const HARMLESS_REDIRECTS = /(?: (?:2>&1|[12&]?> ?\/dev\/null))+$/;

/** A line cannot run unless each of its commands does, so it is enough to keep one out: the last that is named. */
function startOfLast(text: string): Start[] {
  const starts = text.split(/[;&|\n]/).map((command) => command.trimStart().split(/[*<>`$'"()\\]/)[0] ?? '');
  return [{ text: starts.findLast(Boolean)?.trimEnd() ?? '', then: 'anything' }];
}

function whyNeverAllowed(text: string, bare: string, form: Form): string | undefined {
  if (/['"]/.test(bare)) return 'It has a quote that is never closed.';
  if (form === 'glob' && hasQuotedStar(text)) return 'It has a * in quotes, which would also stand for more words.';
  if (/[<>]/.test(bare)) return 'It has a redirect, which Countersign judges as a read or an edit of that file.';
  const parts = /[$`]/.test(text) ? partsOfText(text, 'bash') : [];
  const isUnknown = parts.length > 1 || (form !== 'pattern' && parts.some(({ words }) => words.some(isComputed)));
  return isUnknown ? 'Some of the command is not known until it runs, so it always asks.' : undefined;
}

/** The entry for a command as the other tool has it, unless no part could match that. */
export function fromCommandText(decision: Decision, { form, text: written }: EntryFields): Translation {
  const text = decision === 'allow' ? written.replace(HARMLESS_REDIRECTS, '') : written;
  const bare = text.replace(QUOTED, 'q').replace(/>&|&>/g, '>');
  if (/[;&|\n]/.test(bare)) return { about: 'command', whyNot: SEVERAL_COMMANDS, starts: startOfLast(text) };
  const whyNot = decision === 'allow' ? whyNeverAllowed(text, bare, form) : undefined;
  if (whyNot) return { about: 'command', whyNot };
  // Only a glob and an exact command see redirects and stray quotes.
  if (form === 'pattern' && /[<>'"]/.test(bare))
    return asCommands(decision, { glob: text.endsWith('*') ? text : `${text}*` });
  return asCommands(decision, entryFrom({ form, text }));
}
