// The unit tests that do not run on Windows, and why.
import { WINE } from '../platform';

interface Skipped {
  readonly reason: string;
  /** By file, or by folder with a `/`: all of its tests, or those whose full title matches. */
  readonly tests: Record<string, true | RegExp>;
}

const ON_WINDOWS: Skipped[] = [
  {
    reason: 'Windows has no sandbox',
    tests: {
      'agents/confining': /own sandbox where its settings|for Codex (do not )?confine/,
      'sandbox/macos': true,
    },
  },
  {
    reason: "it tests the launcher for sh, which is not Windows' own",
    tests: {
      'bridge/faults': /payload that never ends|endless payload|hook does (killed|left behind)/,
      'connect/launcher': /^the hook command for sh/,
    },
  },
  {
    reason: 'Windows has no modes, mounts, FIFOs or Unix sockets',
    tests: {
      'bridge/finding': /the socket is its user's alone/,
      'bridge/silence': /a FIFO/,
      'connect/connect': /keeps the mode/,
      'connect/disk': true,
    },
  },
];

const UNDER_WINE: Skipped[] = [
  {
    // Wine 8 reports success and makes nothing.
    reason: 'Wine makes no symbolic links',
    tests: {
      'agents/own-output': /tool-results\/(out|dangling)$/,
      'agents/tools': /own memory and plans/,
      'bridge/finding': /through links/,
      'connect/connect': /a link that leads nowhere/,
      'gate/cards': /has become protected/,
      'settings/neighbours': /a link to it|made the link/,
      'settings/store': /by whichever name/,
    },
  },
  {
    reason: 'no git or Bash runs under Wine',
    tests: {
      'bridge/finding': /git worktree/,
      'settings/worktrees': /worktree/,
      'terminal/background': /worktree|takes a snapshot|project's git/,
      'terminal/hand-over': /its command recorded/,
      'undo/': true,
    },
  },
  {
    reason: 'no PowerShell runs under Wine',
    tests: {
      'bridge/faults': /errs, never replies or is gone/,
      'connect/launcher': true,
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
