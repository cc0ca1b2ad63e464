import { endsLikeCredential } from './credential-paths';
import { denialOf } from './denied-paths';
import { findGlob } from './globs';
import { below, childOf } from './path';
import { endsLikeProtected, guardedPlacesIn, protectionOf } from './protected-paths';
import { inLayer, limit } from './reason';
import type { Form, Site } from './site';
import type { Reason } from './verdict';

/** `name`: only shown or entered. `remove`: removed or moved with all it holds. `fill`: a tree is put there. */
export type Access = 'name' | 'read' | 'write' | 'remove' | 'fill';

/** How many names one decision looks at to learn what folders hold, nearest first. */
const MAX_NAMES = 2000;
const NOT_SEARCHED = /\/(?:node_modules|\.git|\.?venv)(?:\/|$)/;
const namesSeen = new WeakMap<Site, number>();
const SHORT_NAME = /(?:^|\/)[^/.]{1,6}~\d+(?:\.[^/.]{1,3})?(?:\/|$)/;

/** The limits on one path, in each of its forms. */
export function pathLimits(forms: readonly Form[], access: Access, site: Site): Reason[] {
  const reasons: Reason[] = [];
  for (const form of forms) {
    const name = (): string => nameOf(form, forms, site);
    const found = [agentLimit(form, access, name, site)];
    if (access !== 'name')
      found.push(denied(form, name, site), allowList(form, name, site), shortName(form, name, site));
    if (access !== 'name' && access !== 'read') {
      found.push(writeScope(form, name, site), protectedPath(form, name, site) ?? heldPath(form, access, site));
    }
    for (const reason of found) {
      if (reason && !reasons.some(({ rule }) => rule === reason.rule)) reasons.push(reason);
    }
  }
  return reasons;
}

/** The limits on a path whose folder is unknown. Its last names may still give it away. */
export function unresolvedLimits(tail: string, access: Access, site: Site): Reason[] {
  if (access === 'name') return [];
  const form = { path: `/…/${tail}`, owner: undefined };
  const name = (): string => tail;
  const [, known = ''] = /…\/([^…]+)$/.exec(tail) ?? [];
  const mayBe = (fits: (names: string) => boolean, what: string): Reason | undefined =>
    fits(known) ? limit('unresolved-path', 'ask', `${tail} is in an unknown folder, and may be ${what}.`) : undefined;
  return [
    denied(form, name, site) ?? mayBe(endsLikeCredential, 'where a tool keeps its login'),
    access === 'read'
      ? undefined
      : (protectedPath(form, name, site) ?? mayBe(endsLikeProtected, 'a hook or settings of git or an agent')),
  ].filter((reason) => reason !== undefined);
}

/** Whether only some paths are open to this access, so that an unknown one cannot be let through. */
export function isConfined(access: Access, site: Site): boolean {
  const { pathAllow, pathMode, writeScope } = site.policy;
  if (site.agentName !== undefined) return true;
  if (access === 'name') return false;
  const lists = [...(pathMode.value === 'permissive' ? [] : pathAllow), ...(access === 'read' ? [] : writeScope)];
  return lists.some(({ value }) => !value.includes('**'));
}

function nameOf(form: Form, [written]: readonly Form[], site: Site): string {
  const name = site.show(form.path);
  return !written || written === form ? name : `${name} (where ${site.show(written.path)} leads)`;
}

/** The path as a glob that a setting of its own folder can hold. */
function asGlob({ path, owner }: Form, site: Site): string {
  return owner ? below(owner.root, path, site.windows) || '.' : site.show(path);
}

function agentLimit(form: Form, access: Access, name: () => string, site: Site): Reason | undefined {
  if (site.agentName === undefined || site.isInside(form)) return undefined;
  if ((access === 'read' || access === 'name') && site.context.isOwnOutput?.(form.path)) return undefined;
  const folder = site.isFolder(form.path) ? form.path : form.path.slice(0, form.path.lastIndexOf('/') || 1);
  return limit('agent-folders', 'deny', `${name()} is outside the folders of the agent "${site.agentName}".`, {
    setting: 'agentFolders',
    exception: `Add "${site.show(folder)}" to "${site.agentName}" in countersign.agentFolders${inLayer('user')}.`,
  });
}

