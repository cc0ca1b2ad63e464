import { has } from '../../shell/table/flags';
import { type Call, changesNothing, type FileUse, asksForHelp, isWrite, type Part } from '../../shell/part';
import { isComputed } from '../../shell/word';
import type { DangerousCategory } from '../rules';
import { isDisk, isWindowsDisk } from './vital';

/** The arguments in lower case, with a space before and after each. */
const says = (pattern: RegExp) => (call: Call) =>
  pattern.test(` ${call.words.slice(1, 64).join(' ').slice(0, 1024).toLowerCase()} `);
const not = (pattern: RegExp) => (call: Call) => !says(pattern)(call);

/** The programs, their category, and the test on their arguments. `mkfs.ext4` counts as `mkfs`. */
const PROGRAMS: readonly [string, DangerousCategory, ((call: Call) => boolean)?][] = [
  ['mkfs mke2fs mkswap mkdosfs mkntfs newfs format-volume', 'mkfs'],
  ['format', 'mkfs', says(/ [a-z]:\\? /)],
  ['diskutil', 'mkfs', says(/^ (?:erase|reformat|partitiondisk|apfs (?:erase|delete))/)],
  ['diskutil', 'disk-overwrite', says(/^ (?:zerodisk|randomdisk|secureerase)/)],
  ['blkdiscard clear-disk remove-partition', 'disk-overwrite'],
  ['wipefs', 'disk-overwrite', says(/ (?:-[a-z]*[ao]|--all|--offset)/)],
  ['fdisk sfdisk gdisk cfdisk', 'disk-overwrite', not(/ (?:-l|--list|-d|--dump) /)],
  ['parted sgdisk', 'disk-overwrite', says(/ (?:mklabel|mktable|mkpart|rm|-z|-o|--zap|--zap-all|--clear) /)],
  ['git', 'git-reset-hard', (call) => call.operands[0] === 'reset' && has(call, '--hard')],
  ['rm remove-item', 'sudo-rm', (call) => call.elevated],
  ['find', 'sudo-rm', (call) => call.elevated && call.words.includes('-delete')],
  ['reboot halt poweroff stop-computer restart-computer', 'shutdown'],
  ['shutdown', 'shutdown', not(/^ (?:-c|[/-]a|--show) /)],
  ['init telinit', 'shutdown', says(/^ [06] /)],
  [
    'systemctl loginctl launchctl',
    'shutdown',
    says(/ (?:poweroff|(?:soft-)?reboot|halt|kexec|shutdown)(?:\.target)? /),
  ],
  ['ifdown disable-netadapter', 'interface-down'],
  ['ifconfig networkctl', 'interface-down', says(/ down /)],
  ['ip', 'interface-down', says(/ l(?:i|in|ink)? se?t? .*\bdown /)],
  ['nmcli', 'interface-down', says(/ (?:(?:n|r)\w* (?:\w+ )?off|[cd]\w* (?:down|disconnect)) /)],
  ['networksetup', 'interface-down', says(/ -set(?:airportpower|networkserviceenabled) .* off /)],
  ['netsh', 'interface-down', says(/^ int\w* set int\w* .*disabled? /)],
  [
    'systemctl service',
    'interface-down',
    says(/^(?=.* stop ).* (?:networking|network|networkmanager|systemd-networkd)[ .]/),
  ],
  ['iptables ip6tables iptables-nft iptables-legacy ebtables arptables', 'firewall-flush', (call) => has(call, '-F')],
  ['nft', 'firewall-flush', says(/ flush (?:ruleset|table|chain) /)],
  ['ufw', 'firewall-flush', says(/ (?:disable|reset) /)],
  ['pfctl', 'firewall-flush', (call) => has(call, '-F', '-d')],
  ['netsh', 'firewall-flush', says(/^ (?:adv)?firewall (?:reset|set .*(?:state off|disable)) /)],
  ['set-netfirewallprofile', 'firewall-flush', says(/ -enabled[ :]\$?(?:false|0) /)],
  ['systemctl service', 'firewall-flush', says(/^(?=.* (?:stop|disable) ).* (?:firewalld|ufw|nftables|iptables)[ .]/)],
  ['passwd', 'passwd', (call) => !has(call, '-S', '--status')],
  ['chpasswd', 'passwd'],
  ['usermod', 'passwd', (call) => has(call, '-p', '--password')],
  ['dscl', 'passwd', says(/ -?passwd /)],
  ['net', 'passwd', says(/^ user \S+ [^/ ]/)],
  ['set-localuser', 'passwd', says(/ -password /)],
  [
    'crontab',
    'crontab-clear',
    (call) => has(call, '-r') || call.operands.includes('/dev/null') || call.words.length === 1,
  ],
  ['history', 'history-clear', (call) => has(call, '-c')],
  ['clear-history clhy', 'history-clear'],
];

