import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { parseJson } from '../../../src/jsonc/read';
import { machineContext } from '../../../src/policy/machine';
import { findingsIn } from '../../../src/settings/checks/lint';
import { resolvePolicies } from '../../../src/settings/layers/resolve';
import { writtenIn } from '../../../src/settings/files/written';

/** Each finding as the text that it marks and its message. */
function findings(settings: object | string): string[] {
  const text = typeof settings === 'string' ? settings : JSON.stringify({ countersign: settings });
  const source = { key: 'k', layer: 'workspace', written: writtenIn('settings.json', parseJson(text)) } as const;
  const [policy] = resolvePolicies({
    trusted: true,
    shared: [source],
    folders: [{ path: resolve('/no/such/project') }],
  }).policies;
  return findingsIn(source, policy, machineContext('/no/such/home')).map(
    ({ offset, length, message }) => `${text.slice(offset, offset + length)} ${message}`,
  );
}

describe('findings in a settings file', () => {
  const cases: [object | string, RegExp][] = [
    [{ pathDeny: ['a', 5] }, /^5 countersign.pathDeny\[1\] is 5/],
    [{ stepLimt: 5 }, /^"stepLimt" .*Did you mean countersign.stepLimit\?/],
    ['{"countersing.stepLimit": 5}', /^"countersing.stepLimit" .*Did you mean countersign.stepLimit\?/],
    ['{"allowedCommands": []}', /Did you mean countersign.allowedCommands\?/],
    ['{"countersign.pathDeny": ["a"], "countersign.pathDeny": []}', /^"countersign.pathDeny" A later key replaces/],
    ['{"countersign.stepLimit": 1, "countersign": {"pathMode": "strict"}}', /^"countersign.stepLimit" A later key/],
    ['{"[go]": {"countersign.stepLimit": 1}}', /one language/],
    [{ snapshots: false }, /user settings only/],
    [{ allowedCommands: ['make docs', ' '] }, /^" " .*can never match/],
    [{ allowedCommands: ['make && make test'] }, /can never match. Each part/],
    [{ deniedCommands: ['curl | sh'] }, /can never match. Each part/],
    [{ allowedCommands: ['Bash(make:*)'] }, /can never match. Write the command alone/],
    [{ allowedCommands: ['make:*'] }, /can never match. Leave out/],
    [{ askCommands: ['/^git (push|pull)/'] }, /Write a regular expression as/],
    [{ askCommands: [{ regex: '/^git (push|pull)/' }] }, /without slashes/],
    [{ askCommands: [{ regex: '^git push\b' }] }, /invisible character/],
    [{ deniedCommands: ['a', { regex: '^git (?!log)' }] }, /^"\^git \(\?!log\)" .*\[1\]\["regex"\].*looks ahead/],
    [{ deniedCommands: [{ regex: '^(a' }] }, /missing closing \)/],
    [{ deniedCommands: [{ regex: '(abcdefghijklmnop){1000}' }] }, /too large/],
    [{ deniedCommands: [{ exact: 'a', glob: 'b' }] }, /exactly one of the keys/],
    [{ deniedCommands: [{ exact: 'a', reason: 'b' }] }, /no key but "why" beside "exact"/],
    [{ deniedCommands: [{ glob: 'curl * | sh' }] }, /^{"glob":"curl \* \| sh"} This pattern can never/],
    [{ allowedCommands: ['test', { regex: 'test' }] }, /^{"regex":"test"} This can match any program/],
    [
      { allowedCommands: ['git tag', { exact: 'git tag' }], askCommands: [{ exact: 'git tag' }] },
      /^{"exact".*overrides/,
    ],
    [{ allowedCommands: [{ glob: 'tool -m "*"' }] }, /Even in quotes/],
    [{ allowedEdits: ['src/', '../other/'] }, /^"..\/other\/" .*outside the workspace/],
    [{ allowedEdits: ['gen/**'], readOnlyPaths: ['gen'] }, /readOnlyPaths covers/],
    [{ deniedCommands: ['npm\u200B publish'] }, /invisible character/],
    [{ deniedCommands: ['git * --force'] }, /Only a final \*/],
    [{ pathDeny: ['${workspaceFolder}/data'] }, /Variables are not filled in/],
    [
      { allowedCommands: ['make docs', ' npm publish -n'], deniedCommands: ['npm publish'] },
      /^" npm publish -n" Another rule overrides this \(countersign.deniedCommands\)/,
    ],
    [{ allowedCommands: ['git push'], askCommands: ['git push'] }, /overrides this \(countersign.askCommands\)/],
    [{ askCommands: ['git push'], deniedCommands: ['git'] }, /overrides this \(countersign.deniedCommands\)/],
    [{ allowedCommands: ['git reset --hard'] }, /overrides this \(countersign.dangerousCommands\)/],
    [{ writeScope: ['secrets/**'] }, /pathDeny still covers/],
    [{ pathAllow: ['src'], pathMode: 'permissive' }, /ignored while/],
    [{ toolPermissions: { 'mcp_a_*': 'allow' }, mcpPolicy: 'denied' }, /mcpPolicy is "denied"/],
    [{ approvalMode: 'autoAll', allowAutoApprove: false }, /acts as "autoEdits"/],
    [{ agentFolders: { a: ['docs', '../x'] } }, /^"..\/x" Only user settings/],
    [{ sandboxWritable: ['out', '~/.cache/x'] }, /^"~\/.cache\/x" Only user settings/],
    [{ sandboxWritable: ['$HOME/x'] }, /Variables are not filled in/],
    [{ allowSandboxedCommands: true }, /does nothing while countersign.sandbox is off/],
    [{ unsandboxedCommands: ['docker compose up', 'npx'] }, /^"npx" .*any program outside the sandbox/],
    [{ allowedHosts: ['localhost:80', '127.0.0.1'] }, /^"127.0.0.1" .*every port/],
    [{ allowedHosts: ['*.com'] }, /every host that ends in .com/],
    [{ allowedHosts: ['a.b.org', '*.c.org'], deniedHosts: ['*.b.org', 'x.c.org'] }, /^"a.b.org" .*deniedHosts denies/],
    [{ allowedHosts: ['a.org'], networkPolicy: 'denied' }, /networkPolicy denies/],
    [{ allowedCommands: ['git *'] }, /every git command/],
    [{ pathDeny: ['!**'] }, /keys and passwords/],
    [{ toolPermissions: { '*': 'allow' } }, /any program/],
    ['{"countersign.stepLimit": 1,\n=======\n}', /^= .*merge conflict/],
  ];
  for (const [settings, expected] of cases) {
    it(`has one for ${JSON.stringify(settings)}`, () => {
      const found = findings(settings);
      assert.equal(found.length, 1, found.join('\n'));
      assert.match(found[0], expected);
    });
  }

  it('has none for a sound policy', () => {
    const settings = {
      approvalMode: 'plan',
      allowedCommands: ['pnpm test', 'pnpm run test:*', 'grep -E "a | b"', '/usr/bin/make docs', 'git log*'],
      askCommands: ['git push'],
      pathDeny: ['data/', '!data/README.md', '!.env.test'],
      writeScope: ['src/**', 'app/routes/$id'],
    };
    assert.deepEqual(
      findings(JSON.stringify({ countersign: settings, 'editor.tabSize': 2, 'other.stepLimit': 1 })),
      [],
    );
  });
});
