import type { CallResult } from '../common/results';
import type { Kind } from '../policy/action';
import type { AllowRule } from '../policy/allow-rule';
import type { Form } from '../policy/patterns/entry';
import type { ApprovalMode, Layer, SettingName } from '../policy/policy';
import type { Reason } from '../policy/verdict';
import type { CardView, PauseView } from './card';

export interface DecisionView {
  /** The action's id. */
  readonly id: string;
  readonly run: string;
  readonly time: number;
  readonly kind: Kind;
  readonly subject: string;
  readonly result: CallResult;
  readonly amended: boolean;
  /** The command ran confined. */
  readonly sandboxed?: true;
  readonly reasons: readonly Reason<string>[];
}

export interface SessionView {
  readonly id: string;
  readonly agent: string;
  readonly title: string;
  readonly status: 'running' | 'waiting' | 'paused' | 'stopped' | 'idle';
  readonly steps: number;
  readonly stepLimit: number | null;
  /** The current run. */
  readonly run: string;
  /** Plan mode has stopped it, and its plan can only be in the chat. */
  readonly awaitsPlan: boolean;
  /** It has no text if it was approved without a card. */
  readonly approvedPlan?: { readonly text?: string };
  /** Running children, each after its parent. */
  readonly children: readonly { readonly id: string; readonly label: string; readonly depth: number }[];
  /** Children that were allowed and wait for one of those to end, the next first. */
  readonly queued: readonly { readonly id: string; readonly label: string }[];
  readonly grants: readonly { readonly id: string; readonly label: string }[];
  /** Newest first. */
  readonly recent: readonly DecisionView[];
}

export interface AgentView {
  readonly name: string;
  readonly status: 'connected' | 'disconnected' | 'broken';
  readonly lastSeen?: number;
  /** Why it is broken, or what the person still has to do. */
  readonly detail?: string;
}

/** Something that leaves an agent ungated or the policy incomplete. */
export interface Warning {
  /** Unique in the panel. It comes back in a `fix` message. */
  readonly id: string;
  readonly message: string;
  /** The label of the button that fixes it. */
  readonly fix?: string;
}

/** What a change of policy would have done to the person's own history. */
export interface Estimate {
  readonly entries: number;
  readonly cardsSaved: number;
  /** Calls that the person or a limit denied and that would now run: how many, and the subjects of the latest. */
  readonly deniedCount: number;
  readonly denied: readonly string[];
  /** Cards and denials that could not be replayed, because the log shortened them. */
  readonly unsure: number;
}

/** The card that lists what a workspace would loosen. */
export interface ConsentView {
  /** The workspace or folder, by name. */
  readonly source: string;
  readonly changes: readonly {
    /** Identifies this exact change, so that an answer cannot apply to a different one. */
    readonly id: string;
    readonly text: string;
    readonly setting: SettingName;
    readonly layer: Layer;
    readonly warning?: string;
  }[];
  readonly estimate?: Estimate;
}

export interface PatternView {
  readonly pattern: string;
  /** Absent for a plain pattern. */
  readonly form?: Exclude<Form, 'pattern'>;
  readonly why?: string;
  readonly layer: Layer;
  readonly warning?: string;
}

export interface SuggestionView {
  readonly id: string;
  readonly rule: AllowRule;
  readonly cardsSaved: number;
}

/** The reply to a `previewPatterns` message. */
export interface PatternPreview {
  readonly key: string;
  readonly patterns: readonly string[];
  /** Why the rule cannot be saved. */
  readonly problem?: string;
  readonly warning?: string;
  /** Arrives later than the rest. */
  readonly estimate?: Estimate;
}

/** `ready`: Undo is possible. `failed`: its snapshot failed, and `message` says why. */
export interface UndoView {
  readonly status: 'ready' | 'undone' | 'failed';
  readonly message?: string;
}

/** `checking`: it is being tried. `unavailable`: a policy wants it, but this machine cannot run it. */
export interface SandboxView {
  readonly status: 'off' | 'checking' | 'on' | 'unavailable';
  readonly problem?: string;
  /** What the person can do about the problem. A command in it is between backticks. */
  readonly fix?: string;
}

/** The runtime sends the keys that changed, and all of them to a panel that says `ready`. */
export interface PanelState {
  readonly cards: readonly CardView[];
  readonly pauses: readonly PauseView[];
  readonly sessions: readonly SessionView[];
  readonly mode: ApprovalMode;
  readonly autoApprove: boolean;
  readonly sandbox: SandboxView;
  readonly agents: readonly AgentView[];
  readonly agentWarnings: readonly Warning[];
  readonly policyWarnings: readonly Warning[];
  readonly storageWarnings: readonly Warning[];
  readonly consents: readonly ConsentView[];
  readonly patterns: readonly PatternView[];
  /** A folder is open and trusted, so a rule can be saved for the team. */
  readonly hasTeam: boolean;
  readonly preview: PatternPreview | null;
  /** By the id of a choice in an offer that is open. `null`: the log could not be replayed. */
  readonly estimates: Readonly<Record<string, Estimate | null>>;
  /** By action id. An action that changed nothing has no entry. */
  readonly undo: Readonly<Record<string, UndoView>>;
  /** Ranked: each saving assumes the suggestions before it. */
  readonly suggestions: readonly SuggestionView[];
  readonly focusCards: boolean;
  /** Goes up to play the sound of a waiting card. */
  readonly chime: number;
  /** Goes up to scroll the first card into view. */
  readonly reveal: number;
}
