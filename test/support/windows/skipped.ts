// The unit tests that do not run on Windows, and why.
import { Unavailable, WINE } from '../platform';

const NO_LINKS = 'Wine makes no symbolic links';
const UNIX_PROGRAMS = ['/bin/sh', 'sh', 'bash', 'mkfifo', ...(WINE ? ['git'] : [])];

/** Wine 8 would report success, and make nothing. */
export function refuseLink(): never {
  throw new Unavailable(NO_LINKS);
}

/** The reason to skip a test that has thrown this, if there is one. */
export function whatIsUnavailable(error: unknown): string | undefined {
  if (error instanceof Unavailable) return error.message;
  const { code, syscall, path = '' } = (error ?? {}) as NodeJS.ErrnoException;
  const isMissing = code === 'ENOENT' && syscall?.startsWith('spawn') && UNIX_PROGRAMS.includes(path);
  return isMissing ? `there is no ${path}` : undefined;
}

interface Skipped {
  readonly reason: string;
  /** By file, or by folder with a `/`: all of its tests, or those whose full title matches. */
  readonly tests: Record<string, true | RegExp>;
}

/** These would fail in a way that does not show what is missing. */
const ON_WINDOWS: Skipped[] = [
  {
    reason: 'Windows has no sandbox',
    tests: {
      'agents/confining': /own sandbox where its settings|for Codex (do not )?confine/,
      'cli/status': /tries the sandbox/,
      'policy/sandbox': true,
      'runtime/organisation': /out of the sandbox/,
      'runtime/sandbox-cards': /cards a command/,
      'sandbox/macos': true,
    },
  },
  {
    reason: "it tests the launcher for sh, which is not Windows' own",
    tests: {
      'bridge/faults': /payload that never ends|endless payload|process killed|left behind/,
      'bridge/shortcut': true,
    },
  },
  {
    reason: 'its files were written on Linux',
    tests: { 'connect/entry-forms': /until they are brought up to date/ },
  },
  {
    reason: 'Windows has no such path',
    tests: {
      'policy/credentials': /deny \/(home|mnt)\//,
      'policy/read-only': /\/proc\/self\/|\/dev\/\.\./,
      'runtime/lasting-answers': /the folder " a "/,
    },
  },
  {
    reason: 'it sets up its programs with sh',
    tests: {
      'connect/entry-forms': /gates in|goes from Git Bash|today's launcher/,
      'connect/launcher': true,
      'policy/real-bash': true,
      'policy/real-search': true,
      'runtime/notify': true,
    },
  },
  {
    reason: 'Windows has no modes, mounts or Unix sockets',
    tests: {
      'bridge/finding': /the socket is its user's alone/,
      'connect/connect': /keeps the mode/,
      'connect/disk': true,
    },
  },
];

const UNDER_WINE: Skipped[] = [
  {
    reason: NO_LINKS,
    tests: {
      'agents/own-output': /tool-results\/(out|dangling)$/,
      'policy/': /link-(to|out)/,
      'policy/credentials': /~\/dotfiles/,
      'policy/decide': /~\/dotfiles|dangling/,
      'policy/edit-paths': /readOnlyPaths deny write \.\.\/outside/,
      'policy/own-commands': /\.\/linked/,
      'policy/path-overrides': /\.\.\/linked/,
    },
  },
  {
    reason: 'no git runs under Wine',
    tests: {
      'terminal/background': /takes a snapshot|project's git/,
      'terminal/hand-over': /its command recorded/,
      'cli/undo': true,
      'policy/spellings': /the branch that is pushed/,
      'runtime/interruptions': /with their Undo/,
      'runtime/no-work-lost': true,
      'runtime/session': /to Undo/,
      'runtime/undo': true,
      'undo/': true,
    },
  },
  {
    reason: 'no PowerShell runs under Wine',
    tests: {
      'bridge/faults': /errs, never replies or is gone/,
      'terminal/background': /if the runtime is (missing|killed)/,
    },
  },
  {
    reason: 'esbuild is not installed under Wine',
    tests: {
      'history/log': /with real processes/,
    },
  },
];

export const SKIPPED = WINE ? [...ON_WINDOWS, ...UNDER_WINE] : ON_WINDOWS;
