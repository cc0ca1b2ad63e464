import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { join } from 'node:path';
import { logFolder } from '../../../src/history/segments';
import { subjectOf } from '../../../src/policy/action';
import { create, read, terminal, tool, type ToolCall } from '../../rig/script';
import { eventually } from '../../rig/wait';
import { logged, readLog, writeLog } from '../../support/history';
import { useRuntime } from './harness';

describe("a window's decision log", () => {
  const app = useRuntime();
  const folder = () => logFolder(app.scratch.state);
  const holds = (...expected: string[]) =>
    eventually(async () => {
      const { entries } = await readLog(folder());
      assert.deepEqual(entries.map(({ decision, by }) => `${decision} by ${by}`).sort(), expected.sort());
    });

  async function allow(call: ToolCall): Promise<void> {
    const reply = app.call(call);
    await app.allow(await app.card());
    await reply;
  }

  async function dismiss(text: string): Promise<void> {
    const { id } = await app.window.shows(text, ({ storageWarnings }) =>
      storageWarnings.find(({ message }) => message.includes(text)),
    );
    await app.window.send({ type: 'fix', id });
    assert.ok(app.state.storageWarnings.every(({ message }) => !message.includes(text)));
  }

  it("has every action, but neither a password nor a file's text", async () => {
    const password = ['correct', 'horse'].join('-');
    await allow(create('made.txt', 'private words'));
    await app.decisions(read('notes.txt'), terminal(`PASSWORD=${password} make`), read('.env'));
    await holds('allow by person', 'allow by policy', 'deny by person', 'deny by policy');
    const stored = readdirSync(folder()).map((name) => readFileSync(join(folder(), name), 'utf8'));
    assert.match(stored.join(), /PASSWORD=… make/);
    assert.ok(!stored.join().includes(password) && !stored.join().includes('private words'));
  });

  it('has the user, the machine, the branch of the file or folder, and how each call ended', async () => {
    app.window.setSettings({ approvalMode: 'autoAll' });
    app.git('init', '--initial-branch=main');
    app.git('commit', '--allow-empty', '-m', 'Start');
    app.git('worktree', 'add', '-b', 'topic/a', 'side');
    const end = async (id: string, tool_name: string, tool_input: object, hook_event_name?: string) => {
      const call = { session_id: 's', cwd: app.scratch.folder, tool_name, tool_input, tool_use_id: id };
      await app.window.call({ ...call, hook_event_name: 'PreToolUse' });
      if (hook_event_name) await app.window.call({ ...call, hook_event_name });
    };
    await end('1', 'Bash', { command: 'make' }, 'PostToolUseFailure');
    await end('2', 'Read', { file_path: app.path('side/a.txt') }, 'PostToolUse');
    await end('3', 'Bash', { command: 'make' });
    await app.window.runtime.flush();
    app.git('checkout', '--detach');
    await end('4', 'Read', { file_path: app.path('.env') });
    await app.window.runtime.flush();
    const entries = (await readLog(folder())).entries.reverse();
    assert.deepEqual(
      entries.map(({ branch, succeeded }) => `${branch} ${succeeded}`),
      ['main false', 'topic/a true', 'main null', 'undefined undefined'],
    );
    assert.ok(entries.every(({ user, machine }) => user === userInfo().username && machine === hostname()));
  });

  it('has a corrected command and a refused correction, each with its own reasons, and counts neither as a card', async () => {
    app.window.setSettings({ deniedCommands: ['git push'] });
    for (const name of ['one', 'two', 'three']) {
      const reply = app.call(terminal(`mkdir ${name}`));
      await app.allow(await app.card(), { command: 'git push' });
      await app.allow(await app.card(/Your version is denied/), { command: 'mkdir out' });
      await reply;
    }
    await holds(...Array(3).fill(['deny by policy', 'allow by person']).flat());
    const { entries } = await readLog(folder());
    const first = entries.filter(({ original }) => original && subjectOf(original) === 'mkdir one');
    assert.deepEqual(first.map(({ action, verdict }) => `${subjectOf(action)}: ${verdict.decision}`).sort(), [
      'git push: deny',
      'mkdir out: ask',
    ]);
    await app.window.send({ type: 'previewPatterns', key: 'new', patterns: ['mkdir'] });
    assert.deepEqual(app.state.preview?.estimate, { entries: 3, cardsSaved: 0, deniedCount: 0, denied: [], unsure: 0 });
  });

  it("gives back a plan's name and an edit that was passed to VS Code after a reload", async () => {
    app.window.setSettings({ approvalMode: 'plan' });
    await app.prompt('Go');
    await allow(tool('countersign_present_plan', { plan: '# Rename the cart\n\n1. Search' }));
    app.window.setSettings({ approvalMode: 'autoEdits' });
    await app.call(create('made.txt', 'text'));
    await holds('allow by person', 'allow by policy');
    await app.reload();
    await eventually(async () => {
      const [edit, plan] = (await app.session()).recent;
      assert.deepEqual([edit?.result, plan?.subject], ['passed', 'Rename the cart']);
    });
  });

  it('suggests a rule for a habit, and asks no more once it is added', async () => {
    for (const name of ['one', 'two', 'three']) await allow(terminal(`mkdir -p out/${name}`));
    await app.shows(
      ({ suggestions }) => suggestions.map(({ rule, cardsSaved }) => [rule.names, cardsSaved]),
      [[['mkdir -p'], 3]],
    );
    await app.window.send({ type: 'addSuggestion', id: app.state.suggestions[0].id, target: 'user' });
    await app.shows(({ suggestions }) => suggestions, []);
    assert.deepEqual(await app.decisions(terminal('mkdir -p out/four')), ['allow']);
    await holds(...Array(3).fill('allow by person'), 'allow by policy');
  });

  it("estimates a rule before it is saved, and a workspace's change before it is accepted", async () => {
    const allowed = ['make check', 'make check cart'].map((command) => logged(command, app.scratch.folder));
    writeLog(folder(), [...allowed, logged('make check live', app.scratch.folder, { answer: 'deny' })]);
    const estimate = { entries: 3, cardsSaved: 2, deniedCount: 1, denied: ['make check live'], unsure: 0 };

    await app.window.send({ type: 'previewPatterns', key: 'new', patterns: ['make check'] });
    assert.deepEqual(app.state.preview?.estimate, estimate);
    app.host.setFolderSettings({ allowedCommands: ['make check'] });
    await app.shows(({ consents }) => consents[0].estimate, estimate);
  });

  it('reports that it cannot be written, and a line that a crash cut short, and gates all the same', async () => {
    writeFileSync(folder(), '');
    assert.deepEqual(await app.decisions(read('notes.txt')), ['allow']);
    await dismiss('has lost 1 entry');

    rmSync(folder());
    mkdirSync(folder());
    writeFileSync(join(folder(), `${new Date().toISOString().slice(0, 10)}-ab.jsonl`), '{"version":1,"id":"');
    app.window.setSettings({ stepLimit: 50 });
    await dismiss('1 line with damage');
    await app.shows(({ storageWarnings }) => storageWarnings, []);
  });
});
