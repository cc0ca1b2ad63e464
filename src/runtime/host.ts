// All that the runtime needs from the program that it runs in.
import type { Event } from '../common/events';
import type { ShellChoice } from '../policy/action';
import type { Backend } from '../sandbox/backend';
import type { SettingsRewrite } from '../settings/files/disk';
import type { ResolvedSource, SettingsSource, Workspace } from '../settings/layers/resolve';
import type { Buffers } from '../undo/host';

export interface SettingsHost {
  /** The open folders, and the settings as they are written now. */
  read(): Workspace;
  /** Settings, folders or trust may have changed. */
  readonly onChange: Event<unknown>;
  /** The files of the user's settings, which are also polled. */
  readonly userFiles: readonly string[];
  /** The host's own files, which an agent may change only with a card. */
  readonly protectedPaths: readonly string[];
  /** A source's name in messages, such as a folder's name. */
  nameOf(source: SettingsSource): string;
  /** Resolves once `read` gives the new settings. */
  rewrite(source: ResolvedSource, rewrite: SettingsRewrite): Promise<void>;
  /** Opens a source at a setting, or at an offset in its file. */
  show(source: ResolvedSource, at: string | number): Promise<void>;
  manageTrust(): Promise<void>;
}

/** The files that the person has open. */
export interface Documents extends Buffers {
  /** The text of a file that has unsaved changes. */
  unsavedText(path: string): string | undefined;
  /** Decodes a file as the editor would. Rejects for a binary file. */
  decode(bytes: Uint8Array, path: string): Promise<string>;
  readonly onChange: Event<string>;
  readonly onSave: Event<string>;
}

/** Values that outlast the process. */
export interface KeyValueStore {
  get<T>(key: string, fallback: T): T;
  update(key: string, value: unknown): unknown;
}

export interface RuntimeHost {
  readonly home: string;
  /** The folder that holds Countersign's `dist`. */
  readonly extensionPath: string;
  /** The same after a reload. Absent where the runtime takes no calls, as in most of the command line. */
  readonly windowId?: string;
  /** Nobody is there to answer a card. */
  readonly unattended?: true;
  /** In place of this machine's own. */
  readonly sandboxBackend?: () => Promise<Backend>;
  readonly settings: SettingsHost;
  readonly documents: Documents;
  readonly workspaceStorage: KeyValueStore;
  readonly globalStorage: KeyValueStore;
  /** The window has the focus again. Another window may have changed the stored data meanwhile. */
  readonly onFocus: Event;
  readonly output: { warn(message: string): void; error(message: string): void };
  /** The shell of the host's own terminal. Undefined if it has none. */
  shell(): ShellChoice | undefined;
  /** Its commands are read as Bash's, but it is neither Bash nor zsh. */
  hasUnusualShell?(): boolean;
  /** A path for display: relative to its workspace folder, if it is in one. */
  shortPath(path: string): string;
  inform(message: string): void;
  confirm(question: string, detail: string, button: string): Promise<boolean>;
  withProgress<T>(title: string, work: () => Promise<T>): Promise<T>;
}
