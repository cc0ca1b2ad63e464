// Changes to JSON text that leave the rest as it is, so that `remove` undoes `append` to the byte. jsonc-parser's own
// `modify` formats the lines next to a change anew, and drops the comments beside what it removes.
import { stripComments, type Node } from 'jsonc-parser';
import { lineEndOf } from '../common/text';

const endOf = (node: Node): number => node.offset + node.length;

export function sourceOf(text: string, node: Node): string {
  return text.slice(node.offset, endOf(node));
}

export function replaceSource(text: string, node: Node, source: string): string {
  return text.slice(0, node.offset) + source + text.slice(endOf(node));
}

function lineStart(text: string, offset: number): number {
  return text.lastIndexOf('\n', offset) + 1;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? '';
}

function indentUnitOf(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

/** A value as the file would write it, on a line with this indent. */
function formatValue(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnitOf(text)).replaceAll('\n', lineEndOf(text) + indent);
}

export function replaceValue(text: string, node: Node, value: unknown): string {
  return replaceSource(text, node, formatValue(text, value, indentAt(text, node.offset)));
}

/** The offset of the comma in a range that otherwise holds only space and comments, or -1. */
function commaBetween(text: string, from: number, to: number): number {
  const comments = /\/\/.*|\/\*[^]*?\*\//g;
  const gap = text.slice(from, to).replace(comments, (comment) => ' '.repeat(comment.length));
  return gap.includes(',') ? from + gap.indexOf(',') : -1;
}

/** Adds a last item to a list, or with `key` a last member to an object, in the style of those before it. */
export function append(text: string, parent: Node, value: unknown, key?: string): string {
  const last = parent.children?.at(-1);
  const close = endOf(parent) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const outer = indentAt(text, parent.offset);
  const startsLine = last && lineStart(text, last.offset) > parent.offset;
  const indent = startsLine ? indentAt(text, last.offset) : outer + indentUnitOf(text);
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const added =
    last && !sourceOf(text, parent).includes('\n')
      ? ` ${label}${JSON.stringify(value)}`
      : lineEndOf(text) + indent + label + formatValue(text, value, indent);

  if (!last) {
    const closing = text.slice(at, close).includes('\n') ? '' : lineEndOf(text) + outer;
    return text.slice(0, at) + added + closing + text.slice(at);
  }
  if (commaBetween(text, endOf(last), close) >= 0) return `${text.slice(0, at)}${added},${text.slice(at)}`;
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}${added}${text.slice(at)}`;
}

/** Takes out an item, or the member that a value belongs to, with one comma. Comments stay. */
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

  // What follows on its line takes its place.
  if (/^[ \t]*[^\s\]}]/.test(tail)) return head + tail.trimStart();
  // The line break before it may be all that ends a comment.
  const endsComment = !stripComments(`${head.trimEnd()}.`).endsWith('.') && !/^[ \t]*\r?\n/.test(tail);
  return (endsComment ? head : head.trimEnd()) + tail;
}
