// A before-tool entry may only end in silence after a decision.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import type { AgentId } from '../../../src/agents/constants';
import { askWindow } from '../../../src/bridge/find-window';
import type { HookReply, HookRequest } from '../../../src/bridge/message';
import { sessionWindowFile, registrationFile, sessionsFolder, windowsFolder } from '../../../src/bridge/registry';
import { changeConnections } from '../../../src/connect/connections';
import { answerAlone } from '../../../src/hook-alone';
import { until } from '../../rig/wait';
import { killableWindow } from '../../support/killable-window';
import { WINDOWS } from '../../support/platform';
import { assertRefused, decisionOf, SILENT } from '../../support/replies';
import { Scratch, type HookOptions } from '../../support/window';

const ENTRIES: [AgentId, string][] = [
  ['copilot', 'preToolUse'],
  ['claude', 'PreToolUse'],
  ['gemini', 'BeforeTool'],
  ['codex', 'PreToolUse'],
  ['codex', 'PermissionRequest'],
];

describe('a before-tool entry', () => {
  let scratch: Scratch;
  beforeEach(() => (scratch = new Scratch()));
  afterEach(() => scratch.remove());

  const open = (id = 'live') => scratch.openWindow({ id, settings: { approvalMode: 'autoAll' } });
  const ls = (fields: object = {}, options?: HookOptions) => scratch.hook(scratch.bash('ls', fields), options).ended;

  for (const where of ['a window', 'no window']) {
    describe(`with ${where}`, () => {
      let answer: (request: HookRequest) => Promise<HookReply> | HookReply;
      beforeEach(async () => {
        const window = where === 'a window' ? await open() : undefined;
        answer = window ? (request) => window.runtime.handleHook(request, new AbortController().signal) : answerAlone;
      });

      for (const [agent, event] of ENTRIES) {
        it(`of ${agent} ${event} denies a payload that is no call`, async () => {
          const foreign = agent === 'gemini' ? 'PreToolUse' : 'BeforeTool';
          const named = (name: unknown) => scratch.bash('ls', { hook_event_name: name });
          const stop = named(agent === 'gemini' ? 'AfterAgent' : 'Stop');
          const payloads: [object, RegExp][] = [
            [{}, /"tool_name" must be of type string/],
            [named('ToolWillRun'), /names the event "ToolWillRun"/],
            [named(foreign), new RegExp(`names the event "${foreign}"`)],
            [stop, /names the event/],
            [named(7), /"hook_event_name" must be of type string/],
          ];
          for (const [payload, cause] of payloads)
            assertRefused(await answer({ id: 'a', agent, event, payload }), cause);

          // The hook process tells stop events from calls too.
          const { status, stdout, stderr } = await scratch.hook(stop, { agent, event }).ended;
          assert.equal(status, 2);
          assert.match(stderr, /names the event/);
          if (agent === 'copilot') assert.equal(JSON.parse(stdout).permissionDecisionReason, stderr.trim());
        });
      }

      it("decides a call that comes under the name of VS Code's entry", async () => {
        const read = { cwd: scratch.folder, tool_name: 'read_file', tool_input: { filePath: '.env' } };
        assert.equal(decisionOf(await scratch.hook(read, { agent: 'copilot', event: 'preToolUse' }).ended), 'deny');
      });
    });
  }

  it('does not end a session for a payload that says so', async () => {
    await open();
    await ls();
    assertRefused(await ls({ hook_event_name: 'SessionEnd' }), /"SessionEnd"/);
    assert.ok(existsSync(sessionWindowFile(scratch.state, 'session')));
  });

  describe('with a damaged registration', () => {
    const write = (change: (text: string) => string) => (file: string) =>
      writeFileSync(file, change(readFileSync(file, 'utf8')));
    const set = (fields: object) => write((text) => JSON.stringify({ ...JSON.parse(text), ...fields }));
    const replace = (make: (file: string) => unknown) => (file: string) => (rmSync(file), make(file));
    const damages: Record<string, (file: string) => unknown> = {
      empty: write(() => ''),
      'cut off': write((text) => text.slice(0, 60)),
      'of a newer shape': write(() => '{"version":2,"roots":[]}'),
      'without a socket': set({ socket: '' }),
      'with folders that are no paths': set({ folders: [7, 'project'] }),
      'with a process id that is no number': set({ pid: 'one' }),
      deleted: rmSync,
      'a folder': replace(mkdirSync),
      'a FIFO': replace((file) => execFileSync('mkfifo', [file])),
    };
    const file = (id = 'live') => registrationFile(scratch.state, id);
    const backdate = (path: string) => utimesSync(path, 0, Date.now() / 1000 - 3600);
    const ask = (starter?: string) =>
      askWindow(
        { stateFolder: scratch.state, folders: [scratch.folder], session: 's', starter, inEditor: false },
        Buffer.of(),
      );

    for (const [name, damage] of Object.entries(damages)) {
      it(`${name}: denies while its window is open, and not after`, async () => {
        const window = await open();
        damage(file());
        assertRefused((await ask())!, /registration of an editor window, .*live\.json, is damaged/);
        assertRefused((await ask(window.id))!, /is damaged/);
        window.close();
        assert.equal(await ask(), undefined);
      });
    }

    it('denies however old the file is, until the window has written it again', async () => {
      const window = await open();
      damages.empty(file());
      backdate(file());
      assertRefused(await ls(), /is damaged/);
      window.focus();
      assert.equal(decisionOf(await ls()), 'allow');
    });

    it('is not stopped by that of a killed window, which is swept in time', async () => {
      await (await killableWindow(scratch.state, 'killed', scratch.folder)).kill();
      damages.empty(file('killed'));
      assert.deepEqual(await ls(), SILENT);
      backdate(file('killed'));
      await open();
      // A named pipe is not in the folder.
      await until('the sweep', () => readdirSync(windowsFolder(scratch.state)).length === (WINDOWS ? 2 : 3));
      assert.equal(existsSync(file('killed')), false);
    });

    it('goes by its age and process id when its window left no address, as in release 0.1.0', async () => {
      mkdirSync(windowsFolder(scratch.state));
      writeFileSync(file(), `{"version":1,"pid":${process.pid},"sock`);
      assertRefused(await ls(), /is damaged/);
      backdate(file());
      assert.deepEqual(await ls(), SILENT);
      writeFileSync(file(), `{"version":1,"pid":${spawnSync(process.execPath, ['--version']).pid},"sock`);
      assert.deepEqual(await ls(), SILENT);
    });

    it('denies when the folder of registrations cannot be listed', async () => {
      writeFileSync(windowsFolder(scratch.state), '');
      assertRefused(await ls(), /^Countersign denied this call: \S+windows cannot be read: [^\n]+\.\n$/);
    });
  });

  for (const text of ['', '{"version":1,"wind', '{"version":2,"window":7}']) {
    it(`with the binding ${text || 'empty'} denies that session alone, until a window takes it`, async () => {
      changeConnections(scratch.home, () => ({ outside: 'limits' }));
      mkdirSync(sessionsFolder(scratch.state));
      writeFileSync(sessionWindowFile(scratch.state, 'session'), text);
      assertRefused(await ls(), /record of this session's window, .*session\.json, is damaged/);
      assert.deepEqual(await ls({ session_id: 'another' }), SILENT);
      await open();
      assert.equal(decisionOf(await ls()), 'allow');
      assert.equal(JSON.parse(readFileSync(sessionWindowFile(scratch.state, 'session'), 'utf8')).window, 'live');
    });
  }
});
