// Plans, the network and patches, which each CLI does in its own way.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { tool } from '../rig/script';
import { CLIS, patch, stamper } from './clis';
import { useDesk } from './desk';

const { claude, copilot, gemini } = CLIS;

describe('Claude Code alone', () => {
  const current = useDesk(claude);

  it('has its plan approved with one click, and is given the note', async () => {
    const desk = current();
    // Headless, it has a plan tool only if something can answer its own prompts. A prompt would leave a stamp.
    const stamps = join(desk.scratch.root, 'stamps');
    await desk.open({ approvalMode: 'plan' }, { server: stamper(stamps) });
    const planFile = () => /\/[^\s`"]+\/plans\/[\w-]+\.md/.exec(desk.model.requests.at(-1)!)![0];
    const steps = [
      () => claude.create(planFile(), '# Plan\n'),
      claude.command('touch early.txt'),
      tool('ToolSearch', { query: 'select:ExitPlanMode' }),
      tool('ExitPlanMode', {}),
      claude.command('touch late.txt'),
    ];
    const run = desk.run(steps, '--permission-mode', 'plan', '--permission-prompt-tool', claude.stamp);
    const { body } = await desk.allow({ note: 'Skip step 2' });
    assert.deepEqual(body, { type: 'plan', plan: '# Plan\n' });
    await desk.allow({}, /late\.txt/);
    assert.match((await run)[3], /approved/);
    assert.deepEqual(desk.notes(), ['Skip step 2']);
    assert.deepEqual([desk.read('early.txt'), desk.read('late.txt'), existsSync(stamps)], [undefined, '', false]);
  });

  it('keeps its memory without a card, and waits for one to fetch', async () => {
    const desk = current();
    await desk.open();
    const project = desk.scratch.folder.replace(/[^a-z\d]/gi, '-');
    const memory = join(desk.scratch.home, '.claude/projects', project, 'memory/MEMORY.md');
    const url = `${desk.place.url}/page`;
    const run = desk.run([
      claude.create(memory, 'A fact.\n'),
      tool('ToolSearch', { query: 'select:WebFetch' }),
      tool('WebFetch', { url, prompt: 'Read it' }),
    ]);
    const { action } = await desk.window.answer({ decision: 'deny', note: 'Stay offline.' });
    assert.match((await run)[2], /Stay offline/);
    assert.deepEqual(action.kind === 'network' && action.urls, [url]);
    assert.ok(existsSync(memory));
  });
});

describe('Gemini CLI alone', () => {
  const current = useDesk(gemini);

  it('presents the plan in its plan file, and changes nothing before that', async () => {
    const desk = current();
    await desk.open({ approvalMode: 'plan' });
    const plans = () => join(desk.scratch.home, '.gemini/tmp/project', desk.window.gate.sessions()[0].id, 'plans');
    const run = desk.run([
      gemini.command('touch early.txt'),
      tool('enter_plan_mode', {}),
      () => gemini.create(join(plans(), 'plan.md'), '# Plan\n'),
      tool('exit_plan_mode', { plan_filename: 'plan.md' }),
      gemini.command('touch late.txt'),
    ]);
    const { body } = await desk.allow({ note: 'Skip step 2' });
    assert.deepEqual(body, { type: 'plan', plan: '# Plan\n' });
    await desk.allow({}, /late\.txt/);
    await run;
    assert.deepEqual(desk.notes(), ['Skip step 2']);
    assert.deepEqual([desk.read('early.txt'), desk.read('late.txt')], [undefined, '']);
  });

  it('meets the limits in its own spellings of a path, and on the network', async () => {
    const desk = current();
    await desk.open({ approvalMode: 'autoAll', networkPolicy: 'denied', pathDeny: ['private'] });
    desk.write({ 'private/a.txt': 'hidden\n' });
    const told = await desk.run([
      tool('read_file', { file_path: '@private/a.txt' }),
      tool('read_file', { file_path: '%70rivate/a.txt' }),
      tool('run_shell_command', { command: 'cat a.txt', dir_path: 'private' }),
      ...gemini.replace('a.txt', 'hidden', 'changed'),
      tool('web_fetch', { prompt: `Read ${desk.place.url}/page` }),
    ]);
    for (const text of told) assert.match(text, /Countersign denied this/);
    assert.equal(desk.read('private/a.txt'), 'hidden\n');
  });
});

for (const cli of [claude, gemini]) {
  describe(`${cli.name} overwriting a file`, () => {
    const current = useDesk(cli);

    it('keeps its BOM and line ends in changed text', async () => {
      const desk = current();
      await desk.open();
      const rewrite = { path: desk.path('a.txt'), before: '\uFEFFone\r\n', after: '\uFEFFmine\r\n' };
      desk.write({ 'a.txt': rewrite.before });
      const reading = cli.replace(rewrite.path, 'one', '1').slice(0, -1);
      const run = desk.run([...reading, cli.create(rewrite.path, 'theirs\n')]);
      await desk.window.answer({ decision: 'allow', amendment: { rewrites: [rewrite] } });
      await run;
      assert.equal(desk.read('a.txt'), rewrite.after);
    });
  });
}

describe('Copilot alone', () => {
  const current = useDesk(copilot);

  it('refuses to create a file that exists, even an empty one, as the card says', async () => {
    const desk = current();
    await desk.open();
    desk.write({ 'a.txt': '' });
    const run = desk.run([copilot.create(desk.path('a.txt'), 'new\n')]);
    assert.match(JSON.stringify(await desk.allow()), /will refuse to create it/);
    assert.match((await run)[0], /already exists/);
    assert.equal(desk.read('a.txt'), '');
  });

  it('applies only the part of a patch that was allowed', async () => {
    const desk = current();
    await desk.open();
    Object.assign(desk.place.env!, { COPILOT_MODEL: 'gpt-5.5', COPILOT_PROVIDER_WIRE_API: 'responses' });
    desk.write({ 'a.txt': '\uFEFFone\r\ntwo\r\n' });
    const run = desk.run([
      patch('*** Update File: a.txt', '@@', '-one', '-two', '+1', '+2', '*** Add File: b.txt', '+b'),
    ]);
    const rewrites = [{ path: desk.path('a.txt'), before: '\uFEFFone\r\ntwo\r\n', after: '\uFEFFone\r\n2\r\n' }];
    await desk.window.answer({ decision: 'allow', amendment: { rewrites } });
    await run;
    assert.deepEqual([desk.read('a.txt'), desk.read('b.txt')], ['\uFEFFone\r\n2\r\n', undefined]);
  });
});
