import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { writeFiles } from '../../rig/files';
import { Scratch } from '../../support/window';

const FILE = '.vscode/settings.json';

describe('the limits of several folders, with no window', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));
  afterEach(() => scratch.remove());

  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@a.test', ...args], {
      cwd: scratch.folder,
      env: scratch.env,
      stdio: 'ignore',
    });

  /** The main checkout gets its settings after the commit, so the worktree's own are older. */
  function addWorktree(path: string, committed: object): string {
    writeFiles(scratch.folder, { 'web/a.ts': '', 'src/a.ts': '', [FILE]: committed });
    git('init');
    git('add', '.');
    git('commit', '-m', 'Start');
    git('worktree', 'add', join(scratch.root, path));
    writeFiles(scratch.folder, {
      [FILE]: { countersign: { deniedCommands: ['curl'], pathDeny: ['web/key.txt'], writeScope: ['src/**'] } },
      [`web/${FILE}`]: { countersign: { pathDeny: ['./customers.csv'] } },
    });
    return join(scratch.root, path);
  }

  async function replyTo(command: string, cwd: string, env = {}) {
    const { stdout } = await scratch.hook(scratch.bash(command, { cwd }), { agent: 'claude', env }).ended;
    return stdout === '' ? { permissionDecision: 'nothing' } : JSON.parse(stdout).hookSpecificOutput;
  }
  const decision = async (command: string, cwd: string) => (await replyTo(command, cwd)).permissionDecision;

  for (const [where, path, committed] of [
    ['beside it', 'feature', {}],
    ['beside it that has a policy of its own', 'feature', { 'countersign.stepLimit': 5 }],
    ['inside it that has a policy of its own', 'project/.trees/feature', { 'countersign.stepLimit': 5 }],
  ] as const) {
    it(`has the main checkout's in a worktree ${where}`, async () => {
      const worktree = addWorktree(path, committed);
      assert.deepEqual(
        [
          await decision('curl a.test', worktree),
          await decision('cat key.txt', join(worktree, 'web')),
          await decision('cat web/customers.csv', worktree),
          await decision(`cat ${scratch.folder}/web/key.txt`, worktree),
          await decision('touch b.ts', worktree),
          await decision('touch src/b.ts', worktree),
        ],
        ['deny', 'deny', 'deny', 'deny', 'deny', 'nothing'],
      );
    });
  }

  it("has the main checkout's plan mode in a worktree", async () => {
    const worktree = addWorktree('feature', {});
    writeFiles(scratch.folder, { [FILE]: { 'countersign.approvalMode': 'plan' } });
    assert.equal(await decision('touch src/b.ts', worktree), 'deny');
  });

  it("has the main checkout's for an agent that reaches into a worktree from elsewhere", async () => {
    const worktree = addWorktree('feature', {});
    const { permissionDecisionReason } = await replyTo(`cat ${worktree}/web/key.txt`, scratch.home);
    assert.ok(permissionDecisionReason.includes(`The settings of ${scratch.folder} say so.`));
  });

  it("gives the reasons of both the project's and the working folder's", async () => {
    writeFiles(scratch.root, {
      [`project/${FILE}`]: { 'countersign.askCommands': ['git push'] },
      [`other/${FILE}`]: { 'countersign.askCommands': ['make'] },
    });
    const env = { CLAUDE_PROJECT_DIR: scratch.folder };
    const { permissionDecisionReason } = await replyTo('make && git push', join(scratch.root, 'other'), env);
    assert.match(permissionDecisionReason, /"make".*"git push"/);
  });
});
