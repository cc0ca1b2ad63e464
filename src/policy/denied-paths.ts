import type { Context } from './context';
import { anyOf, compile, findGlob, globList, matches, tailOf } from './globs';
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
const maybeBuiltIn = anyOf(builtIn.filter(({ base }) => base === undefined));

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
  if (!maybeBuiltIn.test(tailOf(form)) && !/^\/proc\//i.test(form.path)) return undefined;
  const glob = builtIn.find(
    (each) => matches(each, form, site, true) && !(each.text === '**/.env.*' && TEMPLATE.test(form.path)),
  );
  const excepted = pathDeny.some(({ value }) =>
    globList(value).exceptions.some((exception) => matches(exception, form, site, false)),
  );
  return glob && !excepted ? { glob: glob.text, layer: 'default' } : undefined;
}

export function isDeniedPath(absolutePath: string, policy: Policy, context: Context): boolean {
  const site = new Site(policy, context);
  return site.forms(absolutePath, null).some((form) => denialOf(form, site) !== undefined);
}
