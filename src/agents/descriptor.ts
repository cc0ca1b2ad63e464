import type { Node } from 'jsonc-parser';
import type { Json } from '../jsonc/read';
import type { Credentials, Variables } from '../policy/paths/credentials';
import type { Adapter } from './adapter';

/** All that Countersign knows of one agent. To add one, write a file in supported/ and list it in index.ts there. */
export interface Agent {
  readonly name: string;
  /** Its place in lists that people see. */
  readonly position: number;
  /** `countersign status` leaves it out where it is not installed. */
  readonly listedOnlyIfFound?: true;
  /** Its CLI on the PATH, if that is not named like its id. */
  readonly program?: string;
  /** What the person should know when they connect it, and whenever they ask if it is gated. */
  readonly caveat?: string;
  readonly adapter: Adapter;
  readonly home: {
    /** Its folder in the home folder. */
    readonly folder: string;
    /** Names another such folder, or with `movesParent` the one above it. */
    readonly variable?: string;
    readonly movesParent?: true;
    /** Its folder in a project, if that has another name. */
    readonly inProjects?: string;
  };
  readonly hooks: HookFormat & {
    /** In its folder. */
    readonly file: string;
    /** What a new file starts as, if not an empty object. */
    readonly blank?: string;
    /** The events to hook, if not all those of the adapter. */
    readonly events?: readonly string[];
    /** What the person must still do after connecting. */
    readonly nextStep?: string;
    /** What can go wrong with the entries of release 0.1.0. */
    readonly firstFormLacks?: string;
  };
  /** Where an administrator installs the hook on Linux or macOS, and the settings that go beside `hooks`. */
  readonly managed?: {
    readonly file: string;
    readonly settings: object;
    readonly canBeSwitchedOff?: true;
    /** Whether another of the administrator's files switches that hook off. */
    isOverridden?(): boolean;
  };
  /** Globs to protect, besides its hook file and its folder's `hooks`, `agents` and `skills`. */
  readonly protects: {
    /** In any folder. */
    readonly settings: readonly string[];
    readonly commands?: readonly string[];
    /** Absolute, or from `~`. */
    readonly machine?: readonly string[];
    readonly variables?: Variables;
  };
  readonly credentials: Credentials;
  /** Its settings that switch the hook off. */
  switches(context: AgentContext): SwitchRule[];
  /** The variables that do so, besides those that move its folder. */
  readonly variableSwitches?: Readonly<Record<string, ValueFinder>>;
  /** Why the hook would not work in the environment that it inherits, as sentences. */
  environmentFault?(env: Machine['env']): string | undefined;
  /** For an agent that skips hooks until the person trusts something: where it records that, and what is missing. */
  readonly trust?: { file(context: AgentContext): string; missing(context: AgentContext): string | undefined };
  /** For an agent that asks again after a card: a file for the state folder, and the flags that make it stop. */
  readonly noPrompts?: { file: string; text: string; flags(path: string, agentFolder: string): string[] };
}

/** How the hook gets into its file: as one item of each list at `hooks.EVENT`, or as the whole text of a plugin. */
type HookFormat =
  | { readonly entry: (hook: Hook) => object; readonly plugin?: undefined }
  | { readonly entry?: undefined; readonly plugin: (commands: PluginCommands) => string };

/** For each event, the command that runs the launcher in each shell. */
export type PluginCommands = Readonly<Record<string, { readonly sh: string; readonly ps1: string }>>;

/** `plain` runs in sh, `portable` on Windows too, and `first` is what release 0.1.0 wrote on this system. */
export type EntryForm = 'plain' | 'portable' | 'first';

/** What a hook entry must hold. */
export interface Hook {
  readonly form: EntryForm;
  readonly event: string;
  /** The agent waits for a decision at this event. */
  readonly isGated: boolean;
  readonly timeoutSeconds: number;
  readonly statusMessage: string;
  /** For whichever shell the agent uses, unless one is given. */
  readonly command: (script?: 'sh' | 'ps1') => string;
  /** The entry in Claude Code's format, with these fields beside the command. */
  readonly group: (fields: object) => object;
}

/** Where agents keep their settings. */
export interface Machine {
  readonly home: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

/** A machine, and the folders that are open on it. */
export interface SwitchContext extends Machine {
  readonly folders: readonly string[];
  /** The editor's settings files that a repository can write. */
  readonly editorSettings?: readonly string[];
}

export interface AgentContext extends SwitchContext {
  /** The path of a file in the agent's folder. */
  readonly ownFile: (name: string) => string;
  readonly hookFiles: readonly string[];
  /** Countersign's entries in one event's list of hooks. */
  readonly ourEntries: (list: Node | undefined) => Node[];
  /** One of those that is in none of the forms that work here. */
  readonly changedEntry: (list: Node, event: string) => Node | undefined;
}

/** A setting that keeps the agent from running Countersign's hook, and the files that can hold it. */
export interface SwitchRule {
  readonly key: string;
  readonly find: SettingFinder;
  /** Whether the hook still runs depends on more than this setting. */
  readonly uncertain?: boolean;
  readonly inRepository: readonly string[];
  /** The user's files. */
  readonly elsewhere?: readonly string[];
  /** Their organisation's. */
  readonly managed?: readonly string[];
  /** Sentences to add to the warning. */
  readonly advice?: string;
}

export interface Match {
  readonly offset: number;
  readonly length: number;
  /** The text without the setting. */
  readonly fixed?: string;
  /** Why the file could not be searched. It counts all the same, since the agent may well read it. */
  readonly unread?: string;
}

export type SettingFinder = (json: Json, file: string) => Match | undefined;

/** Gives the value, or the item in it, that switches hooks off. */
export type ValueFinder = (value: Node) => Node | undefined;

/** In Claude Code's format, the events that are not about a tool. */
export const SESSION_EVENTS = ['UserPromptSubmit', 'Stop', 'SubagentStart', 'SubagentStop', 'SessionEnd'];
