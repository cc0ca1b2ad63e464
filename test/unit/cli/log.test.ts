import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { marked } from 'marked';
import { logFolder } from '../../../src/history/segments';
import { create, read, terminal } from '../../rig/script';
import { eventually } from '../../rig/wait';
import { runCli } from '../../support/cli';
import { logged, writeLog } from '../../support/history';
import { useRuntime } from '../runtime/harness';
import { useCli } from './built';

describe('countersign log, by time and session', () => {
  // The runtime would otherwise prune the entries of fixed dates, some time after it starts.
  const app = useRuntime({ approvalMode: 'autoAll', snapshots: true, askCommands: ['git push'], logDays: 100_000 });
  const cli = useCli(app);
  const log = (...args: string[]) =>
    runCli(['log', ...args], { cwd: app.scratch.folder, env: { HOME: app.scratch.home, TZ: 'Asia/Tokyo' } });
  const write = (entries: object[]) =>
    writeLog(
      logFolder(app.scratch.state),
      entries.map((each) => ({ ...logged('make', app.scratch.folder), ...each })),
    );
  const ids = async (...args: string[]) => (await log('--json', ...args)).stdout.match(/(?<="id":")\w+/g)?.join('');

  it('takes days and times in the local zone, and includes both ends', async () => {
    const times = ['04T23:59:59', '05T00:00:00', '05T14:30:59', '05T23:59:59.999', '06T00:00:00'];
    write(times.map((time, id) => ({ id: `${id}`, time: Date.parse(`2026-01-${time}+09:00`) })));
    write([{ id: '5', time: Date.now() - 3_600_000 }]);
    assert.equal(await ids('--since=2026-01-05', '--until=2026-01-05'), '123');
    assert.equal(await ids('--until=2026-01-05 14:30'), '012');
    assert.equal(await ids('--since=2026-01-05T05:30:59Z', '--until=2h'), '234');
    assert.equal(await ids('--since=61m'), '5');
    assert.equal(await ids('--since=59m'), undefined);
  });

  it('puts each action on a line of its own in a narrow terminal, but not in a pipe', async () => {
    write([{ action: { kind: 'command', command: 'make \x1b[2J all of the shop' } }]);
    const narrow = await cli.open('log');
    await narrow.exited;
    assert.match(
      narrow.screen,
      /^TIME .* RULE\n {2}KIND +ACTION\n.*\n {2}command {2}make \\u\{1b\}\[2J all of the shop$/,
    );
    assert.match((await log()).stdout, /^TIME .* KIND +ACTION\n.* command {2}make .* shop\n$/);
  });

  it('takes a whole session ID, or a start that only one has', async () => {
    write(['ab', 'abc', 'abd1'].map((session, id) => ({ session, id: `${id}` })));
    assert.deepEqual(
      [await ids('--session=ab'), await ids('--session=abd'), await ids('--session=x')],
      ['0', '2', undefined],
    );
    assert.match((await log('--session=a')).stderr, /"a" is the start of 3 IDs/);
  });

  for (const [args, expected] of [
    [['--since=yesterday'], /--since is "yesterday". Expected a day/],
    [['--until=2026-02-30'], /--until is "2026-02-30"/],
    [['--until=2026-13-01 25:00'], /--until is/],
    [['--since=1h', '--until=2h'], /--since is later than --until/],
    [['--session='], /--session is empty/],
    [['--summary', '--decision=allow'], /cannot be combined with --decision/],
    [['--summary'], /No session in the log matches here/],
    [['--summary', '--session=x'], /No entry of a session "x"/],
  ] as const) {
    it(`refuses ${args.join(' ')}`, async () => {
      const { status, stdout, stderr } = await log(...args);
      assert.deepEqual([status, stdout], [2, '']);
      assert.match(stderr, expected);
    });
  }

  it("summarises this project's latest session, with the files that its commands changed", async () => {
    app.write({ 'old.txt': 'old\n' });
    app.git('init', '--initial-branch=cart');
    write([{ session: 'earlier', time: 1 }]);
    await app.run(create('src/a.ts', 'a\n'), () => app.write({ 'src/a.ts': 'a\n' }));
    await app.run(terminal('make tidy'), () => rmSync(app.path('old.txt')));
    await app.decisions(read('src/a.ts'), read('.env'), terminal('git push'), terminal('git push'));
    await app.window.runtime.flush();
    const action = { kind: 'command', command: 'make', cwd: '/elsewhere' };
    write([{ session: 'later', folder: '/elsewhere', action }]);
    await eventually(async () => {
      const { stdout } = await cli.run('log --summary');
      assert.deepEqual(
        stdout
          .replace(/\d{4}-[\d-]+ [\d:]+/g, 'TIME')
          .split('\n')
          .filter(Boolean)
          .slice(0, -1),
        [
          '## Session `session`',
          '`VS Code` on `cart`, TIME to TIME UTC. 6 calls: 2 asked, 3 denied, 0 reported as failed.',
          '### Files changed',
          '- `src/a.ts`: edited',
          '- `old.txt`: changed by a command',
          '### Commands and tools',
          '- `make tidy`: allowed',
          '### Asked',
          '- `git push`: denied 2 times',
          '### Denied',
          '- read `.env`: by the rule `path-deny`',
          '- `git push`: by the person 2 times',
        ],
      );
    });
  });

  it("keeps agents' text as text, and fits a pull request", async () => {
    const texts = ['` <img src=x> `', 'a\n\n# [b](https://example.com) @team', '``` **c** `` \\', '', '</code>\r| d |'];
    const many = Array.from({ length: 300 }, (_, at) => `${at}${'`'.repeat(at % 2 ? 400 : 1)}${'x'.repeat(400)}`);
    const entries = [...texts, ...many].flatMap((text) =>
      ['allow', 'deny'].flatMap((decision) => [
        { decision, branch: text, action: { kind: 'command', command: text } },
        { decision, action: { kind: 'write', paths: [text] } },
      ]),
    );
    write(entries.map((each) => ({ ...each, agent: texts[0], session: texts[1] })));
    const { stdout } = await log('--summary');
    const outsideCode = marked(stdout, { async: false }).replace(/<code>.*?<\/code>/g, '');
    assert.deepEqual([...new Set(outsideCode.match(/(?<=<)\w+/g))], ['h2', 'p', 'h3', 'ul', 'li']);
    assert.doesNotMatch(outsideCode, /img|team|example|[`*|]/);
    assert.match(stdout, /- and \d+ more/);
    // GitHub takes a longer run for plain text, and what follows it for Markdown.
    assert.doesNotMatch(stdout, /^- (\w+ )?`{81}/m);
    assert.ok(stdout.length < 65_536, `${stdout.length}`);
  });
});
