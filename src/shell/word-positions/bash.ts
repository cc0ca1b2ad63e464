import { forEachChild, parse } from '../bash/parser';
import type * as Syntax from '../bash/parser';
import { UNKNOWN } from '../word';

/** Where one character was written. An escape is longer than the character that it stands for. */
export interface Origin {
  readonly start: number;
  readonly end: number;
  /** For an expansion: the variable that it reads, or the commands that it runs. */
  readonly variable?: string;
  readonly commands?: readonly LocatedCommand[];
}

/** Text without its quotes, with UNKNOWN for each expansion, and the origin of each character. */
export interface Located {
  readonly value: string;
  readonly origins: readonly Origin[];
}

export interface LocatedCommand {
  readonly words: readonly Located[];
  /** Its here-documents and here-strings. */
  readonly input: readonly Located[];
  /** The command before it in a pipeline. */
  readonly pipedFrom?: LocatedCommand;
}

export interface LocatedScript {
  /** Those in substitutions too. An array's elements count as one, since they often become one. */
  readonly commands: LocatedCommand[];
  /** Each value that a variable is given or compared with, by `=`, a loop or a default. */
  readonly assignments: { readonly name: string; readonly value: Located }[];
  /** Comments, and the words of redirects, tests and other syntax. */
  readonly others: Located[];
}

export function located(value: string): Located {
  const origins: Origin[] = [];
  for (let start = 0; start < value.length; start++) origins.push({ start, end: start + 1 });
  return { value, origins };
}

/** Puts a word together from pieces of its source. */
export class WordBuilder implements Located {
  value = '';
  readonly origins: Origin[] = [];

  constructor(private readonly source: Located) {}

  /** Adds characters that the source from `from` to `to` stands for as a whole. */
  add(value: string, from: number, to: number, expansion?: Pick<Origin, 'variable' | 'commands'>): void {
    const [first, last] = [this.source.origins[from], this.source.origins[to - 1]];
    if (!first || !last) return;
    const origin = first === last && !expansion ? first : { start: first.start, end: last.end, ...expansion };
    this.value += value;
    for (let count = value.length; count > 0; count--) this.origins.push(origin);
  }

  /** Adds the source from `from` to `to`, with each match of `escapes` decoded. */
  copy(from: number, to: number, escapes?: RegExp, decode: (escape: string) => string = unescaped): void {
    let at = from;
    const plainUpTo = (end: number): void => {
      this.value += this.source.value.slice(at, end);
      for (const origin of this.source.origins.slice(at, end)) this.origins.push(origin);
    };
    for (const { 0: escape, index } of escapes ? this.source.value.slice(from, to).matchAll(escapes) : []) {
      plainUpTo(from + index);
      at = from + index + escape.length;
      this.add(decode(escape), from + index, at);
    }
    plainUpTo(to);
  }
}

