import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { resultOf } from '../../src/history/result';
import { writeFiles } from '../rig/files';
import { KEYS, Terminal } from '../rig/terminal';
import { until } from '../rig/wait';
import { endBackground, logEntries } from '../support/background';
import { settingsText } from '../support/watch';
import { claudeAfterFirstStart, CLIS, type Cli } from './clis';
import { PROMPT, useDesk, type Desk } from './desk';
import { environmentOf, programOf } from './start';

const onLinux = process.platform === 'linux' ? describe : describe.skip;
const SCRIPT = `fs = require('fs'); fs.writeFileSync('made.txt', '');
try { fs.writeFileSync(process.env.HOME + '/escaped', ''); } catch {}`;

/** With their own prompts and sandboxes as a person has them, and with the flags that answer those prompts. */
const AGENTS: { cli: Cli; permitting?: string[] }[] = [
  { cli: CLIS.claude },
  { cli: CLIS.copilot, permitting: ['--allow-all-tools', '--allow-all-paths'] },
  { cli: { ...CLIS.gemini, args: (prompt) => ['-m', 'gemini-2.5-flash', '--yolo', '-p', prompt] }, permitting: [] },
  { cli: { ...CLIS.codex, args: (prompt) => ['exec', '-s', 'danger-full-access', prompt] }, permitting: [] },
  { cli: CLIS.opencode, permitting: [] },
];

async function open(desk: Desk, settings: object): Promise<void> {
  const home = { '.countersign/settings.json': settingsText({ withoutWindow: 'policy', sandbox: true, ...settings }) };
  desk.write({ 'script.js': SCRIPT });
  await desk.open(null, { home });
}

const effects = (desk: Desk) => [desk.read('made.txt') !== undefined, existsSync(join(desk.scratch.home, 'escaped'))];
const logOf = async (desk: Desk) =>
  (await logEntries(desk.scratch.state)).map(
    (entry) => `${entry.action.kind} ${resultOf(entry)}${entry.sandboxed ? ' confined' : ''}`,
  );

onLinux('the whole policy with no window', () => {
  for (const { cli, permitting } of AGENTS) {
    describe(`with ${cli.name}`, () => {
      afterEach(() => endBackground(current().scratch.state));
      const current = useDesk(cli);

      it('confines an unlisted script with no prompt, and refuses an unknown host', async () => {
        const desk = current();
        let requests = 0;
        const server = createServer((_, response) => response.end(String(++requests))).unref();
        await once(server.listen(0, '127.0.0.1'), 'listening');
        await open(desk, { approvalMode: 'autoEdits', allowSandboxedCommands: true });
        const port = (server.address() as AddressInfo).port;
        desk.write({ 'fetch.js': `fetch('http://127.0.0.1:${port}').catch(() => process.exit(1));` });
        await desk.run([cli.command('node script.js'), cli.command('node fetch.js')]);
        server.close();
        assert.deepEqual([...effects(desk), requests], [true, false, 0]);
        assert.deepEqual((await logOf(desk)).sort(), [
          'command automatic confined',
          'command automatic confined',
          'network blocked',
        ]);
      });

      if (permitting) {
        it('keeps a command confined that it leaves to the agent', async () => {
          const desk = current();
          await open(desk, {});
          await desk.run([cli.command('node script.js')], ...permitting);
          assert.deepEqual(effects(desk), [true, false]);
          assert.deepEqual(await logOf(desk), ['command left confined']);
        });
      }

      if (cli.id === 'copilot') {
        it('runs nothing that it leaves to the agent, if the agent does not permit it', async () => {
          const desk = current();
          await open(desk, {});
          await desk.run([cli.command('node script.js')]);
          assert.deepEqual(effects(desk), [false, false]);
        });
      }

      if (cli.id === 'claude') {
        it("runs a command confined once the person has answered Claude Code's own prompt", async () => {
          const desk = current();
          await open(desk, {});
          const { home, folder } = desk.scratch;
          writeFiles(home, claudeAfterFirstStart(folder));
          const told = desk.model.teach(PROMPT, [cli.command('node script.js')]);
          const env = { ...environmentOf(cli, desk.place), HOME: home };
          const agent = await Terminal.open([programOf(cli), '--permission-mode', 'default', PROMPT], {
            cwd: folder,
            env,
          });
          try {
            await agent.shows('node script.js', 'Do you want to proceed?');
            assert.deepEqual(effects(desk), [false, false]);
            await until('the result', () => (agent.type(KEYS.enter), told.length));
            assert.deepEqual(effects(desk), [true, false]);
          } finally {
            await agent.close();
          }
        });
      }
    });
  }
});
