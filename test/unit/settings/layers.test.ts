import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseJson } from '../../../src/jsonc/read';
import type { Action } from '../../../src/policy/action';
import type { Context } from '../../../src/policy/context';
import { decide } from '../../../src/policy/decide';
import type { Policy } from '../../../src/policy/policy';
import { DECISIONS } from '../../../src/policy/verdict';
import { withAnswers } from '../../../src/settings/consent/loosening';
import { SETTING_NAMES } from '../../../src/settings/schema/declarations';
import { resolvePolicies, USER, type StoredSource, type SettingsSource } from '../../../src/settings/layers/resolve';
import { NOTHING_STORED } from '../../../src/settings/consent/store';
import { describeChange } from '../../../src/settings/consent/describe';
import { writtenIn } from '../../../src/settings/files/written';

type Settings = object | string;
type Name = 'user' | 'workspace' | 'folder';

/** A window over time: each `write` is a change of one layer's file. */
class Timeline {
  trusted = true;
  private readonly files: Record<Name, Settings> = { user: {}, workspace: {}, folder: {} };
  private readonly consentStore = new Map<string, StoredSource>();

  private resolve() {
    const source = (layer: Name): SettingsSource => {
      const file = this.files[layer];
      const text = typeof file === 'string' ? file : JSON.stringify({ countersign: file });
      return { key: layer === 'user' ? USER : layer, layer, written: writtenIn('settings.json', parseJson(text)) };
    };
    const workspace = {
      shared: [source('user'), source('workspace')],
      folders: [{ path: '/w', source: source('folder') }],
      trusted: this.trusted,
    };
    const resolved = resolvePolicies(workspace, (key) => this.recall(key));
    for (const { key, values, written } of resolved.sources) {
      if (!written.file?.broken) this.consentStore.set(key, { ...this.recall(key), values });
    }
    return resolved;
  }

  private recall(key: string): StoredSource {
    return this.consentStore.get(key) ?? NOTHING_STORED;
  }

  write(settings: Settings, layer: Name = 'workspace') {
    this.files[layer] = settings;
    this.resolve();
    return this;
  }

  answer(accepted: boolean, which = /./) {
    for (const { key, waiting, base } of this.resolve().sources) {
      const changes = waiting.filter((change) => which.test(describeChange(change, base).text));
      this.consentStore.set(key, {
        ...this.recall(key),
        answers: withAnswers(this.recall(key).answers, changes, accepted),
      });
    }
    this.resolve();
    return this;
  }

  get policy() {
    return this.resolve().policies[0];
  }

  get card() {
    return this.resolve().sources.flatMap(({ waiting, base }) =>
      waiting.map((each) => describeChange(each, base).text),
    );
  }

  entries(name: 'allowedCommands' | 'deniedCommands' | 'writeScope' | 'pathDeny' | 'toolPermissions') {
    return this.policy[name].map(({ value }) => value);
  }
}

const as = (user: Settings = {}) => new Timeline().write(user, 'user');

