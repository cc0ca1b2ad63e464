import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../../src/connect/connect';
import { causeOf, healthOf } from '../../src/connect/health';
import { launcherFile, writeLauncher } from '../../src/connect/launcher';
import { writeFiles } from '../rig/files';
import { tool } from '../rig/script';
import { INSTALLATION } from '../support/window';
import { CLIS } from './clis';
import { PROMPT, useDesk, type Desk } from './desk';
import type { Step } from './model';
import { codexServer, trustCodexHooks } from './start';

const { codex } = CLIS;
const leaving = (cmd: string) =>
  tool('exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'It is elsewhere.' });

/** Runs a turn in which Codex can ask the person itself, and fails if it does. */
async function converse(desk: Desk, approvalPolicy: string, steps: Step[]): Promise<string[]> {
  const told = desk.model.teach(PROMPT, steps);
  const server = desk.own(await codexServer(desk.place));
  const options = { cwd: desk.scratch.folder, approvalPolicy, sandbox: 'workspace-write' };
  const { thread } = await server.ask('thread/start', options);
  await server.ask('turn/start', { threadId: thread.id, input: [{ type: 'text', text: PROMPT }] });
  for (let message = await server.next(); message.method !== 'turn/completed'; message = await server.next()) {
    assert.equal(message.id, undefined, `Codex asked again: ${message.method}`);
  }
  return told;
}

describe('Codex alone', () => {
  const current = useDesk(codex);

  it('runs no call whose launcher is killed', async () => {
    const desk = current();
    await desk.open({ approvalMode: 'autoAll' });
    writeFileSync(launcherFile(desk.scratch.home), 'kill -9 $$');
    await desk.run([codex.command('touch slipped.txt')]);
    assert.equal(desk.read('slipped.txt'), undefined);
  });

  it('is gated by the entries of release 0.1.0, and needs trust again once they are brought up to date', async () => {
    const desk = current();
    await desk.open({ deniedCommands: ['touch'] });
    const { home } = desk.scratch;
    const health = () => healthOf('codex', { ...desk.scratch, folders: [] }, {});
    const trust = async () => {
      writeFiles(home, codex.files(desk.place.url));
      await trustCodexHooks(desk.place);
    };
    cpSync(join(__dirname, '../fixtures/connect/hooks-1-codex.json'), join(home, '.codex/hooks.json'));
    await trust();
    assert.match((await desk.run([codex.command('touch a')]))[0], /Countersign denied/);
    assert.match(JSON.stringify(health()), /"connected".*if its hook is killed/);
    writeFileSync(launcherFile(home), 'kill -9 $$');
    await desk.run([codex.command('touch slipped.txt')]);
    assert.equal(desk.read('slipped.txt'), '');
    writeLauncher(home, INSTALLATION);

    connect('codex', desk.scratch);
    assert.match(JSON.stringify(health()), /"broken".*until you trust it/);
    await trust();
    assert.deepEqual(health(), { status: 'connected' });
  });

  it('leaves its sandbox on one click on a card that says so, and never by the mode', async () => {
    const desk = current();
    await desk.open({ approvalMode: 'autoAll' });
    const outside = (name: string) => join(desk.scratch.root, name);
    writeFileSync(outside('kept'), '');
    desk.write({ 'removed.txt': '' });
    const run = converse(desk, 'on-request', [
      codex.command('rm -f removed.txt ../kept'),
      leaving('touch ../denied'),
      leaving('touch ../original'),
      codex.create(outside('patched'), 'x\n'),
    ]);
    const cards = [
      await desk.window.answer({ decision: 'deny' }),
      await desk.window.answer({ decision: 'allow', amendment: { command: 'touch ../corrected' } }),
      await desk.window.answer(),
    ];
    await run;

    for (const { verdict } of cards) assert.match(verdict.reasons[0].message, /outside the agent's sandbox/);
    assert.equal(desk.read('removed.txt'), undefined);
    const names = ['kept', 'denied', 'original', 'corrected', 'patched'];
    assert.deepEqual(
      names.filter((name) => existsSync(outside(name))),
      ['kept', 'corrected', 'patched'],
    );
    assert.equal(desk.window.gate.sessions()[0].steps, 4);
  });

  it('needs a person for an approval under its "untrusted" policy', async () => {
    const desk = current();
    await desk.open({ approvalMode: 'autoAll' });
    const run = converse(desk, 'untrusted', [codex.command('touch denied'), codex.command('touch allowed no/folder')]);
    await desk.window.answer({ decision: 'deny', note: 'Stay inside.' });
    await desk.allow({ note: 'Only this once' });
    assert.match((await run)[0], /Stay inside/);
    assert.deepEqual(desk.notes(), ['Only this once']);
    assert.deepEqual([desk.read('denied'), desk.read('allowed')], [undefined, '']);
  });

  it('gates each call of a script, as its newer models make them', async () => {
    const desk = current();
    await desk.open({ allowedCommands: ['touch'] });
    const script = (options: string) => tool('exec', { freeform: `text(await tools.exec_command({ ${options} }))` });
    const run = desk.run(
      [script('cmd: "touch listed"'), script('cmd: "touch typed", tty: true')],
      '-m',
      'gpt-6.3-astra',
    );
    await desk.window.answer({ decision: 'deny' });
    await run;
    assert.deepEqual([desk.read('listed'), desk.read('typed')], ['', undefined]);
  });

  it('is judged in its workdir, with one card for a patch in a command, and a person for a terminal', async () => {
    const desk = current();
    await desk.open({ allowedCommands: ['cat'] });
    assert.equal(causeOf('codex', { ...desk.scratch, folders: [] }), undefined);
    mkdirSync(desk.path('sub'));
    desk.write({ 'secrets/key': 'hidden' });
    const run = desk.run([
      tool('exec_command', { cmd: 'cat key', workdir: 'secrets' }),
      codex.command("cd sub && apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a.txt\n+x\n*** End Patch\nEOF"),
      tool('exec_command', { cmd: 'cat', tty: true }),
    ]);
    await desk.window.answer();
    const { verdict } = await desk.window.answer({ decision: 'deny' });
    const told = await run;

    assert.match(told[0], /Countersign denied this/);
    assert.match(verdict.reasons[0].message, /keeps a terminal open/);
    assert.equal(desk.read('sub/a.txt'), 'x\n');
    assert.deepEqual(desk.decisions(), ['command deny policy', 'write allow person', 'command deny person']);
  });
});
