// What must hold for every CLI. They run headless, where a second question from the CLI itself would be a refusal.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOOKED_EVENTS } from '../../src/agents/constants';
import { hookEntry, hookFiles, pluginOf } from '../../src/connect/agents';
import { launcherFile, writeLauncher } from '../../src/connect/launcher';
import { tool } from '../rig/script';
import { until } from '../rig/wait';
import { logEntries } from '../support/background';
import { INSTALLATION } from '../support/window';
import { CLIS, stamper } from './clis';
import { useDesk } from './desk';

for (const cli of Object.values(CLIS)) {
  describe(cli.name, () => {
    const current = useDesk(cli);

    it('has the log say whether each call succeeded', async () => {
      const desk = current();
      await desk.open({ approvalMode: 'autoAll' });
      const spoof = `printf 'Exit Code: 3\\nwith exit code 3>'`;
      await desk.run([
        cli.command(`${spoof}; echo; echo end`),
        cli.command('ls none'),
        cli.create(desk.path('a'), 'x\n'),
      ]);
      await desk.window.runtime.flush();
      const ended = (await logEntries(desk.scratch.state)).map(({ succeeded }) => succeeded);
      assert.deepEqual(ended, [true, false, true]);
    });

    it('does what is allowed, and is told of a denial and of a limit', async () => {
      const desk = current();
      await desk.open({ allowedCommands: ['touch listed.txt'] });
      desk.write({ 'a.txt': 'one\ntwo\n', '.env': 'KEY=hidden\n' });
      const run = desk.run([
        cli.create(desk.path('new.txt'), 'hello\n'),
        cli.command('touch denied.txt'),
        cli.command('cat .env'),
        cli.create(desk.path('denied too.txt'), 'no\n'),
        cli.command('touch listed.txt'),
        cli.command('touch asked.txt'),
        ...cli.replace(desk.path('a.txt'), 'two\n', '2\n'),
      ]);
      const first = await desk.window.answer();
      await desk.window.answer({ decision: 'deny', note: 'Use the other folder.' });
      await desk.window.answer({ decision: 'deny' });
      await desk.window.answer();
      await desk.window.answer();
      const told = await run;

      assert.equal(first.source.agent, cli.name);
      const created = { type: 'create', path: desk.path('new.txt'), content: 'hello\n' };
      assert.deepEqual(first.call.edits, [{ ...created, ...cli.overwriting }]);
      assert.deepEqual(
        ['new.txt', 'denied.txt', 'denied too.txt', 'listed.txt', 'asked.txt', 'a.txt'].map((name) => desk.read(name)),
        ['hello\n', undefined, undefined, '', '', 'one\n2\n'],
      );
      assert.match(told[1], /Use the other folder/);
      assert.match(told[2], /Countersign denied this.*\.env/);
      assert.doesNotMatch(desk.model.requests.join(), /KEY=hidden/);
      assert.deepEqual(desk.decisions(), [
        'write allow person',
        'command deny person',
        'command deny policy',
        'write deny person',
        'command allow policy',
        'command allow person',
        'replace allow person',
      ]);
      const [session, ...others] = desk.window.gate.sessions();
      assert.deepEqual([desk.window.gate.status(session), others], ['idle', []]);
    });

    it('gates a named child under its parent, and keeps it in the workspace', async () => {
      const desk = current();
      await desk.open({}, { home: cli.named('scout') });
      const outside = join(desk.scratch.root, 'outside.txt');
      const steps = [cli.command('touch child.txt'), cli.command(`touch ${outside}`), ...cli.childEnd];
      const childTold = desk.model.teach('Scout the folder', steps);
      const run = desk.run(cli.child('Scout the folder', 'scout'));
      const { action } = await desk.window.answer();
      assert.deepEqual(action.kind === 'child' && [action.task, action.childName], ['Scout the folder', 'scout']);

      assert.equal((await desk.window.card()).action.agentName, 'scout');
      const [session, ...others] = desk.window.gate.sessions();
      assert.deepEqual([session.children.running.map(({ task }) => task), others], [['Scout the folder'], []]);
      await desk.window.answer();
      await run;

      assert.deepEqual([desk.read('child.txt'), existsSync(outside)], ['', false]);
      assert.match(childTold[1], /Countersign denied this.*scout/);
      assert.deepEqual(session.children.running, []);
      assert.equal(session.steps, desk.window.records.length, 'no prompt restarted the count');
    });

    it('pauses at the step limit, goes on at Resume and ends at Stop', async () => {
      const desk = current();
      await desk.open({ approvalMode: 'autoAll', stepLimit: 2 });
      const names = ['1', '2', '3', '4', '5', '6'];
      const made = () => names.filter((name) => desk.read(name) !== undefined);
      const paused = () => until('a pause', () => desk.window.gate.sessions().find(({ hold }) => hold === 'paused'));
      const run = desk.run(names.map((name) => cli.command(`touch ${name}`)));

      const { id } = await paused();
      assert.deepEqual(made(), ['1', '2']);
      desk.window.gate.resume(id);
      await paused();
      desk.window.gate.stop(id);
      const told = await run;

      assert.deepEqual(made(), ['1', '2', '3', '4']);
      for (const text of told.slice(4)) assert.match(text, /stopped this run/);
    });

    it('runs a corrected command and changed text, and tells the model', async () => {
      const desk = current();
      await desk.open();
      const before = '\uFEFFone\r\ntwo\r\nthree\r\nfour\r\n';
      const after = '\uFEFF1 $&\r\ntwo\r\nthree\r\nfour\r\n';
      desk.write({ 'a.txt': before });
      const run = desk.run([
        cli.command('touch original.txt'),
        cli.create(desk.path('new.txt'), 'theirs\n'),
        ...cli.replace(desk.path('a.txt'), 'two\nthree\n', '2\n3\n'),
      ]);
      for (const amendment of [
        { command: 'touch corrected.txt' },
        { rewrites: [{ path: desk.path('new.txt'), before: undefined, after: 'mine\n' }] },
        { rewrites: [{ path: desk.path('a.txt'), before, after }] },
      ]) {
        await desk.window.answer({ decision: 'allow', amendment });
      }
      const told = await run;

      assert.deepEqual(
        ['original.txt', 'corrected.txt', 'new.txt', 'a.txt'].map((name) => desk.read(name)),
        [undefined, '', 'mine\n', after],
        told.join('\n'),
      );
      assert.match(desk.model.requests.at(-1)!, /This ran instead: touch corrected\.txt/);
      assert.match(desk.model.requests.at(-1)!, /changed your edit[^"]*a\.txt/);
    });

    it("gates an MCP server's tool", async () => {
      const desk = current();
      const stamps = join(desk.scratch.root, 'stamps');
      await desk.open({}, { server: stamper(stamps) });
      const run = desk.run(['denied', 'allowed'].map((text) => tool(cli.stamp, { text })));
      assert.match((await desk.window.answer({ decision: 'deny' })).call.detail!, /denied/);
      await desk.window.answer();
      const told = await run;
      assert.match(told[1], /Stamped/);
      assert.equal(readFileSync(stamps, 'utf8'), 'allowed\n');
      assert.deepEqual(desk.decisions(), ['mcp deny person', 'mcp allow person']);
    });

    it('meets the limits with no window', async () => {
      const desk = current();
      await desk.open(null);
      desk.write({ '.vscode/settings.json': '{ "countersign.deniedCommands": ["touch"] }' });
      const [told] = await desk.run([cli.command('touch denied.txt')]);
      assert.match(told, /Countersign denied this.*touch/);
      assert.equal(desk.read('denied.txt'), undefined);
    });

    it('is gated by the entries that Windows would share with it', async () => {
      const desk = current();
      await desk.open({ deniedCommands: ['touch'] });
      const entries = HOOKED_EVENTS[cli.id].map((event) => [event, [hookEntry(cli.id, event, 'portable')]]);
      const [file] = hookFiles(cli.id, desk.scratch);
      // A plugin is the same on every system.
      if (!pluginOf(cli.id))
        writeFileSync(
          file,
          JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), hooks: Object.fromEntries(entries) }),
        );
      assert.match((await desk.run([cli.command('touch denied.txt')]))[0], /Countersign denied this.*touch/);
      rmSync(launcherFile(desk.scratch.home));
      assert.doesNotMatch((await desk.run([cli.command('echo passed')]))[0], /hook|Countersign/i);
    });

    it('is blocked when the hook cannot start', async () => {
      const desk = current();
      await desk.open({ approvalMode: 'autoAll' });
      writeLauncher(desk.scratch.home, { ...INSTALLATION, runtime: join(desk.scratch.root, 'missing') });
      const [told] = await desk.run([cli.command('touch slipped.txt')]);
      assert.match(told, /Countersign|hook exited with code 2/);
      assert.equal(desk.read('slipped.txt'), undefined);
    });
  });
}
