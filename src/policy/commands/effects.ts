import { analyze, MAX_COMMAND_BYTES } from '../../shell/analyze';
import { type Analysis, changesNothing, type FileUse, hidesCommand, type Part } from '../../shell/part';
import { isComputed, isExact, setOf, SOMEWHERE } from '../../shell/word';
import { type CommandAction, otherReadings } from '../action';
import { formsOf } from './paths';
import type { Context } from '../context';
import { native } from '../paths/path';
import type { Policy } from '../policy';
import { PathResolver } from '../paths/resolver';
import { machineViewOf } from './machine-view';

export interface Write {
  /** Absolute. `null`: not known until it runs. */
  readonly path: string | null;
  readonly how: 'remove' | 'overwrite' | 'change';
}

export interface PartEffects {
  readonly text: string;
  /** The program that it comes down to, with its arguments. Undefined for a computed word. */
  readonly words: readonly (string | undefined)[];
  readonly cwd: string | null;
  readonly network: boolean;
  /** Absolute, and only those that are known. */
  readonly reads: readonly string[];
  readonly writes: readonly Write[];
}

export interface Effects {
  readonly readOnly: boolean;
  /** False when some of the command could not be read, or a program's name is computed. */
  readonly complete: boolean;
  /** Each folder that its shell may be in afterwards, those of success first. */
  readonly cwdsAfter: readonly (string | null)[];
  /** A part in a loop is here for each turn, and one after an uncertain `cd` for each folder. */
  readonly parts: readonly PartEffects[];
}

/** The agents' tools that type a command into a terminal. */
const TERMINAL_TOOLS = setOf('run_in_terminal send_to_terminal write_bash write_powershell write_stdin');

const ifKnown = (word: string): string | undefined => (isExact(word) ? word : undefined);

/** Parses a command into its parts. Undefined if it is too long to be parsed. */
export function analyzeCommand(action: CommandAction, resolver: PathResolver): Analysis | undefined {
  const { command, shell = 'bash', cwd, tool = '' } = action;
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) return undefined;
  return analyze(command, shell, resolver.start(cwd), machineViewOf(resolver), TERMINAL_TOOLS.has(tool));
}

/** The effects of a command that has no evaluation, or whose evaluation is out of date. */
export function effectsOf(action: CommandAction, policy: Policy, context: Context): Effects {
  const resolver = new PathResolver(policy, context);
  return effectsInAnyShell(action, analyzeCommand(action, resolver), resolver);
}

/** The effects of the command's analysis, together with those in its other shells. */
export function effectsInAnyShell(
  action: CommandAction,
  analysis: Analysis | undefined,
  resolver: PathResolver,
): Effects {
  const own = effectsIn(analysis, resolver);
  if (!action.otherShells) return own;
  const all = [own, ...otherReadings(action).map((each) => effectsIn(analyzeCommand(each, resolver), resolver))];
  return {
    readOnly: all.every(({ readOnly }) => readOnly),
    complete: all.every(({ complete }) => complete),
    cwdsAfter: [...new Set(all.flatMap(({ cwdsAfter }) => cwdsAfter))],
    parts: all.flatMap(({ parts }) => parts),
  };
}

/** What a command says that it does. What a script or a test does once it runs is not among it. */
function effectsIn(analysis: Analysis | undefined, resolver: PathResolver): Effects {
  if (!analysis) return { readOnly: false, complete: false, cwdsAfter: [null], parts: [] };
  const { parts, cwdsAfter } = analysis;
  const toNative = (path: string | null | undefined): string | null => (path ? native(path, resolver.windows) : null);
  const pathOf = (file: FileUse): string | null => {
    const forms = file.path.includes(SOMEWHERE) ? [] : formsOf(file, resolver);
    // After a link, only the real path says where `..` leads.
    return toNative(forms.at(file.path.includes('..') && file.how !== 'remove' ? -1 : 0)?.path);
  };
  const effects = (part: Part): PartEffects => {
    const reads: string[] = [];
    const writes: Write[] = [];
    for (const file of part.files) {
      if (file.how === 'name') continue;
      const path = pathOf(file);
      if (file.how !== 'read') writes.push({ path, how: file.how });
      else if (path !== null) reads.push(path);
    }
    const words = (part.invocations.at(-1)?.words ?? []).map(ifKnown);
    return { text: part.text, words, cwd: toNative(part.cwd), network: part.network, reads, writes };
  };
  const complete = parts.every(
    ({ doubts, invocations }) => !doubts.some(hidesCommand) && !invocations.some(({ name }) => isComputed(name)),
  );
  return {
    readOnly: parts.every(changesNothing),
    complete,
    cwdsAfter: complete ? cwdsAfter.map(toNative) : [null],
    parts: parts.map(effects),
  };
}
