import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { braceExpand } from 'minimatch';
import type { Action } from '../../../src/policy/action';
import { CREDENTIALS } from '../../../src/policy/paths/credentials';
import { BUILT_IN_DENIED } from '../../../src/policy/paths/denied';
import { VARIABLES } from '../../../src/policy/paths/variables';
import { restrictedPathsIn } from '../../../src/policy/paths/protected';
import { PathResolver } from '../../../src/policy/paths/resolver';
import { writeFiles } from '../../rig/files';
import { slashed } from '../../support/platform';
import { cases, type Settings, useWorkspace } from '../../support/workspace';

const read = (file: string): Action => ({ kind: 'read', paths: [file] });

describe('credential files', () => {
  const { verdict, policy, context, folder } = useWorkspace([
    '../home/.docker/config.json',
    '../home/dotfiles/npmrc',
    '../home/dotfiles/config/gh/hosts.yml',
    'deploy/prod.env',
  ]);
  const decision = (file: string, settings?: Settings) => verdict(read(file), settings).decision;
  before(() => {
    fs.symlinkSync('dotfiles/npmrc', path.join(context.home, '.npmrc'));
    fs.symlinkSync('dotfiles/config', path.join(context.home, '.config'));
  });

  cases(
    'logins',
    (file) => verdict(read(file)),
    `
    deny:path-deny ~/.git-credentials
    deny ~/.NPMRC
    deny ~/.config/gh/hosts.yml
    deny ~/Library/Application Support/glab-cli/config.yml
    deny ~/Library/Preferences/pnpm/auth.ini
    deny ~/.local/share/uv/credentials/credentials.toml
    deny ~/.m2/settings.xml
    deny ~/.kube/staging.yaml
    deny ~/.aws/sso/cache/a.json
    deny ~/.config/gcloud/legacy_credentials/me/adc.json
    deny ~/.azure/msal_token_cache.json
    deny ~/.terraform.d/credentials.tfrc.json
    deny ~/.cache/huggingface/token
    deny ~/.gnupg/private-keys-v1.d/a.key
    deny ~/.claude/.credentials.json
    deny ~/.gemini/oauth_creds.json
    deny ~/dotfiles/npmrc
    deny ~/dotfiles/config/gh/hosts.yml
    deny /home/another/.npmrc
    deny /mnt/c/Users/Me/AppData/Roaming/GitHub CLI/hosts.yml
    deny /run/user/1000/containers/auth.json
    deny ci/.docker/config.json
    deny .pgpass
    deny ~/.npmrc.bak
    deny ~/.git-credentials~
    deny ~/.aws/credentials.backup.20240101
    deny ~/.subversion/auth/svn.simple/a
    deny config/master.key
    deny /etc/rancher/k3s/k3s.yaml
    deny ~/.config/openstack/clouds.yaml
    deny ~/.sfdx/me@example.com.json
    deny ~/.convex/config.json
    deny ~/Library/Application Support/turso/settings.json
    deny ~/.config/Cursor/User/globalStorage/state.vscdb
    allow convex/config.json
    allow deploy/k3s.yaml
    allow src/auth.json.bak
    allow ~/.config/gh/config.yml
    allow ~/.cargo/registry/src/a/credentials.rs
    allow ~/.cache/huggingface/hub/model/tokenizer.json
    allow ~/.m2/repository/a/settings.xml
    allow ~/other/.npmrc
    allow .m2/settings.xml
    allow gradle.properties
    allow src/auth.json
    allow src/containers/auth.json
    allow src/library/keychains/a.ts
    allow src/credentials.ts
    allow src/token
  `,
  );

  cases(
    'env files',
    (file) => verdict(read(file)),
    `
    deny prod.env
    deny deploy/Staging.ENV
    deny .env-production
    deny .env_local
    deny .env~
    deny api.env.local
    deny env.production
    deny .dev.vars
    deny secrets/example.env
    allow example.env
    allow app.sample.env
    allow prod.env.example
    allow .env-sample
    allow .dev.vars.example
    allow src/env.ts
    allow src/env.test.ts
    allow vite.env.d.ts
    allow my.env/lib/a.py
  `,
  );

  cases(
    'commands',
    (text) => verdict(text, { approvalMode: 'autoAll' }),
    `
    deny cat ~/.npmrc
    deny cd ~/.docker && cat config.json
    deny cat ~/.docker/*
    deny cat "$DIR/.git-credentials"
    deny:path-deny cat "$CODEX_HOME/auth.json"
    ask:unresolved-path cat "$AGENT/auth.json"
    deny:path-deny cat $XDG_CONFIG_HOME/gh/hosts.yml
    ask:unresolved-path cat $CONFIG/gh/hosts.yml
    ask:denied-argument upload ~/.docker/config.json
    ask:protected-path rm -r deploy
    ask:protected-path mv ~/.docker /tmp/copy
    allow cat "$DIR/package.json"
    allow ls -l ~/.npmrc
    allow grep process.env src/app.ts
  `,
  );

  it('denies a settings file only while it holds a secret', () => {
    const files = [
      ['.npmrc', 'save-exact=true\n//r.test/:_authToken=${NPM_TOKEN}\n', '\uFEFF//r.test/:_authToken = "abc"\r\n'],
      ['pkg/.yarnrc.yml', 'npmAuthToken: "${TOKEN}"\n', 'npmAuthToken: abc\n'],
      ['bunfig.toml', 'a = { token = "$TOKEN" }', 'a = { token = "abc" }'],
      ['auth.json', '{"title": "Log in"}', '{"http-basic": {}}'],
      ['nuget.config', '<add key="ClearTextPassword" value="%P%" />', '<add key="ClearTextPassword" value="a" />'],
      ['win/NuGet.Config', '<a />', [...'<add key="Password" value="a" />'].join('\0')],
      ['.envrc', 'use flake\nexport GH_TOKEN=$(gh auth token)\nexport SSH_KEY=~/a\n', 'export GH_TOKEN="abc"\n'],
      ['.condarc', 'channels: [https://me:${TOKEN}@r.test/a]', 'channels: [https://me:abc@r.test/a]'],
      ['.aider.conf.yml', '#openai-api-key: xxx\n', 'model: a\r\nopenai-api-key: abc\r\n'],
      ['../home/.aws/config', 'region = a', 'aws_secret_access_key = a'],
      ['../home/.claude.json', '{"projects": {}}', '{"primaryApiKey": "a"}'],
    ];
    for (const [file, ...texts] of files) {
      const decisions = texts.map((text) => (writeFiles(folder, { [file]: text }), decision(file)));
      assert.deepEqual(decisions, ['allow', 'deny'], file);
    }
  });

  it('denies each entry, and lifts it by the exception that the denial gives', () => {
    const entries = [
      ...Object.values(CREDENTIALS).flatMap(({ paths = [] }) => paths),
      ...BUILT_IN_DENIED.map((glob) => glob.replace('**/', '').replace(/\*+/g, 'a')),
    ];
    const plainHome = { home: path.resolve('/no/such/home') };
    for (const file of entries.flatMap((text) => braceExpand(text))) {
      const denied = verdict(read(file), {}, plainHome);
      assert.equal(denied.decision, 'deny', file);
      const pathDeny = /"(!.*)"/.exec(denied.reasons[0].exception ?? '')?.slice(1);
      assert.equal(verdict(read(file), { pathDeny }, plainHome).decision, 'allow', file);
    }
    assert.equal(decision('~/.pypirc', { pathDeny: ['!~/.npmrc'] }), 'deny');
  });

  it('lifts an entry whose file is a link', () => {
    assert.equal(decision('~/.npmrc', { pathDeny: ['!~/.npmrc'] }), 'allow');
  });

  it('finds them on Windows', () => {
    const windows = { platform: 'win32', home: 'C:\\Users\\Me' } as const;
    for (const file of [
      'c:\\users\\me\\_netrc',
      '~\\AppData\\Roaming\\NuGet\\nuget.config',
      'D:\\Users\\You\\.npmrc.',
    ]) {
      assert.equal(verdict(read(file), {}, windows).decision, 'deny', file);
    }
  });

  it("follows each tool's variables", () => {
    for (const [tool, { paths = [], mixed, variables = {} }] of Object.entries(CREDENTIALS)) {
      const usual = [...paths, ...(mixed?.paths ?? [])].flatMap((text) => braceExpand(text));
      for (const variable of Object.keys(variables)) {
        const row = VARIABLES[variable];
        const place = typeof row === 'string' ? row : row.place;
        const inPlace = usual.map((each) => each.replace(/^(~\/)?/, '~/')).find((each) => each.startsWith(place));
        const file = `/moved${(inPlace ?? assert.fail(`${variable} moves nothing of ${tool}`)).slice(place.length)}`;
        const files = { ...context.files, contains: () => true };
        assert.equal(
          verdict(read(file), {}, { files, pathOverrides: [[variable, '/moved']] }).decision,
          'deny',
          variable,
        );
      }
    }
  });

  it('counts their places among those that a folder guards', () => {
    const [home, cargo] = [context.home, path.resolve('/opt/cargo')].map(slashed);
    const resolver = new PathResolver(policy({}), { ...context, pathOverrides: [['CARGO_HOME', cargo]] });
    const placesIn = (each: string) => restrictedPathsIn({ path: each, owner: undefined }, resolver);
    assert.ok(placesIn(home).includes(`${home}/.cache/huggingface/token`));
    assert.deepEqual(placesIn(cargo).sort(), [`${cargo}/credentials`, `${cargo}/credentials.toml`]);
  });
});
