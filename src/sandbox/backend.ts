// What each system's sandbox must provide. All else is the same on every system.
import type { Socket } from 'node:net';
import type { Confinement } from './confinement';

/** One command, ready to start. */
export interface Launch {
  /** The arguments for Bash. */
  readonly bashArguments: readonly string[];
  readonly cwd: string;
  /** Its whole environment, but for the proxy's variables. */
  readonly env: Readonly<Record<string, string>>;
  readonly confinement: Confinement;
  /** A folder for the back end's own files, which the command cannot see. It is removed afterwards. */
  readonly scratch: string;
  /** Whether another confined process may be changing the workspace as it starts. */
  readonly hasNeighbours: boolean;
}

/** Where a session's connections go. */
export interface Listeners {
  /** From the script that starts a command. Confined commands can reach this port too. */
  control(socket: Socket): void;
  proxy(socket: Socket): void;
  /** Straight to a port of the machine, not through the proxy. */
  machinePort(socket: Socket, port: number): void;
  /** The session has ended, for whatever cause, and its processes with it. */
  closed(): void;
}

/** What the commands of one agent's session share: a loopback, and a lifetime. */
export interface BackendSession {
  /** A command that runs its further arguments where they can reach the two ports. It may be empty. */
  readonly enter: readonly string[];
  /** A path that exists for as long as `enter` can work. */
  readonly entrance?: string;
  readonly controlPort: number;
  readonly proxyPort: number;
  /** Bash code that runs the command confined and exits with its status, or with 125 if it could not confine it. */
  script(launch: Launch): Promise<string>;
  /** For a script that exited with 125: the cause, if the command never ran. A new script may then be tried. */
  whyNotStarted?(scratch: Launch['scratch']): string | undefined;
  /** The last script has ended. If it or a program around the command was killed, this ends what the command started. */
  afterScript?(scratch: Launch['scratch']): void;
  /** Brings the forwarded ports up to date: before a command, which waits for it, and regularly while processes run. */
  syncPorts(when: 'before a command' | 'regularly'): Promise<void>;
  hasProcesses(): boolean;
  /** Kills its processes. */
  close(): void;
}

export interface Backend {
  /** Absolute paths, since a confined command may be able to write a folder on the agent's PATH. */
  readonly bash: string;
  readonly env: string;
  /** Its script gives the command INT and QUIT back even if they are ignored, which Bash alone cannot do. */
  readonly restoresSignals: boolean;
  open(listeners: Listeners): Promise<BackendSession>;
}

/** The machine cannot confine commands. */
export class SandboxUnavailable extends Error {
  constructor(
    message: string,
    /** What the person can do about it, in whole sentences. */
    readonly fix?: string,
  ) {
    super(message);
  }
}

/** The exit status of a command that did not start because of the sandbox. */
export const NOT_STARTED = 125;