export const BARE_ESCAPE = /\\(?:\r\n|[^])/g;
export const QUOTED_ESCAPE = /\\[$`"\\\n]/g;
const ANSI_ESCAPE = /\\(?:x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|[0-7]{1,3}|c?[^])/g;

function unescaped(escape: string): string {
  return escape.endsWith('\n') ? '' : escape.slice(1);
}

function ansiValue(escape: string): string {
  const command = parse(`$'${escape}'`).commands[0]?.command;
  return command?.type === 'Command' ? (command.name?.value ?? '') : '';
}

class Locator {
  readonly script: LocatedScript = { commands: [], assignments: [], others: [] };
  parses = true;
  /** The start and end of each word, by start. Comments lie between them. */
  private readonly taken = new Map<number, number>();

  constructor(private readonly source: Located) {}

  visit(node: Syntax.SyntaxNode, pipedFrom?: LocatedCommand): void {
    const { commands, assignments, others } = this.script;
    switch (node.type) {
      case 'Script':
        // The positions in a script between escaped backticks are not those of the source.
        if (node.errors?.length || node.source !== undefined) this.parses = false;
        return forEachChild(node, (child) => this.visit(child));
      case 'Command':
        return this.command(node, pipedFrom);
      case 'Pipeline':
        return node.commands.forEach((stage, index) => this.visit(stage, index > 0 ? commands.at(-1) : undefined));
      case 'Assignment':
        return this.assignment(node);
      case 'For':
        for (const word of node.wordlist ?? []) assignments.push({ name: node.name.value, value: this.word(word) });
        return this.visit(node.body);
      case 'TestBinary': {
        const name = this.word(node.left).origins[0]?.variable ?? '';
        return void assignments.push({ name, value: this.word(node.right) });
      }
      case 'Word':
      case 'HereDocBody':
        return void others.push(this.word(node));
      default:
        forEachChild(node, (child) => this.visit(child));
    }
  }

  addComments(): void {
    const { value } = this.source;
    for (let at = 0; at < value.length; at = Math.max(at + 1, this.taken.get(at) ?? 0)) {
      if (value[at] !== '#' || this.taken.has(at)) continue;
      const start = at + 1;
      while (at < value.length && value[at] !== '\n') at++;
      this.script.others.push({ value: value.slice(start, at), origins: this.source.origins.slice(start, at) });
    }
  }

  private command(node: Syntax.Command, pipedFrom: LocatedCommand | undefined): void {
    const words: Located[] = [];
    const input: Located[] = [];
    for (const item of [...node.prefix, ...(node.name ? [node.name] : []), ...node.suffix]) {
      if (item.type === 'Word') words.push(this.word(item));
      else if (item.type === 'HereDoc') input.push(this.word(item.body));
      else if (item.type === 'HereString' && item.target) input.push(this.word(item.target));
      else this.visit(item);
    }
    this.script.commands.push({ words, input, pipedFrom });
  }

  private assignment({ name, value }: Syntax.Assignment): void {
    const words = (value.type === 'Word' ? [value] : value.elements).map((word) => this.word(word));
    for (const word of words) this.script.assignments.push({ name, value: word });
    if (words.length > 1) this.script.commands.push({ words, input: [] });
  }

  private word(node: Syntax.Word | Syntax.HereDocBody): Located {
    const word = new WordBuilder(this.source);
    const escapes = node.type === 'Word' ? BARE_ESCAPE : node.parts && QUOTED_ESCAPE;
    if (node.parts) for (const part of node.parts) this.part(part, word, escapes);
    else word.copy(node.pos, node.end, escapes);
    this.taken.set(node.pos, node.end);
    return word;
  }

  private part(part: Syntax.WordPart, word: WordBuilder, escapes: RegExp | undefined): void {
    const { pos, end } = part;
    const { commands, assignments } = this.script;
    switch (part.type) {
      case 'SingleQuoted':
        return word.copy(pos + 1, end - 1);
      case 'AnsiCQuoted':
        return word.copy(pos + 2, end - 1, ANSI_ESCAPE, ansiValue);
      case 'DoubleQuoted':
      case 'LocaleString':
        return part.parts.forEach((child) => this.part(child, word, QUOTED_ESCAPE));
      case 'SimpleExpansion':
        return word.add(UNKNOWN, pos, end, { variable: part.text.slice(1) });
      case 'ParameterExpansion': {
        const { parameter: name, operation } = part;
        if (operation?.type === 'Default' && /[-=]/.test(operation.operator)) {
          assignments.push({ name, value: this.word(operation.operand) });
        } else forEachChild(part, (child) => this.visit(child));
        return word.add(UNKNOWN, pos, end, { variable: name });
      }
      case 'CommandExpansion':
      case 'ProcessSubstitution':
      case 'ArithmeticExpansion': {
        const before = commands.length;
        forEachChild(part, (child) => this.visit(child));
        return word.add(UNKNOWN, pos, end, { commands: commands.slice(before) });
      }
      case 'BraceExpansion':
      case 'ExtendedGlob':
      case 'Glob':
        if (!part.parts) return word.copy(pos, end, escapes);
        word.copy(pos, part.parts[0]?.pos ?? pos);
        for (const child of part.parts) this.part(child, word, escapes);
        return word.copy(part.parts.at(-1)?.end ?? pos, end);
      case 'Literal':
        return word.copy(pos, end, escapes);
    }
  }
}

/** The words of Bash text, each with where it was written. Nothing is expanded. Undefined if it does not parse. */
export function locateWords(source: Located): LocatedScript | undefined {
  const locator = new Locator(source);
  try {
    locator.visit(parse(source.value));
  } catch (error) {
    // The parser's own recursion has no bound for some arithmetic.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
  if (source.value.includes('#')) locator.addComments();
  return locator.parses ? locator.script : undefined;
}
