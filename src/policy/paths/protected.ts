import { AGENT_PATHS } from '../../agents/constants';
import { getOrSet } from '../../common/collections';
import { credentialPathsIn } from './credential-paths';
import { baseOf, compile, findRestriction, firstMatch, fold, type Glob, globList, matchesFrom } from './globs';
import { movedPaths, movedTo } from './overrides';
import { absolute, below, rootOf } from './path';
import type { Layer, Policy } from '../policy';
import type { PathForm, PathResolver } from './resolver';

const AGENT_FOLDERS = `{${['.pragma', '.github', '.agents', ...AGENT_PATHS.folders].join()}}`;

export const OF_ORGANISATION = "belongs to your organisation's policy";
const GIT_FILES = 'can make git run a program';

/** All of `.git` is protected but these, since much in it names programs: hooks, configs, a rebase's list of steps. */
const HARMLESS_IN_GIT = /\/\.git\/(?:info\/exclude|index\.lock|description|(?:COMMIT_EDIT|MERGE_|SQUASH_)MSG)$/;

/** What configures git, in a git folder that is not called `.git`. */
const IN_GIT_FOLDER = ['hooks', 'config', 'config.worktree', 'info', 'modules', 'worktrees'];
const GIT_FOLDER_END = new RegExp(`/(?:${IN_GIT_FOLDER.join('|')})(?=/|$)`, 'gi');

/** How the paths of git's hooks and of agents' settings end. */
const PROTECTED_ENDINGS = [
  /^(?:.*\/)?(?:(?:pre|post)-(?:commit|merge|merge-commit|push|rebase|checkout|rewrite|receive)|(?:prepare-)?commit-msg)$/i,
  /^(?:hooks(?:\/[^/.]+|\/[^/]+\.(?:json|sh))?|config(?:\.worktree|\.toml)?|hooks\.json|settings(?:\.local)?\.json)$/i,
];

/** Files that configure agents, git or Countersign. `folder` globs apply in any folder; `machine` globs are absolute. */
const PROTECTED: readonly { what: string; folder?: string[]; machine?: string[] }[] = [
  { what: 'holds skills for agents', folder: [`${AGENT_FOLDERS}/skills`] },
  {
    what: 'defines agents',
    folder: [`${AGENT_FOLDERS}/agents`, '.github/chatmodes', ...AGENT_PATHS.commands, '*.{agent,chatmode}.md'],
  },
  {
    what: "holds an agent's hooks or settings",
    folder: [`${AGENT_FOLDERS}/hooks`, ...AGENT_PATHS.settings],
    machine: AGENT_PATHS.machine,
  },
  { what: 'lists MCP servers', folder: ['.mcp.json', '.github/mcp.json'] },
  {
    what: "holds the editor's settings",
    folder: ['.vscode/*.json', '*.code-workspace'],
    machine: [
      '~/{.config,Library/Application Support,AppData/Roaming}/{Code,Code - Insiders,VSCodium}/User/{*.json,profiles,prompts}',
      '~/{.vscode-server/data,.local/share/code-server}/{User,Machine}/*.json',
    ],
  },
  {
    what: 'runs when a shell starts',
    machine: [
      '~/.{profile,bashrc,bash_profile,bash_login,bash_logout,bash_aliases,zshrc,zshenv,zprofile,zlogin,zlogout}',
      '~/.{kshrc,cshrc,tcshrc,config/fish/config.fish,config/fish/conf.d}',
      '~/{.config/powershell,Documents/PowerShell,Documents/WindowsPowerShell}/*profile.ps1',
      '/etc/{profile,profile.d,bashrc,bash.bashrc,zshrc,zshenv,zprofile,zsh,environment}',
    ],
  },
  {
    what: GIT_FILES,
    // The hooks and the config are named too, so that a link in their place is followed.
    folder: ['.git', '.git/{hooks,config}', `{?*.git,.bare}/{${IN_GIT_FOLDER.join()}}`, '.{husky,githooks}'],
    machine: [
      '~/{.gitconfig,.gitconfig[._-]*,.gitattributes,.config/git,.config/git/config}',
      '{,/usr/local,/opt/homebrew,/opt/local,C:/Program Files/Git}/etc/{gitconfig,gitattributes}',
    ],
  },
  { what: 'belongs to Countersign', machine: ['~/.countersign'] },
  {
    what: OF_ORGANISATION,
    // The file is named too, so that a link in its place is followed.
    machine: ['{/etc/countersign,{/Library/Application Support,C:/Program Files}/Countersign}{,/policy.json}'],
  },
];

/** Where some anchored globs start. */
interface Place {
  readonly path: string;
  readonly globs: readonly Glob[];
}

/** By their folded paths. */
type Places = ReadonlyMap<string, Place>;

/** A node in the tree of the places' folders. */
interface Branch {
  readonly path: string;
  readonly places: Place[];
  readonly next: Branch[];
}

interface PlaceIndex {
  readonly places: Places;
  readonly tree: readonly Branch[];
}

/** No built-in glob starts further down. */
const MAX_BASE = 1024;

type Table = Readonly<Record<'anywhere' | 'anchored', readonly Glob[]>>;

let table: Table | undefined;
const writtenByPolicy = new WeakMap<Policy, Map<string, PlaceIndex>>();
const realByResolver = new WeakMap<PathResolver, Map<string | null, Places>>();

/** Each glob's `text` is its row's description. Folder globs are also anchored, so that a link at their base is followed. */
function builtIn(): Table {
  if (table) return table;
  const globs = PROTECTED.flatMap(({ what, folder = [], machine = [] }) =>
    [...folder.flatMap((glob) => [`**/${glob}`, glob, `~/${glob}`]), ...machine]
      .flatMap((text) => compile(text))
      .map((glob) => ({ ...glob, text: what })),
  );
  return (table = {
    anywhere: globs.filter(({ base }) => base === undefined),
    anchored: globs.filter(({ base }) => base !== undefined),
  });
}

