import { doubt } from '../../part';
import { mayRun, runScript } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { noOperands } from '../../table/rows';
import { isComputed, quoted, SPLITS, UNKNOWN } from '../../word';

/** More input than this counts as unknown: in characters for xargs, and in items for parallel. */
const MAX_INPUT = 65_536;
const MAX_ITEMS = 200;

const wrapper = (more?: Program): Program => ({ runs: 'wrapper', ...more });
const transparent = (more: Program): Program => ({ runs: 'transparent', readOnly: true, ...more });
const afterOneOperand = wrapper({ skip: 1, flags: '-c|--cpu-list -a -b -f -i -o -r' });
const runsInput: Program = { inspect: (_, context) => runScript(context, context.position.stdin ?? '') };
const switchesUser: Program = {
  values: '-c|--command|--session-command -s|--shell -g -u',
  inspect: (args, context) => {
    for (const script of [...valuesOf(args, '-c'), context.position.stdin ?? '']) runScript(elevate(context), script);
    mayRun(context, args.words.slice(1));
  },
};

/** Programs whose job is to run another. Package managers' runners are in package-managers.ts. */
export const WRAPPERS: Table = {
  'time|gtime': transparent({ flags: '-p -v|--verbose -l', values: '-f|--format', writes: '-o|--output' }),
  'timeout|gtimeout': transparent({
    skip: 1,
    flags: '--foreground --preserve-status -v|--verbose',
    values: '-k|--kill-after -s|--signal',
  }),
  nice: transparent({ values: '-n|--adjustment' }),
  'sudo|doas|pkexec|run0|gsudo': {
    runs: 'sudo',
    values: `-u|--user -g|--group -h|--host -p|--prompt -C|--close-from -r|--role -t|--type -T|--command-timeout
      -U|--other-user -R|--chroot`,
    chdir: '-D|--chdir',
    flags:
      '-s|--shell|-i|--login -A|--askpass -b -E|--preserve-env -H|--set-home -k -n|--non-interactive -P -S|--stdin',
    inspect: (args, context) => {
      // Its shell gets a quoted command, or else reads the standard input.
      const [script = context.position.stdin] = args.operands;
      const isScript = script !== undefined && (noOperands(args) || script.includes(' '));
      if (has(args, '-s') && isScript) runScript(elevate(context), script);
    },
    runsAnything: true,
    secrets: { when: { '-S|-kS|-Sk|--stdin': { input: true } } },
    outside: true,
  },
  'su runuser': { ...switchesUser, runsAnything: true, secrets: { input: true }, outside: true },
  sg: { ...switchesUser, outside: true },
  env: wrapper({
    flags: '-i|--ignore-environment -0|--null -v|--debug',
    values: '-u|--unset -a|--argv0 -P -S|--split-string',
    chdir: '-C|--chdir',
    inspect: (args, context) => {
      for (const text of valuesOf(args, '-S')) runScript(context, [text, ...args.operands].join(' '));
    },
  }),
  command: wrapper({
    readOnly: true,
    flags: '-p -v -V',
    rewrite: (args) => (has(args, '-v', '-V') ? ['which', ...args.operands] : args.operands),
  }),
  exec: wrapper({ flags: '-c -l', values: '-a' }),
  'builtin nohup busybox toybox noglob nocorrect cross-env shx': wrapper(),
  setsid: wrapper({ flags: '-c|--ctty -f|--fork -w|--wait' }),
  'unbuffer chronic': wrapper({ flags: '-p -e -v' }),
  stdbuf: wrapper({ values: '-i|--input -o|--output -e|--error' }),
  ionice: wrapper({ flags: '-t|--ignore', values: '-c|--class -n|--classdata' }),
  caffeinate: wrapper({ flags: '-d -i -m -s -u', values: '-t -w' }),
  'strace ltrace': wrapper({
    flags: '-c -f -t -T -v -y -q',
    values: '-e -p -s -P -u -E -a -I -S',
    writes: '-o',
    runsAnything: true,
  }),
  'xvfb-run': wrapper({ flags: '-a|--auto-servernum -d|--auto-display', values: '-n -s|--server-args -e -f -p -w' }),
  'taskset chrt': afterOneOperand,
  chroot: { ...afterOneOperand, runsAnything: true, outside: true },
  flock: wrapper({
    skip: 1,
    flags: '-n|--nonblock|--nb -s|--shared -x|-e|--exclusive -u|--unlock -o|--close -F|--no-fork',
    values: '-w|--timeout|--wait -E|--conflict-exit-code',
    inspect: (args, context) => {
      if (/^(?:-c|--command)$/.test(args.operands[1] ?? '')) runScript(context, args.operands[2] ?? '');
    },
    runsAnything: true,
  }),
  wsl: wrapper({ flags: '-e|--exec', values: '-d|--distribution -u|--user --cd', runsAnything: true, outside: true }),
  watch: {
    runs: 'shell',
    flags: `-b|--beep -c|--color -C|--no-color -e|--errexit -g|--chgexit -p|--precise -r|--no-rerun -t|--no-title
      -w|--no-wrap -x|--exec`,
    attached: '-d|--differences',
    values: '-n|--interval -q|--equexit -s|--shotsdir',
    rewrite: (args) => [(has(args, '-x') ? args.operands.map(quoted) : args.operands).join(' ')],
  },
  concurrently: {
    style: 'exact',
    values: '-n|--names -c|--prefix-colors -p|--prefix -s|--success -m|--max-processes',
    inspect: ({ operands }, context) => operands.forEach((script) => runScript(context, script)),
    runsAnything: true,
  },
  'script nix-shell': {
    values: '-c|--command|--run',
    inspect: (args, context) => {
      for (const script of valuesOf(args, '-c')) runScript(context, script);
      // BSD's script takes the command after its file.
      mayRun(context, args.words.slice(1));
    },
    runsAnything: true,
  },
  at: { ...runsInput, runsAnything: true, outside: true },
  batch: { ...runsInput, outside: true },
  trap: {
    operands: 'text',
    inspect: ({ operands: [script = '-'] }, context) => runScript(context, script === '-' ? '' : script),
    runsAnything: true,
  },
  'xargs|gxargs': wrapper({
    readOnly: true,
    flags: '-0|--null -r|--no-run-if-empty -t|--verbose -x|--exit',
    values: '-I -J -R -S -n|--max-args -P|--max-procs -L -s|--max-chars -d|--delimiter -E',
    attached: '-i|--replace -l|--max-lines -e|--eof',
    reads: '-a|--arg-file',
    rewrite: (args) => withInput(args, [UNKNOWN + SPLITS], UNKNOWN),
    inspect: (args, { position: { stdin } }, commands) => {
      if (stdin && stdin.length * args.operands.length <= MAX_INPUT && !isComputed(stdin))
        commands.push(withInput(args, stdin.trim().split(/\s+/), stdin.trim()));
    },
  }),
  parallel: {
    runs: 'shell',
    style: 'exact',
    flags: `-0|--null -k|--keep-order -m -X -q|--quote -r|--no-run-if-empty -t|--verbose -u|--ungroup -v --bar --eta --tag
      --dry-run --line-buffer|--lb --link --pipe --progress --will-cite`,
    values:
      '-j|--jobs|-P|--max-procs -n|--max-args -N -L -I -d|--delimiter --colsep --delay --halt --retries --timeout',
    reads: '-a|--arg-file',
    writes: '--joblog',
    rewrite: parallelLines,
    runsAnything: true,
  },
  'rtk pkgx env-cmd xcrun ccache sccache fakeroot firejail proxychains proxychains4 torsocks': { runs: 'runner' },
  'ssh-agent valgrind winpty rlwrap numactl prlimit systemd-inhibit': { runs: 'runner' },
  'c8 nyc retry tini dumb-init catchsegv eatmydata': { runs: 'runner' },
  'unshare nsenter systemd-run': { runs: 'runner', runsAnything: true, outside: true },
  sshpass: { runs: 'runner', secrets: { flags: '-p' } },
  'faketime setarch': { runs: 'runner', skip: 1 },
  'gosu su-exec': { runs: 'sudo', skip: 1, outside: true },
  'tmux screen bwrap': { runsAnything: true, outside: true },
  'hyperfine entr nodemon watchexec vi vim nvim emacs setpriv dbus-run-session summon envconsul': {
    runsAnything: true,
  },
  // Coding agents. goose shares its name with a migration tool, in databases.ts.
  'claude codex gemini copilot opencode aider amp droid cursor-agent': { runsAnything: true, outside: true },
};

