// Recognizes the commands that connect, answer for or remove Countersign, however they are started.
import type { Invocation, Part } from '../../shell/part';
import { traitsOf } from '../../shell/programs';
import type { Program } from '../../shell/table/program';
import { isComputed, lastName, programName } from '../../shell/word';
import type { PathResolver } from '../paths/resolver';
import { formsOf } from './paths';

const DISCONNECTS = 'It would disconnect agents from Countersign.';
const FORGES_CALL = "It would send Countersign a call in an agent's name.";
const UNKNOWN_SUBCOMMAND = 'It may run a command of Countersign that is for the person alone.';

const SUBCOMMANDS = new Map([
  ['connect', 'It would change how agents are connected to Countersign, which is for the person to do.'],
  ['init', "It would write Countersign's policy, which is for the person to do."],
  ['accept', "It would accept changes to Countersign's policy, which is for the person to do."],
  ['watch', "It could answer Countersign's cards, which is for the person to do."],
  ['undo', "It would use Countersign's Undo, which is for the person to do."],
  ['disconnect', DISCONNECTS],
]);

/** The built files that act whatever their arguments. */
const SCRIPTS = new Map([
  ['uninstall.js', DISCONNECTS],
  ['hook.js', FORGES_CALL],
  ['background.js', "It would start Countersign's runtime, which decides agents' calls."],
]);

/** A folder that has this file is a build of Countersign. */
const MARK = 'hook-alone.js';
/** The program, or the package as a runner takes it: with a version, as a tarball or as a git URL. */
const NAME = /(?:^|[/\\:=])countersign(?:\.(?:cmd|exe|ps1|git)|-\d[^/]*\.tgz|[@#][^/]*|\.git#.*)?\/?$/i;
const LAUNCHER = /\.countersign[/\\]hook\.(?:sh|ps1)$/i;
const SEPARATORS = /[\s;&|()[\]{},'"`]+/;

type FileAt = (word: string) => string | undefined;

/** Names the built file of Countersign that a word leads to. A file that is not there yet is judged by its name. */
function builtFiles(cwd: string | null, resolver: PathResolver): FileAt {
  return (word) => {
    if (NAME.test(word)) return 'cli.js';
    if (LAUNCHER.test(word)) return 'hook.js';
    if (!/[/\\]|^(?:cli|hook|background|uninstall)(?:\.js)?$/i.test(word)) return undefined;
    const path = word.replaceAll('\\', '/');
    // Node adds the ending.
    const nameOf = (file: string): string =>
      lastName(file)
        .toLowerCase()
        .replace(/(?:\.js)?$/, '.js');
    const real = formsOf({ path, cwd, how: 'name' }, resolver).at(-1)?.path;
    if (real !== undefined && resolver.typeOf(real.replace(/[^/]*$/, MARK))) return nameOf(real);
    if (/countersign[^/]*\/dist\//i.test(path)) return nameOf(path);
    if (real !== undefined && resolver.typeOf(real)) return undefined;
    return /(?:^|\/)(?:cli|dist\/\w+)\.js$/i.test(path) ? nameOf(path) : undefined;
  };
}

/** The program and then a subcommand, anywhere in the words, since any program before them may be a wrapper. */
function subcommandIn(words: readonly string[], fileAt: FileAt): string | undefined {
  const plain = words.filter((word) => !word.startsWith('-') || NAME.test(word));
  const found = plain.find((word, at) => SUBCOMMANDS.has(word) && fileAt(plain[at - 1] ?? '') === 'cli.js');
  return SUBCOMMANDS.get(found ?? '');
}

/** For a program or script that is known to run. */
function started({ words: [program = '', first = ''] }: Invocation, fileAt: FileAt): string | undefined {
  if (isComputed(lastName(program))) return SUBCOMMANDS.has(first) ? UNKNOWN_SUBCOMMAND : undefined;
  const file = fileAt(program) ?? '';
  // A glob that matches nothing yet can match a file that the same line makes.
  return file === 'cli.js' && (isComputed(first) || /[*?[]/.test(first)) ? UNKNOWN_SUBCOMMAND : SCRIPTS.get(file);
}

/** Few other programs take these words, so anything that could be Countersign counts. */
function removesIt({ name, words, operands }: Invocation): boolean {
  const isOurs = (word: string): boolean => /countersign|\bcli\.js$/i.test(word);
  if (words.some((word) => /^(?:disconnect$|--(?:uninstall|disable)-extension)/.test(word))) return words.some(isOurs);
  if (name === 'node') return words.some((word) => word.endsWith('uninstall.js') && isOurs(word));
  const removes = operands.some((word) => /^(?:uninstall|unlink|un|remove|rm|r)$/.test(word));
  return /^(?:p?npm|yarn|bun|volta)$/.test(name) && removes && operands.some((word) => NAME.test(word));
}

/** Words that may hold whole command lines or code, as those of `tmux`, `ssh` or `python -c` do. */
function linesIn({ invocations, mayRun }: Part): (readonly string[])[] {
  const takesCode = ({ name }: Invocation): boolean => {
    const { runsAnything, interprets, script } = traitsOf(name) as Program;
    return runsAnything === true || interprets === true || script !== undefined;
  };
  return [...mayRun, ...invocations.filter(takesCode)].map(({ words }) => words);
}

/** Why the part is for the person alone, if it is. */
export function ownCommandIn(part: Part, resolver: PathResolver): string | undefined {
  const { invocations } = part;
  if (part.readOnly) return undefined;
  if (invocations.some(removesIt)) return DISCONNECTS;
  // `check` runs nothing of what it is given.
  const [program = '', first] = invocations[0]?.words ?? [];
  if (programName(program) === 'countersign' && first === 'check') return undefined;

  for (const call of invocations) {
    const fileAt = builtFiles(call.cwd, resolver);
    const found =
      subcommandIn(call.words, fileAt) ?? started(call, fileAt) ?? (call.script && started(call.script, fileAt));
    if (found) return found;
  }
  for (const line of linesIn(part)) {
    const fileAt = builtFiles(part.cwd, resolver);
    const words = line.flatMap((word) => word.split(SEPARATORS)).filter(Boolean);
    const script = words.find((_, at) => programName(words[at - 1] ?? '') === 'node');
    const found = subcommandIn(words, fileAt) ?? SCRIPTS.get(fileAt(script ?? '') ?? '');
    if (found) return found;
  }
  return undefined;
}
