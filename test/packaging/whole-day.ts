// `whole-day.ts BIN`: the README's day in a terminal, with the `countersign` that is installed in BIN.
// A shell, `countersign watch` and the real Claude Code each run in a pseudo-terminal. Only the model is scripted.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { claudeAfterFirstStart, CLIS } from '../agents/clis';
import { Model, type Step } from '../agents/model';
import { environmentOf, programOf } from '../agents/start';
import { writeFiles } from '../rig/files';
import { KEYS, Terminal } from '../rig/terminal';
import { until } from '../rig/wait';
import { backgroundProcesses, endBackground } from '../support/background';
import { press } from '../support/watch';
import { Scratch } from '../support/window';

const { claude } = CLIS;
const PROMPT = 'Tidy the shop';
const SCREENS = join(__dirname, '../../test-output/whole-day');
const TIDY = `const fs = require('fs');
fs.rmSync('notes.txt');
try { fs.readFileSync('.env'); console.log('secret read'); } catch { console.log('secret hidden'); }`;

const scratch = new Scratch();
const model = new Model();
const terminals: Terminal[] = [];
const path = (name: string) => join(scratch.folder, name);
const keep = (name: string, text: string) => writeFileSync(join(SCREENS, `${name}.txt`), `${text}\n`);

async function day(bin: string): Promise<void> {
  const { home, folder, state } = scratch;
  const base = environmentOf(claude, { home, folder, url: await model.start() });
  const env = { ...base, HOME: home, PATH: [bin, dirname(programOf(claude)), base.PATH].join(':') };
  const open = async (...command: string[]) => {
    terminals.push(await Terminal.open(command, { cwd: folder, env }));
    return terminals.at(-1)!;
  };
  /** Runs a command to its end, and answers each question with yes. */
  async function run(words: string, ...questions: string[]): Promise<string> {
    const terminal = await open('countersign', ...words.split(' '));
    for (const question of questions) {
      await terminal.shows(question);
      terminal.type(`y${KEYS.enter}`);
    }
    assert.equal(await terminal.exited, 0, terminal.text);
    keep(words.replace(/ \w{8}$/, ' ID'), terminal.text);
    return terminal.text;
  }

  // A machine that has never had the editor.
  rmSync(state, { recursive: true });
  mkdirSync(SCREENS, { recursive: true });
  writeFiles(folder, { 'package.json': { scripts: { test: 'node --test' } }, 'tidy.js': TIDY, 'notes.txt': 'Mine\n' });
  writeFiles(folder, { '.env': 'KEY=1\n', '.gitignore': '.env\n' });
  execFileSync('git', ['init', '--quiet'], { cwd: folder, env });
  writeFiles(home, claudeAfterFirstStart(folder));

  await run('connect', 'Connect Claude Code?', 'Apply the whole policy');
  await run('init --yes');
  assert.match(await run('status'), /Claude Code +Gated/);

  // With watch open, a script runs confined with no card, and a push waits for one.
  const watch = await open('countersign', 'watch');
  await watch.shows('Sandbox on');
  const morning: Step[] = [claude.command('node tidy.js'), claude.command('git push origin main')];
  let told = model.teach(PROMPT, morning);
  const agent = await open('claude', '--permission-mode', 'default', PROMPT);
  await press(watch, 'm', '│ git push origin main');
  keep('watch card', watch.screen);
  watch.type(`Not before the review${KEYS.enter}`);
  await press(watch, 'n', 'Not before the review');
  await agent.shows('Done.');
  assert.match(told[0], /secret hidden/);
  assert.match(told[1], /The person denied this.*Not before the review/s);
  assert.equal(existsSync(path('notes.txt')), false);
  await press(watch, 'q', /node tidy\.js.*can undo/);
  assert.equal(await watch.exited, 0);

  // With it closed, the same session goes on, and Claude Code's own prompt asks.
  told = model.teach(PROMPT, [...morning, claude.command('touch later.txt'), claude.command('git push origin next')]);
  agent.paste('Go on');
  await agent.shows('Go on');
  agent.type(KEYS.enter);
  await agent.shows('git push origin next', 'Do you want to proceed?');
  keep('agent prompt', agent.screen);
  assert.ok(existsSync(path('later.txt')));
  // The prompt takes no key in its first moment.
  assert.match(await until('the push', () => told[3] ?? agent.type(KEYS.enter)), /src refspec next does not match/);

  const [, id] = /(\w{8}) .*node tidy\.js/.exec(await run('undo --list'))!;
  await run(`undo ${id}`, 'Restore');
  assert.deepEqual([readFileSync(path('notes.txt'), 'utf8'), existsSync(path('later.txt'))], ['Mine\n', true]);

  const log = await run('log');
  for (const command of ['node tidy.js', 'git push origin main', 'touch later.txt', 'git push origin next'])
    assert.equal(log.split(command).length, 2, log);

  assert.equal(backgroundProcesses(state).length, 1);
  await run('disconnect');
  await until('the background runtime to end', () => backgroundProcesses(state).length === 0);
  assert.equal(existsSync(join(home, '.claude/settings.json')), false);
}

day(process.argv[2])
  .catch((error) => {
    console.error(error);
    process.exitCode = 1;
  })
  .finally(async () => {
    await Promise.all(terminals.map((terminal) => terminal.close()));
    model.stop();
    await endBackground(scratch.state);
    await scratch.remove();
  });
