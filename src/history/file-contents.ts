import { GAP } from './entry';

/** What the log keeps of a text. */
export interface Kept {
  readonly text: string;
  /** No rule looks at what was left out, so this is decided as the whole text would be. */
  readonly exact: boolean;
}

// This reads words by itself, not through the parser: it must also serve PowerShell, commands that do not parse, and
// text that is nested in quotes. Where it misreads, it leaves out too much.
const HERE_DOCUMENT = /(?<!<)<<(?!<)-?[ \t]*(?:'([^'\n]+)'|"([^"\n]+)"|(\\)?([^\s;&|<>()'"]+))/g;
const HERE_STRING = /@(['"])\r?\n[^]*?(?:\n\1@|$)/g;
const TOKEN =
  /#.*|<<<|\d*[<>]+[&|]?|[;&|()\n]|(?:\$'(?:\\[^]|[^'\\])*'?|'[^']*'?|"(?:\\[^]|[^"\\])*"?|\\[^]|[^\s;&|<>()'"\\])+/g;

const WRITES_A_FILE =
  />(?!>|&\s*[\d-]|&?\s*\/dev\/null)|\b(tee|sponge|dd|patch|apply|install|(set|add)-content|out-file|new-item|writeall\w+)\b|\/dev\/stdin/i;
const EDITS_IN_PLACE = /\b(g?sed|g?awk|perl|ruby|yq)\b[^|;&\n]{0,400}\s(-[a-z0]*i|--in-place)/;
const CODE_THAT_WRITES =
  /write|\bprint\w*\(.*file=|\b(echo|printf)\b.*(>|\btee\b)|<<|(set|add)-content|out-file|\bsed\b.*\s-i/i;
const RUNS_TEXT = /(?<![\w.-])((ba|z|da|k)?sh|eval|source|xargs|ssh|su|pwsh|powershell)(?![\w.-])|(^|[\s;&|])\.\s/;
/** A word whose quotes are closed, and in which nothing is expanded or run. */
const INERT = /^(?:'[^']*'|"(?:\\[^]|[^"\\$`])*"|\\[^]|[^'"\\$`])+$/;
const PRINTER = /^(.*\/)?(echo|printf|write-output)$/i;
const REWRITER = /^(g?sed|g?awk|perl|ruby|[jy]q)$/;
const CONTENT_CMDLET = /^((set|add)-content|new-item)$/i;
const CODE_FLAG = /^(-[a-z]*[cep]|--eval|-command|\/c)$/i;
const PROSE_FLAG = /^(-a?m|--message|--body)$/;
const EMPTIED_HERE_DOCUMENT = new RegExp(`^"\\$\\(cat <<-? ?['"]?\\w+['"]?\\n${GAP}\\n\\s*\\w+\\s*\\)"$`);

/** A word this long is taken for contents, wherever it stands. */
const MAX_WORD = 300;

function withoutHereDocuments(command: string): Kept {
  const lines = command.replace(HERE_STRING, `@$1\n${GAP}\n$1@`).split('\n');
  const kept: string[] = [];
  let exact = !command.match(HERE_STRING);
  for (let at = 0; at < lines.length;) {
    const line = lines[at++] ?? '';
    kept.push(line);
    for (const [opening, single, double, escaped, bare] of line.matchAll(HERE_DOCUMENT)) {
      const delimiter = single ?? double ?? bare;
      const ends = (text = ''): boolean =>
        (opening.startsWith('<<-') ? text.replace(/^\t+/, '') : text).replace(/\r$/, '') === delimiter;
      const start = at;
      while (at < lines.length && !ends(lines[at])) at++;
      const body = lines.slice(start, at);
      if (body.length === 0 && at === lines.length) continue;
      const expands = bare !== undefined && !escaped && body.some((text) => /[$`]/.test(text));
      if (expands || at === lines.length) exact = false;
      kept.push(GAP, ...lines.slice(at, ++at));
    }
  }
  return { text: kept.join('\n'), exact };
}

/** `data`: no rule looks at it. `code`: a rule might. */
type Content = 'data' | 'code' | undefined;

/** Whether a word may be a file's contents, given the earlier words of its statement. */
function contentOf(word: string, before: readonly string[], writes: boolean, edits: boolean): Content {
  const previous = before.at(-1) ?? '';
  const follows = (program: RegExp): boolean => before.some((earlier) => program.test(earlier));
  const quoted = /['"]/.test(word);
  if (EMPTIED_HERE_DOCUMENT.test(word) || /^-[neEv]{0,3}$/.test(word)) return undefined;
  if (writes && follows(PRINTER)) return PRINTER.test(before[0] ?? '') ? 'data' : 'code';
  if (/^-[\w-]{0,40}$/.test(word)) return undefined;
  const isValue = before.every((earlier) => /^['"]/.test(earlier)) || /^\$?\w+=|^=/.test(word) || previous === '=';
  if (writes && quoted && isValue) return 'code';
  if (follows(CONTENT_CMDLET) && before.length > 1 && !/^-(literal)?path$/i.test(previous)) return 'code';
  if ((edits || writes) && follows(REWRITER) && /^s\W|['"].*[a-z]{2}|['"]s\W/is.test(word)) return 'code';
  const long = word.length > MAX_WORD || (quoted && word.includes('\n'));
  const code = quoted && CODE_FLAG.test(previous);
  if (!long && !(code && (CODE_THAT_WRITES.test(word) || (writes && /print|console\.log|puts/.test(word)))))
    return undefined;
  const unread = PROSE_FLAG.test(previous) || (code && /^(python[\d.]*|node)$/.test(before.at(-2) ?? ''));
  // Literal matching looks at operators even inside quotes. A line break, which is kept, has the same effect.
  return unread && (word.includes('\n') || !/[;&|<>`$]/.test(word)) ? 'data' : 'code';
}

/** The command without here-documents, text that is printed into files, scripts of in-place edits and long words. */
export function withoutContents(command: string, truncated = false): Kept {
  const outer = withoutHereDocuments(command);
  const writes = truncated || WRITES_A_FILE.test(outer.text);
  const edits = EDITS_IN_PLACE.test(outer.text.replace(/'[^']*'/g, "''"));
  let exact = outer.exact && !truncated;
  let words: string[] = [];
  let redirect = '';
  const text = outer.text.replace(TOKEN, (token) => {
    const target = redirect;
    redirect = /^\d*[<>]/.test(token) ? token : '';
    if (/^[;&|()\n]$/.test(token)) words = [];
    if (redirect || /^[#;&|()\n]/.test(token) || (target && target !== '<<<')) return token;
    const content = target ? 'data' : contentOf(token, words, writes, edits);
    // The first words name the program; beyond them only the latest matters.
    words = [...words.slice(0, 8), token];
    if (!content) return token;
    if (content === 'code' || !INERT.test(token)) exact = false;
    const name = words.length === 1 ? /^\w+=/.exec(token)?.[0] : undefined;
    return `${name ?? ''}'${token.includes('\n') ? `${GAP}\n${GAP}` : GAP}'`;
  });
  return { text, exact: exact && (text === command || !RUNS_TEXT.test(text)) };
}
