import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathOverridesIn } from '../../../src/policy/paths/overrides';
import { slashed } from '../../support/platform';
import { cases, useWorkspace } from '../../support/workspace';

/** Windows' paths have a drive, and its lists another separator. */
const onThisSystem = (text: string) =>
  text.replace(':/m', `${path.delimiter}/m`).replace(/\B\/(?:m|started)\b/g, (top) => slashed(path.resolve(top)));

describe('moved places', () => {
  const { verdict, root } = useWorkspace(['../linked/real.json', '../codex/auth.json']);
  before(() => fs.symlinkSync('../linked/real.json', path.join(root, 'codex/hooks.json')));

  cases(
    'keep their rules',
    (text) => {
      const [, variable, value, command] = /^(\w+)=(\S*) (.*)/.exec(onThisSystem(text))!;
      const settings = {
        approvalMode: 'autoAll',
        pathDeny: ['~/.claude/history.jsonl'],
        alwaysAskPaths: ['~/.codex/a'],
      };
      return verdict(command, settings, { pathOverrides: pathOverridesIn({ [variable]: value }, ['/started']) });
    },
    `
    ask:protected-path CLAUDE_CONFIG_DIR=/m touch /m/settings.local.json
    ask CLAUDE_CONFIG_DIR=/m/ touch /m/commands/a.md
    ask CLAUDE_CONFIG_DIR=/m touch /m/.claude.json
    deny CLAUDE_CONFIG_DIR=/m cat /m/.credentials.json
    deny CLAUDE_CONFIG_DIR=/m cat /m/history.jsonl
    ask:protected-path CLAUDE_CONFIG_DIR=/m touch $CLAUDE_CONFIG_DIR/agents/a.md
    allow CLAUDE_CONFIG_DIR=/m touch "$CLAUDE_CONFIG_DIR/plans/a.md"
    allow CLAUDE_CONFIG_DIR=/m touch /m/plans/a.md
    ask CLAUDE_CONFIG_DIR=/m touch ~/.claude/settings.json
    ask CLAUDE_CONFIG_DIR=~/work touch ~/work/settings.json
    ask CLAUDE_CONFIG_DIR=~/work touch /started/~/work/settings.json
    ask CLAUDE_CONFIG_DIR=conf touch conf/settings.json
    ask CLAUDE_CONFIG_DIR=conf touch /started/conf/settings.json
    ask CLAUDE_CONFIG_DIR=conf touch ~/conf/settings.json
    allow CLAUDE_CONFIG_DIR= touch settings.json
    ask CODEX_HOME=/m touch /m/work.config.toml
    ask CODEX_HOME=/m touch /m/a
    ask:protected-path XDG_CONFIG_HOME=/m touch /m/opencode/plugins/a.js
    allow XDG_CONFIG_HOME=/m touch /m/other/plugins/a.js
    ask:protected-path OPENCODE_CONFIG_DIR=/m touch /m/plugins/a.js
    ask:protected-path OPENCODE_CONFIG=/m/a.json touch /m/a.json
    deny XDG_DATA_HOME=/m cat /m/opencode/opencode.db
    ask CODEX_HOME=../codex touch ../linked/real.json
    ask:protected-path CODEX_HOME=../codex mv ../codex ../old
    deny CODEX_HOME=../codex cat ../codex/auth.json
    ask COPILOT_HOME=/m touch /m/installed-plugins/a
    ask GEMINI_CLI_HOME=/m touch /m/.gemini/policies/a.toml
    deny GEMINI_CLI_HOME=/m cat /m/.gemini/oauth_creds.json
    ask GEMINI_CLI_SYSTEM_SETTINGS_PATH=/m/a.json touch /m/a.json
    ask GEMINI_CLI_TRUSTED_FOLDERS_PATH=/m/a.json touch /m/a.json
    ask ZDOTDIR=/m touch /m/.zlogout
    allow ZDOTDIR=/m cat /m/.npmrc
    ask GIT_CONFIG_GLOBAL=/m/git touch /m/git
    ask XDG_CONFIG_HOME=/m touch /m/git/config
    deny XDG_CONFIG_HOME=/m cat /m/gh/hosts.yml
    deny XDG_DATA_HOME=/m cat /m/opencode/auth.json
    deny KUBECONFIG=/m/a.yaml:/m/b.yaml cat /m/b.yaml
    deny npm_config_userconfig=/m/rc cat /m/rc
  `,
  );

  it('takes nothing else from the environment', () => {
    assert.deepEqual(pathOverridesIn({ NPM_TOKEN: 'a', GIT_CONFIG_GLOBAL: '/dev/null', CODEX_HOME: '/m' }, []), [
      ['CODEX_HOME', '/m'],
    ]);
  });
});
