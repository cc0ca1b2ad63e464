import assert from 'node:assert/strict';
import { HostAnswers, type Connecting } from '../../../src/sandbox/network/host-answers';

describe("a session's questions about hosts", () => {
  let cards: { host: string; port: number; answer: (allowed: boolean) => void; signal: AbortSignal }[];
  let running: Set<Connecting>, command: Connecting, hosts: HostAnswers;
  beforeEach(() => {
    cards = [];
    running = new Set([(command = { command: 'npm install', refused: new Set() })]);
    hosts = new HostAnswers((to, _, signal) => new Promise((answer) => cards.push({ ...to, answer, signal })), running);
  });

  it('are one at a time for ports 80 and 443, and the answer for one does not stand for the other', async () => {
    const [secure, plain] = [443, 80].map((port) => hosts.mayConnect({ host: 'a.test', port }));
    assert.equal(cards.length, 1);
    cards[0].answer(true);
    assert.equal(await secure, true);
    cards[1].answer(false);
    assert.deepEqual(
      [await plain, cards.map(({ port }) => port), [...command.refused]],
      [false, [443, 80], ['a.test']],
    );
  });

  it('are at most ten at once', async () => {
    const answers = Array.from({ length: 11 }, (_, index) => hosts.mayConnect({ host: `${index}.test`, port: 443 }));
    assert.deepEqual([await answers[10], cards.length], [false, 10]);
  });

  it('are withdrawn with their command, or for a background process with the last process', () => {
    void hosts.mayConnect({ host: 'a.test', port: 443 });
    running.clear();
    void hosts.mayConnect({ host: 'b.test', port: 443 });
    const withdrawn = () => cards.map(({ signal }) => signal.aborted);
    hosts.tidy(true);
    assert.deepEqual(withdrawn(), [true, false]);
    hosts.tidy(false);
    assert.deepEqual(withdrawn(), [true, true]);
  });
});
