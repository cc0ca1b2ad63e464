import { hostEntry } from './hosts';

export const EDIT_KINDS = ['write', 'replace', 'delete'] as const;
export const KINDS = [
  'read',
  'search',
  'note',
  ...EDIT_KINDS,
  'command',
  'child',
  'network',
  'mcp',
  'other',
  'plan',
] as const;
export const SHELLS = ['bash', 'powershell', 'cmd'] as const;

export type Kind = (typeof KINDS)[number];
export type EditKind = (typeof EDIT_KINDS)[number];
export type Shell = (typeof SHELLS)[number];

/** A shell, or each that may be meant, the likeliest first. */
export type ShellChoice = Shell | readonly [Shell, ...Shell[]];

/** The same command in each of its `otherShells`. */
export function otherReadings({ otherShells = [], ...action }: CommandAction): CommandAction[] {
  return otherShells.map((shell) => ({ ...action, shell }));
}

interface Common {
  /** The tool's name, as the agent calls it. */
  readonly tool?: string;
  /** Where relative paths start. Absent: the workspace folder. `null`: unknown, so they cannot be resolved. */
  readonly cwd?: string | null;
  /** Set when a named agent asks, not the main agent or one of its built-in subagents. */
  readonly agentName?: string;
}

/** Which files a search tool opens, described by shell commands that would open the same ones. */
export interface Scan {
  /** Each starts in its `folder`, or else in the working folder. None is ever run. */
  readonly commands: readonly { readonly words: readonly string[]; readonly folder?: string }[];
  /** It searches all the workspace folders. */
  readonly everyFolder?: boolean;
  /** Completes "To leave it out, …", with `%` for a glob of names. Absent if the tool cannot exclude any. */
  readonly exclusion?: string;
}

export interface ReadAction extends Common {
  readonly kind: 'read' | 'search';
  /** Empty: the working folder. */
  readonly paths: readonly string[];
  /** Without it, only the paths are judged, and not what is in them. */
  readonly scan?: Scan;
}

export interface EditAction extends Common {
  readonly kind: EditKind;
  /** Each file of a patch, and both ends of a move. */
  readonly paths: readonly string[];
  /** For a patch that mixes kinds: the others. The rules of each apply to the whole action. */
  readonly otherKinds?: readonly EditKind[];
}

export interface CommandAction extends Common {
  readonly kind: 'command';
  readonly command: string;
  /** Absent: `bash`, which stands for zsh and sh too. */
  readonly shell?: Shell;
  /** Where it is not known which shell will run it: the others that may. The strictest reading counts. */
  readonly otherShells?: readonly Shell[];
  /** It is to run outside the sandbox: the agent's own flag asks for that, or the person chose it. */
  readonly outside?: true;
}

export interface ChildAction extends Common {
  readonly kind: 'child';
  readonly task?: string;
  /** The named agent that the child would be. */
  readonly childName?: string;
  /** The child's own depth. Absent: 1. */
  readonly depth?: number;
  /** The session's running children, without this one. Absent: 0. */
  readonly runningChildren?: number;
}

export interface NetworkAction extends Common {
  readonly kind: 'network';
  readonly urls?: readonly string[];
  /** A connection that a confined command opens. Such an action has no `tool` and no `urls`. */
  readonly connection?: { readonly host: string; readonly port: number };
}

export interface ToolAction extends Common {
  readonly kind: 'note' | 'mcp' | 'other';
  /** For a tool that runs an editor command: its id and its arguments, as text. */
  readonly editorCommand?: string;
}

export interface PlanAction extends Common {
  readonly kind: 'plan';
  /** Markdown. */
  readonly plan?: string;
}

/** One thing an agent wants to do, in a form that no longer depends on the agent. It holds no file contents. */
export type Action = ReadAction | EditAction | CommandAction | ChildAction | NetworkAction | ToolAction | PlanAction;

export function isKind(name: string | undefined): name is Kind {
  return KINDS.some((kind) => kind === name);
}

export function isEdit(action: Action): action is EditAction {
  return action.kind === 'write' || action.kind === 'replace' || action.kind === 'delete';
}

/** The one line that stands for an action in a list. */
export function subjectOf(action: Action): string {
  if ('paths' in action) return action.paths.join(', ') || '.';
  if (action.kind === 'command') return action.command;
  if (action.kind === 'child') return action.task ?? action.childName ?? 'a child';
  if (action.kind === 'plan') return /[^\s#].*/.exec(action.plan ?? '')?.[0].trim() ?? 'a plan';
  if (action.kind === 'network' && action.connection) return hostEntry(action.connection.host, action.connection.port);
  if (action.kind === 'network' && action.urls?.length) return action.urls.join(', ');
  return action.tool ?? action.kind;
}
