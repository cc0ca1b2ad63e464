import type { Dialect } from '../part';
import { BARE_ESCAPE, QUOTED_ESCAPE, WordBuilder, type Located, type LocatedCommand, type LocatedScript } from './bash';

/** Each piece is a space, an operator, text in single quotes, text in double quotes, or bare text. */
const SYNTAX: Record<Dialect, { pieces: RegExp; bare: RegExp; quoted?: RegExp }> = {
  bash: {
    pieces:
      /([^\S\n]+|[<>])|(\|\||[;&|()`\n])|\$?'([^']*)'?|"((?:\\[^]|[^"\\])*)"?|\\\r\n|\\[^]|\$?[^\s<>;&|()`'"\\$]+|[^]/g,
    bare: BARE_ESCAPE,
    quoted: QUOTED_ESCAPE,
  },
  powershell: {
    pieces: /([^\S\n]+|[<>])|(\|\||[;&|()\n])|'([^']*)'?|"((?:`[^]|[^"`])*)"?|`\r\n|`[^]|[^\s<>;&|()`'"]+|[^]/g,
    bare: /`(?:\r\n|[^])/g,
    quoted: /`[^]/g,
  },
  cmd: {
    pieces: /([^\S\n]+|[<>])|(\|\||[&|()\n])|'([^'\n]*)'|"([^"\n]*)"?|\^\r\n|\^[^]|[^\s<>&|()^'"]+|[^]/g,
    bare: /\^(?:\r\n|[^])/g,
  },
};

/** The words of any text, going only by quotes, escapes and operators. Variables stay as they are written. */
export function locateWithoutParser(source: Located, dialect: Dialect): LocatedScript {
  const syntax = SYNTAX[dialect];
  const commands: LocatedCommand[] = [];
  let words: Located[] = [];
  let word = new WordBuilder(source);
  let pipedFrom: LocatedCommand | undefined;
  const endWord = (): void => {
    if (word.value === '') return;
    words.push(word);
    word = new WordBuilder(source);
  };
  const endCommand = (operator: string): void => {
    endWord();
    if (words.length === 0) return;
    commands.push({ words, input: [], pipedFrom });
    pipedFrom = operator === '|' ? commands.at(-1) : undefined;
    words = [];
  };
  for (const { 0: piece, 1: space, 2: operator, 3: single, 4: double, index } of source.value.matchAll(syntax.pieces)) {
    const inside = index + (piece.startsWith('$') ? 2 : 1);
    if (space) endWord();
    else if (operator) endCommand(operator);
    else if (single !== undefined) word.copy(inside, inside + single.length);
    else if (double !== undefined) word.copy(inside, inside + double.length, syntax.quoted);
    else word.copy(index, index + piece.length, syntax.bare);
  }
  endCommand('');
  return { commands, assignments: [], others: [] };
}
