import { KINDS } from '../../policy/action';
import { DANGER_RULES } from '../../policy/rules';
import type { PerLayer, Policy, SettingName, SingleName, Sourced } from '../../policy/policy';
import { commandEntry } from './command-entry';
import {
  choice,
  count,
  countOrNone,
  flag,
  folder,
  glob,
  globOrException,
  host,
  list,
  type Shape,
  table,
  variable,
} from './shapes';

export const SECTION = 'countersign';

type Unwrapped<T> = T extends PerLayer<infer V> ? V : T extends Sourced<infer V> ? V : never;
export type ValueOf<N extends SettingName> = Unwrapped<Policy[N]>;

/** What one layer sets. */
export type Values = { readonly [N in SettingName]?: ValueOf<N> };

export interface Declaration<T> {
  readonly shape: Shape<T>;
  readonly default: T;
  /** Markdown. */
  readonly description: string;
  readonly examples: readonly T[];
}

/** How layers merge, and what is stricter. */
type Merging<T> =
  /** One value: the nearest layer's, or the strictest of all. A higher `strictness` is stricter. */
  | { readonly merge: 'nearest' | 'strictest'; strictness(value: T): number }
  /** The entries of all layers add up. `permits` tells a permission from a restriction. */
  | { readonly merge: 'sum'; permits(entry: string): boolean }
  /** A path must be on every layer's list. */
  | { readonly merge: 'every' };

const PERMISSIONS = { merge: 'sum', permits: () => true } as const;
const RESTRICTIONS = { merge: 'sum', permits: () => false } as const;
const nearestWins = <T>(strictness: (value: T) => number): Merging<T> => ({ merge: 'nearest', strictness });

function loosestFirst<T>(...order: T[]): (value: T) => number {
  return (value) => order.indexOf(value);
}

