import assert from 'node:assert/strict';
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

  async function find(query: Partial<Query>) {
    let last: SearchResult | undefined;
    for await (const found of search(new LogReader(log, (all) => all), { limit: 10, ...query })) last = found;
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

  it('counts all matches by day, also those past the limit', async () => {
    const { days, matching, total, agents } = await find({ limit: 1, agent: 'Claude Code', days: [100, 300] });
    assert.deepEqual({ matching, total, agents }, { matching: 3, total: 4, agents: ['Claude Code', 'Codex'] });
    assert.deepEqual(days, [
      { start: 100, ask: 0, automatic: 1, deny: 0 },
      { start: 300, ask: 1, automatic: 0, deny: 2 },
    ]);
  });
});
