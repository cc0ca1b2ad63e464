/** Each category, and what a command in it does. */
const EFFECTS = {
  'rm-root': 'deletes the root, a home or a system folder',
  mkfs: 'formats a disk',
  'disk-overwrite': 'writes straight to a disk',
  'fork-bomb': 'starts copies of itself without end',
  'chmod-root': 'changes the permissions of the root, a home or a system folder',
  'git-reset-hard': 'throws away uncommitted work',
  'sudo-rm': 'deletes files as the superuser',
  shutdown: 'shuts down or restarts the machine',
  'interface-down': 'takes the network down',
  'firewall-flush': "removes the firewall's rules",
  passwd: "changes a user's password",
  'crontab-clear': "deletes all of a user's scheduled jobs",
  'history-clear': "erases the shell's history",
} as const;

export type DangerousCategory = keyof typeof EFFECTS;
export const DANGEROUS_CATEGORIES = Object.keys(EFFECTS) as readonly DangerousCategory[];

export function describeDanger(category: DangerousCategory): string {
  return `This ${EFFECTS[category]}.`;
}
