import { type Arguments, has, valuesOf } from '../flags';
import { doubt } from '../part';
import { type Program, runScript, type Scene, type Table, use } from '../program';
import { isComputed } from '../word';
import { isInput, orFedScript } from './interpreters';

/** What other shells read as Bash does: words, lists, pipes and redirects, with no escape, bracket or keyword. */
const COMMON_SYNTAX = /^(?:[\w\s./:=@,+~*?;|&<>-]|\$\w|'[^'\\!\n]*'|"(?:[^"\\`!$]|\$\w)*")*$/;
const KEYWORD = /(?:^|[;|&\n])\s*(?:and|or|not|begin|if|for|foreach|while|repeat|function|switch|set|abbr|emit)\b/;
const MAX_FOREIGN_SCRIPT = 4096;

/** `-C` stands for the flag whose code runs before the rest. */
const foreign = (values: string): Program => ({
  ordered: true,
  operands: 'text',
  values: `-c|--command|--commands ${values}`,
  inspect: foreignShell,
  script: shellScript,
});

export const SHELLS: Table = {
  'sh bash zsh dash ksh mksh ash rbash': {
    ordered: true,
    operands: 'text',
    values: '-o -O',
    reads: '--rcfile --init-file',
    inspect: shell,
    script: shellScript,
  },
  'fish elvish xonsh': foreign('-C|--init-command -d|--debug -o|--debug-output -f|--features -p|--profile'),
  'csh tcsh': foreign(''),
  nu: foreign('-C|-e|--execute --config --env-config -m|--table-mode'),
  'source|.': {
    operands: ['read', 'text'],
    style: 'none',
    script: (args, scene) => orFedScript(args.operands, scene),
    inspect: (args, scene) => {
      if (readsInput(args) && scene.place.stdin !== undefined) runScript(scene, scene.place.stdin);
    },
  },
  'powershell|pwsh': {
    style: 'none',
    inspect: powershell,
    script: ({ operands }) =>
      operands.slice(
        Math.max(
          0,
          operands.findIndex((word) => /\.ps1$/i.test(word)),
        ),
      ),
  },
  cmd: {
    style: 'none',
    inspect: ({ operands }, scene) => {
      const at = operands.findIndex((word) => /^\/\/?[ck]$/i.test(word));
      if (at >= 0) runScript(scene, rejoin(operands.slice(at + 1)), 'cmd');
    },
  },
};

const readsInput = (args: Arguments): boolean => isInput(args.operands[0]) || has(args, '-s');

/** Also the file of `sh -c "$(cat FILE)"`. */
function shellScript(args: Arguments, scene: Scene): readonly string[] {
  if (!has(args, '-c')) return orFedScript(has(args, '-s') ? ['-', ...args.operands] : args.operands, scene);
  return isComputed(valuesOf(args, '-c')[0] ?? args.operands[0] ?? '') ? orFedScript([], scene) : [];
}

function shell(args: Arguments, scene: Scene, commands: (readonly string[])[]): void {
  const [first, ...rest] = args.operands;
  const { stdin } = scene.place;
  // `+x` turns an option off, and more options may follow it.
  if (first?.startsWith('+'))
    commands.push([
      'sh',
      ...args.flags.flatMap(({ name }) => (name === '-c' ? name : [])),
      ...rest.slice(/o$/i.test(first) ? 1 : 0),
    ]);
  else if (has(args, '-c')) runScript(scene, first ?? '', 'bash', rest);
  else if (!readsInput(args)) runsFile(args, scene);
  else if (stdin !== undefined) runScript(scene, stdin);
}

function runsFile({ operands: [file = '', ...rest] }: Arguments, scene: Scene): void {
  use(scene, file, 'read');
  scene.part.mentions.push({ words: rest, cwd: scene.cwd });
}

/** Its code is read as Bash, which shows what to deny. Anything but the common syntax may run something else. */
function foreignShell(args: Arguments, scene: Scene): void {
  const scripts = valuesOf(args, '-c', '-C');
  const { stdin } = scene.place;
  if (!has(args, '-c') && !readsInput(args)) runsFile(args, scene);
  else if (!has(args, '-c') && stdin !== undefined) scripts.push(stdin);
  const isCommon = (text: string): boolean =>
    isComputed(text) || (text.length <= MAX_FOREIGN_SCRIPT && COMMON_SYNTAX.test(text) && !KEYWORD.test(text));
  if (!scripts.every(isCommon)) doubt(scene.part, 'unparsed', 'It has syntax of a shell that Countersign cannot read.');
  for (const script of scripts) runScript(scene, script.replace(/(?<=^|[;|&\n]) *(?:and|or|not|begin) /g, ' '));
}

function powershell({ operands }: Arguments, scene: Scene): void {
  for (let at = 0; at < operands.length; at++) {
    const word = (operands[at] ?? '').toLowerCase();
    const is = (flag: string): boolean => word.length > 1 && flag.startsWith(word);
    if (is('-file') || word.endsWith('.ps1')) return;
    if (is('-encodedcommand') || word === '-ec') {
      const text = Buffer.from(operands[at + 1] ?? '', 'base64').toString('utf16le');
      doubt(scene.part, 'syntax', 'Its command is encoded.');
      return runScript(scene, text, 'powershell');
    }
    if (is('-command')) return runScript(scene, operands.slice(at + 1).join(' '), 'powershell');
    if (!word.startsWith('-')) return runScript(scene, operands.slice(at).join(' '), 'powershell');
    if (/^-(?:ex|ep|w|v|in|o)/.test(word)) at++;
  }
}

/** One word is a whole command line. Several are put together again. */
function rejoin(words: readonly string[]): string {
  return words.length === 1 ? words.join('') : words.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(' ');
}
