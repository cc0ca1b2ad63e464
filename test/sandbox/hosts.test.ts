import assert from 'node:assert/strict';
import { until } from '../rig/wait';
import { useSandbox } from './harness';

/** Straight to the port, as a database's client would; and through the proxy, in its two ways. */
const WAYS = {
  direct: (port: number) => `curl -sf http://localhost:${port}/`,
  forwarded: (port: number) => `curl -sf --noproxy '' http://127.0.0.1:${port}/`,
  tunnelled: (port: number) => `curl -sfp --noproxy '' http://localhost:${port}/`,
};

describe("a confined command's connections", () => {
  const box = useSandbox();
  const hostsLogged = () =>
    box.window.records.flatMap(({ action, decision, by }) => (action.kind === 'network' ? `${decision} ${by}` : []));

  for (const [way, fetch] of Object.entries(WAYS)) {
    it(`are held on one card for a host, and the answer lasts for the session: ${way}`, async () => {
      let requests = 0;
      const port = await box.serve((_, response) => response.end(`${++requests && 'served'}\n`));
      const running = box.script(`${fetch(port)} & ${fetch(port)} & ${fetch(port)}; wait`);
      const card = await box.window.card();
      assert.deepEqual(
        [card.action.kind === 'network' && card.action.connection, requests],
        [{ host: 'localhost', port }, 0],
      );
      await box.window.answer();
      assert.equal((await running).stdout, 'served\n'.repeat(3));
      assert.equal((await box.script(fetch(port))).stdout, 'served\n');
      assert.deepEqual(hostsLogged(), ['allow person', 'allow policy']);
      assert.equal(box.window.gate.sessions()[0].steps, 2);
    });

    it(`are refused on Deny until the command ends, and the agent is told: ${way}`, async () => {
      const port = await box.serve(() => assert.fail('It was reached.'));
      const running = box.script(`${fetch(port)} || ${fetch(port)}`);
      await box.window.answer({ decision: 'deny' });
      const { status, stderr } = await running;
      assert.notEqual(status, 0);
      assert.match(
        stderr,
        new RegExp(
          `^Countersign's sandbox did not let this command reach localhost:${port}\\. .*COUNTERSIGN_OUTSIDE=1.*\n$`,
        ),
      );
      assert.deepEqual(hostsLogged(), ['deny person']);
    });
  }

  it('pass to an allowed host, and never to a denied one', async () => {
    const [allowed, denied] = [await box.serve(), await box.serve()];
    box.set({ allowedHosts: ['localhost'], deniedHosts: [`localhost:${denied}`] });
    const fine = Object.values(WAYS).map((fetch) => fetch(allowed));
    assert.deepEqual(await box.succeeding([...fine, ...Object.values(WAYS).map((fetch) => fetch(denied))]), fine);
  });

  it("need a card for the machine's own ports even when the network is open", async () => {
    const port = await box.serve();
    box.set({ networkPolicy: 'open', approvalMode: 'autoAll' });
    const running = box.script(WAYS.forwarded(port));
    await box.window.answer({ decision: 'deny' });
    assert.equal((await running).stdout, '');
  });

  it('are refused with no card when the network is denied', async () => {
    const port = await box.serve();
    box.set({ networkPolicy: 'denied' });
    assert.deepEqual(await box.succeeding([WAYS.direct(port)]), []);
    assert.deepEqual(hostsLogged(), ['deny policy']);
  });

  it('have no way out but loopback', async () => {
    const { stdout } = await box.script(
      'tail -n +2 /proc/net/route; node -p "Object.keys(os.networkInterfaces()).join()"',
    );
    assert.equal(stdout, 'lo\n');
  });

  it('lose their card when the command ends, and the agent hears what it waited for', async () => {
    const port = await box.serve();
    const running = box.script(`${WAYS.direct(port)} & until [ -e go ]; do sleep 0.02; done; kill $!; exit 1`);
    await box.window.card();
    box.write({ go: '' });
    assert.match((await running).stderr, new RegExp(`reach localhost:${port}`));
    assert.deepEqual([box.window.gate.cards(), hostsLogged()], [[], ['deny nobody']]);
  });

  it('need a card again once the grant is revoked', async () => {
    const port = await box.serve();
    const first = box.script(WAYS.direct(port));
    await box.window.answer();
    await first;
    const [{ id: session, grants }] = box.window.gate.sessions();
    await box.window.send({ type: 'revoke', session, grant: grants[0].id });
    const second = box.script(WAYS.direct(port));
    await box.window.answer({ decision: 'deny' });
    assert.equal((await second).stdout, '');
  });

  it('get a card when they come from a process in the background', async () => {
    const port = await box.serve();
    await box.script(`(until [ -e go ]; do sleep 0.02; done; ${WAYS.direct(port)} -o fetched) >/dev/null 2>&1 &`);
    box.write({ go: '' });
    await box.window.answer();
    await until('the download', () => box.read('fetched') === 'served');
  });
});
