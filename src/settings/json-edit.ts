// jsonc-parser's own edits move a comment at the end of a line to the new entry, and drop those beside a removed one.
import { createScanner, type Node } from 'jsonc-parser';
import { withPlainSpaces } from './json';

function splice(text: string, start: number, end: number, inserted: string): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function lineStart(text: string, offset: number): number {
  return text.lastIndexOf('\n', offset - 1) + 1;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? '';
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(withPlainSpaces(text), true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

export function lineEndOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

function stepOf(text: string): string {
  return /^([ \t]+)"/m.exec(text)?.[1] ?? '  ';
}

/** A value as the file would write it, on a line with this indent. */
function written(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, stepOf(text)).replaceAll('\n', lineEndOf(text) + indent);
}

export function replaceNode(text: string, node: Node, value: unknown): string {
  return splice(text, node.offset, endOf(node), written(text, value, indentAt(text, node.offset)));
}

/** Adds a last item to an array, or with `key` a last member to an object, in the style of those before it. */
export function appendTo(text: string, parent: Node, value: unknown, key?: string): string {
  const last = parent.children?.at(-1);
  const close = endOf(parent) - 1;
  const inner = text.slice(parent.offset + 1, close);
  const end = parent.offset + 1 + inner.trimEnd().length;
  const outer = indentAt(text, parent.offset);
  const indent =
    last && lineStart(text, last.offset) > parent.offset ? indentAt(text, last.offset) : outer + stepOf(text);
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const trailing = last !== undefined && commaAfter(text, last) !== undefined;
  const entry =
    last && !inner.includes('\n')
      ? ` ${label}${JSON.stringify(value)}`
      : `${lineEndOf(text)}${indent}${label}${written(text, value, indent)}`;
  const closing = last || inner.includes('\n') ? text.slice(end, close) : lineEndOf(text) + outer;
  const longer = splice(text, end, close, entry + (trailing ? ',' : '') + closing);
  return last && !trailing ? splice(longer, endOf(last), endOf(last), ',') : longer;
}

/** Takes an item and its comma out of an array, and its line if nothing else is on it. */
export function removeItem(text: string, item: Node): string {
  const siblings = item.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(item) - 1];
  const after = commaAfter(text, item);
  const before = after === undefined && previous ? commaAfter(text, previous) : undefined;
  let result = splice(after === undefined ? text : splice(text, after, after + 1, ''), item.offset, endOf(item), '');
  const start = lineStart(result, item.offset);
  const [blankLine] = /^[ \t]*\r?\n/.exec(result.slice(start)) ?? [];
  if (blankLine) result = splice(result, start, start + blankLine.length, '');
  else if (result[item.offset] === ' ') result = splice(result, item.offset, item.offset + 1, '');
  if (before === undefined) return result;
  return splice(result, before, before + (result.startsWith(', ]', before) ? 2 : 1), '');
}
