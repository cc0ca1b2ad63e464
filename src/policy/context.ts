import type { Move } from './paths/env-moves';
import type { Policy } from './policy';

export interface FolderEntry {
  readonly name: string;
  readonly type: 'file' | 'folder' | 'link' | undefined;
}

/** All that a decision sees of the disk. Paths are absolute, and nothing throws. */
export interface FileSystem {
  /** Does not follow a link at the end of the path. */
  typeOf(path: string): 'file' | 'folder' | 'link' | undefined;
  /** What a symbolic link holds. */
  readLink(path: string): string | undefined;
  /** A shortcut for a path that exists and is its own real path. It may always say no. */
  isReal?(path: string): boolean;
  /** Whether a file's text matches. Without it, no settings file is taken to hold a secret. */
  contains?(path: string, pattern: RegExp): boolean;
  /** The names in a folder. */
  list(path: string): readonly string[];
  /** The same with each one's type, as a shortcut. */
  entries?(path: string): readonly FolderEntry[];
  /** A regular file of at most this many bytes. Without it, a search is taken to follow no ignore file. */
  read?(path: string, most: number): Uint8Array | undefined;
  /** The other git worktrees of the repository that a workspace folder is. */
  worktrees(folder: string): readonly string[];
}

/** A permission that lasts for one session. */
export type Grant =
  | { readonly type: 'command'; readonly pattern: string }
  /** Edits of this absolute path, or of anything in it if it is a folder. */
  | { readonly type: 'path'; readonly path: string }
  /** Every call of one network, MCP or unknown tool. */
  | { readonly type: 'tool'; readonly tool: string };

/** What a decision depends on besides the action and the policy. */
export interface Context {
  readonly files: FileSystem;
  readonly home: string;
  readonly platform: 'posix' | 'win32';
  /** Absolute paths that are protected on this machine: the editor's user settings, this extension. */
  readonly protectedPaths?: readonly string[];
  /** Where environment variables have put protected and denied places, such as an agent's home. */
  readonly moves?: readonly Move[];
  /** The policies of all the window's folders. A path is judged by the one whose folder holds it. */
  readonly policies?: readonly Policy[];
  /** Matches the files in which the host saved tool results of the session that asks. A named agent may read them. */
  readonly isOwnOutput?: (path: string) => boolean;
  readonly autoApprove?: boolean;
  readonly planApproved?: boolean;
  readonly grants?: readonly Grant[];
}

/** What only the agent's side knows. */
export type CallContext = Pick<Context, 'moves' | 'isOwnOutput'>;

export function withCall(context: Context, { moves = [], isOwnOutput }: CallContext = {}): Context {
  return { ...context, moves: [...(context.moves ?? []), ...moves], isOwnOutput: isOwnOutput ?? context.isOwnOutput };
}
