// What a shell in a terminal does to typed text before it parses it.

/** Splits text as history expansion does: an escape, a string, the start of a here-document, a comment, or a character. */
const TOKEN =
  /\\[^]|(?<single>'[^']*'?)|(?<double>"(?:[^"\\]|\\[^])*"?)|<<<|<<-?[ \t]*(?<quote>['"\\]?)(?<end>[\w.-]+)['"]?|(?<=^|\s)#.*|[^]/y;
/** A `!` that names an earlier command. */
const EVENT = /(?<![^\\\n]\$)!(?=[^\s=])/;

const HISTORY = 'In a terminal, "!" or a leading "^" can stand for an earlier command. Put it in single quotes.';
const QUOTE = "In a terminal the shell may be fish, where \\' does not end a string.";

/** Says why a terminal's shell may run something other than the text that is typed into it. */
export function changedByTerminal(text: string, isBash: boolean): string | undefined {
  // Several lines are pasted, so a tab in them does not complete a word.
  const keys = /(?<!\\)\n./.test(text) ? /[^\P{Cc}\n\t]/u : /[^\P{Cc}\n]/u;
  if (keys.test(text.replace(/\r(?=\n|$)/g, '')))
    return 'It holds a control character, which a terminal takes for a key.';
  return isBash && /[!^]|\\'/.test(text) ? changedByShell(text) : undefined;
}

function changedByShell(text: string): string | undefined {
  const token = new RegExp(TOKEN);
  const hereDocs: { end: string; quoted: boolean }[] = [];
  // After a substitution in double quotes, history expansion and the parser can disagree on what is quoted.
  let quotesAreClear = true;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const { 0: found, index, groups: { single, double, quote, end } = {} } = match;
    if (end !== undefined) hereDocs.push({ end, quoted: quote !== '' });
    else if (single !== undefined) {
      if (!quotesAreClear && EVENT.test(single)) return HISTORY;
      if (single.replaceAll('\\\\', '').endsWith("\\'") && text.includes("'", token.lastIndex)) return QUOTE;
    } else if (double !== undefined) {
      if (EVENT.test(double.replace(/\\[^]/g, '_').slice(0, -1)) || double.includes('\n^')) return HISTORY;
      quotesAreClear &&= !/\$[({]|`/.test(double);
    } else if (found === '\n') {
      for (const hereDoc of hereDocs.splice(0)) {
        const body = bodyOf(text, token.lastIndex, hereDoc.end);
        if (!(hereDoc.quoted && quotesAreClear) && EVENT.test(body)) return HISTORY;
        token.lastIndex += body.length;
      }
    } else if (found === '^' && (index === 0 || text[index - 1] === '\n')) return HISTORY;
    else if (found === '!' && EVENT.test(text.slice(Math.max(0, index - 2), index + 2))) return HISTORY;
  }
  return undefined;
}

/** The lines of a here-document, with the one that ends it. */
function bodyOf(text: string, start: number, end: string): string {
  const last = new RegExp(`^\\t*${end.replaceAll('.', '\\.')}$\\n?`, 'gm');
  last.lastIndex = start;
  return text.slice(start, last.test(text) ? last.lastIndex : undefined);
}
