import { has } from '../flags';
import { type Program, risk, SHOWS_ENVIRONMENT, type Table } from '../program';
import { isHarmlessAssignment, isPlainVariable } from '../variables';
import { SPLITS, UNKNOWN } from '../word';

const prints = (more?: Program): Program => ({ readOnly: true, operands: 'text', ...more });
const SETS_VARIABLE = 'sets a variable, which can change what later commands do';

/** The shell's builtins, and programs that report on the machine. */
export const SYSTEM: Table = {
  'echo clear true false : pwd sleep exit break continue wait': prints({ style: 'none' }),
  'basename dirname seq expr tr yes cal which whereis type': prints({ style: 'none' }),
  'whoami id groups uname arch nproc uptime free tty locale getconf sw_vers lscpu pgrep': prints({ style: 'none' }),
  'cd pushd popd': prints({ operands: 'name' }),
  printf: prints({ ordered: true, values: '-v', risky: { '-v': SETS_VARIABLE } }),
  'test|[': prints({
    style: 'none',
    inspect: ({ operands }, scene) => {
      // The subscript of a variable's name is arithmetic, which can run commands.
      const couldBeV = (word: string, index: number): boolean =>
        (word === '-v' || word.startsWith(UNKNOWN)) && (operands[index + 1]?.includes('[') ?? false);
      const computedName = operands.some((word, index) => word === '-v' && operands[index + 1]?.includes(UNKNOWN));
      if (operands.some(couldBeV) || computedName) risk(scene, 'test -v', 'can run a command');
      if (operands.some((word) => word.includes(SPLITS))) scene.part.readOnly = false;
    },
  }),
  read: prints({
    only: '-r -s',
    values: '-d -n -N -p -t -u',
    inspect: ({ operands }, scene) => {
      if (!operands.every(isPlainVariable)) risk(scene, 'read', SETS_VARIABLE);
    },
  }),
  set: prints({
    // Tracing would print the variables of later commands.
    only: '-e -u',
    values: '-o',
    readOnly: ({ flags, operands }) =>
      flags.length + operands.length > 0 &&
      operands.every((word) => /^\+[eux]+$/.test(word)) &&
      flags.every(({ value = 'errexit' }) => /^(?:errexit|nounset|pipefail)$/.test(value)),
  }),
  'export declare typeset local readonly': {
    inspect: ({ operands }, scene) => {
      const names = operands
        .filter((word) => word.includes('=') && !isHarmlessAssignment(word))
        .map((word) => word.split('=', 1).join());
      if (names.length > 0) risk(scene, `export ${names.join(' ')}`, SETS_VARIABLE);
    },
  },
  date: prints({
    only: '-u|--utc -R|--rfc-email -j',
    values: '-d|--date -r|--reference -v --rfc-3339 -s',
    attached: '-I|--iso-8601',
    reads: '-f|--file',
    risky: { '-s|--set': 'sets the clock' },
    readOnly: (args) => has(args, '-j') || args.operands.every((word) => word.startsWith('+')),
  }),
  hostname: prints({ only: '-f -s -d -i -I', readOnly: ({ operands }) => operands.length === 0 }),
  man: prints({ only: '-k -f -w' }),
  lsof: prints({ only: '-n -P -t -a -l -w', values: '-p -c -u', attached: '-i -s' }),
  'ss netstat': prints({ only: '-a -l -n -p -t -u -x -r' }),
  ps: prints({
    only: '-a -A -e -f -F -H -j -l -w -x -L -T -r -m --forest --no-headers',
    values: '-o|--format -p|--pid -u|--user -U -C -g -t --ppid --sort',
    inspect: (args, scene) => {
      const shows =
        args.operands.some((word) => /^[a-zA-Z]*e/.test(word)) ||
        args.flags.some(({ value }) => value?.includes('env'));
      if (shows || has(args, '-E')) risk(scene, 'ps e', SHOWS_ENVIRONMENT);
    },
  }),
  // These rows sort the arguments that the dangerous categories look at.
  crontab: { values: '-u' },
  systemctl: { values: '-H|--host -M|--machine -t|--type -p|--property' },
  'iptables ip6tables iptables-nft iptables-legacy ebtables arptables': {
    flags: '-F|--flush',
    values: '-t|--table -A|--append -D|--delete -I|--insert -j|--jump -P|--policy',
  },
};
