// Every rule that a reason can name. To add one, add a row here and call `reasonFor` where it applies.
import type { Decision } from './verdict';

export interface RuleRow<D extends Decision = Decision> {
  /** The decisions that it can give, the usual one first. */
  readonly decision: readonly [D, ...D[]];
  /** Whether no mode, pattern or grant can override its `ask` or `deny`. */
  readonly limit: boolean;
  /** When it applies: one sentence of Markdown, for the manual. */
  readonly summary: string;
  /** What a person or an agent is told, unless the caller has a more exact sentence. */
  readonly message: string;
}

function rule<D extends Decision>(decision: readonly [D, ...D[]], summary: string, message = summary): RuleRow<D> {
  return { decision, limit: false, summary, message };
}

const limit: typeof rule = (...row) => ({ ...rule(...row), limit: true });

/** Denied, unless `dangerousCommands` sets the category to `ask`. */
const danger = (effect: string, examples: string): RuleRow<'deny' | 'ask'> =>
  limit(['deny', 'ask'], `A command ${effect}: ${examples}.`, `This ${effect}.`);

/** The dangerous categories. */
export const DANGER_RULES = {
  'rm-root': danger('deletes the root, a home or a system folder', '`rm -rf ~`, `rm -rf /*`'),
  mkfs: danger('formats a disk', '`mkfs`, `Format-Volume`, `format D:`'),
  'disk-overwrite': danger('writes straight to a disk', '`dd of=/dev/sda`, `wipefs -a`, `fdisk`'),
  'fork-bomb': danger('starts copies of itself without end', 'a function that starts itself twice at once'),
  'chmod-root': danger('changes the permissions of the root, a home or a system folder', '`chmod -R`, `chown -R`'),
  'git-reset-hard': danger('throws away uncommitted work', '`git reset --hard`'),
  'sudo-rm': danger('deletes files as the superuser', 'any `rm` under `sudo`, `doas` or `su`'),
  shutdown: danger('shuts down or restarts the machine', '`reboot`, `systemctl poweroff`, `Stop-Computer`'),
  'interface-down': danger('takes the network down', '`ip link set eth0 down`, `nmcli networking off`'),
  'firewall-flush': danger("removes the firewall's rules", '`iptables -F`, `nft flush ruleset`, `ufw disable`'),
  passwd: danger("changes a user's password", '`passwd`, `chpasswd`'),
  'crontab-clear': danger("deletes all of a user's scheduled jobs", '`crontab -r`'),
  'history-clear': danger("erases the shell's history", '`history -c`, or emptying the history file'),
};

export type DangerousCategory = keyof typeof DANGER_RULES;

/** These depend on the state of a session or a call, and not on any policy. */
export const GATE_RULES = {
  stopped: limit(['deny'], 'You stopped the run.', 'The person stopped this run.'),
  'step-limit': limit(['deny'], 'The run was paused at its step limit.'),
  'needs-person': limit(['ask'], "Only a person may allow the call, such as one that leaves the agent's sandbox."),
  'bad-input': limit(['deny'], "The tool's input is malformed."),
  fault: limit(['deny'], 'Countersign failed while it was deciding.'),
};

