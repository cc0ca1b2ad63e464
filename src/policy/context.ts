import { getOrSet } from '../common/collections';
import type { Policy } from './policy';

export interface FolderEntry {
  readonly name: string;
  readonly type: 'file' | 'folder' | 'link' | undefined;
}

/** The only way a decision reads the disk. Paths are absolute, and nothing throws. */
export interface FileSystem {
  /** Does not follow a link at the end of the path. */
  typeOf(path: string): 'file' | 'folder' | 'link' | undefined;
  /** The target of a symbolic link. */
  readLink(path: string): string | undefined;
  /** An optimization: true if the path exists and has no link in it. False is always a safe answer. */
  isReal?(path: string): boolean;
  /** Whether a file's text matches. Without it, no settings file is taken to hold a secret. */
  contains?(path: string, pattern: RegExp): boolean;
  /** The names in a folder. */
  list(path: string): readonly string[];
  /** An optimization: the names in a folder together with their types. */
  entries?(path: string): readonly FolderEntry[];
  /** Reads a regular file, unless it is too large. Without it, a search is assumed to obey no ignore file. */
  read?(path: string, maxBytes: number): Uint8Array | undefined;
  /** If a workspace folder is a git repository, its other worktrees. */
  worktrees(folder: string): readonly string[];
}

/** A permission that lasts for one session. */
export type Grant =
  | { readonly type: 'command'; readonly pattern: string }
  /** Edits of this absolute path, or of anything in it if it is a folder. */
  | { readonly type: 'path'; readonly path: string }
  /** Every call of one network, MCP or unknown tool. */
  | { readonly type: 'tool'; readonly tool: string }
  /** Every call of the MCP tools whose names start with this. */
  | { readonly type: 'server'; readonly prefix: string }
  /** Connections and fetches to a host, written as an entry of `allowedHosts`. */
  | { readonly type: 'host'; readonly host: string };

/** What a decision depends on besides the action and the policy. */
export interface Context {
  readonly files: FileSystem;
  readonly home: string;
  readonly platform: 'posix' | 'win32';
  /** The system's folder for temporary files, which a confined command may write besides /tmp and /var/tmp. */
  readonly tempFolder?: string;
  /** Absolute paths that are protected on this machine: the editor's user settings, this extension. */
  readonly protectedPaths?: readonly string[];
  /** Environment variables that move protected or denied paths, such as an agent's home. */
  readonly pathOverrides?: readonly PathOverride[];
  /** The policies of all the window's folders. A path is judged by the one whose folder holds it. */
  readonly policies?: readonly Policy[];
  /** Matches the files where the agent saved this session's tool results. A named agent may read them. */
  readonly isOwnOutput?: (path: string) => boolean;
  /** A sentence that says why the command cannot be confined. Absent: it can. */
  readonly cannotConfine?: string;
  /** A sentence that says why no snapshot is taken before the command. Absent: one is. */
  readonly noSnapshot?: string;
  readonly autoApprove?: boolean;
  readonly planApproved?: boolean;
  readonly grants?: readonly Grant[];
}

/** An environment variable that moves a tool's files, and its path. The path may be relative, or start with `~`. */
export type PathOverride = readonly [variable: string, path: string];

/** The part of the context that comes with each call from an agent. */
export type CallContext = Pick<Context, 'pathOverrides' | 'isOwnOutput' | 'cannotConfine' | 'noSnapshot'>;
type SessionContext = Pick<Context, 'planApproved' | 'grants'>;

const mergedOverrides = new WeakMap<readonly PathOverride[], Map<string, readonly PathOverride[]>>();

/** Returns the same list for the same overrides, because the indexes built from it are cached by its identity. */
function mergeOverrides(
  own: readonly PathOverride[] | undefined,
  added: readonly PathOverride[] | undefined,
): Context['pathOverrides'] {
  if (!own || !added?.length) return own ?? added;
  const byAdded = getOrSet(mergedOverrides, own, () => new Map());
  return getOrSet(byAdded, JSON.stringify(added), () => [...own, ...added]);
}

/** The context with what is known of one call, and of its session. */
export function withCall(
  context: Context,
  { pathOverrides, isOwnOutput, cannotConfine, noSnapshot }: CallContext = {},
  session: SessionContext = {},
): Context {
  // Written out, because a spread that adds keys costs a tenth of a decision.
  return {
    files: context.files,
    home: context.home,
    platform: context.platform,
    tempFolder: context.tempFolder,
    protectedPaths: context.protectedPaths,
    pathOverrides: mergeOverrides(context.pathOverrides, pathOverrides),
    policies: context.policies,
    isOwnOutput: isOwnOutput ?? context.isOwnOutput,
    cannotConfine: cannotConfine ?? context.cannotConfine,
    noSnapshot: noSnapshot ?? context.noSnapshot,
    autoApprove: context.autoApprove,
    planApproved: session.planApproved,
    grants: session.grants,
  } satisfies Record<keyof Context, unknown>;
}
