import assert from 'node:assert/strict';
import { STOPPED_VERDICT } from '../../../src/gate/outcome';
import { pastCalls } from '../../../src/history/calls';
import type { LogEntry } from '../../../src/history/entry';
import { entryOf } from '../../../src/history/redact';
import { latestSubjects, replay } from '../../../src/history/replay';
import { busyHistory, logged, PARSED, recordOf, rulesFor, scratch } from '../../support/history';

describe('replay', () => {
  const folder = scratch();
  const allowed = (command: string) => logged(command, folder);
  const denied = (command: string) => logged(command, folder, { answer: 'deny' });

  async function estimate(entries: LogEntry[], change: object, now: object = {}) {
    const [before, after] = [now, change].map((settings) => rulesFor(folder, { ...PARSED, ...settings }));
    const { cardsSaved, unsure, denied } = await replay([pastCalls(entries)], { before, after });
    return { cardsSaved, unsure, denied: latestSubjects(denied, 5) };
  }
  const nothing = { cardsSaved: 0, unsure: 0, denied: [] };

  it('counts the cards that a rule saves, and names the denied calls that it lets run', async () => {
    const entries = [
      ...['pnpm test', 'pnpm test', 'pnpm test | tail', 'pnpm build', 'ls'].map(allowed),
      denied('pnpm test -u'),
    ];
    const expected = { cardsSaved: 3, unsure: 0, denied: ['pnpm test -u'] };
    assert.deepEqual(await estimate(entries, { allowedCommands: ['pnpm test'] }), expected);
  });

  it('counts the same as deciding every call, whatever is changed', async () => {
    const odd = ['"pn"pm test', 'time make', 'CI=1 pnpm --filter web run test', 'sh -c make'].map(allowed);
    const history = [pastCalls([...busyHistory(folder, 300, 5), ...odd])];
    const literal = { commandMatching: 'literal', allowedCommands: ['pnpm build', 'pnpm lint'] };
    for (const [now, change] of [
      [{}, { allowedCommands: ['pnpm test', 'git add', 'git commit'] }],
      [{}, { allowedCommands: ['ma*', 'sh -c make'] }],
      [{}, { allowedCommands: ['*'] }],
      [{}, { allowedCommands: [{ exact: 'make' }, { glob: 'p* test' }] }],
      [{}, { allowedCommands: [{ regex: '(?i)^(GIT add|make)' }] }],
      [{}, { allowedCommands: [{ regex: ' test$' }] }],
      [literal, { ...literal, commandMatching: 'parsed' }],
      [{}, { approvalMode: 'autoEdits' }],
    ]) {
      const [before, after] = [now, change].map((settings) => rulesFor(folder, { ...PARSED, ...settings }));
      const saved = async (rules: Parameters<typeof replay>[1]) => (await replay(history, rules)).cardsSaved;
      const expected = (await saved({ after })) - (await saved({ after: before }));
      assert.ok(expected > 0);
      assert.equal(await saved({ before, after }), expected, JSON.stringify(change));
    }
  });

  it('scales the saving from a sample of a long history, and still finds its one denial', async () => {
    const [test, build] = ['pnpm test', 'pnpm build'].map(allowed);
    const entries = [...Array(7000).fill(test), denied('pnpm test -u'), ...Array(2000).fill(build)];
    const found = await estimate(entries, { allowedCommands: ['pnpm test'] });
    assert.deepEqual([Math.round(found.cardsSaved / 10), found.denied], [700, ['pnpm test -u']]);
  });

  it('gives a change no credit for what the policy allows by now', async () => {
    const entries = [allowed('pnpm test'), denied('pnpm test -u'), allowed('pnpm build')];
    const found = await estimate(
      entries,
      { allowedCommands: ['pnpm test', 'pnpm build'] },
      { allowedCommands: ['pnpm test'] },
    );
    assert.deepEqual(found, { ...nothing, cardsSaved: 1 });
  });

  it('names calls that only a dropped limit stopped', async () => {
    const strict = { deniedCommands: ['git log'] };
    const entries = [logged('git log', folder, { rules: rulesFor(folder, { ...PARSED, ...strict }) })];
    assert.deepEqual(await estimate(entries, {}, strict), { ...nothing, denied: ['git log'] });
  });

  it('replays edits under another mode, and still asks about protected ones', async () => {
    const entries = ['a.ts', '.vscode/tasks.json'].map((path) => logged({ kind: 'write', paths: [path] }, folder));
    assert.deepEqual(await estimate(entries, { approvalMode: 'autoEdits' }), { ...nothing, cardsSaved: 1 });
  });

  it("leaves out other folders, amended calls and the gate's own denials", async () => {
    const stopped = entryOf({ ...recordOf('make', folder, { answer: 'deny' }), verdict: STOPPED_VERDICT });
    const entries = [logged('make', scratch()), { ...allowed('make'), amended: true }, stopped];
    assert.deepEqual(await estimate(entries, { approvalMode: 'autoAll' }), nothing);
  });

  it('counts a command whose message was left out, but not where its line break matters', async () => {
    const entries = [allowed('git commit -m "Subject\n\nBody"')];
    const allowedCommands = ['git commit'];
    assert.deepEqual(await estimate(entries, { allowedCommands }), { ...nothing, cardsSaved: 1 });
    assert.deepEqual(await estimate(entries, { allowedCommands, commandMatching: 'literal' }), nothing);
  });

  it('never counts as saved a command that may have had more in its gaps', async () => {
    const entries = ['cat <<END\n$(make)\nEND', `make ${'a '.repeat(3000)}; tool`, "bash <<'END'\nrm -rf $X/\nEND"];
    assert.deepEqual(await estimate(entries.map(allowed), { approvalMode: 'autoAll' }), { ...nothing, unsure: 3 });
  });

  it('warns of a shortened call that was denied and may now run', async () => {
    const found = await estimate([denied('tool <<END\n$HOME\nEND')], { allowedCommands: ['tool'] });
    assert.deepEqual(found, { ...nothing, unsure: 1, denied: ['tool <<END\n…\nEND'] });
  });

  it('is unsure of a denied call when a pattern spells out what was masked', async () => {
    const command = ['tool', '--password', 'abc'].join(' ');
    assert.deepEqual(await estimate([denied(command)], { allowedCommands: [command] }), { ...nothing, unsure: 1 });
  });

  it('stops when it is no longer wanted', async () => {
    const replaying = replay([pastCalls([allowed('make')])], { after: rulesFor(folder) }, AbortSignal.abort());
    await assert.rejects(replaying, { name: 'AbortError' });
  });
});
