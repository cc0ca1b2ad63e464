import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Action } from '../../../src/policy/action';
import type { Context } from '../../../src/policy/context';
import { decide } from '../../../src/policy/decide';
import { isDeniedPath } from '../../../src/policy/paths/denied';
import { modeOf } from '../../../src/policy/mode';
import type { Policy } from '../../../src/policy/policy';
import { policyFrom } from '../../../src/settings/policy';
import { cases, command, type Settings, useWorkspace } from '../../support/workspace';

/** `write a b` is a write of two paths, and `mcp name` a call of that tool. */
function actionOf(text: string): Action {
  const [kind, ...rest] = text.split(' ');
  return (
    /^(?:read|search|write|replace|delete)$/.test(kind) ? { kind, paths: rest } : { kind, tool: rest[0] }
  ) as Action;
}

describe('decide', () => {
  const { verdict, policy, context, root, folder } = useWorkspace(['../home/dotfiles/zshrc', '../second/a.ts']);
  const under = (settings: Settings, extra?: Partial<Context>) => (text: string) =>
    verdict(actionOf(text), settings, extra);
  before(() => {
    fs.symlinkSync('secrets/new.txt', path.join(folder, 'dangling'));
    fs.symlinkSync('loop', path.join(folder, 'loop'));
    fs.symlinkSync('dotfiles/zshrc', path.join(context.home, '.zshrc'));
  });

  cases(
    'built-in paths',
    under({ approvalMode: 'autoAll' }, { protectedPaths: ['/opt/editor/User'] }),
    `
    deny:path-deny read pkg/.env.production
    deny read .env.example.bak
    deny read secrets/.env.example
    deny search secrets
    deny read deploy/Secrets.YAML
    deny read ~/.aws/credentials
    deny read ~/.netrc
    deny write src/app.ts dangling
    deny:bad-path read a\0b
    allow read .env.local.template
    allow read .envrc .gitignore src/secrets.ts
    allow read loop/a
    allow read .vscode/settings.json
    ask:protected-path write .claude/settings.local.json
    ask write pkg/.claude/agents/a.md
    ask write .GitHub/Skills/a/SKILL.md
    ask write .agents/skills/a/SKILL.md
    ask write .gemini/settings.json
    ask write ~/.codex/config.toml
    ask write ~/.copilot/hooks/countersign.json
    ask write ~/.claude.json
    ask write ~/.config/Code/User/settings.json
    ask write ~/.countersign/bin/hook
    ask write ~/dotfiles/zshrc
    ask write /opt/editor/User/settings.json
    ask write app.code-workspace
    ask write .mcp.json
    ask delete .github
    ask:unresolved-path write
    allow write .github/workflows/ci.yml src/skills/a.ts src/agents/a.ts
    allow delete src
  `,
  );

  const pathDeny = [
    'private',
    'docs/*.pdf',
    '**/*.pem',
    '!public.pem',
    '~/notes/',
    '../outside/**',
    'app/[id]/**',
    '{a,b}.key',
    'donn\u00e9es',
    '**/cle\u0301*',
  ];
  cases(
    'globs',
    under({ pathDeny }),
    `
    deny read private
    deny read PRIVATE/.deep/a
    deny read docs/a.pdf
    deny read /elsewhere/.a.pem
    deny read pkg/public.pem
    deny read ~/notes/a
    deny read link-out/notes.txt
    deny read app/[id]/page.ts
    deny read b.key
    deny read donne\u0301es/a
    deny read pkg/cl\u00e9s
    allow read pkg/private/a privateer docs/deep/a.pdf public.pem
  `,
  );

  cases(
    'the workspace',
    under({ approvalMode: 'autoEdits' }),
    `
    allow:auto-edits write src/../new/deep/a.ts
    ask:outside-workspace write link-out/new.txt
    ask:outside-workspace write link-out/../a.txt
    ask:outside-workspace write src/a.ts ../workspace-2/a.ts
  `,
  );

  cases(
    'plan mode',
    under({ approvalMode: 'plan', mcpPolicy: 'open', toolPermissions: { '*': 'allow' } }),
    `
    deny:plan-mode delete src/app.ts
    deny:plan-mode mcp docs
    deny:plan-mode other install
    ask:plan plan present
    ask child
    ask network
    allow:read-only-kind note todo
  `,
  );

  cases(
    'tool permissions and grants',
    under(
      { toolPermissions: { 'db/*': 'allow', '*drop*': 'deny', note: 'ask' } },
      { grants: [{ type: 'tool', tool: 'docs' }] },
    ),
    `
    allow:tool-permission mcp db/query
    deny:tool-permission mcp db/Drop_table
    ask:tool-permission note todo
    allow:grant mcp docs
    ask:mode mcp other
  `,
  );

  it('knows the mode after the switch, allowAutoApprove and an approved plan', () => {
    const mode = (settings: Settings, extra: Partial<Context>) => modeOf(policy(settings), { ...context, ...extra });
    assert.equal(mode({ approvalMode: 'plan' }, { autoApprove: true }), 'plan');
    assert.equal(mode({ approvalMode: 'plan' }, { autoApprove: true, planApproved: true }), 'autoAll');
    assert.equal(mode({ approvalMode: 'plan' }, { planApproved: true }), 'ask');
    assert.equal(mode({ allowAutoApprove: false }, { autoApprove: true }), 'ask');
    assert.equal(mode({ approvalMode: 'autoAll', allowAutoApprove: false }, {}), 'autoEdits');
  });

  it('takes the strictest layer, and lets no layer make an exception to another', () => {
    const layered: Policy = {
      ...policy({ approvalMode: 'autoAll' }),
      pathDeny: [
        { layer: 'user', value: ['out'] },
        { layer: 'workspace', value: ['!out', '!.env'] },
      ],
      writeScope: [
        { layer: 'user', value: ['src', 'pkg'] },
        { layer: 'workspace', value: ['src'] },
      ],
      toolPermissions: [
        { layer: 'user', value: { mcp: 'ask' } },
        { layer: 'workspace', value: { docs: 'allow' } },
      ],
    };
    const results = ['read out/a.txt', 'read .env', 'write pkg/a.ts', 'write src/a.ts', 'mcp docs'].map((text) => {
      const { decision, reasons } = decide(actionOf(text), layered, context);
      return `${decision} ${reasons[0].layer}`;
    });
    assert.deepEqual(results, ['deny user', 'allow undefined', 'deny workspace', 'allow user', 'ask user']);
  });

  it('applies the rules of each kind in a patch', () => {
    const patch: Action = { kind: 'replace', otherKinds: ['delete'], paths: ['src/app.ts'] };
    assert.equal(verdict(patch, { toolPermissions: { replace: 'allow' } }).decision, 'ask');
    assert.equal(verdict(patch, { approvalMode: 'autoAll', toolPermissions: { delete: 'deny' } }).decision, 'deny');
  });

  it('leaves the folders above the workspace out of a match', () => {
    const inSecrets = policyFrom({}, { folder: path.resolve('/srv/secrets/app') });
    assert.equal(isDeniedPath(path.resolve('/srv/secrets/app/a.ts'), inSecrets, context), false);
    assert.equal(isDeniedPath(path.resolve('/srv/secrets/other/a.ts'), inSecrets, context), true);
  });

  it("counts an approved folder as a named agent's workspace, and skips no card for it", () => {
    const action: Action = { kind: 'write', paths: ['../outside/notes.txt'], agentName: 'docs' };
    const agentFolders = { docs: ['../outside'] };
    assert.equal(verdict(action, { agentFolders }).decision, 'ask');
    assert.equal(verdict(action, { agentFolders, approvalMode: 'autoEdits' }).decision, 'allow');
    assert.equal(verdict({ ...action, agentName: 'constructor' }, { agentFolders }).decision, 'deny');
  });

  it("denies an editor command that names one of Countersign's", () => {
    const run = (editorCommand: string) =>
      verdict({ kind: 'other', editorCommand }, { approvalMode: 'autoAll' }).decision;
    const texts = [
      'countersign.allow',
      'runCommands [{"commands":["Countersign.allow"]}]',
      'vscode.open command:countersign%2Eallow',
      'editor.action.format',
    ];
    assert.deepEqual(texts.map(run), ['deny', 'deny', 'deny', 'allow']);
  });

  it('judges each path, and each part of a command, by its own folder', () => {
    const first = policy({ approvalMode: 'autoEdits', commandMatching: 'parsed', allowedCommands: ['make'] });
    const second = policyFrom(
      { pathDeny: ['a.ts'], commandMatching: 'parsed', allowedCommands: ['npm test'] },
      { folder: path.join(root, 'second') },
    );
    const actions = [
      ...['write a.ts', 'read ../second/a.ts', 'write ../second/b.ts'].map(actionOf),
      command('make && cd ../second && npm test'),
      command('cd ../second && make'),
    ];
    const decisions = actions.map(
      (action) => decide(action, first, { ...context, policies: [first, second] }).decision,
    );
    assert.deepEqual(decisions, ['allow', 'deny', 'ask', 'allow', 'ask']);
  });

  it('counts the worktrees of a folder as that folder', () => {
    const [main, linked] = ['main', 'linked'].map((name) => path.join(root, name));
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
        cwd: root,
        env: { PATH: process.env.PATH },
        stdio: 'ignore',
      });
    git('init', main);
    git('-C', main, 'commit', '--allow-empty', '-m', 'first');
    for (const each of [linked, path.join(main, 'trees/nested')]) git('-C', main, 'worktree', 'add', each);
    const from = (folder: string, file: string) =>
      decide(
        actionOf(`write ${file}`),
        policyFrom({ approvalMode: 'autoEdits', pathDeny: ['private'] }, { folder }),
        context,
      ).decision;
    assert.equal(from(main, '../linked/a.ts'), 'allow');
    assert.equal(from(main, '../linked/private/a.ts'), 'deny');
    assert.equal(from(main, 'trees/nested/private/a.ts'), 'deny');
    assert.equal(from(linked, '../main/a.ts'), 'allow');
    const byGlob = policyFrom({ allowedEdits: ['src/'] }, { folder: main });
    assert.equal(decide(actionOf('write trees/nested/src/a.ts'), byGlob, context).decision, 'allow');
    fs.writeFileSync(path.join(main, '.git/worktrees/linked/gitdir'), path.join(root, 'outside/.git'));
    assert.equal(from(main, '../outside/a.ts'), 'ask');
  });

  it('follows a link that is made after the first decision', () => {
    const [first, second, opened] = ['first', 'second', 'opened'].map((name) => path.join(root, name));
    for (const each of [path.join(first, '.claude'), second]) fs.mkdirSync(each, { recursive: true });
    fs.symlinkSync(first, opened);
    const kept = policyFrom({ approvalMode: 'autoEdits', pathDeny: ['private'] }, { folder: opened });
    const decisions = (...texts: string[]) => texts.map((text) => decide(actionOf(text), kept, context).decision);
    const actions = ['write shared/a.md', 'read data/a.txt', 'write editor/tasks.json', 'write src/a.ts'];
    assert.deepEqual(decisions(...actions), ['allow', 'allow', 'allow', 'allow']);
    fs.symlinkSync('../shared', path.join(first, '.claude/skills'));
    fs.symlinkSync('data', path.join(first, 'private'));
    fs.symlinkSync('editor', path.join(first, '.vscode'));
    assert.deepEqual(decisions(...actions), ['ask', 'deny', 'ask', 'allow']);
    fs.unlinkSync(opened);
    fs.symlinkSync(second, opened);
    assert.deepEqual(decisions(`write ${first}/a.ts`, `write ${second}/a.ts`), ['ask', 'allow']);
  });

  it('takes every path for outside in a window with no folder', () => {
    const none = policyFrom({ approvalMode: 'autoEdits' });
    assert.deepEqual(
      ['write /a.ts', 'read /a.ts', 'read a.ts'].map((text) => decide(actionOf(text), none, context).decision),
      ['ask', 'allow', 'ask'],
    );
  });
});
