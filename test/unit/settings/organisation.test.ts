import assert from 'node:assert/strict';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import type { Action } from '../../../src/policy/action';
import type { Context } from '../../../src/policy/context';
import { evaluate } from '../../../src/policy/evaluate';
import { modeOf } from '../../../src/policy/mode';
import { DECISIONS, type Verdict } from '../../../src/policy/verdict';
import { writtenFrom } from '../../../src/settings/files/written';
import { strictness } from '../../../src/settings/layers/merge';
import { readOrganisation } from '../../../src/settings/layers/organisation';
import { preferenceOf, resolvePolicies, USER } from '../../../src/settings/layers/resolve';
import { isSingle, SETTING_NAMES } from '../../../src/settings/schema/declarations';
import { SAVED_FORMS } from '../../support/saved-settings';
import { cases, command, useWorkspace, type Settings } from '../../support/workspace';

const rank = ({ decision }: Verdict) => DECISIONS.indexOf(decision);
const one = fc.constantFrom;

describe("the organisation's policy", () => {
  const { root, folder, context } = useWorkspace(['pkg/data/a.csv']);
  const file = join(root, 'policy.json');
  afterEach(() => rmSync(file, { recursive: true, force: true }));

  /** The lower layers are the user's, the workspace's and the folder's. */
  function resolved(
    organisation: Settings | undefined,
    [user = {}, team = {}, own = {}]: Settings[] = [],
    open = folder,
  ) {
    if (organisation) writeFileSync(file, JSON.stringify({ countersign: organisation }));
    return resolvePolicies({
      shared: [
        { key: USER, layer: 'user', written: writtenFrom(user) },
        { key: 'team', layer: 'workspace', written: writtenFrom(team) },
      ],
      folders: [{ path: open, source: { key: 'own', layer: 'folder', written: writtenFrom(own) } }],
      trusted: true,
      organisation: readOrganisation(file),
    });
  }
  const judge = (text: string, { policies: [own] } = resolved(undefined), more: Partial<Context> = {}) => {
    const [, kind, path] = /^(read|write) (.*)/.exec(text) ?? [];
    return evaluate(kind ? ({ kind, paths: [path] } as Action) : command(text), { own }, { ...context, ...more })
      .verdict;
  };

  it('is never loosened by a lower layer, a grant or a switch', () => {
    const globs = ['out', 'src/**', '**/*.md', '.env', 'pkg/data/'];
    const patterns = ['git push', 'curl', 'rm', 'npm test', 'docker'];
    const hosts = ['example.com', '*.example.com'];
    const access = one('open', 'gated', 'denied');
    // Naming every setting makes a new one a type error here.
    const values = {
      approvalMode: one('ask', 'autoEdits', 'autoAll', 'autoAll', 'plan'),
      allowAutoApprove: fc.boolean(),
      commandMatching: one('literal', 'parsed'),
      allowReadOnlyCommands: fc.boolean(),
      stepLimit: one(null, 0, 5, 50),
      shellPolicy: one('gated', 'gated', 'gated', 'readonly', 'denied'),
      networkPolicy: access,
      mcpPolicy: access,
      pathMode: one('strict', 'interactive', 'permissive'),
      maxChildDepth: fc.nat(3),
      maxConcurrentChildren: fc.nat(3),
      sandbox: fc.boolean(),
      allowSandboxedCommands: fc.boolean(),
      unsandboxedCommands: fc.subarray(patterns),
      sandboxWritable: fc.subarray(['~', root]),
      sandboxVariables: fc.subarray(['NPM_TOKEN']),
      allowedHosts: fc.subarray(hosts),
      deniedHosts: fc.subarray(hosts),
      allowedCommands: fc.subarray<unknown>([...patterns, '*', 'git reset --hard', { regex: '.*' }]),
      askCommands: fc.subarray(patterns),
      deniedCommands: fc.subarray<unknown>([...patterns, { glob: 'touch *' }]),
      allowedEdits: fc.subarray([...globs, '**']),
      readOnlyPaths: fc.subarray(globs),
      writeScope: fc.subarray([...globs, '**']),
      pathAllow: fc.subarray([...globs, '**']),
      pathDeny: fc.subarray(globs),
      alwaysAskPaths: fc.subarray(globs),
      dangerousCommands: fc.dictionary(one('git-reset-hard', 'shutdown'), one('ask', 'deny')),
      toolPermissions: fc.dictionary(one('command', 'write', 'mcp', 'network', 'tool', '*'), one(...DECISIONS)),
      agentFolders: one({ helper: ['/'] }),
    } satisfies Record<(typeof SETTING_NAMES)[number], fc.Arbitrary<unknown>>;
    const some = (from: Record<string, fc.Arbitrary<unknown>>, maxLength: number) =>
      fc
        .array(fc.oneof(...Object.entries(from).map(([name, value]) => fc.tuple(one(name), value))), {
          maxLength,
          size: 'max',
        })
        .map((entries): Settings => Object.fromEntries(entries));
    const loose: Settings = {
      ...{ approvalMode: 'autoAll', pathMode: 'permissive', networkPolicy: 'open', mcpPolicy: 'open' },
      ...{ pathDeny: ['!**'], unsandboxedCommands: ['*'], allowSandboxedCommands: true },
      ...{ dangerousCommands: { 'git-reset-hard': 'ask', shutdown: 'ask' }, toolPermissions: { '*': 'allow' } },
    };
    const lower = fc.tuple(one(loose, {}), some(values, 6)).map(([base, own]) => ({ ...base, ...own }));
    const switches = fc.record({
      autoApprove: fc.boolean(),
      cannotConfine: one(undefined, undefined, 'There is no sandbox here.'),
      grants: fc.subarray([
        { type: 'command', pattern: '*' },
        { type: 'path', path: '/' },
        { type: 'tool', tool: 'tool' },
        { type: 'host', host: 'example.com' },
      ] as const),
    });
    const files = ['README.md', 'src/app.ts', 'out/a.txt', '.env', 'link-to-env', 'pkg/data/a.csv', 'link-out/x'];
    const commands = [
      'git push',
      'curl example.com',
      'npm test',
      'docker ps',
      'git reset --hard',
      'reboot',
      'rm -r out',
    ];
    const actions = [
      ...files.flatMap((path) => [
        { kind: 'read', paths: [path] },
        { kind: 'write', paths: [path] },
        command(`touch ${path}`),
      ]),
      ...commands.flatMap((text) => [command(text), command(text, { outside: true })]),
      { kind: 'mcp' },
      { kind: 'network', urls: ['https://example.com'] },
      { kind: 'network', connection: { host: 'a.example.com', port: 443 } },
      { kind: 'child', depth: 2, runningChildren: 2 },
    ].map((action) => ({ ...action, tool: 'tool' }) as Action);
    let restricted = 0;

    const holds = fc.property(some(values, 5), fc.tuple(lower, lower, lower), switches, (written, layers, more) => {
      const [own] = resolved(written, layers).policies;
      assert.equal(own.broken, undefined);
      // What the same values would impose as someone's only settings.
      const alone = resolvePolicies({
        shared: [{ key: USER, layer: 'user', written: writtenFrom(written) }],
        folders: [{ path: folder }],
        trusted: true,
      });
      const [ceiling] = alone.policies;
      for (const name of SETTING_NAMES.filter(isSingle).filter((each) => each in written))
        assert.ok(strictness(name, own[name].value) >= strictness(name, ceiling[name].value), name);
      const mode = modeOf(own, { ...context, ...more, planApproved: true });
      if (written.approvalMode && written.approvalMode !== 'autoAll') assert.notEqual(mode, 'autoAll');

      for (const action of actions) {
        const got = evaluate(action, { own }, { ...context, ...more }).verdict;
        const limits = evaluate(action, { own: ceiling, limitsOnly: true }, context).verdict;
        if (limits.reasons.some(({ layer }) => layer === 'user')) {
          restricted++;
          assert.ok(rank(got) >= rank(limits), `${JSON.stringify(action)} got ${got.decision}`);
        }
        if (written.sandbox && action.kind === 'command' && got.decision !== 'deny' && !got.sandboxed)
          assert.ok((written.unsandboxedCommands as string[]).some((each) => action.command.startsWith(each)));
      }
    });
    fc.assert(holds, { seed: Number(process.env.SEED ?? 3), numRuns: Number(process.env.RUNS ?? 150) });
    assert.ok(restricted > 300, `only ${restricted} actions met a restriction`);
  });

  it('raises no value, and names itself only where it decides', () => {
    const mode = (...layers: Settings[]) => resolved({ approvalMode: 'autoEdits' }, layers).policies[0].approvalMode;
    assert.deepEqual(mode(), { value: 'ask', layer: 'default' });
    assert.deepEqual(mode({ approvalMode: 'plan' }), { value: 'plan', layer: 'user' });
    assert.deepEqual(mode({ approvalMode: 'autoAll' }), { value: 'autoEdits', layer: 'organisation' });
  });

  it('is named in a reason, with no advice to change a setting', () => {
    const both = { deniedCommands: [{ pattern: 'make', why: 'Use just' }] };
    const [{ message, layer, exception }] = judge('make', resolved(both, [both])).reasons;
    assert.match(message, /"make"\. Your organisation's policy, .*policy\.json, says so\. Use just\.$/);
    assert.deepEqual([layer, exception], ['organisation', 'Ask an administrator.']);
  });

  const permissions = {
    allowedCommands: ['make', 'just'],
    pathDeny: ['!.env.local'],
    dangerousCommands: { shutdown: 'ask' },
  };
  cases(
    'permits, unless a lower layer restricts',
    (text) => judge(text, resolved(permissions, [{ deniedCommands: ['just'] }])),
    `allow:pattern make
     deny just
     allow read .env.local
     ask:shutdown reboot`,
  );

  const anywhere = {
    pathDeny: ['pkg/data/', '!pkg/data/ok'],
    readOnlyPaths: ['**/workspace/out'],
    alwaysAskPaths: ['*.lock'],
  };
  cases(
    'restricts a path whichever folder is open',
    (text) => judge(text, resolved(anywhere, [{ approvalMode: 'autoAll' }], join(folder, 'pkg/data'))),
    `deny:path-deny read a.csv
     deny:path-deny cat /elsewhere/pkg/data/a.csv
     allow read ok
     deny:read-only-path write ../../out/a.txt
     ask:protected-path write /elsewhere/a.lock
     allow write ../index.ts`,
  );

  const confining = { sandbox: true, unsandboxedCommands: ['git push'] };
  const leaving = [
    { sandbox: false, approvalMode: 'autoAll', unsandboxedCommands: ['docker'], sandboxWritable: ['/srv'] },
  ];
  cases(
    'with the sandbox on, lets out only what it lists',
    (text) => judge(text, resolved(confining, leaving)),
    `allow make
     allow git status && git push
     deny:sandbox-required make && git push
     deny:sandbox-required docker ps
     deny:sandbox-required COUNTERSIGN_OUTSIDE=1 make
     deny:sandbox-required touch /srv/a`,
  );

  cases(
    'cannot be written by an agent, even where there is none yet',
    (text) => judge(text, resolved(undefined, [{ approvalMode: 'autoAll', pathDeny: ['!**'] }])),
    `deny:organisation-file write /etc/countersign/policy.json
     deny:organisation-file write /Library/Application Support/Countersign/policy.json
     deny:organisation-file echo {} | sudo tee /etc/countersign/policy.json
     deny:organisation-file mv /etc/countersign /tmp/a
     deny:organisation-file cp policy.json /etc/countersign/
     deny:organisation-file ln -s /etc/countersign a && touch a/policy.json
     allow read /etc/countersign/policy.json`,
  );

  it('sets minimums for what is kept, and starts the runtime for what the hook alone cannot do', () => {
    const user = { logDays: 5, snapshotDays: 30, snapshots: false, withoutWindow: 'limits' };
    const names = ['logDays', 'snapshotDays', 'snapshots', 'playSound', 'withoutWindow'] as const;
    const inForce = (written: Settings) => names.map((name) => preferenceOf(resolved(written, [user]), name));
    assert.deepEqual(inForce({ logDays: 365, snapshotDays: 2, snapshots: true, playSound: true }), [
      365,
      30,
      true,
      false,
      'limits',
    ]);
    for (const written of [{ withoutWindow: 'policy' }, { sandbox: true }, { stepLimit: 9 }, { maxChildDepth: 1 }])
      assert.equal(inForce(written).at(-1), 'policy');
  });

  for (const [text, expected] of [
    ['{\n"countersign.sandbox": true,\n"countersign.pathDeny": [', /Line 3 .* close bracket expected/],
    ['{\n"countersign.approvalMode": "sometimes" }', /Line 2 .*approvalMode is "sometimes"/],
    ['{\n\n"countersign.deniedComands": ["make"] }', /Line 3 .*Did you mean countersign.deniedCommands\? Every/],
    ['{\n"deniedCommands": ["make"] }', /Line 2 .*Did you mean countersign.deniedCommands/],
    ['{\n"countersign.deniedCommands": [\n"make",\n7] }', /Line 4 /],
    ['{\n"countersign.logDays": "long" }', /Line 2 .*logDays/],
    ['{\n"policy": { "deniedCommands": ["make"] } }', /Line 2 .*"policy" is not a setting/],
    ['', /Line 1 .*it is empty/],
    ['[]', /must be an object/],
  ] as const) {
    it(`denies everything for ${JSON.stringify(text)}`, () => {
      writeFileSync(file, text);
      const { decision, reasons } = judge('read README.md');
      assert.deepEqual([decision, reasons[0].rule], ['deny', 'broken-policy']);
      assert.match(reasons[0].message, expected);
    });
  }

  it('denies for a folder or a dead link in its place, and not when there is nothing', () => {
    assert.equal(judge('read README.md').decision, 'allow');
    symlinkSync('gone', file);
    assert.match(judge('read README.md').reasons[0].message, /leads nowhere/);
    rmSync(file);
    mkdirSync(file);
    assert.match(judge('read README.md').reasons[0].message, /not a file/);
  });

  for (const [form, text] of Object.entries(SAVED_FORMS)) {
    it(`is read with ${form}`, () => {
      writeFileSync(file, text);
      const expected = form.includes('repeated key') ? ['broken-policy', 'broken-policy'] : ['path-deny', 'pattern'];
      assert.deepEqual(
        ['read customers/a', 'touch a'].map((each) => judge(each).reasons[0].rule),
        expected,
      );
    });
  }
});
