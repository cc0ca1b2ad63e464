import { endsLikeCredential } from './credential-paths';
import { denialOf, writeDenialOf } from './denied';
import { findGlob } from './globs';
import { below, childOf } from './path';
import { endsLikeProtected, OF_ORGANISATION, restrictedPathsIn, protectionOf } from './protected';
import { inLayer, reasonFor, shorten } from '../reason';
import type { PathForm, PathResolver } from './resolver';
import type { Reason } from '../verdict';

/** `name`: only shown or entered. `remove`: removed or moved with all it holds. `fill`: a whole tree is copied there. */
export type PathAccess = 'name' | 'read' | 'write' | 'remove' | 'fill';

/** How many names one decision lists, breadth first, to find protected paths in folders that are removed. */
const MAX_NAMES = 2000;
const NOT_SEARCHED = /\/(?:node_modules|\.git|\.?venv)(?:\/|$)/;
/** Counted apart, so that a wide write does not use up the search for what a removal takes. */
const namesSeen = { removed: new WeakMap<PathResolver, number>(), written: new WeakMap<PathResolver, number>() };
const SHORT_NAME = /(?:^|\/)[^/.]{1,6}~\d+(?:\.[^/.]{1,3})?(?:\/|$)/;

/** One form of a path, and what is done to it. */
interface Subject {
  readonly form: PathForm;
  readonly access: PathAccess;
  /** How a message names it. */
  readonly name: () => string;
}

const ON_READ = [agentLimit, denied, allowList, shortName];
const ON_WRITE = [...ON_READ, writeScope, readOnlyPath, protectedPath, restrictedContents];

/** The limits on one path, in each of its forms. */
export function pathLimits(forms: readonly PathForm[], access: PathAccess, resolver: PathResolver): Reason[] {
  const reasons: Reason[] = [];
  for (const form of forms) {
    const subject = { form, access, name: () => nameOf(form, forms, resolver) };
    for (const check of access === 'name' ? [agentLimit] : access === 'read' ? ON_READ : ON_WRITE) {
      const reason = check(subject, resolver);
      if (reason && !reasons.some(({ rule }) => rule === reason.rule)) reasons.push(reason);
    }
  }
  return reasons;
}

