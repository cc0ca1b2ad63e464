import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { putBackCall } from '../../../src/runtime/sandbox/put-back';
import { SandboxUnavailable } from '../../../src/sandbox/backend';
import type { CardView } from '../../../src/views/card';
import { terminal, tool } from '../../rig/script';
import { choice } from '../../support/panel-state';
import { useRuntime } from './harness';

const ON = { 'countersign.sandbox': true };
const CONFINED = /countersign\/confine/;
const fetchOf = (...urls: string[]) => tool('fetch_webpage', { urls, query: 'docs' });

describe("the sandbox's cards", () => {
  const app = useRuntime(ON);
  const allowOutside = ({ id, revision }: CardView, command?: string) =>
    app.window.send({ type: 'allowOutside', id, revision, command });
  const allowHosts = (card: CardView, target: 'session' | 'user' | 'workspace') => app.allowChoice(card, 0, target);
  const savedIn = (file: string) => JSON.parse(app.read(file) ?? '{}')['countersign.allowedHosts'];
  const grants = async () => (await app.session()).grants.map(({ label }) => label);

  async function raise(call: Parameters<typeof app.window.gate.callFromSandbox>[1]) {
    await app.prompt('Install');
    const [session] = app.window.gate.sessions();
    return (await app.window.gate.callFromSandbox(session.id, call, new AbortController().signal)).decision;
  }

  function connect(host: string, port: number) {
    const id = randomUUID();
    return raise({ id, key: id, action: { kind: 'network', connection: { host, port } }, detail: 'npm install' });
  }

  describe('a command', () => {
    it('says that it runs confined, and so does its row, after a reload too', async () => {
      const reply = app.call(terminal('node build.js'));
      const card = await app.card();
      assert.equal(card.title, 'Run a command in the sandbox');
      await app.window.send({ type: 'answerAll', cards: [card], decision: 'allow' });
      assert.match((await reply).input!.command, CONFINED);
      assert.equal((await app.session()).recent[0].sandboxed, true);
      await app.window.runtime.flush();
      await app.reload();
      await app.shows(({ sessions }) => sessions[0]?.recent[0]?.sandboxed, true);
    });

    it('runs outside when the person picks that, with their correction', async () => {
      const reply = app.call(terminal('node build.js'));
      await allowOutside(await app.card(), 'node build.js --fast');
      assert.equal((await reply).input!.command, 'node build.js --fast');
      assert.equal((await app.session()).recent[0].sandboxed, undefined);
    });

    it('does not let a limit be passed by going outside', async () => {
      const reply = app.call(terminal('node build.js'));
      await allowOutside(await app.card(), 'cat .env');
      await app.deny(await app.card(/Your version is denied/));
      assert.equal((await reply).decision, 'deny');
    });

    for (const command of ['git push', 'docker ps']) {
      it(`says that ${command} runs outside, and is answered alone`, async () => {
        void app.call(terminal(command));
        const { title, batchable } = await app.card();
        assert.deepEqual([title, batchable], ['Run a command outside the sandbox', false]);
      });
    }

    it('says nothing of the sandbox while that is off', async () => {
      app.window.setSettings({});
      void app.call(terminal('git push'));
      const card = await app.card();
      assert.doesNotMatch(JSON.stringify(card), /sandbox/);
      await allowOutside(card);
      assert.equal(app.window.gate.cards().length, 1);
    });

    it('promises no sandbox where none can run, until Check Again finds one', async () => {
      await app.open();
      app.host.sandboxBackend = () => Promise.reject(new SandboxUnavailable('It is missing.', 'Run `install`.'));
      app.window.setSettings(ON);
      void app.call(terminal('node build.js'));
      assert.equal((await app.card()).title, 'Run a command');
      assert.deepEqual(app.state.sandbox, { status: 'unavailable', problem: 'It is missing.', fix: 'Run `install`.' });
      app.host.sandboxBackend = undefined;
      await app.window.send({ type: 'checkSandbox' });
      assert.deepEqual(app.state.sandbox, { status: 'on' });
      await app.card(/Run a command in the sandbox/);
    });
  });

  describe('a connection', () => {
    it('names its host and its command', async () => {
      void connect('Registry.Example.com', 443);
      const { title, body, fromSandbox, amendable, batchable, offer } = await app.card();
      assert.deepEqual(
        { title, body, fromSandbox, amendable, batchable, offer },
        {
          title: 'Connect to registry.example.com',
          body: { type: 'connection', from: 'npm install' },
          fromSandbox: 'connection',
          amendable: false,
          batchable: true,
          offer: [choice('host', ['registry.example.com'])],
        },
      );
    });

    it('saves a port of the machine for the person, and no other port', async () => {
      const decision = connect('127.0.0.1', 5432);
      const card = await app.card();
      assert.equal(card.batchable, false);
      await allowHosts(card, 'user');
      assert.equal(await decision, 'allow');
      assert.deepEqual([savedIn(app.host.userFile), await grants()], [['localhost:5432'], []]);
      assert.equal(await connect('localhost', 5432), 'allow');
      void connect('localhost', 5433);
      await app.card(/localhost:5433/);
    });

    it('saves a host for the team, with no consent card', async () => {
      void connect('example.com', 443);
      await allowHosts(await app.card(), 'workspace');
      assert.deepEqual([savedIn('.vscode/settings.json'), app.state.consents], [['example.com'], []]);
      assert.equal(await connect('example.com', 443), 'allow');
    });

    it('says so if the host cannot be saved, and keeps it for the session', async () => {
      void connect('example.com', 443);
      const card = await app.card();
      app.host.trusted = false;
      await assert.rejects(allowHosts(card, 'workspace'), /holds only for this session\. Trust this workspace/);
      assert.deepEqual(await grants(), ['Connections to example.com']);
    });

    it('saves nothing on an answer to a card that has gone', async () => {
      void connect('example.com', 443);
      const card = await app.card();
      await app.deny(card);
      await allowHosts(card, 'user');
      assert.deepEqual([savedIn(app.host.userFile), await grants()], [undefined, []]);
    });
  });

  describe('a fetch', () => {
    it('has its hosts allowed for the session, until they are revoked', async () => {
      void app.call(fetchOf('https://a.example.com/x', 'https://a.example.com/y', 'http://b.example.com:8080/'));
      await allowHosts(await app.card(), 'session');
      assert.deepEqual(await grants(), ['Connections to a.example.com', 'Connections to b.example.com:8080']);
      const [same, other] = [fetchOf('https://a.example.com/z'), fetchOf('https://b.example.com/')];
      assert.deepEqual(await app.decisions(same, other), ['allow', 'ask']);
      const session = await app.session();
      await app.window.send({ type: 'revoke', session: session.id, grant: session.grants[0].id });
      assert.deepEqual(await app.decisions(same), ['ask']);
    });

    it('offers no host if one of its addresses is not clear', async () => {
      void app.call(fetchOf('https://example.com/', 'https://example.com@other.example/'));
      assert.deepEqual(
        (await app.card()).offer?.map(({ rule }) => rule.kind),
        ['tool'],
      );
    });
  });

  describe('files to put back', () => {
    const offerToPutBack = (name: string, asEdit: boolean) => {
      app.write({ '../kept': 'made inside\n' });
      return raise(putBackCall([{ path: app.path(name), keptAt: app.path('../kept') }], asEdit)!);
    };

    it('take no change and no rule, and are never sent back to an agent', async () => {
      const decision = offerToPutBack('.mcp.json', true);
      const { title, fromSandbox, amendable, batchable, offer } = await app.card(/made inside/);
      assert.deepEqual([title, fromSandbox], ['Put back .mcp.json', 'put-back']);
      assert.deepEqual([amendable, batchable, offer], [false, false, undefined]);
      app.write({ '.mcp.json': 'mine\n' });
      const changed = await app.card(/changed while this card waited/);
      assert.equal(changed.outdated, undefined);
      await app.deny(changed);
      assert.equal(await decision, 'deny');
    });

    it("have a title of their own if they are git's", async () => {
      void offerToPutBack('.git/hooks/pre-commit', false);
      const { title, fromSandbox } = await app.card(/pre-commit\\nmade inside/);
      assert.deepEqual([title, fromSandbox], ["Put back git's settings or hooks", 'put-back']);
    });
  });
});