describe('layers', () => {
  it('add up lists, and let the nearest single value win', () => {
    const window = as({ deniedCommands: ['a'], stepLimit: 50, approvalMode: 'autoAll' })
      .write({ deniedCommands: ['b'], stepLimit: 20, approvalMode: 'autoEdits' })
      .write({ deniedCommands: ['c'], stepLimit: 10 }, 'folder');
    assert.deepEqual(window.entries('deniedCommands'), [['a'], ['b'], ['c']]);
    assert.deepEqual(window.policy.stepLimit, { value: 10, layer: 'folder' });
    assert.deepEqual(window.policy.approvalMode, { value: 'autoEdits', layer: 'workspace' });
    assert.deepEqual(window.card, []);
  });

  it('let no layer turn auto-approval back on', () => {
    const window = as({ allowAutoApprove: false }).write({ allowAutoApprove: true });
    assert.deepEqual([window.policy.allowAutoApprove, window.card], [{ value: false, layer: 'user' }, []]);
  });

  const loosenings: [object, object, object, string][] = [
    [{}, {}, { approvalMode: 'autoAll' }, 'Let agents do everything without asking'],
    [{ approvalMode: 'plan' }, {}, { approvalMode: 'ask' }, 'Let agents start work without an approved plan'],
    [{ stepLimit: 5 }, {}, { stepLimit: 0 }, 'Remove the step limit'],
    [{}, { stepLimit: 5 }, { stepLimit: 9 }, 'Raise the step limit to 9 (it was 5)'],
    [{}, { networkPolicy: 'denied' }, {}, 'No longer deny the network (it was denied)'],
    [
      {},
      { shellPolicy: 'denied' },
      { shellPolicy: 'denid' },
      'No longer deny commands that change things (it was denied)',
    ],
    [{}, {}, { allowedCommands: ['make'] }, 'Run “make” without asking'],
    [{}, { askCommands: ['a', 'b'] }, { askCommands: ['a'] }, 'No longer always ask before “b”'],
    [{}, {}, { pathDeny: ['!.env'] }, 'Let agents read and write “.env”, even where it is denied'],
    [{}, {}, { agentFolders: { a: ['docs'] } }, 'Let the agent “a” use the folder “docs”'],
    [{}, {}, { dangerousCommands: { mkfs: 'ask' } }, 'Ask about the dangerous category “mkfs” instead of denying it'],
    [{}, {}, { toolPermissions: { mcp: 'allow' } }, 'Allow every action of the kind “mcp” without asking'],
    [{}, { toolPermissions: { x: 'deny' } }, { toolPermissions: { x: 'ask' } }, 'No longer deny tools named “x”'],
    [{}, { writeScope: ['src/**'] }, {}, 'No longer limit where agents may write'],
    [{}, { writeScope: ['src/**'] }, { writeScope: ['**'] }, 'Let agents also write “**”'],
    [{}, { pathAllow: ['src'] }, { pathAllow: ['src', 'src/../..'] }, 'Let agents also use “src/../..”'],
  ];
  for (const [user, before, after, text] of loosenings) {
    it(`wait for consent to: ${text}`, () => {
      const window = as(user).write(before);
      const { policy } = window;
      assert.deepEqual([window.write(after).card, window.policy], [[text], policy]);
      assert.notDeepEqual(window.answer(true).policy, policy);
      assert.deepEqual(window.card, []);
    });
  }

  const tightenings: [object, object][] = [
    [{ approvalMode: 'autoAll' }, { approvalMode: 'autoEdits' }],
    [{ allowedCommands: ['a', 'b'] }, { allowedCommands: ['a'] }],
    [{ pathDeny: ['!.env', 'a'] }, { pathDeny: ['a'] }],
    [{ toolPermissions: { x: 'ask' } }, { toolPermissions: { x: 'deny' } }],
    [{ writeScope: ['src/**'] }, { writeScope: ['src/lib/**'] }],
  ];
  for (const [before, after] of tightenings) {
    it(`go from ${JSON.stringify(before)} to ${JSON.stringify(after)} at once`, () => {
      const window = as().write(before).answer(true).write(after);
      assert.deepEqual([window.card, window.policy], [[], as().write(after).answer(true).policy]);
    });
  }

  it('take answers one by one, and remember them', () => {
    const branch = { allowedCommands: ['a', 'b', 'c'] };
    const window = as().write(branch).answer(true, /“a”/).answer(false, /“b”/).write({}).write(branch);
    assert.deepEqual([window.entries('allowedCommands'), window.card], [[['a']], ['Run “c” without asking']]);
  });

  it('keep a restriction whose dropping was declined', () => {
    const window = as()
      .write({ deniedCommands: ['a'] })
      .write({})
      .answer(false)
      .write({ stepLimit: 1 });
    assert.deepEqual([window.entries('deniedCommands'), window.card], [[['a']], []]);
  });

  it('do not take consent to raising a limit for consent to removing it', () => {
    const window = as().write({ stepLimit: 5 }).write({ stepLimit: 9 }).answer(true).write({ stepLimit: 5 }).write({});
    assert.equal(window.policy.stepLimit.value, 5);
  });

  it("ask about a value that the user's own change has made the looser one", () => {
    const window = as({ approvalMode: 'autoAll', allowedCommands: ['a'] });
    assert.deepEqual(window.write({ approvalMode: 'autoEdits', allowedCommands: ['a'] }).card, []);
    assert.equal(window.write({}, 'user').card.length, 2);
    assert.deepEqual([window.policy.approvalMode.value, window.entries('allowedCommands')], ['ask', []]);
  });

  it('loosen nothing in an untrusted workspace, even if it was accepted', () => {
    const window = as()
      .write({ approvalMode: 'autoAll', allowedCommands: ['a'], deniedCommands: ['b'] })
      .answer(true);
    window.trusted = false;
    assert.deepEqual(window.policy, as().write({ deniedCommands: ['b'] }).policy);
  });

  for (const layer of ['user', 'workspace'] as const) {
    it(`keep the restrictions and drop the permissions of a broken ${layer} file, until it is fixed`, () => {
      const restrictions = { stepLimit: 3, pathDeny: ['a'] };
      const sound = { ...restrictions, pathDeny: ['a', '!b'], approvalMode: 'autoAll', allowedCommands: ['c'] };
      const window = as().write(sound, layer).answer(true);
      const { policy } = window;
      window.write('{"countersign.allowedCommands": ["c"],\n=======\n"countersign.stepLimit": 99}', layer);
      assert.deepEqual([window.policy, window.card], [as().write(restrictions, layer).policy, []]);
      assert.deepEqual([window.write(sound, layer).policy, window.card], [policy, []]);
    });
  }

  it("apply the user's own changes at once, but not a slip of the pen", () => {
    const window = as({ shellPolicy: 'denied', deniedCommands: ['a'], stepLimit: 1 });
    window.write({ shellPolicy: 'denid', deniedCommands: [['a'], 'b'] }, 'user');
    assert.deepEqual(
      [window.policy.shellPolicy.value, window.entries('deniedCommands'), window.policy.stepLimit.value],
      ['denied', [['b', 'a']], null],
    );
  });
});

