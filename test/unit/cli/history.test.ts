import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { logged, scratch, writeLog } from '../../support/history';

describe('countersign log and replay', () => {
  const cli = join(scratch(), 'cli.js');
  let home: string;
  let log: string;
  before(() => {
    const entryPoints = [join(__dirname, '../../../src/cli.ts')];
    buildSync({ entryPoints, outfile: cli, bundle: true, platform: 'node', mainFields: ['module', 'main'] });
  });
  beforeEach(() => {
    home = scratch();
    log = join(home, '.countersign', 'log');
    mkdirSync(log, { recursive: true });
    copyFileSync(join(__dirname, '../../fixtures/log-v1.jsonl'), join(log, '2026-01-05-ab.jsonl'));
  });

  function run(...args: string[]) {
    const env = { HOME: home, USERPROFILE: home, TZ: 'Asia/Tokyo' };
    const { status, stdout, stderr } = spawnSync(process.execPath, [cli, ...args], {
      cwd: home,
      env,
      encoding: 'utf8',
    });
    return { status, stdout, stderr };
  }

  it('prints a table in local time, the newest last', () => {
    assert.deepEqual(run('log', '--limit', '2'), {
      status: 0,
      stdout: [
        'TIME                 AGENT        DECISION  BY      RULE            KIND     ACTION',
        '2026-01-05 19:01:00  Claude Code  allow     person  no-pattern      command  pnpm test',
        '2026-01-05 19:02:00  Claude Code  deny      policy  denied-command  command  git push\n',
      ].join('\n'),
      stderr: 'The latest 2 of 3; --limit shows more.\n',
    });
  });

  it('filters, and prints JSON Lines with remarks kept apart', () => {
    writeFileSync(join(log, '2026-01-06-ab.jsonl'), '{"version":1,');
    const { stdout, stderr } = run(
      'log',
      '--json',
      '--agent=claude code',
      '--kind=command',
      '--decision=ask',
      '--search=pnpm',
    );
    assert.equal(JSON.parse(stdout).id, '2');
    assert.match(stderr, /1 line with damage/);
  });

  it('sends no control character to the terminal', () => {
    const command = 'tool \x1b[2J\x9b\u202e\u{e0041}';
    writeLog(log, [{ ...logged(command, home), agent: 'a\rb' }]);
    const [table, json] = [run('log').stdout, run('log', '--json', '--limit=1').stdout];
    assert.match(table + json, /^[ -~\n…]+$/);
    assert.equal(JSON.parse(json).action.command, command);
  });

  it('names a wrong option and what is expected', () => {
    for (const [option, expected] of [
      ['--kind=x', /Expected one of read,/],
      ['--limit=0', /whole number/],
    ] as const) {
      const { status, stderr } = run('log', option);
      assert.equal(status, 2);
      assert.match(stderr, expected);
    }
  });

  it('replays a settings file, and says that it is an estimate', () => {
    writeFileSync(join(home, 'new.json'), '{ "countersign.allowedCommands": ["pnpm test", "git push"] }');
    const { status, stdout } = run('replay', '--settings', 'new.json');
    assert.equal(status, 0);
    assert.match(
      stdout,
      /Cards saved: +1 of 1\nDenied calls that would now run: +1\n\n.*blocked +command +git push\n\nThis is an estimate/,
    );
    assert.equal(JSON.parse(run('replay', '--settings', 'new.json', '--workspace', '.', '--json').stdout).entries, 0);
  });

  it('replays several settings files as layers', () => {
    writeFileSync(join(home, 'a.json'), '{ "countersign.deniedCommands": ["git push"] }');
    writeFileSync(join(home, 'b.json'), '{ "countersign.allowedCommands": ["pnpm test", "git push"] }');
    const { cardsSaved, denied } = JSON.parse(run('replay', '--settings=a.json', '--settings=b.json', '--json').stdout);
    assert.deepEqual([cardsSaved, denied], [1, []]);
  });

  it('searches for the words of every --search, and refuses a second value of any other option', () => {
    assert.equal(JSON.parse(run('log', '--json', '--search=pnpm', '--search=claude').stdout).id, '2');
    for (const option of ['agent', 'decision', 'kind', 'limit']) {
      const { status, stderr } = run('log', `--${option}=1`, `--${option}=2`);
      assert.deepEqual([status, stderr], [2, `countersign: --${option} takes one value, but got "1" and "2".\n`]);
    }
  });

  it('refuses to replay broken or missing settings', () => {
    writeFileSync(join(home, 'new.json'), '{ "countersign.approvalMode": "sometimes" }');
    const results = [run('replay'), run('replay', '--settings=none.json'), run('replay', '--settings=new.json')];
    assert.deepEqual(
      results.map(({ status, stdout }) => [status, stdout]),
      Array(3).fill([2, '']),
    );
  });
});
