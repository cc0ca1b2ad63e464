// .gitignore and its like, as git, ripgrep and ag read them. Where that is not certain, a file is not ignored.
import { getOrSet } from '../../common/collections';
import type { IgnoreFiles } from '../../shell/search/search';
import { type PathRule, pathRules } from '../../shell/search/wildcards';
import { foldersUpFrom } from '../paths/repository';
import { below, childOf } from '../paths/path';
import type { PathResolver } from '../paths/resolver';

const MAX_BYTES = 64 * 1024;
/** Stands for a file that cannot be read, and so may negate any other rule. */
const UNREAD: readonly PathRule[] = [{ negated: true, anchored: false }];

interface IgnoreFile {
  /** Its place among the program's names. */
  readonly rank: number;
  readonly belongsToGit: boolean;
  /** Where its anchored rules start. */
  readonly folder: string;
  readonly rules: readonly PathRule[];
}

const rulesByResolver = new WeakMap<PathResolver, Map<string, readonly PathRule[]>>();

/** The ignore files that apply in one folder. */
export class Ignores {
  private constructor(
    private readonly how: IgnoreFiles,
    private readonly resolver: PathResolver,
    /** The strongest first. */
    private readonly files: readonly IgnoreFile[],
    private readonly inRepository: boolean,
  ) {}

  /** Those that apply above the real folder where a search starts. `given` is that folder as the command wrote it. */
  static above(root: string, given: string, cwd: string | null, how: IgnoreFiles, resolver: PathResolver): Ignores {
    const more = (how.more ?? []).flatMap((name) => resolver.resolve(name, cwd) ?? []).reverse();
    const files = more.map((path) => ({
      rank: how.names.length,
      belongsToGit: false,
      folder: cwd ?? root,
      rules: rulesIn(path, how.reader, resolver),
    }));
    let ignores = new Ignores(how, resolver, files, false);
    for (const folder of foldersUpFrom(root, resolver).slice(1).reverse()) ignores = ignores.enter(folder, how.parents);
    if (how.reader !== 'rg') return ignores;
    // Before version 15, ripgrep tries the anchored rules of the folders above on the wrong path.
    const isReliable = (rule: PathRule): boolean => /^\.\/?$/.test(given) || holdsAnywhere(rule);
    const sure = ignores.files.map((file) => {
      const rules = file.rules.filter(isReliable);
      const start = files.includes(file) ? undefined : below(file.folder, root, false);
      return { ...file, rules: start ? rules.map((rule) => withOrWithoutDot(rule, start)) : rules };
    });
    return new Ignores(how, resolver, sure, ignores.inRepository);
  }

  /** How many rules an entry is tried on. */
  get size(): number {
    return this.files.reduce((sum, { rules }) => sum + rules.length, 0);
  }

  /** Those that apply in a subfolder. `has` saves a lookup where it returns false. */
  enter(folder: string, reads = true, has: (name: string) => boolean = () => true): Ignores {
    const { how, resolver } = this;
    const exists = (name: string): boolean =>
      has(name.replace(/\/.*/, '')) && resolver.typeOf(childOf(folder, name)) !== undefined;
    const isTop = exists('.git');
    const inRepository = this.inRepository || isTop;
    const own = how.names.flatMap((name, rank) => {
      const belongsToGit = name.startsWith('.git');
      if (!reads || (belongsToGit && how.needsRepository && !inRepository) || !exists(name)) return [];
      return [{ rank, belongsToGit, folder, rules: rulesIn(childOf(folder, name), how.reader, resolver) }];
    });
    if (own.length === 0 && !isTop) return this;
    const kept = this.files.filter(({ belongsToGit }) => !(isTop && belongsToGit));
    const files = [...own, ...kept].sort((a, b) => a.rank - b.rank);
    return new Ignores(how, resolver, files, inRepository);
  }

  /** False if the entry is ignored, and true if a rule with `!` includes it again. */
  takes(path: string, name: string, isFolder: boolean): boolean | undefined {
    let taken: boolean | undefined;
    for (const { folder, rules } of this.files) {
      const rest = below(folder, path, false) ?? path;
      const applies = ({ matches, negated }: PathRule): boolean => matches?.(rest, name, isFolder) ?? negated;
      if (this.how.reader !== 'ag') {
        const rule = rules.findLast(applies);
        if (rule) return rule.negated;
      } else {
        // For ag, order does not count.
        const found = rules.filter(applies);
        if (found.some(({ negated }) => negated)) return undefined;
        if (found.length > 0) taken = false;
      }
    }
    return taken;
  }
}

/** The ripgrep in Claude Code drops the dot of a name in the folder where it starts, for the rules from above. */
function withOrWithoutDot(rule: PathRule, start: string): PathRule {
  const { matches, negated } = rule;
  if (!matches) return rule;
  const either: typeof matches = (path, name, isFolder) => {
    const asWritten = matches(path, name, isFolder);
    if (!name.startsWith('.') || path !== `${start}/${name}`) return asWritten;
    const undotted = matches(`${start}/${name.slice(1)}`, name.slice(1), isFolder);
    return negated ? asWritten || undotted : asWritten && undotted;
  };
  return { ...rule, matches: either };
}

function holdsAnywhere({ anchored, negated }: PathRule): boolean {
  return negated || !anchored;
}

function rulesIn(path: string, reader: IgnoreFiles['reader'], resolver: PathResolver): readonly PathRule[] {
  const known = getOrSet(rulesByResolver, resolver, () => new Map());
  return getOrSet(known, `${reader} ${path}`, () => {
    // git follows no link to an ignore file.
    const isSkipped = reader === 'git' && resolver.typeOf(path) === 'link';
    const text = isSkipped ? '' : resolver.read(path, MAX_BYTES)?.toString();
    return text === undefined ? UNREAD : parse(text, reader);
  });
}

function parse(text: string, reader: IgnoreFiles['reader']): readonly PathRule[] {
  // Only git is sure to pass over a byte order mark.
  const lines = text.replace(reader === 'git' ? /^\uFEFF/ : /^\uFEFF(?=!)/, '').split(/\r?\n/);
  if (reader === 'git') return pathRules(lines, {});
  if (reader === 'ag') return pathRules(lines, {}).filter(holdsAnywhere);
  // ripgrep stops at a line that is not UTF-8.
  const broken = lines.findIndex((line) => line.includes('\uFFFD'));
  const read = lines.slice(0, broken < 0 ? undefined : broken).map((line) => line.replace(/(?<![\s\\])\s+$/, ''));
  return pathRules(read, { braces: true });
}