describe('a workspace value that nobody accepted', () => {
  const one = fc.constantFrom;
  const some = (...items: unknown[]) => fc.subarray(items);
  const table = (keys: string[], values: unknown[]) => fc.dictionary(one(...keys), one(...values), { maxKeys: 3 });
  const forms = [
    { exact: 'make' },
    { glob: 'git *' },
    { regex: 'git' },
    { regex: '(' },
    { pattern: 'make', why: 'A.' },
  ];
  const patterns = some('make', 'git *', 'git push', 'rm -r', '*', 7, ...forms);
  const globs = some('**', 'src/**', 'src/lib', 'docs/', '**/*.md', 'src/../docs', '../**', null);
  const hosts = some('example.com', '*.example.com', 'localhost:80', 'https://example.com');
  const access = one('open', 'gated', 'denied', 'wrong');
  const arbitraries = {
    approvalMode: one('ask', 'autoEdits', 'autoAll', 'plan', 'wrong'),
    allowAutoApprove: fc.boolean(),
    allowedCommands: patterns,
    askCommands: patterns,
    deniedCommands: patterns,
    commandMatching: one('literal', 'parsed'),
    allowReadOnlyCommands: fc.boolean(),
    sandbox: one(true, false, 'wrong'),
    allowSandboxedCommands: fc.boolean(),
    unsandboxedCommands: patterns,
    sandboxWritable: some('out', '/elsewhere', 7),
    sandboxVariables: some('NPM_TOKEN', 'not a name'),
    allowedHosts: hosts,
    deniedHosts: hosts,
    dangerousCommands: table(['git-reset-hard', 'mkfs'], ['ask', 'deny', 'wrong']),
    stepLimit: one(null, 0, 1, 9, 'wrong'),
    shellPolicy: one('gated', 'readonly', 'denied', 'wrong'),
    networkPolicy: access,
    mcpPolicy: access,
    allowedEdits: globs,
    readOnlyPaths: globs,
    writeScope: globs,
    pathAllow: globs,
    pathMode: one('strict', 'interactive', 'permissive'),
    pathDeny: some('docs/', '!docs/a.md', '!.env', '!**', '**/*.md', 7),
    alwaysAskPaths: globs,
    toolPermissions: table(['mcp', 'mcp_*', 'mcp_a', 'write', 'command', '*'], ['allow', 'ask', 'deny', 'wrong']),
    agentFolders: table(['scout'], [['/elsewhere'], []]),
    maxChildDepth: one(0, 1, 5),
    maxConcurrentChildren: one(0, 1, 9),
  };
  // Few settings at a time, or one denial would hide every other change.
  const settings = (names: string[]) =>
    fc.record(Object.fromEntries(Object.entries(arbitraries).filter(([name]) => names.includes(name))), {
      requiredKeys: [],
    });
  const story = fc.subarray(Object.keys(arbitraries), { minLength: 1, maxLength: 3 }).chain((names) => {
    const file = fc.oneof(
      { weight: 6, arbitrary: settings(names) },
      settings(names).map((each) => `<<<<<<< HEAD\n${JSON.stringify({ countersign: each })}`),
    );
    const step = fc.record({ file, layer: one<Name>('workspace', 'folder'), decline: fc.boolean() });
    const user = fc.tuple(settings(['approvalMode']), settings(names)).map(([mode, rest]) => ({ ...mode, ...rest }));
    return fc.record({ user, steps: fc.array(step, { minLength: 1, maxLength: 5 }) });
  });

  const paths = ['src/a.ts', 'src/lib/b.ts', 'docs/a.md', '.env', '/elsewhere/c'];
  const commands = [
    'make',
    'ls',
    'ls | wc',
    'git push',
    'git reset --hard',
    'rm -r src',
    'cat .env',
    'curl example.com',
  ];
  const actions: Action[] = [
    ...paths.flatMap((path): Action[] => [
      { kind: 'read', paths: [path] },
      { kind: 'write', paths: [path], tool: 'Write' },
    ]),
    ...commands.map((command): Action => ({ kind: 'command', command, tool: 'Bash' })),
    { kind: 'read', paths: ['/elsewhere/c'], agentName: 'scout' },
    { kind: 'mcp', tool: 'mcp_a' },
    { kind: 'mcp', tool: 'mcp_b' },
    { kind: 'network' },
    { kind: 'network', urls: ['https://example.com/'] },
    { kind: 'network', connection: { host: 'a.example.com', port: 443 } },
    { kind: 'network', connection: { host: 'localhost', port: 80 } },
    { kind: 'child', depth: 3 },
    { kind: 'child', runningChildren: 5 },
    { kind: 'child' },
  ];
  const files = { typeOf: () => undefined, readLink: () => undefined, list: () => [], worktrees: () => [] };
  // Switching the sandbox on needs no consent, though it lets the user's own allowSandboxedCommands take effect.
  const context: Context = { files, home: '/home/me', platform: 'posix', noSnapshot: 'There is none.' };
  const values: Record<string, (policy: Policy) => number> = {
    stepLimit: ({ stepLimit }) => -(stepLimit.value ?? Infinity),
    sandbox: ({ sandbox }) => Number(sandbox.value),
    allowSandboxedCommands: ({ allowSandboxedCommands }) => -Number(allowSandboxedCommands.value),
    'lists of the sandbox': ({ unsandboxedCommands, sandboxWritable, sandboxVariables }) =>
      -[...unsandboxedCommands, ...sandboxWritable, ...sandboxVariables].flatMap(({ value }) => value).length,
  };
  const strictness = (policy: Policy) => [
    ...[false, true].flatMap((autoApprove) =>
      actions.map((action) => DECISIONS.indexOf(decide(action, policy, { ...context, autoApprove }).decision)),
    ),
    ...Object.values(values).map((rank) => rank(policy)),
  ];

  it('is tried for every setting', () => assert.deepEqual(Object.keys(arbitraries), SETTING_NAMES));

  it("never loosens a verdict: not the user's, and not one that the workspace had made stricter", () => {
    const property = fc.property(story, ({ user, steps }) => {
      const window = as(user);
      let floor = strictness(window.policy);
      for (const { file, layer, decline } of steps) {
        window.write(file, layer);
        if (decline) window.answer(false);
        const now = strictness(window.policy);
        const looser = now.findIndex((rank, index) => rank < floor[index]);
        assert.equal(looser, -1, JSON.stringify([...actions, ...actions, ...Object.keys(values)][looser]));
        // What could be made out of a broken file holds only while it is broken.
        if (steps.every((step) => typeof step.file !== 'string')) floor = now;
      }
    });
    fc.assert(property, { seed: 4, numRuns: Number(process.env.RUNS ?? 400) });
  });
});
