import { isSecretName } from '../history/secrets/names';
import { nameMatcher } from '../policy/paths/globs';
import type { Policy } from '../policy/policy';

type Variables = Record<string, string>;

/** A password in an address, a private key, or the start of a well-known kind of token. */
const SECRET_VALUE =
  /:\/\/[^/\s:@]*:[^/\s@]+@|-----BEGIN [A-Z ]*PRIVATE KEY|^(?:gh[pousr]_|github_pat_|glpat-|xox[abps]-|sk-|[sr]k_live_|npm_|hf_|AKIA|AIza|eyJ)[\w.-]{16}/;

/** These lead to programs outside, which cannot be reached. Without them, tools fall back or fail at once. */
const UNREACHABLE =
  /^(?:SSH_AUTH_SOCK|(?:GIT|SSH)_ASKPASS|DBUS_SESSION_BUS_ADDRESS|TMUX|VSCODE_(?:IPC|GIT)_\w+)$|_proxy$/i;

/** Each of these checks would be a card for a host. */
const NO_UPDATE_CHECKS: Variables = {
  npm_config_update_notifier: 'false',
  NO_UPDATE_NOTIFIER: '1',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  DENO_NO_UPDATE_CHECK: '1',
  CHECKPOINT_DISABLE: '1',
};

/** A hard link cannot lead from a cache's mount to the workspace's, and uv would warn of that in each install. */
const NO_LINKS: Variables = { UV_LINK_MODE: 'copy' };

/** The agent's variables without those that look like secrets, and with these settings for git. */
export function confinedEnvironment(
  given: Readonly<Variables>,
  { sandboxVariables }: Policy,
  gitSettings: readonly (readonly [key: string, value: string])[],
): Variables {
  const passed = sandboxVariables.flatMap(({ value }) => value.map((name) => nameMatcher(name.trim(), { dot: true })));
  const isKept = ([name, value]: [string, string]): boolean =>
    passed.some((matches) => matches(name)) || !(UNREACHABLE.test(name) || looksSecret(name, value));
  const env = { ...NO_UPDATE_CHECKS, ...NO_LINKS, ...Object.fromEntries(Object.entries(given).filter(isKept)) };
  // Root is no other user's superuser inside, so tar could not restore owners.
  if (process.getuid?.() === 0) env.TAR_OPTIONS = `--no-same-owner ${env.TAR_OPTIONS ?? ''}`.trim();

  const earlier = Array.from({ length: Math.min(Number(given.GIT_CONFIG_COUNT) || 0, 1000) }, (_, index) => {
    return [given[`GIT_CONFIG_KEY_${index}`] ?? '', given[`GIT_CONFIG_VALUE_${index}`] ?? ''] as const;
  });
  const kept = earlier.filter(([key, value]) => !/extraheader$/i.test(key) && !SECRET_VALUE.test(`${key} ${value}`));
  const all = [...kept, ...gitSettings];
  const others = Object.entries(env).filter(([name]) => !/^GIT_CONFIG_(?:COUNT|KEY_|VALUE_)/.test(name));
  const numbered = all.flatMap(([key, value], index): [string, string][] => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return {
    ...Object.fromEntries([...others, ...numbered]),
    ...(all.length > 0 && { GIT_CONFIG_COUNT: `${all.length}` }),
  };
}

function looksSecret(name: string, value: string): boolean {
  return isSecretName(name, value) || SECRET_VALUE.test(value);
}

/** Sends programs to the proxy for all but the session's own loopback. */
export function proxyVariables(port: number, given: Readonly<Variables>): Variables {
  const [address, direct] = [`http://127.0.0.1:${port}`, 'localhost,127.0.0.1,::1,0.0.0.0'];
  // Java reads none of the usual variables. Maven 3.9 reads Java's own settings only when told to.
  const java = ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
  const options = (name: string, more: string): string => [given[name] ?? [], java, more].flat().join(' ');
  return {
    MAVEN_OPTS: options('MAVEN_OPTS', '-Daether.connector.http.useSystemProperties=true'),
    // A daemon that stayed would hold locks that another session could not ask it to release.
    GRADLE_OPTS: options('GRADLE_OPTS', '-Dorg.gradle.daemon=false'),
    ...{ HTTP_PROXY: address, HTTPS_PROXY: address, NO_PROXY: direct },
    ...{ http_proxy: address, https_proxy: address, no_proxy: direct },
    ...{ YARN_HTTP_PROXY: address, YARN_HTTPS_PROXY: address, NODE_USE_ENV_PROXY: '1' },
  };
}
