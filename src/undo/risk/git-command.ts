import { resolve } from 'node:path';
import { parseArgs, type ParseArgsConfig } from 'node:util';
import type { PartEffects } from '../../policy/commands/effects';

/** A git command, read just far enough to say what it would destroy. */
export interface GitCall {
  readonly subcommand: string;
  /** Null when it is not known, or the command picks its repository by an option. */
  readonly cwd: string | null;
  /** `-fd` is `-f` and `-d`. */
  readonly flags: readonly { readonly rawName: string; readonly value?: string }[];
  /** Those before `--`, and those after it. */
  readonly operands: readonly string[];
  readonly paths: readonly string[] | undefined;
  /** One of its words is not known until it runs. */
  readonly computed: boolean;
}

/** Which work a git command destroys. */
export interface Loss {
  readonly of: readonly ('unstaged' | 'staged' | 'untracked' | 'ignored')[];
  /** Pathspecs. */
  readonly within: readonly string[];
  /** Untracked files that this revision has are overwritten too. */
  readonly revision?: string;
  /** Of `git clean`: whether it enters untracked folders and nested repositories, and the patterns that it spares. */
  readonly clean?: { readonly folders: boolean; readonly repositories: boolean; readonly spares: readonly string[] };
}

const GLOBAL_VALUES = ['-C', '-c', '--git-dir', '--work-tree', '--namespace', '--config-env'];
/** The flags that take a value. */
const VALUES = new Map([
  ['clean', ['-e', '--exclude']],
  ['restore', ['-s', '--source']],
  ['checkout', ['-b', '-B', '--orphan']],
  ['switch', ['-c', '-C', '--orphan']],
]);
const EVERYWHERE = [':/'];

function values(call: GitCall, ...flags: string[]): string[] {
  // Git takes any start of a long flag.
  const isOne = (given: string): boolean =>
    flags.some((flag) => flag === given || (given.length > 3 && flag.startsWith(given)));
  return call.flags.flatMap(({ rawName, value = '' }) => (isOne(rawName) ? value : []));
}

function has(call: GitCall, ...flags: string[]): boolean {
  return values(call, ...flags).length > 0;
}

function named({ operands, paths = [] }: GitCall): string[] {
  return [...operands, ...paths];
}

function everything({ operands }: GitCall): Loss {
  return { of: ['unstaged', 'staged'], within: EVERYWHERE, revision: operands[0] };
}

const LOSSES: Record<string, ((call: GitCall) => Loss | undefined) | undefined> = {
  clean(call) {
    if (has(call, '-n', '--dry-run')) return undefined;
    const paths = named(call);
    return {
      of: has(call, '-X') ? ['ignored'] : has(call, '-x') ? ['untracked', 'ignored'] : ['untracked'],
      within: paths.length ? paths : ['.'],
      clean: {
        folders: has(call, '-d') || paths.length > 0,
        repositories: values(call, '-f', '--force').length > 1,
        spares: has(call, '-X') ? [] : values(call, '-e', '--exclude'),
      },
    };
  },
  checkout(call) {
    const { operands, paths } = call;
    if (!paths?.length && has(call, '-f', '--force') && operands.length < 2) return everything(call);
    if (!named(call).length || has(call, '-b', '-B', '--orphan')) return undefined;
    // With no `--`, the first word may be a revision or a path. As a pathspec, a revision matches nothing.
    const revision = paths || operands.length > 1 ? operands[0] : undefined;
    const within = paths?.length ? paths : operands;
    return { of: revision === undefined ? ['unstaged'] : ['unstaged', 'staged'], within, revision };
  },
  restore(call) {
    const [revision] = values(call, '-s', '--source');
    const staged = has(call, '-S', '--staged');
    if (!named(call).length || (staged && !has(call, '-W', '--worktree'))) return undefined;
    return { of: staged ? ['unstaged', 'staged'] : ['unstaged'], within: named(call), revision };
  },
  reset: (call) => (has(call, '--hard') ? everything(call) : undefined),
  switch: (call) => (has(call, '-f', '--force', '--discard-changes') ? everything(call) : undefined),
  rm: (call) =>
    has(call, '-f', '--force') && !has(call, '--cached', '-n', '--dry-run') && named(call).length
      ? { of: ['unstaged', 'staged'], within: named(call) }
      : undefined,
};

