import { has } from '../flags';
import { type Program, risk, SHOWS_ENVIRONMENT, type Table } from '../program';

const prints = (more?: Program): Program => ({ readOnly: true, operands: 'text', ...more });

/** Programs that report on the machine. */
export const SYSTEM: Table = {
  'clear sleep': prints({ style: 'none' }),
  'basename dirname seq expr tr yes cal which whereis type': prints({ style: 'none' }),
  'whoami id groups uname arch nproc uptime free tty locale getconf sw_vers lscpu pgrep': prints({ style: 'none' }),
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
