// Where cmd ends a command's name, and how its own commands split their arguments.
import type { Piece, Token } from './statements';

const ON_FILES = 'cd|chdir|pushd|dir|type|md|mkdir|rd|rmdir|del|erase|copy|move|ren|rename|mklink';
export const OWN_COMMAND = new RegExp(`^(?:${ON_FILES})$`, 'i');
/** As in `cd..` and `del\a`. */
const BEFORE_PATH = new RegExp(`^(?:${ON_FILES})(?=\\\\|\\.[.\\\\]|\\.$)`, 'i');
/** The others may take `out/a` for a path. */
const SWITCH_ENDS_PATH = /^(?:dir|rd|rmdir|del|erase|copy|move)$/i;
const LAST_SWITCHES = /(?:\/[a-z]){1,8}$/i;

export const piecesOf = ({ pieces }: Token): Piece[] => pieces.filter(({ value, quoted }) => value !== '' || quoted);

const plain = (text: string): Piece => ({ written: text, value: text, quoted: false });

/** The command's name and its arguments. A program gets its arguments whole, and so does `cd`. */
export function wordsOf(tokens: readonly Token[], isCalled = false): readonly Piece[] {
  // `@` only hides the line.
  const start = tokens.findIndex(({ written }) => /[^@;=]/.test(written));
  const [first, ...rest] = start < 0 ? [] : tokens.slice(start);
  if (!first) return [];
  if (/^@*call$/i.test(first.written) && !isCalled) return [plain('call'), ...wordsOf(rest, true)];
  const [head = first, ...joined] = piecesOf(first).filter(({ written }) => /[^@]/.test(written));
  const bare = { ...head, written: head.written.replace(/^@+/, ''), value: head.value.replace(/^@+/, '') };
  const [name = bare, ...attached] = splitName(bare);
  const isSplit = OWN_COMMAND.test(name.value) && !/^(?:cd|chdir|pushd)$/i.test(name.value);
  const args = [...attached, ...joined, ...(isSplit ? rest.flatMap(piecesOf) : rest)];
  return [name, ...(SWITCH_ENDS_PATH.test(name.value) ? args.flatMap(splitSwitches) : args)];
}

/** A path to a program stays whole. */
function splitName(word: Piece): readonly Piece[] {
  const name = BEFORE_PATH.exec(word.written)?.[0];
  const { length } = name ?? '';
  if (name) return [plain(name), { ...word, written: word.written.slice(length), value: word.value.slice(length) }];
  const pieces = splitSwitches(word);
  return /^\w[\w.-]*$/.test(pieces[0]?.value ?? '') ? pieces : [word];
}

/** A switch needs no space before it, as in `rd/s/q`. */
function splitSwitches(word: Piece): readonly Piece[] {
  const switches = word.quoted ? undefined : LAST_SWITCHES.exec(word.written)?.[0];
  if (!switches || switches === word.written) return [word];
  const end = -switches.length;
  return [{ ...word, written: word.written.slice(0, end), value: word.value.slice(0, end) }, plain(switches)];
}
