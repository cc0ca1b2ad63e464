import assert from 'node:assert/strict';
import { STOPPED_VERDICT } from '../../../src/gate/outcome';
import type { LogEntry } from '../../../src/history/entry';
import { LogReader } from '../../../src/history/reader';
import { search, type SearchResult, type Query } from '../../../src/history/search';
import { logged, rulesFor, scratch, writeLog } from '../../support/history';

describe('searching the log', () => {
  const [log, folder] = [scratch(), scratch()];
  const rules = rulesFor(folder, { toolPermissions: { mcp: 'deny' } });
  before(() => {
    // Two windows, whose entries interleave.
    writeLog(log, [
      { ...logged({ kind: 'read', paths: ['Cart.ts'] }, folder), id: 'read', time: 100 },
      { ...logged('pnpm test cart', folder, { answer: 'deny' }), id: 'refused', time: 300 },
    ]);
    writeLog(log, [
      { ...logged('pnpm build', folder), id: 'allowed', agent: 'Codex', time: 200 },
      { ...logged({ kind: 'mcp', tool: 'tickets' }, folder, { rules }), id: 'blocked', time: 400 },
    ]);
  });

  async function find(query: Partial<Query>, from = log) {
    let last: SearchResult | undefined;
    for await (const found of search(new LogReader(from, (all) => all), { limit: 10, ...query })) last = found;
    assert.ok(last?.complete);
    return last;
  }

  const cases: [Partial<Query>, string][] = [
    [{}, 'blocked refused allowed read'],
    [{ limit: 2 }, 'blocked refused'],
    [{ search: 'CART' }, 'refused read'],
    [{ search: ' cart  pnpm ' }, 'refused'],
    [{ search: 'read-only-kind' }, 'read'],
    [{ search: '.*' }, ''],
    [{ agent: 'codex' }, 'allowed'],
    [{ kind: 'command' }, 'refused allowed'],
    [{ decision: 'ask' }, 'refused allowed'],
    [{ decision: 'allow' }, 'allowed read'],
    [{ decision: 'automatic' }, 'read'],
    [{ decision: 'deny', kind: 'mcp' }, 'blocked'],
  ];
  for (const [query, ids] of cases) {
    it(JSON.stringify(query), async () => assert.equal((await find(query)).entries.map(({ id }) => id).join(' '), ids));
  }

  describe('by how calls ended', () => {
    const endings = scratch();
    const card = logged('make', folder);
    const verdict = { decision: 'ask', reasons: [] } as LogEntry['verdict'];
    const denial = { by: 'policy', decision: 'deny' } as const;
    const original = { kind: 'command', command: 'make deploy' } as const;
    const entries: Record<string, Partial<LogEntry>> = {
      allowed: {},
      denied: { decision: 'deny' },
      blocked: { ...denial, waitedMs: undefined },
      withdrawn: { by: 'nobody', decision: 'deny' },
      stopped: { ...denial, verdict: { decision: 'deny', reasons: [...STOPPED_VERDICT.reasons] } },
      automatic: { by: 'policy' },
      passed: { by: 'policy', byAutoEdits: true, waitedMs: undefined },
      correction: { ...denial, amended: true, original },
    };
    before(() =>
      writeLog(
        endings,
        Object.entries(entries).map(([id, each]) => ({ ...card, verdict, ...each, id })),
      ),
    );

    const expected: [Partial<Query>, string][] = [
      [{ search: 'Allowed' }, 'allowed'],
      [{ search: 'denied' }, 'denied'],
      [{ search: 'blocked' }, 'blocked correction'],
      [{ search: 'withdrawn' }, 'withdrawn'],
      [{ search: 'stopped' }, 'stopped'],
      [{ search: 'automatic' }, 'automatic'],
      [{ search: 'passed to vs code' }, 'passed'],
      [{ search: 'deploy' }, 'correction'],
      [{ decision: 'deny' }, 'blocked correction denied'],
      [{ decision: 'automatic' }, 'automatic passed'],
      [{ decision: 'ask' }, 'allowed automatic denied stopped withdrawn'],
    ];
    for (const [query, ids] of expected) {
      it(JSON.stringify(query), async () => {
        const found = (await find(query, endings)).entries.map(({ id }) => id);
        assert.equal(found.sort().join(' '), ids);
      });
    }

    it('charts each card once, and no withdrawn or stopped call as denied', async () => {
      assert.deepEqual((await find({ days: [0] }, endings)).days, [{ start: 0, ask: 5, automatic: 2, deny: 3 }]);
    });
  });

  it('reads again only what is new or shown, and finds the same', async () => {
    const from = scratch();
    const write = (time: number) => writeLog(from, [{ ...logged('make', folder), id: `${time}`, time }]);
    [1, 2, 3, 4].forEach((day) => write(day * 86_400_000));
    let reads = 0;
    const [reader, known] = [new LogReader(from, (all) => (reads++, all)), new Map()];
    const query = { limit: 2, days: [0] };
    for await (const found of search(reader, query, undefined, known)) assert.ok(found.total > 0);
    write(5 * 86_400_000);
    reads = 0;
    let last;
    for await (last of search(reader, query, undefined, known));
    assert.deepEqual([last, reads], [await find(query, from), 2]);
  });

  it('counts all matches by day, also those past the limit', async () => {
    const { days, matching, total, agents } = await find({ limit: 1, agent: 'Claude Code', days: [100, 300] });
    assert.deepEqual({ matching, total, agents }, { matching: 3, total: 4, agents: ['Claude Code', 'Codex'] });
    assert.deepEqual(days, [
      { start: 100, ask: 0, automatic: 1, deny: 0 },
      { start: 300, ask: 1, automatic: 0, deny: 2 },
    ]);
  });
});