export const RULES = {
  // Limits on paths
  'path-deny': limit(['deny'], 'A denied path is read or written.'),
  'denied-argument': limit(['ask'], 'A command names or lists a denied file, and may open it.'),
  'denied-search': limit(['ask'], 'A search would open a denied file, or cannot be checked.'),
  'protected-path': limit(
    ['ask'],
    'A protected path is written, or a folder that holds a protected or denied path is removed or replaced.',
  ),
  'organisation-file': limit(['deny'], "Something in the folder of the organisation's policy is written."),
  'path-allow': limit(['ask', 'deny'], 'A path is not in `pathAllow`; `pathMode` sets the decision.'),
  'read-only-path': limit(
    ['deny', 'ask'],
    'A path in `readOnlyPaths` is written, or a folder that holds one is removed. In a folder that holds one, writing what a search finds, or copying a tree there, asks.',
  ),
  'write-scope': limit(['deny'], 'A write is outside `writeScope`.'),
  'agent-folders': limit(['deny', 'ask'], 'A named agent uses, or may use, a path outside its folders.'),
  'unresolved-path': limit(
    ['ask'],
    'A path is not known in advance. For a command this is a limit only if it removes what is there, if the path may be denied or protected, or if only some paths are allowed.',
  ),
  'bad-path': limit(['deny', 'ask'], 'A path is too long, or has a null character.'),

  // Limits on commands
  'denied-command': limit(['deny', 'ask'], 'A part matches `deniedCommands`. If the match is uncertain, it asks.'),
  'ask-command': limit(['ask'], 'A part matches `askCommands`, or may match.'),
  'shell-policy': limit(['deny'], '`shellPolicy` forbids the command.', 'Commands are denied.'),
  'own-command': limit(['deny', 'ask'], 'An agent runs a command of Countersign that is for the person alone.'),
  unparsed: limit(['ask'], 'Some of the command cannot be parsed.'),
  'too-complex': limit(['ask'], 'The command is nested too deeply, or expands too far, to check.'),
  'too-long': limit(
    ['deny'],
    'The command is longer than 256 KiB.',
    'The command is longer than 256 KiB. Put the text in a file.',
  ),
  'outside-sandbox': limit(
    ['ask'],
    'The sandbox is on, and the command needs to run outside it, or the agent asks for that.',
    'It will run outside the sandbox.',
  ),
  'sandbox-required': limit(
    ['deny'],
    "The organisation's policy has the sandbox on, and the command would run outside it.",
  ),
  ...DANGER_RULES,

  // Limits on tools and modes. The first three are permissions when they allow.
  'tool-permission': limit(['ask', 'deny', 'allow'], '`toolPermissions` has an entry for the tool or its kind.'),
  'network-policy': limit(['deny', 'allow'], '`networkPolicy` is `denied` or `open`.', 'The network is denied.'),
  'mcp-policy': limit(['deny', 'allow'], '`mcpPolicy` is `denied` or `open`.', 'MCP tools are denied.'),
  'denied-host': limit(['deny', 'ask'], 'A host matches `deniedHosts`. If a URL cannot be read, it asks.'),
  'plan-mode': limit(
    ['deny'],
    'The action could change something before a plan is approved.',
    'Nothing may be changed until a plan is approved. Present a plan first.',
  ),
  'child-depth': limit(['deny'], 'A child would be deeper than `maxChildDepth`.'),
  'child-count': limit(['deny'], 'More children would run than `maxConcurrentChildren`, and this one cannot wait.'),
  'no-auto-approve': limit(
    ['ask'],
    'The action reaches into a folder that is not open and that forbids Auto-approve.',
    'Auto-approve is forbidden.',
  ),
  'broken-policy': limit(['deny'], "The organisation's policy has a mistake, or cannot be read."),
  ...GATE_RULES,

  // Permissions
  'read-only-kind': rule(
    ['allow'],
    'The action is a read, a search or a note, or its path is a stream such as `/dev/null`.',
    'Reading needs no permission.',
  ),
  'auto-edits': rule(
    ['allow'],
    'The mode is Auto-approve file edits, and the file is in the workspace.',
    'The mode is Auto-approve file edits.',
  ),
  'allowed-edit': rule(['allow'], 'A glob in `allowedEdits` covers the file, which is in the workspace.'),
  'auto-all': rule(['allow'], 'The mode is Auto-approve everything, or the Auto-approve switch is on.'),
  pattern: rule(['allow'], 'An entry of `allowedCommands` covers the part.'),
  grant: rule(['allow'], 'You allowed the command, the path, the tool or the host for this session.'),
  'read-only': rule(
    ['allow'],
    'The part is read-only, and `allowReadOnlyCommands` is on.',
    'It is known to change nothing.',
  ),
  sandboxed: rule(
    ['allow'],
    'The command runs confined, and `allowSandboxedCommands` is on.',
    'It runs in the sandbox, after a snapshot.',
  ),
  'allowed-host': rule(['allow'], 'An entry of `allowedHosts` covers the host.'),
  'no-program': rule(['allow'], 'The part is a `cd`, or only syntax.', 'This needs no pattern.'),
  redirect: rule(['ask', 'allow', 'deny'], 'A redirect writes a file, and is judged as an edit of it.'),

  // Asks, because nothing permits the action
  mode: rule(['ask'], 'The mode asks for this kind of action.'),
  plan: rule(['ask'], 'A plan always needs your approval.'),
  'no-pattern': rule(['ask'], 'No pattern covers the part.', 'No pattern covers this.'),
  risky: rule(['ask'], 'The part is risky, and no pattern that covers it has the same risk.'),
  'literal-matching': rule(['ask'], 'Each part is permitted, but literal matching takes the command as a whole.'),
  operator: rule(['ask'], 'The command has an operator, such as `&&`, and is matched literally, as cmd always is.'),
  syntax: rule(['ask'], 'The part uses syntax that no pattern can cover, such as a function or a background job.'),
  'computed-argument': rule(['ask'], 'A file or a possible flag is not known until the command runs.'),
  'outside-workspace': rule(['ask'], 'The action runs or writes outside the workspace, or runs in an unknown folder.'),
  'sandbox-unavailable': rule(
    ['ask'],
    'The command asks as it would with the sandbox off, because it cannot be confined, or a condition of `allowSandboxedCommands` is not met.',
  ),
  'unlisted-host': rule(['ask'], 'A confined command connects to a host that nothing allows.'),

  // Given only by the library and the command line
  'scope-policy': rule(['deny', 'allow'], "The library's scope policy rejects or allows the tool."),
  ended: rule(['deny'], 'A session of the library is used after its end.', 'This session has ended.'),
  'bad-line': rule(['deny'], 'A line of the file given to `countersign check` is not an action.'),
};

export type RuleId = keyof typeof RULES;