function addPlace(places: Map<string, Place>, path: string, globs: readonly Glob[]): void {
  places.set(fold(path), { path, globs: [...(places.get(fold(path))?.globs ?? []), ...globs] });
}

/** The places before links are followed. This does not read the disk, so it is cached. */
function writtenPlaces(root: string | null, resolver: PathResolver): PlaceIndex {
  const key = JSON.stringify([resolver.home, root, movedPaths(resolver)]);
  const known = getOrSet(writtenByPolicy, resolver.policy, () => new Map());
  return getOrSet(known, key, () => indexPlaces(root, resolver));
}

function indexPlaces(root: string | null, resolver: PathResolver): PlaceIndex {
  const places = new Map<string, Place>();
  for (const glob of builtIn().anchored) {
    const path = baseOf(glob, root, resolver);
    for (const each of path === undefined ? [] : [path, ...movedTo(path, resolver)]) addPlace(places, each, [glob]);
  }
  const tree: Branch[] = [];
  for (const place of places.values()) {
    let level = tree;
    let path = rootOf(place.path, resolver.windows);
    for (const name of place.path.slice(path.length + 1).split('/')) {
      path = `${path}/${name}`;
      const branch = level.find((each) => each.path === path) ?? { path, places: [], next: [] };
      if (branch.places.push(place) === 1) level.push(branch);
      level = branch.next;
    }
  }
  return { places, tree };
}

/** The places that lie at or behind a link. Most do not exist, and nothing below a missing name is looked up. */
function behindLinks(branches: readonly Branch[], resolver: PathResolver, found: Place[] = []): Place[] {
  for (const { path, places, next } of branches) {
    const type = resolver.typeOf(path);
    if (type === 'link') found.push(...places);
    else if (type === 'folder') behindLinks(next, resolver, found);
  }
  return found;
}

/** The places and where their links lead. Each decision looks again, since a checkout can add a link. */
function builtInPlaces(form: PathForm, resolver: PathResolver): Places {
  const root = form.owner?.root ?? resolver.folder;
  const known = getOrSet(realByResolver, resolver, () => new Map());
  return getOrSet(known, root, () => {
    const written = writtenPlaces(root, resolver);
    let places: Map<string, Place> | undefined;
    for (const { path, globs } of behindLinks(written.tree, resolver)) {
      addPlace((places ??= new Map(written.places)), resolver.realPlace(path), globs);
    }
    return places ?? written.places;
  });
}

function anchoredMatch(form: PathForm, resolver: PathResolver): Glob | undefined {
  const places = builtInPlaces(form, resolver);
  const path = fold(form.path);
  for (let end = Math.min(path.length, MAX_BASE); end > 0; end = path.lastIndexOf('/', end - 1)) {
    const base = path.slice(0, end);
    const found = places.get(base)?.globs.find((glob) => matchesFrom(glob, base, path, true));
    if (found) return found;
  }
  return undefined;
}

/** A bare repository, or one made with `--separate-git-dir`, can have any name. Git knows it by what it holds. */
function configuresGit({ path }: PathForm, resolver: PathResolver): boolean {
  return [...path.slice(0, MAX_BASE).matchAll(GIT_FOLDER_END)].some(({ index }) =>
    ['HEAD', 'objects', 'refs'].every((name) => resolver.typeOf(`${path.slice(0, index)}/${name}`)),
  );
}

/** Whether these last names of a path, whose folder is unknown, may be protected, as in `$GIT_DIR/hooks/pre-push`. */
export function endsLikeProtected(names: string): boolean {
  return PROTECTED_ENDINGS.some((ending) => ending.test(names));
}

export interface Protection {
  /** Completes "It is protected: it …". */
  readonly what: string;
  /** Set when `alwaysAskPaths` protects it. */
  readonly layer?: Layer;
}

export function protectionOf(form: PathForm, resolver: PathResolver): Protection | undefined {
  const found = firstMatch(builtIn().anywhere, form, resolver, true) ?? anchoredMatch(form, resolver);
  const what = found?.text ?? (configuresGit(form, resolver) ? GIT_FILES : undefined);
  if (what && !(what === GIT_FILES && HARMLESS_IN_GIT.test(form.path))) return { what };
  if (resolver.context.protectedPaths?.some((each) => resolver.isIn(each, form.path, true))) {
    return { what: 'configures the editor, an agent or Countersign' };
  }
  const listed = findRestriction(resolver.policyOf(form).alwaysAskPaths, form, resolver);
  return listed && { what: `matches "${listed.glob}" in alwaysAskPaths`, layer: listed.layer };
}

/** The places in a folder where anchored protected, read-only and denied globs start, whether or not they exist. */
export function restrictedPathsIn(form: PathForm, resolver: PathResolver): string[] {
  const policy = resolver.policyOf(form);
  const lists = [...policy.alwaysAskPaths, ...policy.readOnlyPaths, ...policy.pathDeny];
  const own = lists.flatMap(({ value }) => globList(value).globs);
  const bases = [
    ...[...builtInPlaces(form, resolver).values()].map(({ path }) => path),
    ...own
      .flatMap((glob) => baseOf(glob, form.owner?.root ?? resolver.folder, resolver) ?? [])
      .flatMap((base) => [base, ...movedTo(base, resolver)]),
    ...credentialPathsIn(form, resolver),
  ];
  const machine = resolver.context.protectedPaths?.map((path) => absolute(path, resolver.windows)) ?? [];
  return [...new Set([...bases, ...machine])].filter((place) => below(form.path, place, true) !== undefined);
}