const FILES_ONLY = 'Undo restores files only: commits, branches and what is staged stay as this leaves them.';
const STASH_STAYS = 'Undo restores files only: the stash stays as this leaves it.';
const IRREVERSIBLE: readonly [subcommand: RegExp, applies: (call: GitCall) => boolean, note: string][] = [
  [/^push$/, (call) => !has(call, '-n', '--dry-run'), 'A push cannot be undone.'],
  [/^stash$/, ({ operands }) => /^(drop|clear)$/.test(operands[0] ?? ''), 'Undo cannot bring back a dropped stash.'],
  [/^stash$/, ({ operands }) => !/^(drop|clear|apply|list|show)$/.test(operands[0] ?? ''), STASH_STAYS],
  [/^commit$/, (call) => !has(call, '--dry-run'), 'Undo restores files only: the commit stays.'],
  [/^(branch|tag)$/, (call) => has(call, '-d', '-D', '--delete'), 'Undo cannot bring back a deleted branch or tag.'],
  [/^(reset|rebase|merge|pull|switch|cherry-pick|revert|am)$/, () => true, FILES_ONLY],
  [/^checkout$/, ({ operands }) => operands.length > 0 && operands[0] !== '.', FILES_ONLY],
  [/^restore$/, (call) => has(call, '-S', '--staged'), FILES_ONLY],
];

function readArguments(args: string[], takesValue: readonly string[]): Pick<GitCall, 'flags' | 'operands' | 'paths'> {
  const options: ParseArgsConfig['options'] = {};
  for (const flag of takesValue) {
    if (flag.startsWith('--')) options[flag.slice(2)] = { type: 'string' };
    else options[flag] = { type: 'string', short: flag.slice(1) };
  }
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const dashes = tokens.find(({ kind }) => kind === 'option-terminator');
  const paths = dashes && args.slice(dashes.index + 1);
  const flags = tokens.filter((token) => token.kind === 'option');
  return { flags, operands: positionals.slice(0, positionals.length - (paths?.length ?? 0)), paths };
}

export function gitCallOf(part: PartEffects): GitCall | undefined {
  const [program, ...rest] = part.words;
  if (!/(^|[/\\])git(\.exe)?$/.test(program ?? '')) return undefined;
  let { cwd } = part;
  while (rest[0]?.startsWith('-')) {
    const option = rest.shift() ?? '';
    const value = GLOBAL_VALUES.includes(option) ? rest.shift() : undefined;
    if (option === '-C') cwd = value === undefined || cwd === null ? null : resolve(cwd, value);
    else if (/^--(git-dir|work-tree)/.test(option)) cwd = null;
  }
  const subcommand = rest.shift() ?? '';
  const known = rest.filter((word) => word !== undefined);
  const takesValue = VALUES.get(subcommand) ?? [];
  return { subcommand, cwd, computed: known.length < rest.length, ...readArguments(known, takesValue) };
}

/** Whether `lossOf` knows the subcommand. For any other, the part's writes say what it destroys. */
export function canLoseWork({ subcommand }: GitCall): boolean {
  return Object.hasOwn(LOSSES, subcommand);
}

export function lossOf(call: GitCall): Loss | undefined {
  return canLoseWork(call) ? LOSSES[call.subcommand]?.(call) : undefined;
}

/** Whole sentences on what a part does that no snapshot of files can take back. */
export function irreversibleIn(part: PartEffects): string[] {
  const call = gitCallOf(part);
  if (!call) return part.network ? ['Undo cannot take back what this does over the network.'] : [];
  return IRREVERSIBLE.filter(([name, applies]) => name.test(call.subcommand) && applies(call)).map(
    ([, , note]) => note,
  );
}