function denied(form: Form, name: () => string, site: Site): Reason | undefined {
  const denial = denialOf(form, site);
  if (!denial) return undefined;
  return limit('path-deny', 'deny', `${name()} is a denied path: it matches "${denial.glob}".`, {
    setting: 'pathDeny',
    layer: denial.layer,
    exception: `Add "!${asGlob(form, site).replace('/…/', '**/')}" to countersign.pathDeny${inLayer(denial.layer)}.`,
  });
}

function allowList(form: Form, name: () => string, site: Site): Reason | undefined {
  const { pathAllow, pathMode } = form.owner?.policy ?? site.policy;
  if (pathMode.value === 'permissive') return undefined;
  const list = pathAllow.find(({ value }) => !findGlob(value, form, site, false));
  if (!list) return undefined;
  const strict = pathMode.value === 'strict';
  return limit('path-allow', strict ? 'deny' : 'ask', `${name()} is not among the allowed paths.`, {
    setting: 'pathAllow',
    layer: list.layer,
    ...(strict && { exception: `Add "${asGlob(form, site)}" to countersign.pathAllow${inLayer(list.layer)}.` }),
  });
}

function writeScope(form: Form, name: () => string, site: Site): Reason | undefined {
  const list = (form.owner?.policy ?? site.policy).writeScope.find(({ value }) => !findGlob(value, form, site, false));
  if (!list) return undefined;
  return limit('write-scope', 'deny', `${name()} is outside the paths that may be written.`, {
    setting: 'writeScope',
    layer: list.layer,
    exception: `Add "${asGlob(form, site)}" to countersign.writeScope${inLayer(list.layer)}.`,
  });
}

/** ENV~1 can be .env, and the disk interface cannot tell. */
function shortName(form: Form, name: () => string, site: Site): Reason | undefined {
  if (!site.windows || !SHORT_NAME.test(asGlob(form, site))) return undefined;
  return limit('unresolved-path', 'ask', `${name()} has a short Windows name, which could stand for any file.`);
}

function protectedPath(form: Form, name: () => string, site: Site): Reason | undefined {
  const protection = protectionOf(form, site);
  if (!protection) return undefined;
  const { what, layer } = protection;
  const source = layer && ({ setting: 'alwaysAskPaths', layer } as const);
  return limit('protected-path', 'ask', `${name()} is protected: it ${what}.`, source);
}

function heldPath(form: Form, access: Access, site: Site): Reason | undefined {
  if (access === 'write' || (access === 'remove' && site.typeOf(form.path) !== 'folder')) return undefined;
  const places = guardedPlacesIn(form, site);
  const folder = site.show(form.path);
  if (access === 'fill') {
    if (places[0] === undefined) return undefined;
    return limit('protected-path', 'ask', `What is put in ${folder} can replace protected files.`);
  }
  for (const path of contents([form.path, ...places.filter((place) => site.typeOf(place))], site)) {
    const held = { path, owner: site.ownerOf(path) };
    const kind = protectionOf(held, site) ? 'protected' : denialOf(held, site) && 'denied';
    if (kind) return limit('protected-path', 'ask', `${folder} holds ${site.show(path)}, a ${kind} path.`);
  }
  return undefined;
}

/** The given paths and, up to a bound, what is in them. */
function contents(paths: string[], site: Site): string[] {
  const repository = site.folder === null ? undefined : childOf(site.folder, '.git');
  for (const path of paths) {
    const seen = namesSeen.get(site) ?? 0;
    if (seen > MAX_NAMES) break;
    if (NOT_SEARCHED.test(`/${site.show(path)}`) || site.typeOf(path) !== 'folder') continue;
    const children = site.list(path).map((name) => childOf(path, name));
    namesSeen.set(site, seen + children.length);
    // A scratch clone may go with its folder; the workspace's own history may not.
    paths.push(...children.slice(0, MAX_NAMES).filter((child) => !child.endsWith('/.git') || child === repository));
  }
  return paths;
}