/** The limits on a path whose folder is unknown. Its ending may still match a denied or protected path. */
export function unresolvedLimits(
  tail: string,
  cwd: string | null,
  access: PathAccess,
  resolver: PathResolver,
): Reason[] {
  if (access === 'name') return [];
  const subject = { form: { path: `/…/${tail}`, owner: undefined }, access, name: () => tail };
  const [, known = ''] = /…\/([^…]+)$/.exec(tail) ?? [];
  const mayBe = (fits: (names: string) => boolean, what: string): Reason | undefined =>
    fits(known) ? reasonFor('unresolved-path', `${tail} is in an unknown folder, and may be ${what}.`) : undefined;
  const reasons = [
    denied(subject, resolver) ?? mayBe(endsLikeCredential, 'where a tool keeps its login'),
    access === 'read'
      ? undefined
      : (protectedPath(subject, resolver) ?? mayBe(endsLikeProtected, 'a hook or settings of git or an agent')),
    access === 'read' ? undefined : readOnlyPath(subject, resolver),
  ].filter((reason) => reason !== undefined);
  // Where the working folder is not known, a glob starts with `…/`.
  return reasons.length > 0 || cwd !== null ? reasons : limitsFromWorkspace(tail.replace(/^…\//, ''), access, resolver);
}

/** A working folder that is not known may be the workspace folder, where relative globs start. */
function limitsFromWorkspace(path: string, access: PathAccess, resolver: PathResolver): Reason[] {
  const lookups = access === 'read' ? [denialOf] : [denialOf, writeDenialOf, protectionOf];
  const forms = resolver.writtenAndReal(path, resolver.folder);
  if (!forms.some((form) => lookups.some((find) => find(form, resolver)))) return [];
  const message = `${shorten(path)} is in an unknown folder. In the workspace folder it is denied, read-only or protected.`;
  return [reasonFor('unresolved-path', message)];
}

/** Whether this access is limited to some paths, so that an unknown path cannot be allowed. */
export function allowsOnlySomePaths(access: PathAccess, resolver: PathResolver): boolean {
  const { pathAllow, pathMode, writeScope } = resolver.policy;
  if (resolver.agentName !== undefined) return true;
  if (access === 'name') return false;
  const lists = [...(pathMode.value === 'permissive' ? [] : pathAllow), ...(access === 'read' ? [] : writeScope)];
  return lists.some(({ value }) => !value.includes('**'));
}

function nameOf(form: PathForm, [written]: readonly PathForm[], resolver: PathResolver): string {
  const name = resolver.show(form.path);
  return !written || written === form ? name : `${name} (where ${resolver.show(written.path)} leads)`;
}

/** The path as a glob that a setting of its own folder can hold. */
function asGlob({ path, owner }: PathForm, resolver: PathResolver): string {
  return owner ? below(owner.root, path, resolver.windows) || '.' : resolver.show(path);
}

/** The glob that an exception advises. What is unknown until the command runs, shown as `…`, becomes a wildcard. */
function advisedGlob(form: PathForm, resolver: PathResolver): string {
  return asGlob(form, resolver)
    .replace(/^\/…\//, '…/')
    .replace(/(?<=^|\/)…+(?:\/…+)*(?=\/|$)/g, '**')
    .replace(/\**…[…*]*/g, '*');
}

function agentLimit({ form, access, name }: Subject, resolver: PathResolver): Reason | undefined {
  if (resolver.agentName === undefined || resolver.isInside(form)) return undefined;
  if ((access === 'read' || access === 'name') && resolver.context.isOwnOutput?.(form.path)) return undefined;
  // A folder cannot have wildcards, so the advice ends before the first unknown name.
  const known = form.path.replace(/….*/s, '');
  const folder = resolver.isFolder(form.path) ? form.path : known.slice(0, known.lastIndexOf('/') || 1);
  return reasonFor('agent-folders', `${name()} is outside the folders of the agent "${resolver.agentName}".`, {
    setting: 'agentFolders',
    exception: `Add "${resolver.show(folder)}" to "${resolver.agentName}" in countersign.agentFolders${inLayer('user')}.`,
  });
}

function denied({ form, name }: Subject, resolver: PathResolver): Reason | undefined {
  const denial = denialOf(form, resolver);
  if (!denial) return undefined;
  return reasonFor('path-deny', `${name()} is a denied path: it matches "${denial.glob}".`, {
    setting: 'pathDeny',
    layer: denial.layer,
    exception: `Add "!${advisedGlob(form, resolver)}" to countersign.pathDeny${inLayer(denial.layer)}.`,
  });
}

function allowList({ form, name }: Subject, resolver: PathResolver): Reason | undefined {
  const { pathAllow, pathMode } = resolver.policyOf(form);
  if (pathMode.value === 'permissive') return undefined;
  const list = pathAllow.find(({ value }) => !findGlob(value, form, resolver, false));
  if (!list) return undefined;
  const exception = `Add "${advisedGlob(form, resolver)}" to countersign.pathAllow${inLayer(list.layer)}.`;
  return reasonFor('path-allow', `${name()} is not among the allowed paths.`, {
    setting: 'pathAllow',
    layer: list.layer,
    ...(pathMode.value === 'strict' && { decision: 'deny', exception }),
  });
}

function writeScope({ form, name }: Subject, resolver: PathResolver): Reason | undefined {
  const list = resolver.policyOf(form).writeScope.find(({ value }) => !findGlob(value, form, resolver, false));
  if (!list) return undefined;
  return reasonFor('write-scope', `${name()} is outside the paths that may be written.`, {
    setting: 'writeScope',
    layer: list.layer,
    exception: `Add "${advisedGlob(form, resolver)}" to countersign.writeScope${inLayer(list.layer)}.`,
  });
}

function readOnlyPath({ form, name }: Subject, resolver: PathResolver): Reason | undefined {
  const denial = writeDenialOf(form, resolver);
  if (!denial) return undefined;
  return reasonFor('read-only-path', `${name()} is read-only: it matches "${denial.glob}".`, {
    setting: 'readOnlyPaths',
    layer: denial.layer,
    exception: `Remove "${denial.glob}" from countersign.readOnlyPaths${inLayer(denial.layer)}.`,
  });
}

/** For a write of unknown files in a folder: those that a search finds, or those of a tree that is copied there. */
export function readOnlyBelow(folder: PathForm, resolver: PathResolver): Reason | undefined {
  if (resolver.policyOf(folder).readOnlyPaths.length === 0) return undefined;
  const places = restrictedPathsIn(folder, resolver).filter((place) => resolver.typeOf(place));
  for (const path of contents([folder.path, ...places], 'written', resolver)) {
    const layer = writeDenialOf({ path, owner: resolver.ownerOf(path) }, resolver)?.layer;
    if (!layer) continue;
    const message = `It can change any file in ${resolver.show(folder.path)}, and ${resolver.show(path)} is read-only.`;
    return reasonFor('read-only-path', message, { setting: 'readOnlyPaths', layer, decision: 'ask' });
  }
  return undefined;
}

/** ENV~1 can be .env, and the disk interface cannot tell. */
function shortName({ form, name }: Subject, resolver: PathResolver): Reason | undefined {
  if (!resolver.windows || !SHORT_NAME.test(asGlob(form, resolver))) return undefined;
  return reasonFor('unresolved-path', `${name()} has a short Windows name, which could stand for any file.`);
}

function protectedPath({ form, name }: Subject, resolver: PathResolver): Reason | undefined {
  const protection = protectionOf(form, resolver);
  if (!protection) return undefined;
  const { what, layer } = protection;
  if (what === OF_ORGANISATION) return reasonFor('organisation-file', `${name()} ${what}, which no agent may change.`);
  const source = layer && ({ setting: 'alwaysAskPaths', layer } as const);
  return reasonFor('protected-path', `${name()} is protected: it ${what}.`, source);
}

function restrictedContents({ form, access }: Subject, resolver: PathResolver): Reason | undefined {
  if (access === 'write' || (access === 'remove' && resolver.typeOf(form.path) !== 'folder')) return undefined;
  const places = restrictedPathsIn(form, resolver);
  const folder = resolver.show(form.path);
  if (access === 'fill') {
    if (places[0] === undefined) return readOnlyBelow(form, resolver);
    return reasonFor('protected-path', `Files written into ${folder} can replace protected files.`);
  }
  let asks: Reason | undefined;
  for (const path of contents([form.path, ...places.filter((place) => resolver.typeOf(place))], 'removed', resolver)) {
    const held = { path, owner: resolver.ownerOf(path) };
    const readOnly = readOnlyPath(
      { form: held, access, name: () => `${resolver.show(path)}, in ${folder},` },
      resolver,
    );
    if (readOnly) return readOnly;
    if (asks) continue;
    const kind = protectionOf(held, resolver) ? 'protected' : denialOf(held, resolver) && 'denied';
    if (kind) asks = reasonFor('protected-path', `${folder} holds ${resolver.show(path)}, a ${kind} path.`);
  }
  return asks;
}

/** The given paths and, up to a bound, what is in them. */
function contents(paths: string[], how: keyof typeof namesSeen, resolver: PathResolver): string[] {
  const repository = resolver.folder === null ? undefined : childOf(resolver.folder, '.git');
  for (const path of paths) {
    const seen = namesSeen[how].get(resolver) ?? 0;
    if (seen > MAX_NAMES) break;
    if (NOT_SEARCHED.test(`/${resolver.show(path)}`) || resolver.typeOf(path) !== 'folder') continue;
    const children = resolver.list(path).map((name) => childOf(path, name));
    namesSeen[how].set(resolver, seen + children.length);
    // A nested clone's .git may be removed with its folder, but the workspace's own may not.
    paths.push(...children.slice(0, MAX_NAMES).filter((child) => !child.endsWith('/.git') || child === repository));
  }
  return paths;
}