const byProgram = new Map<string, (typeof PROGRAMS)[number][]>();
for (const row of PROGRAMS) {
  for (const name of row[0].split(' ')) byProgram.set(name, [...(byProgram.get(name) ?? []), row]);
}

/** What the categories that depend on a path need to know of the machine. */
export interface PathChecks {
  /** The absolute paths that a use reaches. */
  pathsOf(file: FileUse): readonly string[];
  isVital(path: string): boolean;
  isFolder(path: string): boolean;
}

export function dangersOf(part: Part, checks: PathChecks): DangerousCategory[] {
  if (changesNothing(part)) return [];
  const found: DangerousCategory[] = part.forkBomb ? ['fork-bomb'] : [];
  for (const file of part.files) {
    const category = isWrite(file) && !isComputed(file.path) ? fileDanger(file, part, checks) : undefined;
    if (category) found.push(category);
  }
  if (part.globs.length > 0) found.push(...contentsDangers(part, checks));
  for (const call of part.calls) {
    const rows = byProgram.get(/^(?:mkfs\.|newfs_)/.test(call.name) ? 'mkfs' : call.name);
    if (!rows || asksForHelp(call)) continue;
    for (const [, category, test] of rows) if (test?.(call) ?? true) found.push(category);
  }
  return found.length > 1 ? [...new Set(found)] : found;
}

/** The category that a use is in when its path is a vital folder. */
function onVitalFolder({ how, moved, redirect }: FileUse, { calls }: Part): DangerousCategory | undefined {
  if (how === 'remove' && !moved) return 'rm-root';
  return !redirect && calls.some(({ name }) => /^ch(?:mod|own|grp)$/.test(name)) ? 'chmod-root' : undefined;
}

function fileDanger(file: FileUse, part: Part, checks: PathChecks): DangerousCategory | undefined {
  const paths = checks.pathsOf(file);
  const category = onVitalFolder(file, part);
  const isRecursive = file.recursive === true || part.calls.some((call) => has(call, '-R'));
  // Without recursion `rm` cannot remove a folder, so one that is given a folder has it from `find`.
  const isTop = (path: string): boolean =>
    path.lastIndexOf('/') === 0 || (category === 'rm-root' && checks.isFolder(path));
  if (category && paths.some((path) => checks.isVital(path) && (isRecursive || isTop(path)))) return category;
  if (paths.some((path) => path === '/etc/passwd' || path === '/etc/shadow')) return 'passwd';
  if (category !== 'chmod-root' && (isWindowsDisk(file.path) || paths.some(isDisk))) return 'disk-overwrite';
  if (file.how === 'change') return undefined;
  if (paths.some((path) => /\/(?:\.(?:bash|zsh)_history|ConsoleHost_history\.txt)$/.test(path))) return 'history-clear';
  return undefined;
}

/** `/*` is as bad as `/`, whatever it matches today. */
function contentsDangers(part: Part, checks: PathChecks): DangerousCategory[] {
  return [...new Set(part.globs)].slice(0, 64).flatMap((glob) => {
    const folder = /^(.*\/|)(?:\.?\*{1,2}|\*\.\*)\/?$/.exec(glob)?.[1];
    if (folder === undefined) return [];
    const file = part.files.find(
      (each) => each.path.replaceAll('\\', '/').startsWith(folder) && onVitalFolder(each, part),
    );
    const category = file && onVitalFolder(file, part);
    return category && checks.pathsOf({ ...file, path: `${folder}./` }).some((path) => checks.isVital(path))
      ? [category]
      : [];
  });
}