function elevate(context: ProgramContext): ProgramContext {
  return { ...context, position: { ...context.position, elevated: true } };
}

/** The input takes the place of the placeholder as one `line`, or else its `words` are added at the end. */
function withInput(args: Arguments, words: readonly string[], line: string): readonly string[] {
  const command = args.operands.length === 0 ? ['echo'] : args.operands;
  const [placeholder = has(args, '-i') ? '{}' : ''] = valuesOf(args, '-I', '-J', '-i');
  return placeholder ? command.map((word) => word.replaceAll(placeholder, () => line)) : [...command, ...words];
}

/** Its inputs follow `:::`, or else are not known. Without a command, each input is one. */
function parallelLines(args: Arguments, context: ProgramContext): readonly string[] {
  const { operands } = args;
  const at = operands.findIndex((word) => /^::::?\+?$/.test(word));
  const command = operands.slice(0, at < 0 ? undefined : at).join(' ');
  const given = operands[at] === ':::' ? operands.slice(at + 1) : [];
  if (command.includes('{=')) doubt(context.part, 'unparsed', 'It has Perl code, which could hide a command.');
  if (command === '') return at < 0 ? [context.position.stdin ?? UNKNOWN] : [...given, given.join(' ') || UNKNOWN];
  const isOneList = given.length > 0 && given.length <= MAX_ITEMS && !given.some((word) => word.startsWith(':::'));
  const [own] = valuesOf(args, '-I');
  const line = (own ? command.replaceAll(own, '{}') : command).replace(/\{[\d./#%]+\}/g, UNKNOWN);
  return (isOneList ? given : [UNKNOWN]).map((input) =>
    line.includes('{}') ? line.replaceAll('{}', () => quoted(input)) : `${line} ${quoted(input)}`,
  );
}
