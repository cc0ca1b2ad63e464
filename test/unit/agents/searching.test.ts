import assert from 'node:assert/strict';
import path from 'node:path';
import { decide } from '../../../src/policy/decide';
import { policyFrom } from '../../../src/settings/policy';
import { writeFiles } from '../../rig/files';
import { slashed } from '../../support/platform';
import { useWorkspace } from '../../support/workspace';
import { HandlerHarness, type Dialect } from './harness';

// prettier-ignore
const CASES: [Dialect, string, object, 'allow' | RegExp][] = [
  ['claude', 'Grep', {}, /open conf\/prod\.env and other .* set its glob to "!\{prod\.env,secrets\}"/],
  ['claude', 'Grep', { glob: '!{prod.env,secrets}' }, 'allow'],
  ['claude', 'Grep', { glob: '*.txt' }, /add " !secrets" to its glob/],
  ['claude', 'Grep', { glob: '*.txt !secrets' }, 'allow'],
  ['claude', 'Grep', { glob: '*.ts,*.local' }, /open \.env\.local/],
  ['claude', 'Grep', { glob: '*' }, /\.git/],
  ['claude', 'Grep', { path: 'src' }, 'allow'],
  ['claude', 'Grep', { path: 'web' }, 'allow'],
  ['claude', 'Grep', { path: 'web/app' }, /open web\/app\/\.env/],
  ['claude', 'Grep', { path: 'README.md' }, 'allow'],
  ['claude', 'Grep', { path: '../home' }, /\.ssh/],
  ['claude', 'Grep', { type: 'ts' }, 'allow'],
  ['claude', 'Grep', { glob: "'; cat .x '" }, 'allow'],
  ['claude', 'Glob', { pattern: '**/*' }, 'allow'],
  ['copilot', 'grep', { paths: ['src', 'conf'] }, /set its glob to "!prod\.env"/],
  ['copilot', 'rg', { paths: ['src', 'conf'], glob: '!prod.env' }, 'allow'],
  ['copilot', 'grep', { glob: '*.txt' }, /search a folder or a kind of file/],
  ['copilot', 'grep', { glob: '*.{ts,md}' }, 'allow'],
  ['gemini', 'grep_search', {}, /open conf\/prod\.env/],
  ['gemini', 'grep_search', { dir_path: 'src' }, 'allow'],
  ['gemini', 'grep_search', { dir_path: 'pkg' }, 'allow'],
  ['gemini', 'grep_search', { dir_path: 'pkg', no_ignore: true }, /open pkg\/ignored\.env/],
  ['gemini', 'grep_search', { dir_path: '../outside' }, /outside\/\.env/],
  ['gemini', 'search_file_content', { include_pattern: '*.ts' }, 'allow'],
  ['gemini', 'search_file_content', { dir_path: 'src', path: '../outside' }, /outside\/\.env/],
  ['gemini', 'search_file_content', { dir_path: 'pkg', include: '*.env' }, /open pkg\/ignored\.env/],
  ['gemini', 'search_file_content', { path: 'src', include: '*.ts' }, /open conf\/prod\.env/],
  ['gemini', 'read_many_files', { include: ['CONF/*'] }, /add "\*\*\/prod\.env\{,\/\*\*\}" to its exclude/],
  ['gemini', 'read_many_files', { include: ['CONF/*'], exclude: ['**/prod.env{,/**}'] }, 'allow'],
  ['gemini', 'read_many_files', { include: ['**/*.{ts,md}'] }, 'allow'],
  ['local', 'grep_search', {}, /denied files/],
  ['local', 'grep_search', { includePattern: '**/*.ts' }, 'allow'],
  ['local', 'grep_search', { includePattern: 'src/**' }, 'allow'],
  ['local', 'grep_search', { includePattern: 'conf' }, /open conf\/prod\.env/],
  ['local', 'grep_search', { includePattern: '$/conf/**' }, /open conf\/prod\.env/],
  ['local', 'grep_search', { includePattern: '$/src' }, 'allow'],
  ['local', 'grep_search', { includePattern: '$/pkg', includeIgnoredFiles: true }, /open pkg\/ignored\.env/],
  ['local', 'semantic_search', {}, /use grep_search/],
  ['local', 'file_search', { query: '**/*' }, 'allow'],
];

describe("the agents' search tools", () => {
  const { root, folder, context, policy, verdict } = useWorkspace([
    'conf/prod.env',
    'pkg/ignored.env',
    'web/app/.env',
    '.git/HEAD',
    '../outside/.env',
  ]);
  before(() => writeFiles(folder, { '.gitignore': '.env\n.env.local\nignored.env\n' }));

  async function actionOf(dialect: Dialect, tool: string, input: object, cwd = folder) {
    const harness = new HandlerHarness();
    await harness.call(dialect, tool, JSON.parse(JSON.stringify(input).replace('$', slashed(folder))), { cwd });
    return harness.calls[0].action;
  }

  for (const [dialect, tool, input, expected] of CASES) {
    it(`${dialect} ${tool} ${JSON.stringify(input)}`, async () => {
      const { decision, reasons } = verdict(await actionOf(dialect, tool, input), { approvalMode: 'autoAll' });
      assert.equal(decision, expected === 'allow' ? 'allow' : 'ask', reasons[0].message);
      if (expected !== 'allow') assert.match(reasons[0].message, expected);
    });
  }

  it('of VS Code search every workspace folder, which a pattern may name', async () => {
    const first = policyFrom({}, { folder: path.join(folder, 'src') });
    const policies = [first, policyFrom({}, { folder: path.join(root, 'outside') })];
    const decisionOf = async (includePattern?: string) =>
      decide(await actionOf('local', 'grep_search', { includePattern }, first.folder), first, { ...context, policies })
        .decision;
    assert.deepEqual(await Promise.all([undefined, 'outside/**', 'src/**'].map(decisionOf)), ['ask', 'ask', 'allow']);
  });

  it('ask about a glob that is too long to follow', async () => {
    const action = await actionOf('claude', 'Grep', { glob: `*.${'[t]'.repeat(400)}` });
    assert.equal(decide(action, policy({}), context).decision, 'ask');
  });
});
