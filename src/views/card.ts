import type { Hunk } from '../edits/edit';
import type { Kind } from '../policy/action';
import type { AllowRule } from '../policy/allow-rule';
import type { PartVerdict, Reason } from '../policy/verdict';

export interface HunkView extends Hunk {
  readonly unticked?: boolean;
}

export interface FileView {
  /** Relative to the workspace folder when it is inside one. */
  readonly path: string;
  readonly change: 'create' | 'modify' | 'delete' | 'folder';
  readonly moveTo?: string;
  /** There is a file at `moveTo` already. */
  readonly overwrites?: boolean;
  readonly hunks: readonly HunkView[];
  readonly added: number;
  readonly removed: number;
  /** Why there is no exact diff: binary, huge, a notebook cell, or text to replace that is not there. */
  readonly summary?: string;
  /** What the agent sent, when there is no exact diff. */
  readonly rawEdit?: string;
  /** The person's text from the diff editor takes back a later change to the file. */
  readonly conflict?: boolean;
}

/** The uncommitted and untracked work that a command would destroy. */
export interface RiskView {
  readonly files: readonly { readonly path: string; readonly state: string; readonly undoable: boolean }[];
  /** How many more there are than `files` lists. */
  readonly more: number;
  /** Whole sentences: whether Undo can bring the work back, and what it cannot. */
  readonly notes: readonly string[];
}

export type CardBody =
  | { readonly type: 'edit'; readonly files: readonly FileView[] }
  | {
      readonly type: 'command';
      readonly command: string;
      /** Absent when it is not known. */
      readonly folder?: string;
      readonly parts: readonly PartVerdict[];
      /** Only literal matching made it ask, so the card offers `parsed`. */
      readonly offerParsed: boolean;
      /** A correction that a limit asks about or denies. `parts` and the card's reasons are then its own. */
      readonly correction?: string;
      /** Where Allow runs it. Absent when the sandbox is off or cannot take it. */
      readonly sandbox?: 'confined' | 'outside';
      /** The organisation's policy lets no card take it outside. */
      readonly staysConfined?: true;
    }
  /** `from` lists the confined commands that were running when the connection was opened. */
  | { readonly type: 'connection'; readonly from: string }
  | { readonly type: 'child'; readonly task: string; readonly name?: string }
  | { readonly type: 'plan'; readonly plan: string }
  | { readonly type: 'tool'; readonly subject: string; readonly detail?: string };

/** A rule that covers a card's call, and that the person can allow with it. */
export interface Choice {
  readonly id: string;
  readonly rule: AllowRule;
  /** It can be saved for the person or the team, and not only granted to the session. */
  readonly lasts: boolean;
}

export interface CardView {
  readonly id: string;
  /** Goes up when what is shown changes. An answer to an older revision does nothing. */
  readonly revision: number;
  /** "Claude Code", or "Claude Code › reviewer" for a child. */
  readonly who: string;
  /** The start of the session's latest prompt. */
  readonly sessionTitle: string;
  readonly kind: Kind;
  /** "Edit src/app.ts", "Run a command". */
  readonly title: string;
  readonly reasons: readonly Reason[];
  readonly body: CardBody;
  /** Says what changed while the card waited, or why the last answer was refused. */
  readonly alert?: string;
  /** Why the edit cannot run. The card then offers to have the agent read the file again. */
  readonly outdated?: string;
  /** Hunks can be left out and the text or command changed. */
  readonly amendable: boolean;
  /** It is neither protected nor risky, so it can be answered together with others. */
  readonly batchable: boolean;
  /** The sandbox raised it, about a connection or about files to put back. No agent waits for a note. */
  readonly fromSandbox?: 'connection' | 'put-back';
  /** What "Stop asking…" offers, the narrowest first. Never empty. */
  readonly offer?: readonly Choice[];
  /** Arrives after the card, without a new revision. */
  readonly risk?: RiskView;
}

/** The one card that holds a session's calls at the step limit. */
export interface PauseView {
  readonly session: string;
  readonly who: string;
  readonly sessionTitle: string;
  readonly limit: number;
  /** The subjects of the calls that it holds. */
  readonly held: readonly string[];
}
