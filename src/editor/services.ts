import type * as vscode from 'vscode';
import type { Context } from '../policy/context';
import type { Layer, Policy, SettingName } from '../policy/policy';
import type { PanelMessage } from '../views/messages';
import type { Estimate, PanelState } from '../views/panel';

export type Target = 'user' | 'workspace';

export interface Panel {
  update(change: Partial<PanelState>): void;
  /** Several listeners may take one type. An error that one throws is shown to the person. */
  on<T extends PanelMessage['type']>(type: T, listener: (message: Extract<PanelMessage, { type: T }>) => unknown): void;
}

/** The window's policies: one for each folder, with only what the person has accepted. */
export interface Policies {
  /** The policy of the folder or worktree that holds the path, or else of the first folder. */
  at(path?: string): Policy;
  /** The disk, the home folder, this machine's protected paths and every folder's policy. */
  context(): Context;
  /** The workspace has Countersign settings of its own, accepted or not. */
  hasTeamPolicy(): boolean;
  readonly onChange: vscode.Event<void>;
  /** Saving adds to what the file holds at that moment, counts as accepted, and is in force when it resolves. */
  addPatterns(patterns: readonly string[], target: Target, folder?: string): Promise<void>;
  removePattern(pattern: string, layer: Layer): Promise<void>;
  /** Turns on parsed matching, in the layer where that takes effect. */
  useParsed(folder?: string): Promise<void>;
  /** Opens the setting where it is set. */
  reveal(setting: SettingName, layer?: Layer): Promise<void>;
}

/** Replays the decision log under a changed policy, without blocking cards. */
export type Estimator = (change: (policy: Policy) => Policy, signal?: AbortSignal) => Promise<Estimate>;

/** What every feature of the editor is given. */
export interface Services {
  readonly extension: vscode.ExtensionContext;
  readonly panel: Panel;
  readonly policies: Policies;
  readonly output: vscode.LogOutputChannel;
}
