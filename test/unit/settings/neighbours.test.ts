import assert from 'node:assert/strict';
import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import type { Action } from '../../../src/policy/action';
import { evaluate, type Policies } from '../../../src/policy/evaluate';
import { machineContext } from '../../../src/policy/machine';
import { findNeighbours } from '../../../src/settings/layers/unopened';
import { policyFrom } from '../../../src/settings/policy';
import { writeFiles } from '../../rig/files';
import { eventually } from '../../rig/wait';
import { slashed } from '../../support/platform';
import { Scratch } from '../../support/window';

const TEAM = {
  'countersign.deniedCommands': ['terraform apply'],
  'countersign.pathDeny': ['customers/'],
  'countersign.allowedCommands': ['make'],
};

describe('the policy of a folder that the window does not have open', () => {
  let scratch: Scratch;
  let team: string;
  beforeEach(() => {
    scratch = new Scratch();
    team = join(scratch.root, 'code', 'team');
    writeFiles(team, { '.vscode/settings.json': TEAM, 'customers/list.csv': '', 'web/a.ts': '' });
  });
  afterEach(() => scratch.remove());
  afterEach(() => mock.timers.reset());

  async function windowOn(folder: string, settings: Record<string, unknown> = { approvalMode: 'autoAll' }) {
    const { gate } = await scratch.openWindow({ folders: [folder], settings });
    return async (action: Action, cwd = folder) => {
      const stop = new AbortController();
      const outcome = gate.call({ agent: 'Agent', session: cwd, cwd }, { id: '', key: '', action }, stop.signal);
      stop.abort();
      const { decision, reasons } = (await outcome).verdict;
      return `${decision} ${reasons[0].rule}`;
    };
  }
  const run = (command: string): Action => ({ kind: 'command', command });

  for (const [where, folder] of [
    ['beside it', () => scratch.folder],
    ['above it', () => join(team, '..')],
    ['inside it', () => join(team, 'web')],
  ] as const) {
    it(`limits an agent of a window ${where}`, async () => {
      const verdict = await windowOn(folder());
      const list = join(team, 'customers/list.csv');
      assert.deepEqual(
        [
          await verdict(run('terraform apply'), team),
          await verdict(run(`cd ${slashed(team)} && terraform apply`)),
          await verdict({ kind: 'read', paths: [list] }),
          await verdict(run(`cat ${slashed(list)}`)),
          await verdict(run('terraform plan'), team),
        ],
        ['deny denied-command', 'deny denied-command', 'deny path-deny', 'deny path-deny', 'allow auto-all'],
      );
    });
  }

  it('is not left to the sandbox if it limits where agents write', () => {
    writeFiles(team, { '.vscode/settings.json': { 'countersign.writeScope': ['web/**'] } });
    const folder = join(team, '..');
    const own = policyFrom({ approvalMode: 'autoEdits', sandbox: true, allowSandboxedCommands: true }, { folder });
    const policies: Policies = { own, neighboursAt: (...args) => findNeighbours(...args, join(scratch.root, 'state')) };
    const ruleIn = (cwd: string) =>
      evaluate({ ...run('make'), cwd }, policies, machineContext(join(scratch.root, 'home'))).verdict.reasons[0].rule;
    assert.deepEqual([ruleIn(folder), ruleIn(team)], ['sandboxed', 'sandbox-unavailable']);
  });

  it('limits an agent once a folder above the window gets a policy', async () => {
    const verdict = await windowOn(scratch.folder);
    assert.equal(await verdict(run('terraform apply')), 'allow auto-all');
    writeFiles(scratch.root, { '.vscode/settings.json': TEAM });
    await eventually(async () => assert.equal(await verdict(run('terraform apply')), 'deny denied-command'));
  });

  it('limits an agent once a link to it replaces the open folder', async () => {
    mock.timers.enable({ apis: ['setInterval'] });
    const verdict = await windowOn(scratch.folder);
    assert.equal(await verdict(run('cat list.csv')), 'allow auto-all');
    renameSync(scratch.folder, join(scratch.root, 'old'));
    symlinkSync(join(team, 'customers'), scratch.folder, 'junction');
    mock.timers.tick(500);
    assert.equal(await verdict(run('cat list.csv')), 'deny path-deny');
  });

  it("does so at once if the agent's own command made the link", async () => {
    const window = await scratch.openWindow({ settings: { approvalMode: 'autoAll' } });
    const call = scratch.bash('./swap.sh');
    await window.call(call);
    renameSync(scratch.folder, join(scratch.root, 'old'));
    symlinkSync(join(team, 'customers'), scratch.folder, 'junction');
    await window.call({ ...call, hook_event_name: 'PostToolUse' });
    assert.equal((await window.call(scratch.bash('cat list.csv'))).hookSpecificOutput.permissionDecision, 'deny');
  });

  it('has no say elsewhere', async () => {
    assert.equal(await (await windowOn(scratch.folder))(run('terraform apply')), 'allow auto-all');
  });

  it('permits nothing', async () => {
    assert.equal(await (await windowOn(join(team, '..'), {}))(run('make'), team), 'ask no-pattern');
  });

  it("leaves the window's exceptions to built-in limits alone", async () => {
    const verdict = await windowOn(join(team, 'web'), { pathDeny: ['!.env.test'] });
    assert.equal(await verdict({ kind: 'read', paths: ['.env.test'] }), 'allow read-only-kind');
  });

  it('can forbid Auto-approve', async () => {
    writeFiles(team, { '.vscode/settings.json': { 'countersign.allowAutoApprove': false } });
    const verdict = await windowOn(join(team, '..'));
    assert.deepEqual(
      [await verdict(run('make'), team), await verdict({ kind: 'write', paths: ['a.txt'] }, team)],
      ['ask no-auto-approve', 'allow auto-all'],
    );
  });
});
