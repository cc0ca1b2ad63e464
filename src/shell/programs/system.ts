import { type Arguments, has, valuesOf } from '../flags';
import { CONNECTS, reporter, risk, RUNS, type Scene, SHOWS_ENVIRONMENT, type Table, use } from '../program';

const SETS_CLOCK = 'sets the clock';
const SETS_NAME = "sets the machine's name";

/** Programs that print text of their own, or report on the machine's processes and connections. */
export const SYSTEM: Table = {
  // No flag of these opens a file or changes anything.
  'clear sleep basename dirname seq expr factor numfmt tr yes cal which whereis type': reporter({ style: 'none' }),
  'whoami id groups nproc tty locale getconf sw_vers': reporter({ style: 'none' }),
  uname: reporter({
    flags: `-a|--all -s|--kernel-name -n|--nodename -r|--kernel-release -v|--kernel-version -m|--machine -p|--processor
      -i|--hardware-platform -o|--operating-system`,
  }),
  // On macOS it runs the command that follows.
  arch: {
    style: 'words',
    readOnly: ({ operands }) => operands.length === 0,
    values: '-arch -d -e',
    inspect: ({ operands }, scene, commands) => {
      if (operands.length === 0) return;
      risk(scene, 'arch COMMAND', RUNS);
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
    inspect: (args, scene) => {
      if (!has(args, '-j') && args.operands.some((word) => !word.startsWith('+'))) risk(scene, 'date -s', SETS_CLOCK);
    },
  }),
  hostname: reporter({
    flags: '-f|--fqdn|--long -s|--short -d|--domain -i|--ip-address -I|--all-ip-addresses -a|--alias -A|--all-fqdns',
    reads: '-F|--file',
    risky: { '-F -b|--boot': SETS_NAME },
    inspect: ({ operands }, scene) => {
      if (operands.length > 0) risk(scene, 'hostname NAME', SETS_NAME);
    },
  }),
  man: reporter({
    flags: '-a|--all -k|--apropos -f|--whatis -w|--where|--path -l|--local-file',
    values: '-s|-S|--sections -P',
    reads: '-C|--config-file',
    risky: { '-P|--pager -H|--html -X|--gxditview -C': RUNS },
    inspect: (args, scene) => {
      for (const page of args.operands) if (has(args, '-l') || page.includes('/')) use(scene, page, 'read');
    },
  }),
  lsof: reporter({
    flags: '-a -b -l -n -P -R -t -U -V -w',
    values: '-p -c -u -d',
    attached: '-i -s -F',
    risky: { '-D': 'writes a cache file' },
    inspect: (args, scene) => {
      // An address such as `@host:80` is looked up.
      const addresses = [...valuesOf(args, '-i'), ...(has(args, '-i') ? args.operands : [])];
      if (addresses.some((word) => /@(?!localhost(?::|$)|[\d.]+(?::|$))/.test(word)))
        risk(scene, 'lsof -i @HOST', CONNECTS);
      // Flags may start with a plus too. These two name a folder to list.
      if (args.operands.every((word) => !/^\+(?![dD]$)/.test(word))) return;
      scene.part.readOnly = false;
      scene.part.mentions.push({ words: args.operands.map((word) => word.replace(/^\+\w/, '')), cwd: scene.cwd });
    },
  }),
  ss: reporter({
    flags: `-a|--all -l|--listening -n|--numeric -p|--processes -t|--tcp -u|--udp -x|--unix -w|--raw -e|--extended -i|--info
      -m|--memory -o|--options -s|--summary -H|--no-header -O|--oneline -r|--resolve -4|--ipv4 -6|--ipv6`,
    values: '-f|--family -A|--query',
    reads: '-F|--filter',
    writes: '-D|--diag',
    risky: { '-K|--kill': 'closes connections' },
  }),
  netstat: reporter({
    flags: `-a|--all -l|--listening -n|--numeric -p|--program -t|--tcp -u|--udp -x|--unix -r|--route -i|--interfaces
      -s|--statistics -e|--extend -o|--timers -v|--verbose -W|--wide -b -f -w`,
  }),
  pgrep: reporter({
    flags: `-a|--list-full -c|--count -f|--full -i|--ignore-case -l|--list-name -n|--newest -o|--oldest -v|--inverse
      -x|--exact -w|--lightweight -q`,
    values: '-d|--delimiter -g|--pgroup -G|--group -P|--parent -s|--session -t|--terminal -u|--euid -U|--uid',
    reads: '-F|--pidfile',
  }),
  pidof: reporter({ flags: '-s -q -x', values: '-o' }),
  pstree: reporter({ flags: '-a -A -c -g -h -l -n -p -s -t -T -u -U -w', reads: '-f' }),
  ps: reporter({
    flags: '-a -A -c -e -f -F -H -j -l -w -x -L -T -r -m -M -y --forest --headers --no-headers',
    values: '-o|--format -O -p|--pid -u|--user -U -C -g -G -t --ppid --sort --cols|--columns|--width',
    inspect: ps,
  }),
  // These rows sort the arguments that the dangerous categories look at.
  crontab: { values: '-u' },
  systemctl: { values: '-H|--host -M|--machine -t|--type -p|--property' },
  'iptables ip6tables iptables-nft iptables-legacy ebtables arptables': {
    flags: '-F|--flush',
    values: '-t|--table -A|--append -D|--delete -I|--insert -j|--jump -P|--policy',
  },
};

/** `e` shows the environment as a flag in BSD's style, which Linux's ps falls back on when the standard one fails. */
function ps(args: Arguments, scene: Scene): void {
  const values = args.flags.flatMap(({ value }) => value ?? []);
  const inOperand = args.operands.some((word) => /^[a-z]*e/i.test(word));
  const fallsBack =
    has(args, '-e') && (has(args, '-x', '-r', '-u', '-U', '-t', '-p', '-g', '-m') || args.operands.length > 0);
  const inCluster = valuesOf(args, '-u', '-t', '-g').some((value) => /^[auxwfe]*e[auxwfe]*$/.test(value));
  if (inOperand || fallsBack || inCluster || has(args, '-E') || values.some((value) => /env/i.test(value))) {
    risk(scene, 'ps e', SHOWS_ENVIRONMENT);
  }
}
