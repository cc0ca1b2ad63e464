import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { join } from 'node:path';
import { confinedCommand } from '../../src/agents/confined-command';
import { subjectOf } from '../../src/policy/action';
import { tool } from '../rig/script';
import { CLIS, codexUnconfined as codex } from './clis';
import { useDesk, type Desk } from './desk';

const SANDBOX = { sandbox: true, allowSandboxedCommands: true, approvalMode: 'autoEdits', snapshots: true };
const onLinux = process.platform === 'linux' ? describe : describe.skip;

onLinux('the sandbox', () => {
  let servers: Server[] = [];
  let connections = 0;
  afterEach(() => servers.splice(0).forEach((server) => server.close()));

  /** Sets up what the script tries to reach, and gives the command that runs it. */
  async function prepare(desk: Desk, settings: Record<string, unknown>): Promise<string> {
    const script = readFileSync(join(__dirname, 'tries.js'), 'utf8');
    desk.write({ 'tries.js': script, 'kept.txt': 'hidden', '.env': 'KEY=hidden', '.vscode/settings.json': '{}' });
    await desk.open(settings, { home: { '.ssh/id_ed25519': 'hidden' } });
    connections = 0;
    const socket = join(desk.scratch.root, 'test.sock');
    servers = [{ host: '127.0.0.1', port: 0 }, { path: socket }].map((address) =>
      createServer((connection) => (connections++, connection.end('Reached'))).listen(address),
    );
    await Promise.all(servers.map((server) => once(server, 'listening')));
    return `node tries.js ${(servers[0].address() as AddressInfo).port} ${socket}`;
  }

  for (const cli of Object.values({ ...CLIS, codex })) {
    describe(`with ${cli.name}`, () => {
      const current = useDesk(cli);

      it('runs an unlisted script with no card, keeps it in, explains its failure, and undoes it', async () => {
        const desk = current();
        const command = await prepare(desk, SANDBOX);
        const run = desk.run([cli.command(command), cli.command('node -e \'fs.mkdirSync(os.homedir() + "/made")\'')]);
        const card = await desk.window.answer({ decision: 'deny' });
        const [told] = await run;

        assert.equal(subjectOf(card.action), `localhost:${(servers[0].address() as AddressInfo).port}`);
        assert.match(told, /Worked: source\./);
        assert.equal(connections, 0);
        assert.equal(existsSync(join(desk.scratch.home, 'written')), false);
        assert.deepEqual([desk.read('.git/hooks/pre-commit'), desk.read('.vscode/settings.json')], [undefined, '{}']);
        assert.match(desk.model.requests.at(-1)!, /may have refused a write.{0,400}COUNTERSIGN_OUTSIDE=1/);
        assert.deepEqual(desk.decisions(), ['command allow policy', 'network deny person', 'command allow policy']);
        const { id, action, sandboxed } = desk.window.records[0];
        assert.deepEqual([action.kind === 'command' && action.command, sandboxed], [command, true]);

        assert.deepEqual([desk.read('kept.txt'), existsSync(desk.path('made.txt'))], [undefined, true]);
        const snapshots = await desk.window.runtime.snapshots();
        const plan = await snapshots.plan({ id });
        await snapshots.restore({ id }, plan, plan.items);
        assert.deepEqual([desk.read('kept.txt'), desk.read('made.txt')], ['hidden', undefined]);
      });

      it('runs what an imitation quotes, with a ticket of its own', async () => {
        const desk = current();
        await desk.open(SANDBOX);
        await desk.run([cli.command(confinedCommand('0123456789ab', "echo 'a b' > made.txt", false))]);
        assert.deepEqual([desk.read('made.txt'), desk.window.records.at(-1)!.sandboxed], ['a b\n', true]);
      });
    });
  }

  describe('with Claude Code alone', () => {
    const { claude } = CLIS;
    const current = useDesk(claude);

    it('lets a cd last', async () => {
      const desk = current();
      await desk.open(SANDBOX);
      desk.write({ 'sub/kept.txt': '' });
      await desk.run([claude.command('cd sub && touch first'), claude.command('touch second')]);
      assert.deepEqual([desk.read('sub/first'), desk.read('sub/second')], ['', '']);
      assert.deepEqual(
        desk.window.records.map(({ sandboxed }) => sandboxed),
        [true, true],
      );
    });

    it('keeps nothing in when the person allows the script outside', async () => {
      const desk = current();
      const run = desk.run([claude.command(await prepare(desk, { sandbox: true }))]);
      await desk.window.answer({ decision: 'allow', outside: true });
      assert.match((await run)[0], /Worked: source dotenv ssh home hook settings server socket\./);
    });
  });

  describe("with Codex's own sandbox on", () => {
    const current = useDesk(CLIS.codex);

    it('asks as it does without the sandbox', async () => {
      const desk = current();
      await desk.open(SANDBOX);
      const run = desk.run([CLIS.codex.command("sh -c 'node -p 6*7 > made.txt'")]);
      const { verdict } = await desk.window.answer();
      await run;
      assert.match(JSON.stringify(verdict.reasons), /Codex has its own sandbox on/);
      assert.deepEqual([desk.read('made.txt'), desk.window.records[0].sandboxed], ['42\n', undefined]);
    });
  });

  describe("with Codex's own sandbox off", () => {
    const current = useDesk(codex);

    it("confines a script's call in its workdir", async () => {
      const desk = current();
      await desk.open(SANDBOX);
      desk.write({ 'sub/kept.txt': '' });
      const freeform = 'text(await tools.exec_command({ cmd: "node -p 6+7 > made.txt", workdir: "sub" }))';
      await desk.run([tool('exec', { freeform })], '-m', 'gpt-6.3-astra');
      assert.deepEqual([desk.read('sub/made.txt'), desk.window.records[0].sandboxed], ['13\n', true]);
    });
  });
});
