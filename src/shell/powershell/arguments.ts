// A PowerShell command's arguments, as a cmdlet gets them and as a program does.
import type { CmdletArgument } from '../table/parameters';
import { isComputed, SPLITS, UNKNOWN } from '../word';
import type { Expression, Parameter } from './parser/syntax';
import { type Scope, textOf } from './scope';
import { itemsOf, type Value } from './values';

/** The text between two spaces, without quotes, and the words that a program gets for it. */
export interface WrittenWord {
  readonly written: string;
  readonly words: readonly string[];
}

export interface CommandArguments {
  readonly forCmdlet: readonly CmdletArgument[];
  readonly forProgram: readonly WrittenWord[];
}

interface Piece extends WrittenWord {
  readonly pos: number;
  readonly end: number;
  /** Its last word runs on into the next piece, if no space is between them. */
  readonly isOpen?: boolean;
}

export function writtenForm(node: Expression, scope: Scope): string {
  if (node.type === 'text') return node.value;
  return node.type === 'template' ? textOf(node, scope).replace(/^"(.*)"$/s, '$1') : textOf(node, scope);
}

export function argumentsOf(
  nodes: readonly (Expression | Parameter)[],
  scope: Scope,
  valueOf: (node: Expression) => Value,
): CommandArguments {
  const pieces: Piece[] = [];
  const add = (node: Expression): readonly string[] => {
    const items = node.type === 'array' ? node.items : [node];
    return items.flatMap((item, at) => {
      const values = itemsOf(valueOf(item));
      const { pos, end } = item;
      pieces.push({ pos, end, written: writtenForm(item, scope), words: values, isOpen: at < items.length - 1 });
      if (at < items.length - 1) pieces.push({ pos: end, end: end + 1, written: ',', words: [','], isOpen: true });
      return values;
    });
  };
  let takesParameters = true;
  const forCmdlet = nodes.flatMap((node): CmdletArgument[] => {
    if (node.type !== 'parameter') {
      const values = add(node);
      // A table of parameters can hold any switch, and this one does the most harm.
      if (node.type === 'variable' && node.splat) return [{ values }, { name: 'Recurse' }];
      if (!takesParameters || !/^[-\u2013-\u2015]{2}$/.test(textOf(node, scope))) return [{ values }];
      takesParameters = false;
      return [];
    }
    const { pos, text, value } = node;
    pieces.push({ pos, end: pos + text.length, written: text, words: [text], isOpen: value && takesParameters });
    const values = value && add(value);
    if (takesParameters) return [{ name: text.slice(1, value ? -1 : undefined), values }];
    return [{ values: [text] }, ...(values ? [{ values }] : [])];
  });
  return { forCmdlet, forProgram: joined(pieces) };
}

function joined(pieces: readonly Piece[]): WrittenWord[] {
  const all: { written: string; words: string[] }[] = [];
  pieces.forEach(({ pos, written, words }, at) => {
    const [before, last] = [pieces[at - 1], all.at(-1)];
    if (!last || before?.end !== pos) all.push({ written, words: [...words] });
    else {
      const isJoined = before.isOpen === true && words.length > 0;
      last.written += written;
      if (isJoined) last.words.push((last.words.pop() ?? '') + (words[0] ?? ''));
      for (const word of words.slice(isJoined ? 1 : 0)) last.words.push(word);
    }
  });
  return all;
}

/** A value that is not known may be a list, or hold a quote that splits it. */
export function maySplit(word: string): string {
  return isComputed(word) ? word.replace(UNKNOWN, UNKNOWN + SPLITS) : word;
}
