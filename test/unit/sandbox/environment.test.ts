import assert from 'node:assert/strict';
import type { Policy } from '../../../src/policy/policy';
import { confinedEnvironment } from '../../../src/sandbox/environment';

const passing = (...names: string[]) => ({ sandboxVariables: [{ layer: 'user', value: names }] }) as unknown as Policy;
const keptOf = (env: Record<string, string>, policy = passing()) =>
  Object.keys(env).filter((name) => name in confinedEnvironment(env, policy, []));

describe("a confined command's environment", () => {
  it('loses what looks like a secret by its name or its value', () => {
    const secrets = {
      GITHUB_TOKEN: 'x1',
      AWS_SECRET_ACCESS_KEY: 'x1',
      OPENAI_API_KEY: 'x1',
      PGPASSWORD: 'x1',
      npm_config__authToken: 'x1',
      REDIS_URL: 'redis://:x1@cache',
      SIGNING: '-----BEGIN OPENSSH PRIVATE KEY-----',
      GH: `ghp_${'a'.repeat(36)}`,
    };
    assert.deepEqual(keptOf(secrets), []);
    assert.deepEqual(keptOf(secrets, passing('PGPASSWORD')), ['PGPASSWORD']);
  });

  it('keeps what ordinary work needs', () => {
    const plain = {
      PWD: '/work',
      PATH: '/usr/bin',
      GIT_AUTHOR_NAME: 'A',
      TOKENIZERS_PARALLELISM: 'false',
      SSL_CERT_FILE: '/etc/ssl/cert.pem',
      DATABASE_URL: 'postgres://localhost:5432/test',
      MAX_TOKENS: '4096',
    };
    assert.deepEqual(keptOf(plain), Object.keys(plain));
  });

  it("adds to the agent's settings for git, without those that hold a secret", () => {
    const given = {
      GIT_CONFIG_COUNT: '2',
      ...{ GIT_CONFIG_KEY_0: 'http.extraHeader', GIT_CONFIG_VALUE_0: 'Authorization: x' },
      ...{ GIT_CONFIG_KEY_1: 'core.pager', GIT_CONFIG_VALUE_1: 'cat' },
    };
    const env = Object.entries(confinedEnvironment(given, passing(), [['a.b', 'c']]));
    assert.deepEqual(Object.fromEntries(env.filter(([name]) => name.startsWith('GIT_'))), {
      GIT_CONFIG_COUNT: '2',
      ...{ GIT_CONFIG_KEY_0: 'core.pager', GIT_CONFIG_VALUE_0: 'cat' },
      ...{ GIT_CONFIG_KEY_1: 'a.b', GIT_CONFIG_VALUE_1: 'c' },
    });
  });
});