export const SETTINGS: { readonly [N in SettingName]: Declaration<ValueOf<N>> & Merging<ValueOf<N>> } = {
  approvalMode: {
    shape: choice({
      ask: 'Ask for everything',
      autoEdits: 'Auto-approve file edits',
      autoAll: 'Auto-approve everything',
      plan: 'Plan first',
    }),
    default: 'ask',
    description: 'What an agent may do without a card. Limits hold in every mode.',
    examples: ['autoEdits'],
    ...nearestWins(loosestFirst('autoAll', 'autoEdits', 'ask', 'plan')),
  },
  allowAutoApprove: {
    shape: flag,
    default: true,
    description: 'When off in any layer, the Auto-approve switch does nothing and `autoAll` acts as `autoEdits`.',
    examples: [false],
    merge: 'strictest',
    strictness: loosestFirst(true, false),
  },
  allowedCommands: {
    shape: list(commandEntry),
    default: [],
    description:
      'Commands that run without a card. `pnpm test` also covers `pnpm test --run`; a final `*` stands for any text.',
    examples: [['pnpm test', 'cargo check', 'git log*']],
    ...PERMISSIONS,
  },
  askCommands: {
    shape: list(commandEntry),
    default: [],
    description: 'A command with a part that matches one of these patterns gets a card in every mode.',
    examples: [['git push', 'npm install']],
    ...RESTRICTIONS,
  },
  deniedCommands: {
    shape: list(commandEntry),
    default: [],
    description: 'A command with a part that matches one of these patterns never runs.',
    examples: [['npm publish', { pattern: 'npm install', why: 'This project uses pnpm.' }]],
    ...RESTRICTIONS,
  },
  commandMatching: {
    shape: choice({
      literal: 'A command with a shell operator, such as `&&` or a pipe, always asks',
      parsed: 'A command runs when each of its parts may',
    }),
    default: 'literal',
    description: 'How a command is compared with the allowed patterns.',
    examples: ['parsed'],
    ...nearestWins(loosestFirst('parsed', 'literal')),
  },
  allowReadOnlyCommands: {
    shape: flag,
    default: false,
    description: 'Run commands that are known to change nothing, such as `ls`, `grep` and `git diff`, without a card.',
    examples: [true],
    ...nearestWins(loosestFirst(true, false)),
  },
  sandbox: {
    shape: flag,
    default: false,
    description:
      'Run commands confined: they can write little but the workspace, cannot read denied files, and reach only allowed hosts.',
    examples: [true],
    ...nearestWins(loosestFirst(false, true)),
  },
  allowSandboxedCommands: {
    shape: flag,
    default: false,
    description: 'A confined command needs no pattern. This holds only where edits run without a card.',
    examples: [true],
    ...nearestWins(loosestFirst(true, false)),
  },
  unsandboxedCommands: {
    shape: list(commandEntry),
    default: [],
    description: 'Patterns for commands that run outside the sandbox, as they do with it off. They permit nothing.',
    examples: [['docker compose up', 'gh pr create']],
    ...PERMISSIONS,
  },
  sandboxWritable: {
    shape: list(folder),
    default: [],
    description:
      'Further folders that a confined command may write. Only user settings can name one outside the workspace.',
    examples: [['~/.cache/my-tool']],
    ...PERMISSIONS,
  },
  sandboxVariables: {
    shape: list(variable),
    default: [],
    description: 'Environment variables that a confined command gets although they look like secrets.',
    examples: [['NPM_TOKEN']],
    ...PERMISSIONS,
  },
  allowedHosts: {
    shape: list(host),
    default: [],
    description: 'Hosts that confined commands and fetch tools reach without a card. With no port, any port.',
    examples: [['registry.npmjs.org', '*.example.com', 'localhost:5432']],
    ...PERMISSIONS,
  },
  deniedHosts: {
    shape: list(host),
    default: [],
    description: 'Hosts that confined commands may not connect to, and that fetch tools may not be given.',
    examples: [['pastebin.com', '*.internal.example.com']],
    ...RESTRICTIONS,
  },
  dangerousCommands: {
    shape: table(choice({ ask: 'Show a card', deny: 'Never run it' }), {
      keys: Object.keys(DANGER_RULES),
      closed: true,
    }),
    default: {},
    description: 'Dangerous commands are denied. Set a category to `ask` to get a card for it instead.',
    examples: [{ 'git-reset-hard': 'ask' }],
    merge: 'sum',
    permits: (decision) => decision === 'ask',
  },
  stepLimit: {
    shape: countOrNone,
    default: null,
    description: 'How many tool calls an agent may make after a prompt before it is paused. Empty or 0: no limit.',
    examples: [25],
    ...nearestWins((steps) => -(steps ?? Infinity)),
  },
  shellPolicy: {
    shape: choice({
      gated: 'The mode and the patterns decide',
      readonly: 'A command that could change something is denied',
      denied: 'Every command is denied',
    }),
    default: 'gated',
    description: 'Whether agents may run commands at all.',
    examples: ['readonly'],
    ...nearestWins(loosestFirst('gated', 'readonly', 'denied')),
  },
  networkPolicy: {
    shape: choice({
      gated: 'The mode decides',
      open: 'Network tools run without a card',
      denied: 'Network tools are denied, and so are programs known to use the network',
    }),
    default: 'gated',
    description: 'Whether agents may fetch pages and search the web.',
    examples: ['denied'],
    ...nearestWins(loosestFirst('open', 'gated', 'denied')),
  },
  mcpPolicy: {
    shape: choice({ gated: 'The mode decides', open: 'MCP tools run without a card', denied: 'MCP tools are denied' }),
    default: 'gated',
    description: 'Whether agents may call the tools of MCP servers.',
    examples: ['open'],
    ...nearestWins(loosestFirst('open', 'gated', 'denied')),
  },
  allowedEdits: {
    shape: list(glob),
    default: [],
    description: 'Globs for files in the workspace whose edits need no card.',
    examples: [['src/**', '**/*.md']],
    ...PERMISSIONS,
  },
  readOnlyPaths: {
    shape: list(glob),
    default: [],
    description: 'Globs for files that agents may read and never write, in the sandbox too.',
    examples: [['vendor/', '**/*.generated.ts']],
    ...RESTRICTIONS,
  },
  writeScope: {
    shape: list(glob),
    default: ['**'],
    description: 'Globs for the files that agents may write. A write anywhere else is denied.',
    examples: [['src/**', 'test/**']],
    merge: 'every',
  },
  pathAllow: {
    shape: list(glob),
    default: ['**'],
    description: 'Globs for the files that agents may read or write. `pathMode` says what happens to the others.',
    examples: [['packages/web/**', 'docs/**']],
    merge: 'every',
  },
  pathMode: {
    shape: choice({ strict: 'It is denied', interactive: 'It gets a card', permissive: '`pathAllow` is ignored' }),
    default: 'interactive',
    description: 'What happens to a path that `pathAllow` does not list.',
    examples: ['strict'],
    ...nearestWins(loosestFirst('permissive', 'interactive', 'strict')),
  },
  pathDeny: {
    shape: list(globOrException),
    default: [],
    description:
      "Globs for files that are never read or written, besides the built-in ones such as `.env` and `.ssh`. `!glob` is an exception to the built-in entries and to this layer's.",
    examples: [['**/*.pem', 'customers/', '!**/.env.test']],
    merge: 'sum',
    permits: (entry) => entry.startsWith('!'),
  },
  alwaysAskPaths: {
    shape: list(glob),
    default: [],
    description: 'Globs for files whose every change gets a card, besides the built-in protected paths.',
    examples: [['.github/workflows/**', 'migrations/']],
    ...RESTRICTIONS,
  },
  toolPermissions: {
    shape: table(choice({ allow: 'Run it without a card', ask: 'Always show a card', deny: 'Never run it' }), {
      keys: KINDS,
      fallback: 'deny',
    }),
    default: {},
    description:
      'A decision for a kind of action, or for a glob over tool names. In one layer a name beats a kind; otherwise the strictest wins.',
    examples: [{ delete: 'ask', 'mcp_github_get_*': 'allow' }],
    merge: 'sum',
    permits: (decision) => decision === 'allow',
  },
  agentFolders: {
    shape: table(list(glob)),
    default: {},
    description:
      'The folders that a named agent may use besides the workspace. Only user settings can approve one outside it.',
    examples: [{ researcher: ['~/notes'] }],
    ...PERMISSIONS,
  },
  maxChildDepth: {
    shape: count(0),
    default: 2,
    description: 'How deep children may nest. A child of the top session has depth 1, so 0 denies all children.',
    examples: [1],
    ...nearestWins((depth) => -depth),
  },
  maxConcurrentChildren: {
    shape: count(0),
    default: 4,
    description: 'How many children of one session may run at once. In a window, further ones wait for a place.',
    examples: [2],
    ...nearestWins((children) => -children),
  },
};

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export function isSingle(name: SettingName): name is SingleName {
  return 'strictness' in SETTINGS[name];
}
