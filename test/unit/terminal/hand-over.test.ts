import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { mock } from 'node:test';
import { registrationFile } from '../../../src/bridge/registry';
import { changeConnections } from '../../../src/connect/connections';
import type { Gate } from '../../../src/gate/gate';
import { openWindow, type TerminalWindow } from '../../../src/terminal/window';
import { writeFiles } from '../../rig/files';
import { eventually, until } from '../../rig/wait';
import { INSTALLATION, type TestWindow } from '../../support/window';
import { useMachine } from './harness';

describe('a session that moves between windows', () => {
  const watches: TerminalWindow[] = [];
  afterEach(() => {
    mock.restoreAll();
    for (const each of watches.splice(0)) each.close();
  });
  const machine = useMachine();

  async function watch(): Promise<TerminalWindow> {
    const { folder, home } = machine.scratch;
    watches.push(await openWindow({ folder, home, installation: INSTALLATION.extension }));
    return watches.at(-1)!;
  }

  /** Longer ago than a reload takes. */
  function closeForGood(window: TestWindow): void {
    window.close();
    const then = new Date(Date.now() - 11_000);
    utimesSync(registrationFile(machine.scratch.state, window.id), then, then);
  }

  async function allowNext(gate: Gate): Promise<void> {
    const { id, revision } = await until('a card', () => gate.cards()[0]);
    gate.answer(id, revision, { decision: 'allow' });
  }

  const stepsIn = (gate: Gate) => gate.sessions().map(({ steps }) => steps);
  const mcp = async () => (await machine.event('PreToolUse', { tool_name: 'mcp__db__query', tool_input: {} })).decision;

  it('keeps its count and grants from a window to none, to watch and back, and each call is logged once', async () => {
    machine.set({ allowedCommands: ['make'], stepLimit: 8 });
    const editor = await machine.scratch.openWindow();
    await machine.prompt();
    const first = mcp();
    await editor.card();
    editor.gate.grant('session', [{ type: 'tool', tool: 'mcp__db__query' }]);
    assert.deepEqual([await first, ...(await machine.decisions('make 1'))], ['allow', 'allow']);

    closeForGood(editor);
    assert.deepEqual([await mcp(), ...(await machine.decisions('cargo 2'))], ['allow', 'none']);

    const terminal = await watch();
    const [reply] = await Promise.all([machine.bash('cargo 3'), allowNext(terminal.runtime.gate)]);
    assert.deepEqual([reply.decision, await mcp(), stepsIn(terminal.runtime.gate)], ['allow', 'allow', [6]]);
    await eventually(() => assert.equal(terminal.runtime.gate.sessions()[0].recent.length, 6));

    terminal.close();
    assert.equal(await mcp(), 'allow');

    const again = await editor.reload();
    assert.deepEqual([await machine.decisions('make 4'), stepsIn(again.gate)], [['allow'], [8]]);
    const held = machine.bash('make 5');
    await until('the pause', () => again.gate.status(again.gate.sessions()[0]) === 'paused');
    again.gate.resume('session');
    assert.equal((await held).decision, 'allow');

    const query = 'mcp__db__query: automatic';
    await eventually(async () =>
      assert.deepEqual(await machine.log(), [
        ...[query, 'make 1: automatic'],
        ...[query, 'cargo 2: left'],
        ...['cargo 3: allowed', query],
        query,
        ...['make 4: automatic', 'make 5: automatic'],
      ]),
    );
  });

  it('does not let a card that was waiting run unasked, and logs it once', async () => {
    machine.set({});
    const terminal = await watch();
    const replies = Promise.all([machine.bash('make claude'), machine.gemini('make gemini')]);
    await until('both cards', () => terminal.runtime.gate.cards().length === 2);
    await terminal.runtime.log();
    terminal.close();
    assert.deepEqual(
      (await replies).map(({ decision }) => decision),
      ['ask', 'deny'],
    );

    const timers = mock.method(globalThis, 'setTimeout');
    await (await watch()).runtime.log();
    for (const call of timers.mock.calls) if (call.arguments[1] === 35_000) call.arguments[0]();
    assert.deepEqual((await machine.log()).sort(), ['make claude: left', 'make gemini: blocked']);
  });

  it('stays stopped', async () => {
    machine.set({ allowedCommands: ['make'] });
    const terminal = await watch();
    await machine.bash('make');
    await terminal.runtime.panel.send({ type: 'stop', session: 'session' });
    terminal.close();
    assert.match((await machine.bash('make')).told, /stopped this run/);
  });

  it('has its command recorded by the runtime that allowed it, though a window has opened meanwhile', async () => {
    machine.set({ allowedCommands: ['make'], snapshots: true });
    await machine.prompt();
    await machine.bash('make', { tool_use_id: 'one' });
    const { runtime } = await watch();
    writeFiles(machine.scratch.folder, { out: 'built' });
    await machine.event('PostToolUse', { tool_name: 'Bash', tool_use_id: 'one' });
    const snapshots = await runtime.snapshots();
    const [{ id }] = await until('the entry', async () =>
      (await snapshots.list()).some(({ files }) => files) ? snapshots.list() : undefined,
    );
    assert.deepEqual(
      (await snapshots.plan({ id })).items.map(({ name, warnings }) => [name, warnings]),
      [['out', []]],
    );
  });

  it('goes to watch, but to no editor, if the person keeps outside CLIs from the editor', async () => {
    machine.set({});
    changeConnections(machine.scratch.home, () => ({ outside: 'limits' }));
    const editor = await machine.scratch.openWindow();
    assert.deepEqual(await machine.decisions('make'), ['none']);
    const terminal = await watch();
    editor.focus();
    const [reply] = await Promise.all([machine.bash('make'), allowNext(terminal.runtime.gate)]);
    terminal.close();
    assert.deepEqual([reply.decision, await machine.decisions('make'), editor.records], ['allow', ['none'], []]);
  });

  it("takes a stopped session over from the editor's storage of release 0.1.0", async () => {
    const editor = await machine.scratch.openWindow();
    editor.close();
    const session = {
      id: 'session',
      agent: 'Claude Code',
      title: '',
      run: 'r',
      runStarted: 1,
      steps: 3,
      hold: 'stopped',
    };
    const rest = {
      active: false,
      lastSeen: Date.now(),
      planApproved: false,
      grants: [],
      children: [],
      shellFolders: [],
    };
    editor.host.workspaceStorage.update('sessions', { version: 1, sessions: [{ ...session, ...rest, counted: [] }] });
    await editor.reload();
    assert.match((await machine.bash('make')).told, /stopped this run/);
  });

  it('refuses a second watch on one folder', async () => {
    await watch();
    await assert.rejects(watch(), new RegExp(`process ${process.pid}, already shows the cards of`));
  });

  it('refuses one of two that start at once', async () => {
    const results = await Promise.allSettled([watch(), watch()]);
    assert.deepEqual(results.map(({ status }) => status).sort(), ['fulfilled', 'rejected']);
  });
});
