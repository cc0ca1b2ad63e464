import assert from 'node:assert/strict';
import type { Action } from '../../../src/policy/action';
import { evaluate } from '../../../src/policy/evaluate';
import { draftSetup, proposeSetup, saveSetup } from '../../../src/runtime/settings/setup';
import { SandboxUnavailable } from '../../../src/sandbox/backend';
import { rewriteOnDisk } from '../../../src/settings/files/disk';
import type { StartId } from '../../../src/settings/setup/starting-points';
import { useCli } from '../cli/built';
import { useRuntime } from './harness';

const run = (command: string): Action => ({ kind: 'command', command });
const edit = (path: string): Action => ({ kind: 'write', paths: [path] });
const page = (url: string): Action => ({ kind: 'network', tool: 'WebFetch', urls: [url] });
const mcp = (tool: string): Action => ({ kind: 'mcp', tool });
const SEARCH: Action = { kind: 'network', tool: 'WebSearch' };
const CHILD: Action = { kind: 'child', tool: 'Agent' };

describe('the starting points, on a machine that cannot confine', () => {
  const h = useRuntime();
  const cli = useCli(h);
  beforeEach(() => {
    const problem = new SandboxUnavailable('There is no sandbox for this system.', 'Open the folder in WSL.');
    Object.assign(h.host, { sandboxBackend: () => Promise.reject(problem) });
    h.write({ 'package.json': { scripts: { test: 'mocha', format: 'prettier -w .', deploy: 'false' } } });
  });

  /** Gives the notes, once the policy is in force with no card for consent. */
  async function save(id: StartId): Promise<string> {
    const { runtime } = h.window;
    const setup = await proposeSetup(runtime, { target: 'workspace', folder: h.scratch.folder, autoApprove: {} });
    const draft = await draftSetup(runtime, setup, setup.starts.find((start) => start.id === id)!.chosen);
    assert.deepEqual([await saveSetup(runtime, setup, draft, rewriteOnDisk), h.state.consents], [[], []]);
    return draft.notes.flatMap(({ text, items = [] }) => [text, ...items]).join('\n');
  }

  function allowed(actions: Action[]): Action[] {
    const { policies } = h.window.runtime;
    const own = policies.at(h.scratch.folder);
    return actions.filter((action) => evaluate(action, { own }, policies.context()).verdict.decision === 'allow');
  }

  it('does not say of a rule that it was left out if another suggestion adds it', async () => {
    h.write({ '.claude/settings.local.json': { permissions: { allow: ['Bash(npm test)', 'Bash(make mine)'] } } });
    const notes = await save('recommended');
    assert.match(notes, /allow Bash\(make mine\) — Until now/);
    assert.doesNotMatch(notes, /npm test/);
  });

  const CAREFUL = ['git status | head', 'npm test 2>&1 | tail'].map(run);
  const RECOMMENDED = [
    edit('src/a.ts'),
    CHILD,
    SEARCH,
    page('https://developer.mozilla.org/en-US/docs/Web'),
    page('https://registry.npmjs.org/mocha'),
    ...['npm run format', 'mkdir -p src/lib', 'git checkout -b topic', 'git switch main', 'git stash pop'].map(run),
    run(`git add -A && git commit -m "$(cat <<'EOF'\nMend it\n\nAnd say why.\nEOF\n)"`),
  ];
  const NEVER = [
    ...['package.json', '.vscode/settings.json', '../elsewhere.txt'].map(edit),
    page('https://example.com/?data=1'),
    page('https://pypi.org/simple'),
    mcp('mcp__db__query'),
    ...['git push', 'npm run deploy', 'npm install left-pad', 'node a.js', 'rm -r src', 'mkdir ../elsewhere'].map(run),
    ...['git checkout -- .', 'git branch -D a', 'git stash drop', 'git switch -f a', 'git checkout -b a -f'].map(run),
    ...['git restore --staged --worktree a', 'git -c core.editor=a commit', 'touch .git/hooks/pre-commit'].map(run),
    ...['echo {} > package.json', 'git mv a.json package.json', 'git commit -F .env'].map(run),
  ];
  const expected = { ask: [], careful: CAREFUL, recommended: [...CAREFUL, ...RECOMMENDED] };
  for (const [id, actions] of Object.entries(expected)) {
    it(`"${id}" allows what its line says, and no more`, async () => {
      const notes = await save(id as StartId);
      assert.deepEqual(allowed([...CAREFUL, ...RECOMMENDED, ...NEVER]), actions);
      assert.equal(/run an agent's edits with your rights.* Open the folder in WSL/.test(notes), id === 'recommended');
    });
  }

  it('allows a task, but no second one in its arguments, and gets no warning', async () => {
    h.host.setFolderSettings({ examples: [{ ...run('make test'), expect: 'allow' }] });
    const recipes = 'test:\ndeploy:\n';
    h.write({ Makefile: recipes, justfile: recipes, 'Taskfile.yml': 'tasks: { test: a }', Rakefile: 'task :test' });
    h.write({ 'mise.toml': 'tasks.test = "a"', gradlew: '', 'build.gradle': '', 'pom.xml': '', 'deno.json': {} });
    h.write({ 'a.sln': '', Gemfile: 'rspec', 'go.mod': '', 'Cargo.toml': '', 'tox.ini': 'pytest ruff black' });
    await save('recommended');
    const tasks = ['make', 'just', 'task', 'bundle exec rake', 'mise run', './gradlew', 'mvn'].map(
      (runner) => `${runner} test`,
    );
    const usual = [
      ...tasks.map((task) => `${task} 2>&1 | tail`),
      "./gradlew clean :app:test --tests '*.ParserTest'",
      'mvn -q test -pl core -am -Dtest=ParserTest#empty',
    ].map(run);
    const more = [
      ...tasks.map((task) => `${task} deploy`),
      ...[
        'mise run test ::: deploy',
        'make test SHELL=./a',
        './gradlew test --tests -Ia.gradle',
        './gradlew :deploytest',
      ],
      ...["mvn test -Dtest='a b' deploy", 'mvn -q', 'mvn test exec:exec'],
    ].map(run);
    assert.deepEqual(allowed([...usual, ...more]), usual);
    assert.equal((await cli.run('test')).said, '1 passed, 0 failed ');
  });

  it('allows an MCP server only if its address or package is a known one for documentation', async () => {
    const mcpServers = {
      docs: { type: 'http', url: 'https://mcp.context7.com/mcp' },
      local: { command: 'npx', args: ['-y', '@upstash/context7-mcp@latest'] },
      context7: { command: 'npx', args: ['-y', 'other', '@upstash/context7-mcp'] },
      both: { command: 'node', url: 'https://mcp.context7.com/mcp' },
      '*': { url: 'https://mcp.context7.com/mcp' },
    };
    h.write({ '.mcp.json': { mcpServers } });
    assert.match(await save('recommended'), /Left out.*\nUse the MCP server context7 — Countersign does not know/);
    const tools = ['docs', 'local', 'context7', 'both', 'db'].map((name) => mcp(`mcp__${name}__query`));
    assert.deepEqual(allowed(tools), tools.slice(0, 2));
  });

  it('lifts no restriction on tools, and keeps the mode Plan first', async () => {
    h.write({ '.mcp.json': { mcpServers: { docs: { url: 'https://mcp.context7.com/mcp' } } } });
    const toolPermissions = { network: 'deny', child: 'ask', mcp: 'ask' };
    h.host.setFolderSettings({ approvalMode: 'plan', toolPermissions });
    assert.match(await save('recommended'), /Edit files in the project without asking — It replaces the mode Plan/);
    await save('ask');
    const policy = h.window.runtime.policies.at(h.scratch.folder);
    assert.deepEqual([policy.approvalMode.value, policy.toolPermissions[0].value], ['plan', toolPermissions]);
  });

  it("allows each agent's web search", async () => {
    const searches = ['WebSearch', 'web_search', 'google_web_search', 'websearch'].map((tool) => ({ ...SEARCH, tool }));
    await save('recommended');
    assert.deepEqual(allowed(searches), searches);
  });

  it("does not allow the search that the project's Claude Code rules deny", async () => {
    h.write({ '.claude/settings.json': { permissions: { deny: ['WebSearch'] } } });
    await save('recommended');
    assert.deepEqual(allowed([SEARCH, { ...SEARCH, tool: 'google_web_search' }, CHILD]), [CHILD]);
  });
});
