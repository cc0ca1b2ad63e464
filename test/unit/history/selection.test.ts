import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { select } from '../../../src/history/selection';
import { logged, scratch, seeded } from '../../support/history';

describe('selecting from a log that is larger than is sorted at once', () => {
  const log = scratch();
  const random = seeded(3);
  // Many times are equal, and some entries were written long after their call.
  const times = Array.from({ length: 23_000 }, (_, at) => Math.floor((random() < 0.01 ? random() : 1) * (at / 7)));
  const inOrder = times.map((time, id) => ({ time, id })).sort((a, b) => a.time - b.time);
  before(() => {
    const entry = { ...logged('make', log), verdict: { decision: 'ask', reasons: [] } };
    const lines = times.map((time, id) => JSON.stringify({ ...entry, time, id: `${id}`, session: `${id % 2}` }));
    writeFileSync(join(log, '2026-01-05-ab.jsonl'), lines.join('\n'));
  });

  for (const [filter, limit, expected] of [
    [{}, Infinity, inOrder],
    [{}, 10_000, inOrder.slice(-10_000)],
    [{ session: '1', before: 900 }, 50, inOrder.filter(({ id, time }) => id % 2 && time < 900).slice(-50)],
  ] as const) {
    it(`gives the latest ${limit} of ${JSON.stringify(filter)} by time, then as written`, async () => {
      const ids = [];
      for await (const { id } of (await select(log, filter, limit)).entries()) ids.push(id);
      assert.equal(ids.join(), expected.map(({ id }) => id).join());
    });
  }
});
