// What is particular to OpenCode and its plugin.
import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launcherFile } from '../../src/connect/launcher';
import { tool } from '../rig/script';
import { until } from '../rig/wait';
import { CLIS, patch } from './clis';
import { PROMPT, useDesk, type Desk } from './desk';
import type { Step } from './model';
import { start } from './start';

const { opencode } = CLIS;

/** OpenCode's server, which its interactive screen talks to. There its own questions wait for an answer. */
async function converse(desk: Desk, steps: Step[]) {
  const told = desk.model.teach(PROMPT, steps);
  const server = desk.own(start(opencode, ['serve', '--hostname', '127.0.0.1', '--port', '0'], desk.place));
  let printed = '';
  server.process.stdout.on('data', (data) => (printed += data));
  const url = await until('its address', () => /http:\/\/127\.0\.0\.1:\d+(?=\s)/.exec(printed)?.[0]);
  const post = (path: string, body = {}) =>
    fetch(url + path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });
  const { id } = (await (await post('/session')).json()) as { id: string };
  await post(`/session/${id}/prompt_async`, { parts: [{ type: 'text', text: PROMPT }] });
  const questions = async () => (await (await fetch(`${url}/permission`)).json()) as { permission: string }[];
  return { told, questions, interrupt: () => post(`/session/${id}/abort`) };
}

describe('OpenCode alone', () => {
  const current = useDesk(opencode);

  it('does not ask again after a card, but keeps its own question about a read that got none', async () => {
    const desk = current();
    await desk.open();
    const outside = join(desk.scratch.root, 'outside.txt');
    const steps = [opencode.create(outside, 'hello\n'), tool('read', { filePath: outside })];
    const { told, questions } = await converse(desk, steps);
    await desk.window.answer();
    await until('the result', () => told[0]);
    assert.equal(existsSync(outside), true);
    const { permission } = await until('its own question', async () => (await questions())[0]);
    assert.deepEqual([permission, told.length], ['external_directory', 1]);
  });

  it('withdraws its card when the person interrupts it', async () => {
    const desk = current();
    await desk.open();
    const { interrupt } = await converse(desk, [opencode.command('touch late.txt')]);
    await desk.window.card();
    await interrupt();
    await until('the card to go', () => desk.window.gate.cards().length === 0);
    assert.equal(desk.read('late.txt'), undefined);
  });

  it('shows no denied file through a workdir, a search of its neighbour or the task of a child', async () => {
    const desk = current();
    await desk.open({ approvalMode: 'autoAll', pathDeny: ['src/keys.txt'] });
    desk.write({ 'src/keys.txt': 'KEY=hidden\n', 'src/a.ts': 'KEY=plain\n' });
    desk.model.teach('Sum up', []);
    const run = desk.run([
      tool('bash', { command: 'cat keys.txt', workdir: 'src' }),
      tool('grep', { pattern: 'KEY', path: 'src/a.ts' }),
      ...opencode.child('Sum up @src/keys.txt'),
      ...opencode.child('Sum up @src/a.ts'),
    ]);
    await desk.window.answer({ decision: 'deny' });
    const told = await run;
    for (const text of [told[0], told[2]]) assert.match(text, /Countersign denied this.*keys\.txt/);
    assert.match(desk.model.requests.join(), /KEY=plain/);
    assert.doesNotMatch(desk.model.requests.join(), /KEY=hidden/);
    assert.deepEqual(desk.window.gate.sessions()[0].children.running, []);
  });

  it('shows no denied file by a path that starts with a space, which it keeps', async () => {
    const desk = current();
    await desk.open({ approvalMode: 'autoAll', pathDeny: ['src/keys.txt'] });
    desk.write({ 'src/keys.txt': 'KEY=hidden\n' });
    const [told] = await desk.run([tool('read', { filePath: ' /../src/keys.txt' })]);
    assert.match(told, /Countersign denied this.*white space/);
  });

  it('cannot give a task to its own session, where it would restart the count of steps', async () => {
    const desk = current();
    await desk.open({ approvalMode: 'autoAll' });
    const resume = () => {
      const task_id = desk.window.gate.sessions()[0].id;
      return tool('task', { description: 'Again', prompt: 'Go on', subagent_type: 'general', task_id });
    };
    assert.match((await desk.run([opencode.command('true'), resume]))[1], /not that of a child/);
  });

  it("takes a changed patch from OpenAI's models", async () => {
    const desk = current();
    await desk.open();
    desk.write({ 'a.txt': 'one\ntwo\n' });
    const patchText = patch('*** Update File: a.txt', '@@', '-two', '+2').input.freeform;
    const run = desk.run([tool('apply_patch', { patchText })], '-m', 'scripted/gpt-5.5');
    const rewrites = [{ path: desk.path('a.txt'), before: 'one\ntwo\n', after: 'one\nmine\n' }];
    await desk.window.answer({ decision: 'allow', amendment: { rewrites } });
    await run;
    assert.equal(desk.read('a.txt'), 'one\nmine\n');
  });

  it("is blocked when the hook is killed or garbles its reply, beside a project's plugin of the same name", async () => {
    const desk = current();
    await desk.open({ approvalMode: 'autoAll' });
    desk.write({ '.opencode/plugins/countersign.js': 'export const Countersign = async () => ({});' });
    const faults = { killed: 'kill -9 $$', garbled: 'echo {', failed: 'exit 1', undecided: 'echo {}' };
    const cases = Object.entries(faults).map(([name, fault]) => `*${name}.txt*) ${fault} ;;`);
    writeFileSync(launcherFile(desk.scratch.home), `case $(cat) in ${cases.join(' ')} esac`);
    const names = Object.keys(faults).map((name) => `${name}.txt`);
    const told = await desk.run(names.map((name) => opencode.command(`touch ${name}`)));
    for (const text of told) assert.match(text, /Countersign denied this call/);
    for (const name of names) assert.equal(desk.read(name), undefined);
  });
});
