import { risk, use, WHY } from '../../table/effects';
import { has } from '../../table/flags';
import type { Table } from '../../table/program';
import { lister, noOperands, query, reporter } from '../../table/rows';
import { isComputed } from '../../word';

const TABLE = '-b|--bytes -J|--json -n|--noheadings -r|--raw --output-all';
const SETS_KERNEL = 'changes the settings of the kernel';

const shows = reporter({ sub: { 'show list|ls get': query } });

const SHUTS_DOWN = / (?:poweroff|(?:soft-)?reboot|halt|kexec|shutdown)(?:\.target)? /;
const STOPS_SERVICE = {
  'interface-down': /^(?=.* stop ).* (?:networking|network|networkmanager|systemd-networkd)[ .]/,
  'firewall-flush': /^(?=.* (?:stop|disable) ).* (?:firewalld|ufw|nftables|iptables)[ .]/,
};

/** Programs that show or change the machine's devices, disks, interfaces, services and packages. */
export const ADMINISTRATION: Table = {
  lscpu: reporter({
    flags: '-a|--all -b|--online -c|--offline -B|--bytes -J|--json -x|--hex -y|--physical --output-all',
    attached: '-C|--caches -e|--extended -p|--parse',
  }),
  lsmem: reporter({ flags: `-a|--all -P|--pairs --summary ${TABLE}`, values: '-o|--output' }),
  lsblk: lister({
    flags: `-a|--all -A|--noempty -d|--nodeps -D|--discard -f|--fs -i|--ascii -l|--list -m|--perms -M|--merge -O -p|--paths
      -P|--pairs -s|--inverse -S|--scsi -N|--nvme -t|--topology -T|--tree -z|--zoned ${TABLE}`,
    values: '-o|--output -e|--exclude -I|--include -x|--sort -w|--width',
  }),
  findmnt: lister({
    flags: `-a|--ascii -A|--all -c|--canonicalize -D|--df -e|--evaluate -f|--first-only -i|--invert -k|--kernel -l|--list
      -m|--mtab -P|--pairs -R|--submounts -s|--fstab -u|--notruncate -U|--uniq -v|--nofsroot --real --pseudo --tree
      ${TABLE}`,
    values: '-o|--output -O|--options -t|--types -S|--source -T|--target -M|--mountpoint -d|--direction',
    reads: '-F|--tab-file',
  }),
  'lsns lslocks': reporter({ flags: `-l|--list -u|--notruncate ${TABLE}`, values: '-o|--output -p -t|--type' }),
  lsusb: reporter({ flags: '-v|--verbose -t|--tree', values: '-s -d' }),
  lspci: reporter({
    flags: '-b -D -k -m -n -P -t -v',
    values: '-s -d',
    reads: '-i -p -F',
    risky: { '-q -Q': WHY.CONNECTS },
  }),
  'lsmod vm_stat logname': query,
  lsb_release: reporter({ flags: '-a|--all -c|--codename -d|--description -i|--id -r|--release -s|--short -v' }),
  free: reporter({
    flags:
      '-b|--bytes -k|--kibi -m|--mebi -g|--gibi -h|--human -l|--lohi -t|--total -w|--wide --kilo --mega --giga --si',
    values: '-c|--count -s|--seconds',
  }),
  vmstat: reporter({
    flags: '-a|--active -d|--disk -D|--disk-sum -f|--forks -m|--slabs -n -s|--stats -t|--timestamp -w|--wide',
    values: '-S|--unit',
  }),
  'iostat mpstat': reporter({ flags: '-A -c -C -d -h -k -m -t -u -w -x -y -z', values: '-P' }),
  ipcs: reporter({ flags: '-a|--all -c -l|--limits -m|--shmems -p -q|--queues -s|--semaphores -t -u|--summary' }),
  last: reporter({ flags: '-a -F -i -R -w -x', values: '-n|--limit', reads: '-f|--file' }),
  mountpoint: lister({ flags: '-d|--fs-devno -q|--quiet -x|--devno' }),
  'hostnamectl timedatectl localectl': {
    readOnly: noOperands,
    flags: '--no-pager',
    sub: { status: query },
    outside: true,
  },
  'nvidia-smi': reporter({
    readOnly: noOperands,
    style: 'single-dash',
    flags: '-L|--list-gpus -q|--query --query-gpu --query-compute-apps --format',
    values: '-i|--id -d|--display',
    writes: '-f|--filename',
    outside: true,
  }),
  // Without -p it writes its cache.
  ldconfig: reporter({ readOnly: (args) => has(args, '-p') && noOperands(args), flags: '-p|--print-cache' }),
  // An operand of these is the file of logins to read.
  'uptime who users': reporter({
    operands: 'read',
    flags: '-a|--all -b|--boot -H|--heading -m -p|--pretty -q|--count -r|--runlevel -s|--since -T -u',
  }),
  w: reporter({ flags: '-h|--no-header -s|--short -f|--from -i|--ip-addr -u' }),
  getent: {
    sub: {
      'passwd group services protocols': query,
      'hosts ahosts ahostsv4 ahostsv6': { network: true, risk: WHY.CONNECTS },
      'shadow gshadow': { risk: 'prints the hashes of passwords' },
    },
  },
  sysctl: reporter({
    flags: '-a|-A|--all -n|--values -N|--names -e|--ignore -h',
    risky: { '-w|--write -p|-f|--load --system': SETS_KERNEL },
    inspect: (args, context) => {
      if (args.operands.some((word) => word.includes('=') || isComputed(word))) risk(context, 'sysctl -w', SETS_KERNEL);
      if (has(args, '-p')) for (const path of args.operands) use(context, path, 'read');
    },
  }),
  mount: { readOnly: noOperands, flags: '-l|--show-labels', values: '-t|--types', outside: /^ \S/ },
  ifconfig: {
    readOnly: ({ operands, mayHideFlag }) => operands.length <= 1 && !mayHideFlag,
    flags: '-a -l -s -v',
    dangers: { 'interface-down': / down / },
    outside: true,
  },
  ip: {
    style: 'single-dash',
    flags: '-4 -6 -br|-brief -c|-color -d|-details -j|-json -o|-oneline -p|-pretty -s|-stats',
    sub: { 'address addr a link l route r neighbour neighbor neigh rule': shows },
    dangers: { 'interface-down': / l(?:i|in|ink)? se?t? .*\bdown / },
    outside: true,
  },
  'dpkg dpkg-query': {
    style: 'exact',
    readOnly: ({ flags, mayHideFlag }) => flags.length > 0 && !mayHideFlag,
    flags: `-l|--list -L|--listfiles -s|--status -S|--search -W|--show --get-selections --print-architecture
      --print-foreign-architectures`,
    values: '--showformat',
    outside: (call) => has(call, '-i', '--install', '-r', '--remove', '-P', '--purge', '--configure'),
  },
  'apt-cache': {
    sub: { 'policy show search depends rdepends madison': reporter({ flags: '-n|--names-only --installed' }) },
  },
  crontab: {
    values: '-u',
    runsAnything: true,
    dangers: {
      'crontab-clear': (call) => has(call, '-r') || call.operands.includes('/dev/null') || call.words.length === 1,
    },
    outside: true,
  },
  systemctl: {
    // `show` and `cat` print a service's environment.
    readOnly: ({ operands: [verb = 'list-units'] }) => /^(?:status|is-[a-z-]+|list-[a-z-]+)$/.test(verb),
    flags: '-a|--all -l|--full -q|--quiet --failed --no-legend --no-pager --plain --system --user',
    values: '-H|--host -M|--machine -t|--type -p|--property -n|--lines --state',
    risky: { '-H': WHY.CONNECTS },
    hasManyCommands: true,
    dangers: { shutdown: SHUTS_DOWN, ...STOPS_SERVICE },
    outside: true,
  },
  'iptables ip6tables iptables-nft iptables-legacy ebtables arptables': {
    flags: '-F|--flush',
    values: '-t|--table -A|--append -D|--delete -I|--insert -j|--jump -P|--policy',
    dangers: { 'firewall-flush': (call) => has(call, '-F') },
    outside: true,
  },
  'umount modprobe dmesg supervisorctl pm2': { outside: true },
  nft: { dangers: { 'firewall-flush': / flush (?:ruleset|table|chain) / }, outside: true },
  ufw: { dangers: { 'firewall-flush': / (?:disable|reset) / }, outside: true },
  pfctl: { dangers: { 'firewall-flush': (call) => has(call, '-F', '-d') }, outside: true },
  service: { dangers: STOPS_SERVICE, outside: true },
  'loginctl launchctl': { dangers: { shutdown: SHUTS_DOWN }, outside: true },
  'reboot halt poweroff': { dangers: { shutdown: true }, outside: true },
  shutdown: { dangers: { shutdown: /^(?! (?:-c|[/-]a|--show) )/ }, outside: true },
  'init telinit': { dangers: { shutdown: /^ [06] / }, outside: /^ [0-6] / },
  ifdown: { dangers: { 'interface-down': true }, outside: true },
  networkctl: { dangers: { 'interface-down': / down / }, outside: true },
  nmcli: { dangers: { 'interface-down': / (?:(?:n|r)\w* (?:\w+ )?off|[cd]\w* (?:down|disconnect)) / }, outside: true },
  networksetup: {
    dangers: { 'interface-down': / -set(?:airportpower|networkserviceenabled) .* off / },
    secrets: { when: { '-setairportnetwork': { operands: 2 } } },
    outside: true,
  },
  'mkfs mke2fs mkswap mkdosfs mkntfs newfs': { dangers: { mkfs: true } },
  diskutil: {
    dangers: {
      mkfs: /^ (?:erase|reformat|partitiondisk|apfs (?:erase|delete))/,
      'disk-overwrite': /^ (?:zerodisk|randomdisk|secureerase)/,
    },
    outside: true,
  },
  blkdiscard: { dangers: { 'disk-overwrite': true }, outside: true },
  wipefs: { dangers: { 'disk-overwrite': / (?:-[a-z]*[ao]|--all|--offset)/ }, outside: true },
  'fdisk sfdisk gdisk cfdisk': { dangers: { 'disk-overwrite': /^(?!.* (?:-l|--list|-d|--dump) )/s }, outside: true },
  'parted sgdisk': {
    dangers: { 'disk-overwrite': / (?:mklabel|mktable|mkpart|rm|-z|-o|--zap|--zap-all|--clear) / },
    outside: true,
  },
};
