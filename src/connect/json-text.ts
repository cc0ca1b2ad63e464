// Adds to and takes from JSON text so that the one undoes the other to the byte. jsonc-parser's own `modify` formats
// the lines next to a change anew, and drops the comments beside what it removes.
import { parseTree, printParseErrorCode, stripComments, type Node, type ParseError } from 'jsonc-parser';

/** Throws an error that names the line. */
export function parseObject(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split('\n').length;
    throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(first.error)})`);
  }
  if (root?.type !== 'object') throw new Error('it does not hold a JSON object');
  return root;
}

/** Of two equal keys the last counts, as it does for the agents. */
export function valueAt(node: Node | undefined, ...keys: readonly string[]): Node | undefined {
  return keys.reduce(
    (object, key) =>
      object?.type === 'object'
        ? object.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1]
        : undefined,
    node,
  );
}

const endOf = (node: Node): number => node.offset + node.length;
export const sourceOf = (text: string, node: Node): string => text.slice(node.offset, endOf(node));
export const replaceNode = (text: string, node: Node, source: string): string =>
  text.slice(0, node.offset) + source + text.slice(endOf(node));

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

/** The offset of the comma between two offsets that have only space and comments besides, or -1. */
function commaBetween(text: string, from: number, to: number): number {
  const comments = /\/\/.*|\/\*[^]*?\*\//g;
  const gap = text.slice(from, to).replace(comments, (comment) => ' '.repeat(comment.length));
  return gap.includes(',') ? from + gap.indexOf(',') : -1;
}

/** Adds a last item to a list, or with `key` a last property to an object, in the style of the text around it. */
export function append(text: string, parent: Node, value: unknown, key?: string): string {
  const last = parent.children?.at(-1);
  const close = endOf(parent) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const lines = sourceOf(text, parent).includes('\n');
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = eol + indentAt(text, parent.offset);
  const inline = last !== undefined && !lines;

  const json = (key === undefined ? '' : `${JSON.stringify(key)}: `) + JSON.stringify(value, null, inline ? '' : unit);
  const added = inline ? ` ${json}` : `\n${json}`.replaceAll('\n', outer + unit);
  if (!last) return text.slice(0, at) + added + (text.slice(at, close).includes('\n') ? '' : outer) + text.slice(at);
  if (commaBetween(text, endOf(last), close) >= 0) return `${text.slice(0, at)}${added},${text.slice(at)}`;
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}${added}${text.slice(at)}`;
}

/** Takes out an item, or the property that a value belongs to, with one comma. */
export function remove(text: string, value: Node): string {
  const node = value.parent?.type === 'property' ? value.parent : value;
  const parent = node.parent ?? node;
  const siblings = parent.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const next = siblings[siblings.indexOf(node) + 1];
  const after = commaBetween(text, endOf(node), next?.offset ?? endOf(parent));
  const comma = after < 0 && previous ? commaBetween(text, endOf(previous), node.offset) : after;

  const without = (from: number, to: number): string =>
    comma >= from && comma < to ? text.slice(from, comma) + text.slice(comma + 1, to) : text.slice(from, to);
  const head = without(0, node.offset);
  const tail = without(endOf(node), text.length);
  // The line break before it may be all that ends a comment.
  const endsComment = !stripComments(`${head.trimEnd()}.`).endsWith('.') && !/^[ \t]*\r?\n/.test(tail);
  return (endsComment ? head : head.trimEnd()) + tail;
}
