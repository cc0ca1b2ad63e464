import { type Arguments, has, valuesOf } from '../flags';
import { doubt } from '../part';
import { type Program, runScript, type Scene, type Table, use } from '../program';
import { SPLITS, UNKNOWN } from '../word';

const wrapper = (more?: Program): Program => ({ runs: 'wrapper', ...more });

/** Programs whose job is to run another. Package managers' runners are in packages.ts. */
export const WRAPPERS: Table = {
  time: { runs: 'clear', readOnly: true, flags: '-p -v|--verbose -l', values: '-f|--format', writes: '-o|--output' },
  'timeout|gtimeout': {
    runs: 'clear',
    readOnly: true,
    skip: 1,
    flags: '--foreground --preserve-status -v|--verbose',
    values: '-k|--kill-after -s|--signal',
  },
  nice: { runs: 'clear', readOnly: true, values: '-n|--adjustment' },
  'sudo|doas|pkexec|run0|gsudo': {
    runs: 'sudo',
    values: '-u|--user -g|--group -h|--host -p|--prompt -C -r -t -T -U',
    enters: '-D|--chdir',
    flags: '-s|--shell|-i|--login',
    inspect: (args, scene) => {
      // Its shell gets a quoted command, or else reads the standard input.
      const script =
        args.operands.length === 0
          ? scene.place.stdin
          : args.operands.find((word, at) => at === 0 && word.includes(' '));
      if (has(args, '-s') && script !== undefined) runScript(elevate(scene), script);
    },
  },
  'su runuser': {
    values: '-c|--command -s|--shell -g -u',
    inspect: (args, scene) => {
      for (const script of [...valuesOf(args, '-c'), scene.place.stdin ?? '']) runScript(elevate(scene), script);
    },
  },
  env: wrapper({ values: '-u|--unset -P -S|--split-string', enters: '-C|--chdir', inspect: splitString }),
  command: wrapper({
    readOnly: true,
    flags: '-p -v -V',
    rewrite: (args) => (has(args, '-v', '-V') ? ['which', ...args.operands] : args.operands),
  }),
  exec: wrapper({ values: '-a' }),
  'builtin nohup setsid busybox toybox unbuffer chronic noglob nocorrect cross-env shx': wrapper(),
  stdbuf: wrapper({ values: '-i -o -e' }),
  ionice: wrapper({ values: '-c|--class -n|--classdata' }),
  caffeinate: wrapper({ values: '-t -w' }),
  'strace ltrace': wrapper({ values: '-e -p -s', writes: '-o' }),
  'xvfb-run': wrapper({ values: '-n -s|--server-args -e -f' }),
  'taskset chrt chroot': wrapper({ skip: 1 }),
  flock: wrapper({
    skip: 1,
    values: '-w|--timeout -E',
    inspect: (args, scene) => {
      if (args.operands[1] === '-c') runScript(scene, args.operands[2] ?? '');
    },
  }),
  wsl: wrapper({ values: '-d|--distribution -u|--user --cd' }),
  watch: {
    ordered: true,
    values: '-n|--interval',
    inspect: ({ operands }, scene) => runScript(scene, operands.join(' ')),
  },
  concurrently: {
    style: 'exact',
    values: '-n|--names -c|--prefix-colors -p|--prefix -s|--success -m|--max-processes',
    inspect: ({ operands }, scene) => {
      for (const script of operands) runScript(scene, script);
    },
  },
  'script nix-shell': {
    values: '-c|--command|--run',
    inspect: (args, scene) => {
      for (const script of valuesOf(args, '-c')) runScript(scene, script);
    },
  },
  trap: {
    operands: 'text',
    inspect: ({ operands: [script = '-'] }, scene) => runScript(scene, script === '-' ? '' : script),
  },
  'xargs|gxargs': wrapper({
    readOnly: true,
    flags: '-0|--null -r|--no-run-if-empty -t|--verbose -x',
    values: '-I -J -n|--max-args -P|--max-procs -L -s|--max-chars -d|--delimiter -E',
    attached: '-i|--replace -l -e',
    reads: '-a|--arg-file',
    rewrite: withInput,
  }),
  parallel: wrapper({ values: '-j|--jobs -n -I', rewrite: withInput }),
  'sh bash zsh dash ksh ash fish': {
    ordered: true,
    operands: 'text',
    values: '-o -O',
    reads: '--rcfile --init-file',
    inspect: shell,
  },
  'powershell|pwsh': { style: 'none', inspect: powershell },
  cmd: {
    style: 'none',
    inspect: ({ operands }, scene) => {
      const at = operands.findIndex((word) => /^\/\/?[ck]$/i.test(word));
      if (at >= 0) runScript(scene, rejoin(operands.slice(at + 1)), 'cmd');
    },
  },
};

function elevate(scene: Scene): Scene {
  return { ...scene, place: { ...scene.place, elevated: true } };
}

/** One word is a whole command line. Several are put together again. */
function rejoin(words: readonly string[]): string {
  return words.length === 1 ? words.join('') : words.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(' ');
}

function splitString(args: Arguments, scene: Scene): void {
  for (const text of valuesOf(args, '-S')) runScript(scene, [text, ...args.operands].join(' '));
}

/** What arrives on the standard input takes the place of the placeholder, or else is added at the end. */
function withInput(args: Arguments): readonly string[] {
  const words = args.operands.length === 0 ? ['echo'] : args.operands;
  const [placeholder = has(args, '-i') ? '{}' : ''] = valuesOf(args, '-I', '-J', '-i');
  return placeholder ? words.map((word) => word.replaceAll(placeholder, UNKNOWN)) : [...words, UNKNOWN + SPLITS];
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
  else if (first === undefined || first === '-' || first === '/dev/stdin' || has(args, '-s')) {
    if (stdin !== undefined) runScript(scene, stdin);
  } else {
    use(scene, first, 'read');
    scene.part.mentions.push({ words: rest, cwd: scene.cwd });
  }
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
