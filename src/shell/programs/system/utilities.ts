import { mention, risk, use, WHY } from '../../table/effects';
import { type Arguments, has, parseArguments, valuesOf } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { lister, noOperands, query, reporter, riskWhen } from '../../table/rows';
import { isComputed } from '../../word';

const SETS_CLOCK = 'sets the clock';
const SETS_NAME = "sets the machine's name";

const isFormat = (word: string): boolean => word.startsWith('+');
const mayBeHost = (word: string): boolean => /\.[\w-]*[a-z]/i.test(word) || isComputed(word);

/** No flag of such a program opens a file or changes anything, so a computed argument leaves it read-only. */
function printer(flags: string, values?: string): Program {
  const row: Program = { flags, values, ordered: true };
  return reporter({ style: 'none', readOnly: ({ operands }) => !parseArguments(operands, row).hasUnknownFlag });
}

/** Programs that print text of their own, or report on the machine's processes and connections. */
export const UTILITIES: Table = {
  'sleep expr factor yes whoami groups': printer(''),
  clear: printer('-x'),
  'basename dirname': printer('-a|--multiple -z|--zero', '-s|--suffix'),
  seq: printer('-w|--equal-width -.', '-f|--format -s|--separator -t'),
  numfmt: printer(
    '--grouping --header -z|--zero-terminated',
    '-d|--delimiter --field --format --from --from-unit --invalid --padding --round --suffix --to --to-unit',
  ),
  tr: printer('-c|-C|--complement -d|--delete -s|--squeeze-repeats -t|--truncate-set1 -u'),
  col: printer('-b -f -h -p -x', '-l'),
  'cal ncal': printer('-h -j -m -M -s -w -y', '-A -B'),
  'which whereis type': printer('-a|--all -b -f -m -p -P -s -t'),
  id: printer('-u|--user -g|--group -G|--groups -n|--name -r|--real -z|--zero -Z|--context -F -p -P'),
  nproc: printer('--all', '--ignore'),
  tty: printer('-s|--silent|--quiet'),
  locale: printer('-a|--all-locales -c|--category-name -k|--keyword-name -m|--charmaps -v|--verbose'),
  getconf: printer('-a', '-v'),
  sw_vers: printer('--productName|-productName --productVersion|-productVersion --buildVersion|-buildVersion'),
  tput: { sub: { 'cols lines colors': query } },
  'whatis apropos': reporter({ flags: '-a|--and -e|--exact -l|--long -r|--regex -w|--wildcard', values: '-s' }),
  uname: reporter({
    flags: `-a|--all -s|--kernel-name -n|--nodename -r|--kernel-release -v|--kernel-version -m|--machine -p|--processor
      -i|--hardware-platform -o|--operating-system`,
  }),
  // On macOS it runs the command that follows.
  arch: {
    style: 'single-dash',
    readOnly: noOperands,
    values: '-arch -d -e',
    inspect: ({ operands }, context, commands) => {
      if (operands.length === 0) return;
      risk(context, 'arch COMMAND', WHY.RUNS);
      commands.push(operands);
    },
    ordered: true,
  },
  date: reporter({
    flags: '-u|--utc|--universal -R|--rfc-email -j -n --debug',
    values: '-d|--date -r|--reference -v -z --rfc-3339 -s',
    attached: '-I|--iso-8601',
    reads: '-f|--file',
    risky: { '-s|--set': SETS_CLOCK },
    inspect: riskWhen('date -s', SETS_CLOCK, (args) => !has(args, '-j') && !args.operands.every(isFormat)),
  }),
  hostname: reporter({
    flags: '-f|--fqdn|--long -s|--short -d|--domain -i|--ip-address -I|--all-ip-addresses -a|--alias -A|--all-fqdns',
    reads: '-F|--file',
    risky: { '-F -b|--boot': SETS_NAME },
    inspect: riskWhen('hostname NAME', SETS_NAME, ({ operands }) => operands.length > 0),
  }),
  man: reporter({
    flags: '-a|--all -k|--apropos -f|--whatis -w|--where|--path -l|--local-file',
    values: '-s|-S|--sections -P',
    reads: '-C|--config-file',
    risky: { '-P|--pager -H|--html -X|--gxditview -C': WHY.RUNS },
    inspect: (args, context) => {
      for (const page of args.operands) if (has(args, '-l') || page.includes('/')) use(context, page, 'read');
    },
  }),
  lsof: reporter({
    flags: '-a -b -l -n -P -R -t -U -V -w',
    values: '-p -c -u -d',
    attached: '-i -s -F',
    risky: { '-D': 'writes a cache file' },
    inspect: (args, context) => {
      // An address such as `@host:80` is looked up.
      const addresses = [...valuesOf(args, '-i'), ...(has(args, '-i') ? args.operands : [])];
      if (addresses.some((word) => /@(?!localhost(?::|$)|[\d.]+(?::|$))/.test(word)))
        risk(context, 'lsof -i @HOST', WHY.CONNECTS);
      // Flags may start with a plus too. These two name a folder to list.
      if (args.operands.every((word) => !/^\+(?![dD]$)/.test(word))) return;
      context.part.readOnly = false;
      const values = args.operands.map((word) => word.replace(/^\+\w/, ''));
      mention(context, values);
    },
    outside: true,
  }),
  ss: reporter({
    flags: `-a|--all -l|--listening -n|--numeric -p|--processes -t|--tcp -u|--udp -x|--unix -w|--raw -e|--extended -i|--info
      -m|--memory -o|--options -s|--summary -H|--no-header -O|--oneline -r|--resolve -4|--ipv4 -6|--ipv6`,
    values: '-f|--family -A|--query',
    reads: '-F|--filter',
    writes: '-D|--diag',
    risky: { '-K|--kill': 'closes connections' },
    // A name in a filter, as in `dst example.com`, is looked up.
    inspect: riskWhen('ss HOST', WHY.CONNECTS, ({ operands }) => operands.some(mayBeHost)),
    outside: true,
  }),
  netstat: reporter({
    flags: `-a|--all -l|--listening -n|--numeric -p|--program -t|--tcp -u|--udp -x|--unix -r|--route -i|--interfaces
      -s|--statistics -e|--extend -o|--timers -v|--verbose -W|--wide -b -f -w`,
    outside: true,
  }),
  pgrep: reporter({
    flags: `-a|--list-full -c|--count -f|--full -i|--ignore-case -l|--list-name -n|--newest -o|--oldest -v|--inverse
      -x|--exact -w|--lightweight -q`,
    values: '-d|--delimiter -g|--pgroup -G|--group -P|--parent -s|--session -t|--terminal -u|--euid -U|--uid',
    reads: '-F|--pidfile',
    outside: true,
  }),
  pidof: reporter({ flags: '-s -q -x', values: '-o', outside: true }),
  pstree: reporter({ flags: '-a -A -c -g -h -l -n -p -s -t -T -u -U -w', reads: '-f', outside: true }),
  ps: reporter({
    flags: '-a -A -c -e -f -F -H -j -l -w -x -L -T -r -m -M -y --forest --headers --no-headers',
    values: '-o|--format -O -p|--pid -u|--user -U -C -g -G -t --ppid --sort --cols|--columns|--width',
    inspect: ps,
    outside: true,
  }),
  // They list files of the whole machine.
  'locate plocate mdfind': { inspect: (_, context) => use(context, '/', 'name') },
  pwdx: { ...query, outside: true },
  fuser: lister({
    flags: '-a|--all -c -m|--mount -s|--silent -u|--user -v|--verbose',
    values: '-n|--namespace',
    risky: { '-k|--kill': 'ends processes' },
    outside: true,
  }),
  // Without a count of screens it takes keys, and one of them ends a process.
  top: reporter({
    readOnly: (args) => has(args, '-b', '-l'),
    flags: '-b -c -H -i -n -w',
    values: '-d -l -o -p -s -u -U -pid -stats',
    outside: true,
  }),
  printenv: { neverSuggest: true },
  'kill pkill killall open xdg-open code': { neverSuggest: true, outside: true },
  'htop renice pbcopy pbpaste xclip xsel wl-copy wl-paste notify-send xdotool screencapture': { outside: true },
};

/** `e` shows the environment as a flag in BSD's style, which Linux's ps falls back on when the standard one fails. */
function ps(args: Arguments, context: ProgramContext): void {
  const values = args.flags.flatMap(({ value }) => value ?? []);
  const inOperand = args.operands.some((word) => /^[a-z]*e/i.test(word));
  const fallsBack =
    has(args, '-e') && (has(args, '-x', '-r', '-u', '-U', '-t', '-p', '-g', '-m') || args.operands.length > 0);
  const inCluster = valuesOf(args, '-u', '-t', '-g').some((value) => /^[auxwfe]*e[auxwfe]*$/.test(value));
  if (inOperand || fallsBack || inCluster || has(args, '-E') || values.some((value) => /env/i.test(value))) {
    risk(context, 'ps e', WHY.SHOWS_ENVIRONMENT);
  }
}
