// The stem of a command is the start of it that a suggested rule spells out, such as `npm run build`.
import { patternOf } from '../policy/patterns/offer';
import { runsAnything, widthWarning, withoutLeadingOptions } from '../policy/patterns/width';
import { traitsOf } from '../shell/programs';
import { meets } from '../shell/table/program';
import { programName } from '../shell/word';
import { GAP } from './entry';

export type Words = readonly string[];

/** PowerShell's verbs that change or run something. */
const CHANGING_CMDLET = /^(remove|move|copy|set|stop|invoke|out)-\w+$/i;
const CHANGING_VERBS = `push publish deploy release delete remove destroy prune drop purge reset clean restore rebase
  merge apply install uninstall upgrade update migrate login auth config`.split(/\s+/);
/** A subcommand or script that publishes, destroys, installs or reconfigures, such as `db:reset`. */
const CHANGING_COMMAND = new RegExp(`^([\\w-]+[:-])?(${CHANGING_VERBS.join('|')})([:-][\\w:-]+)?$`, 'i');

/**
 * A pattern also covers any arguments that are added to it, so some commands are never suggested, however harmless the
 * calls that were allowed. Every word is tried, which sees through `npx`, `xargs` and `python -m`.
 */
function isNeverSuggested(words: Words): boolean {
  return words.some((word, at) => {
    const name = word.slice(word.lastIndexOf('/') + 1);
    if (CHANGING_CMDLET.test(name) || CHANGING_COMMAND.test(name)) return true;
    return meets(traitsOf(programName(name)).neverSuggest, words.slice(at + 1));
  });
}

const SUBCOMMAND = /^[a-z][\w:-]*$/i;
const MAX_WORD_LENGTH = 60;

export function startsWith(words: Words, start: Words): boolean {
  return start.every((word, index) => words[index] === word);
}

/** The words up to the first that is text, such as a message, or that the log has masked. */
export function ruleWords(words: Words): Words {
  const end = words.findIndex((word) => word.length > MAX_WORD_LENGTH || /[\s*]/.test(word) || word.includes(GAP));
  return end < 0 ? words : words.slice(0, end);
}

/**
 * The fewest words that say what a command does: its program and subcommands, and for a launcher or an interpreter what
 * it runs. Undefined if no rule for it should be suggested. A script must pass `isProjectFile`.
 */
export function stemOf(all: Words, isProjectFile: (path: string) => boolean): Words | undefined {
  const words = ruleWords(all);
  const [program] = words;
  if (program === undefined) return undefined;
  let length = 1;
  while (length <= words.length && widthWarning(patternOf(words.slice(0, length)))) length++;
  if (length > words.length) return undefined;
  const named = length;
  while (length < Math.max(3, named + 1) && SUBCOMMAND.test(words[length] ?? '')) length++;
  if (words[length] === '-b' || words[length] === '-v') length++;
  const stem = words.slice(0, length);
  // A script that is gone was the agent's scratch work, and a rule for its name would run whatever it writes there next.
  const runs = runsAnything(program) ? words.slice(0, named) : [program];
  const scripts = runs.filter((word, index) => words[index - 1] !== '-m' && /^[^@-].*[./\\]|^\//.test(word));
  const isNever = [stem, [program, ...withoutLeadingOptions(stem.slice(1))]].some(isNeverSuggested);
  return !isNever && scripts.every(isProjectFile) ? stem : undefined;
}

/**
 * Chooses which stem stands for each command, given all that were seen. `tool --help` must not bring a rule for `tool`
 * when `tool deploy` shows that it has subcommands; and `git add src` needs none of its own beside `git add`.
 */
export function settleStems(commands: readonly { readonly words: Words; readonly stem: Words }[]): Words[] {
  const key = (words: Words): string => words.join(' ');
  const starts = (words: Words): Words[] => words.map((_, index) => words.slice(0, index + 1));
  const parents = new Set(commands.flatMap(({ stem }) => starts(stem).slice(0, -1).map(key)));
  const stems = commands.map(({ words, stem }) => {
    const next = ruleWords(words)[stem.length];
    if (!parents.has(key(stem))) return stem;
    return next !== undefined && (next.startsWith('-') || stem.length === 1) ? [...stem, next] : stem;
  });
  const general = new Set(stems.filter((stem) => stem.length > 1).map(key));
  return stems.map((stem) => starts(stem).find((start) => general.has(key(start))) ?? stem);
}
