import type { Context } from './context';
import { compile, findGlob, firstMatch, globList } from './globs';
import type { Layer, Policy } from './policy';
import { type Form, Site } from './site';

/** In `pathDeny` whatever the settings say. A `.env.*` that ends in .example, .sample or .template is not denied. */
export const BUILT_IN_DENIED: readonly string[] = [
  '**/.env',
  '**/.env.*',
  '**/secrets/**',
  '**/secrets.{json,yaml,yml,toml}',
  '**/credentials.json',
  '**/.aws/credentials',
  '**/.ssh/**',
  '**/.netrc',
  '/proc/*/environ',
  '/proc/*/task/*/environ',
  '**/.git/**',
];

const TEMPLATE = /\.(?:example|sample|template)$/i;
const builtIn = BUILT_IN_DENIED.flatMap((text) => compile(text, false));
const forTemplates = builtIn.filter(({ text }) => text !== '**/.env.*');

/** The letters that each built-in entry needs, to pass over the usual path quickly. */
const HINT = new RegExp(BUILT_IN_DENIED.map((glob) => /\.?\w+/.exec(glob)?.[0].replace('.', '\\.')).join('|'), 'i');

export interface Denial {
  readonly glob: string;
  readonly layer: Layer;
}

/** The entry of `pathDeny` that covers a path. */
export function denialOf(form: Form, site: Site): Denial | undefined {
  const { pathDeny } = form.owner?.policy ?? site.policy;
  for (const { value, layer } of pathDeny) {
    const glob = findGlob(value, form, site, true);
    if (glob) return { glob: glob.text, layer };
  }
  if (!HINT.test(form.path)) return undefined;
  const glob = firstMatch(TEMPLATE.test(form.path) ? forTemplates : builtIn, form, site, true);
  if (!glob || pathDeny.some(({ value }) => firstMatch(globList(value).exceptions, form, site, false)))
    return undefined;
  return { glob: glob.text, layer: 'default' };
}

export function isDeniedPath(absolutePath: string, policy: Policy, context: Context): boolean {
  const site = new Site(policy, context);
  return site.forms(absolutePath, null).some((form) => denialOf(form, site) !== undefined);
}
