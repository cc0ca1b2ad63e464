import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../../support/cli';
import { STOPPED_VERDICT } from '../../../src/gate/outcome';
import { logged, scratch, writeLog } from '../../support/history';

describe('countersign log and replay', () => {
  let home: string;
  let log: string;
  beforeEach(() => {
    home = scratch();
    log = join(home, '.countersign', 'log');
    mkdirSync(log, { recursive: true });
    copyFileSync(join(__dirname, '../../fixtures/log-v1.jsonl'), join(log, '2026-01-05-ab.jsonl'));
  });

  const run = (...args: string[]) => runCli(args, { cwd: home, env: { HOME: home, TZ: 'Asia/Tokyo' } });

  it('prints a table in local time, the newest last', async () => {
    assert.deepEqual(await run('log', '--limit', '2'), {
      status: 0,
      stdout: [
        'TIME                 AGENT        DECISION  BY      RULE            KIND     ACTION',
        '2026-01-05 19:01:00  Claude Code  allow     person  no-pattern      command  pnpm test',
        '2026-01-05 19:02:00  Claude Code  deny      policy  denied-command  command  git push\n',
      ].join('\n'),
      stderr: 'The latest 2 of 3; --limit shows more.\n',
    });
  });

  it('does not call a withdrawn or a stopped call denied', async () => {
    const card = logged('make', home, { answer: 'deny' });
    const verdict = { ...STOPPED_VERDICT, reasons: [...STOPPED_VERDICT.reasons] };
    writeLog(log, [
      { ...card, by: 'nobody' },
      { ...card, by: 'policy', verdict, time: card.time + 1 },
    ]);
    assert.match((await run('log')).stdout, /withdrawn +nobody .*\n.*stopped +person /);
    assert.doesNotMatch((await run('log', '--decision=deny')).stdout, /make/);
  });

  it('marks a command that ran confined', async () => {
    writeLog(log, [{ ...logged('make', home), sandboxed: true }]);
    assert.match(
      (await run('log', '--decision=allow')).stdout,
      /allow +person .*pnpm test\n.*confined +person .*make\n$/,
    );
  });

  it('filters, and prints JSON Lines with remarks kept apart', async () => {
    writeFileSync(join(log, '2026-01-06-ab.jsonl'), '{"version":1,');
    const { stdout, stderr } = await run(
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

  it('sends no control character to the terminal', async () => {
    const command = 'tool \x1b[2J\x9b\u202e\u{e0041}';
    writeLog(log, [{ ...logged(command, home), agent: 'a\rb' }]);
    const [table, json] = [(await run('log')).stdout, (await run('log', '--json', '--limit=1')).stdout];
    assert.match(table + json, /^[ -~\n…]+$/);
    assert.equal(JSON.parse(json).action.command, command);
  });

  it('says in one sentence why the log cannot be read', async () => {
    rmSync(log, { recursive: true });
    writeFileSync(log, '');
    const stderr = `countersign: ${log} cannot be read: a file is in the place of a folder.\n`;
    assert.deepEqual(await run('log'), { status: 2, stdout: '', stderr });
  });

  it('names a wrong option and what is expected', async () => {
    for (const [option, expected] of [
      ['--kind=x', /Expected one of read,/],
      ['--limit=0', /whole number/],
    ] as const) {
      const { status, stderr } = await run('log', option);
      assert.equal(status, 2);
      assert.match(stderr, expected);
    }
  });

  it('replays a settings file, and says that it is an estimate', async () => {
    writeFileSync(join(home, 'new.json'), '{ "countersign.allowedCommands": ["pnpm test", "git push"] }');
    const { status, stdout } = await run('replay', '--settings', 'new.json');
    assert.equal(status, 0);
    assert.match(
      stdout,
      /Cards saved: +1 of 1\nDenied calls that would now run: +1\n\n.*blocked +command +git push\n\nThis is an estimate/,
    );
    assert.equal(
      JSON.parse((await run('replay', '--settings', 'new.json', '--workspace', '.', '--json')).stdout).entries,
      0,
    );
  });

  it('replays several settings files as layers', async () => {
    writeFileSync(join(home, 'a.json'), '{ "countersign.deniedCommands": ["git push"] }');
    writeFileSync(join(home, 'b.json'), '{ "countersign.allowedCommands": ["pnpm test", "git push"] }');
    const { cardsSaved, denied } = JSON.parse(
      (await run('replay', '--settings=a.json', '--settings=b.json', '--json')).stdout,
    );
    assert.deepEqual([cardsSaved, denied], [1, []]);
  });

  it('searches for the words of every --search, and refuses a second value of any other option', async () => {
    assert.equal(JSON.parse((await run('log', '--json', '--search=pnpm', '--search=claude')).stdout).id, '2');
    for (const option of ['agent', 'decision', 'kind', 'limit']) {
      const { status, stderr } = await run('log', `--${option}=1`, `--${option}=2`);
      assert.deepEqual([status, stderr], [2, `countersign: --${option} takes one value, but got "1" and "2".\n`]);
    }
  });

  it('refuses to replay broken or missing settings', async () => {
    writeFileSync(join(home, 'new.json'), '{ "countersign.approvalMode": "sometimes" }');
    const results = [
      await run('replay'),
      await run('replay', '--settings=none.json'),
      await run('replay', '--settings=new.json'),
    ];
    assert.deepEqual(
      results.map(({ status, stdout }) => [status, stdout]),
      Array(3).fill([2, '']),
    );
  });
});
