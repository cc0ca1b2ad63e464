import type { CommandEntry } from './patterns/entry';
import type { Decision } from './verdict';

export type Layer = 'default' | 'organisation' | 'user' | 'workspace' | 'folder';
export type ApprovalMode = 'ask' | 'autoEdits' | 'autoAll' | 'plan';
export type Access = 'gated' | 'open' | 'denied';

/** A value that remembers where it was set, so that a reason can link to it. */
export interface Sourced<T> {
  readonly value: T;
  readonly layer: Layer;
}

/** One entry for each layer that sets it, the organisation's and the user's first. Built-in entries are not among them. */
export type PerLayer<T> = readonly Sourced<T>[];

/** The settings in force for one workspace folder. Immutable, because compiled patterns and globs are cached by it. */
export interface Policy {
  /** Absolute. Absent in a window with no folder, where every path is outside the workspace. */
  readonly folder: string | undefined;
  /** Set when the organisation's file is broken: the sentence with which everything is denied. */
  readonly broken?: string;
  readonly approvalMode: Sourced<ApprovalMode>;
  readonly allowAutoApprove: Sourced<boolean>;
  readonly commandMatching: Sourced<'literal' | 'parsed'>;
  readonly allowReadOnlyCommands: Sourced<boolean>;
  /** `null`: no limit. */
  readonly stepLimit: Sourced<number | null>;
  readonly shellPolicy: Sourced<'gated' | 'readonly' | 'denied'>;
  readonly networkPolicy: Sourced<Access>;
  readonly mcpPolicy: Sourced<Access>;
  readonly pathMode: Sourced<'strict' | 'interactive' | 'permissive'>;
  readonly maxChildDepth: Sourced<number>;
  readonly maxConcurrentChildren: Sourced<number>;
  readonly sandbox: Sourced<boolean>;
  readonly allowSandboxedCommands: Sourced<boolean>;
  readonly unsandboxedCommands: PerLayer<readonly CommandEntry[]>;
  readonly sandboxWritable: PerLayer<readonly string[]>;
  readonly sandboxVariables: PerLayer<readonly string[]>;
  readonly allowedHosts: PerLayer<readonly string[]>;
  readonly deniedHosts: PerLayer<readonly string[]>;
  readonly allowedCommands: PerLayer<readonly CommandEntry[]>;
  readonly askCommands: PerLayer<readonly CommandEntry[]>;
  readonly deniedCommands: PerLayer<readonly CommandEntry[]>;
  readonly allowedEdits: PerLayer<readonly string[]>;
  readonly readOnlyPaths: PerLayer<readonly string[]>;
  readonly writeScope: PerLayer<readonly string[]>;
  readonly pathAllow: PerLayer<readonly string[]>;
  readonly pathDeny: PerLayer<readonly string[]>;
  readonly alwaysAskPaths: PerLayer<readonly string[]>;
  readonly dangerousCommands: PerLayer<Readonly<Record<string, 'ask' | 'deny'>>>;
  readonly toolPermissions: PerLayer<Readonly<Record<string, Decision>>>;
  readonly agentFolders: PerLayer<Readonly<Record<string, readonly string[]>>>;
}

export type SettingName = Exclude<keyof Policy, 'folder' | 'broken'>;

/** The settings that have one value, and not one for each layer. */
export type SingleName = { [N in SettingName]: Policy[N] extends Sourced<unknown> ? N : never }[SettingName];

/** A repository cannot write these layers, so they may name folders outside the workspace. */
export const isOfMachine = (layer: Layer): boolean => layer === 'user' || layer === 'organisation';
