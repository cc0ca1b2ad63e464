import { statSync } from 'node:fs';
import { createScanner, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { readRegularFile } from '../common/files';

const MAX_BYTES = 4 * 1024 * 1024;
const MAX_DEPTH = 100;

/** Why a file is not valid. */
export interface SyntaxProblem {
  readonly offset: number;
  readonly line: number;
  readonly message: string;
  /** It is too large or too deep to be parsed here, though another program may read it. */
  readonly overLimit?: boolean;
}

/** JSON with comments and trailing commas. For a broken text, `root` has the part that could be parsed. */
export interface Json {
  readonly text: string;
  readonly root?: Node;
  readonly broken?: SyntaxProblem;
}

/** Lines count from 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

const TEXT_OR_ODD_SPACE = /"(?:[^"\\\n]|\\.)*"?|\/\/.*|\/\*[^]*?(?:\*\/|$)|([^\S \t\r\n]|\u200B)/g;

/** VS Code takes any Unicode space between values, as a paste from a web page leaves, and this parser does not. */
function withPlainSpaces(text: string): string {
  return text.replace(TEXT_OR_ODD_SPACE, (match, space?: string) => (space ? ' ' : match));
}

/** The parser calls itself for each level, so depth is checked before it runs. */
function tooDeepAt(text: string): number | undefined {
  const scanner = createScanner(text, true);
  for (let depth = 0; scanner.getPosition() < text.length;) {
    scanner.scan();
    const first = text.charAt(scanner.getTokenOffset());
    if (first === '{' || first === '[') depth++;
    if (first === '}' || first === ']') depth = Math.max(0, depth - 1);
    if (depth > MAX_DEPTH) return scanner.getTokenOffset();
  }
  return undefined;
}

function describe({ error, offset, length }: ParseError, text: string): string {
  if (/^(<{7}|={7}|>{7})/.test(text.slice(offset, offset + 7))) return 'a merge conflict is not resolved';
  if (text.includes('\0')) return 'the file is not UTF-8 text; save it as UTF-8';
  const cause = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&');
  const found = text.slice(offset, offset + Math.min(length, 40));
  return `${cause.toLowerCase()} at ${found ? `\`${found}\`` : 'the end of the file'}`;
}

export function parseJson(text: string): Json {
  const at = (offset: number, message: string): SyntaxProblem => ({ offset, line: lineAt(text, offset), message });
  const deep = tooDeepAt(text);
  if (deep !== undefined)
    return { text, broken: { ...at(deep, `it nests over ${MAX_DEPTH} levels deep`), overLimit: true } };
  const errors: ParseError[] = [];
  const root = parseTree(withPlainSpaces(text), errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) return { text, root, broken: at(first.offset, describe(first, text)) };
  if (root && root.type !== 'object') return { text, broken: at(root.offset, 'settings must be an object in braces') };
  return { text, root };
}

/** A file that is not there is empty, and one that cannot be read is broken. */
export function readJson(file: string): Json {
  const unread = (message: string, more?: Partial<SyntaxProblem>): Json => ({
    text: '',
    broken: { offset: 0, line: 1, message, ...more },
  });
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return unread('it is not a file');
    if (stats.size > MAX_BYTES) return unread(`it is larger than ${MAX_BYTES / 1024 / 1024} MiB`, { overLimit: true });
    return parseJson(new TextDecoder().decode(readRegularFile(file)));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    return code === 'ENOENT' || code === 'ENOTDIR' ? { text: '' } : unread(`it cannot be read (${code ?? message})`);
  }
}

/** An object's keys, in the order written, with the nodes of each key and its value. */
export function membersOf(object: Node | undefined): { name: string; key: Node; value: Node }[] {
  if (object?.type !== 'object') return [];
  return (object.children ?? []).flatMap(({ children: [key, value] = [] }) =>
    key && value ? [{ name: String(key.value), key, value }] : [],
  );
}

/** The value that these keys lead to. Of two equal keys the later one counts. */
export function memberOf(object: Node | undefined, ...names: readonly string[]): Node | undefined {
  return names.reduce((node, name) => membersOf(node).findLast((member) => member.name === name)?.value, object);
}
