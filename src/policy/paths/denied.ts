import type { Context } from '../context';
import { credentialGlob } from './credential-paths';
import { compile, findRestriction, firstMatch, globList, type Restriction } from './globs';
import type { Policy } from '../policy';
import { type PathForm, PathResolver } from './resolver';

const ENV_FILES = [
  '**/.env',
  '**/.env.*',
  '**/.env{-,_,~}*',
  '**/*.env',
  '**/{*.,}env.{local,dev,development,test,staging,prod,production,bak}',
  '**/.dev.vars{,.*}',
];

const OTHERS = [
  '**/secrets/**',
  '**/secrets.{json,yaml,yml,toml}',
  '**/credentials.json',
  '**/.ssh/**',
  '/proc/*/environ',
  '/proc/*/task/*/environ',
  '/run/{user/*/containers,containers/*}/auth.json',
  '/Library/Keychains/**',
  '**/.git/**',
];

/** In `pathDeny` whatever the settings say, together with the table in credentials.ts. */
export const BUILT_IN_DENIED: readonly string[] = [...ENV_FILES, ...OTHERS];

/** A quick first test: every path that those globs match also matches this. */
const HINT = /\.env|env\.|\.dev\.vars|secrets|credentials\.|\.ssh|\/environ$|\/auth\.json|keychains|\.git(?:\/|$)/;

/** Named like env files, but templates, or JavaScript that a command searches for. */
const NOT_ENV_FILE =
  /(?:\.|\/\.env[-_])(?:example|sample|template)$|[/._-](?:example|sample|template)\.env$|\/(?:process|import\.meta)\.env$/;

const others = OTHERS.flatMap((text) => compile(text, false));
const all = [...ENV_FILES.flatMap((text) => compile(text, false)), ...others];

function builtInGlob(form: PathForm, resolver: PathResolver): string | undefined {
  const path = form.path.toLowerCase();
  const glob = HINT.test(path) ? firstMatch(NOT_ENV_FILE.test(path) ? others : all, form, resolver, true) : undefined;
  return glob?.text ?? credentialGlob(form, resolver);
}

/** The entry of `pathDeny` that covers a path. */
export function denialOf(form: PathForm, resolver: PathResolver): Restriction | undefined {
  const { pathDeny } = resolver.policyOf(form);
  const listed = findRestriction(pathDeny, form, resolver);
  if (listed) return listed;
  const glob = builtInGlob(form, resolver);
  if (!glob || pathDeny.some(({ value }) => firstMatch(globList(value).exceptions, form, resolver, false)))
    return undefined;
  return { glob, layer: 'default' };
}

/** The same for the first of a path's forms that is denied. */
export function denialOfAny(forms: readonly PathForm[], resolver: PathResolver): Restriction | undefined {
  return forms.map((form) => denialOf(form, resolver)).find((denial) => denial !== undefined);
}

/** The entry of `readOnlyPaths` that covers a path. */
export function writeDenialOf(form: PathForm, resolver: PathResolver): Restriction | undefined {
  return findRestriction(resolver.policyOf(form).readOnlyPaths, form, resolver);
}

export function isReadOnlyPath(absolutePath: string, policy: Policy, context: Context): boolean {
  const resolver = new PathResolver(policy, context);
  return resolver.writtenAndReal(absolutePath, null).some((form) => writeDenialOf(form, resolver));
}

export function isDeniedPath(absolutePath: string, policy: Policy, context: Context): boolean {
  const resolver = new PathResolver(policy, context);
  return denialOfAny(resolver.writtenAndReal(absolutePath, null), resolver) !== undefined;
}
