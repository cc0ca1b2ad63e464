import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer, type AddressInfo, type Server } from 'node:net';
import { text } from 'node:stream/consumers';
import { Proxy, type Connection } from '../../../src/sandbox/network/proxy';

describe("the sandbox's proxy", () => {
  let servers: Server[], proxy: Proxy, port: number, proxyPort: number;
  let asked: Connection[], resolved: string[], allowed: string[], reached: number;

  async function listen(server: Server): Promise<number> {
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  }

  beforeEach(async () => {
    [servers, asked, resolved, allowed, reached] = [[], [], [], [], 0];
    port = await listen(createHttpServer((_, response) => response.end(`${++reached && 'served'}`)));
    // A name leads to the test's server the first time, and nowhere after that.
    const resolve = async (name: string) => (resolved.push(name) > 1 ? [] : [{ address: '127.0.0.1', family: 4 }]);
    proxy = new Proxy(async (connection) => asked.push(connection) > 0 && allowed.includes(connection.host), resolve);
    proxyPort = await listen(createServer((socket) => proxy.accept(socket)));
  });
  afterEach(() => {
    proxy.close();
    for (const server of servers) server.close();
  });

  const GET = 'HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n';
  const requests = {
    forwarding: (host: string) => `GET http://${host}:${port}/ ${GET}`,
    tunnelling: (host: string) => `CONNECT ${host}:${port} HTTP/1.1\r\n\r\nGET / ${GET}`,
  };
  function send(request: string): Promise<string> {
    const socket = connect(proxyPort, '127.0.0.1');
    socket.write(request);
    return text(socket);
  }

  for (const [way, to] of Object.entries(requests)) {
    it(`does not even look up a name that is refused: ${way}`, async () => {
      assert.match(await send(to('Name.Test.')), /^HTTP\/1.1 403 .*refused the connection to name\.test:\d+/s);
      assert.deepEqual([asked, resolved], [[{ host: 'name.test', port }], []]);
    });

    it(`does not let an allowed name lead to the machine: ${way}`, async () => {
      allowed = ['name.test'];
      assert.match(await send(to('name.test')), /^HTTP\/1.1 403 /);
      assert.deepEqual([asked[1], reached], [{ host: 'localhost', port, via: 'name.test' }, 0]);
    });

    it(`connects to the address that it checked, when that is allowed too: ${way}`, async () => {
      allowed = ['name.test', 'localhost'];
      assert.match(await send(to('name.test')), /served$/);
      assert.deepEqual(resolved, ['name.test']);
    });

    it(`knows the machine by any spelling: ${way}`, async () => {
      const spellings = ['127.0.0.1', '0x7f.1', '2130706433', '0', '[::1]', '[::ffff:127.0.0.1]', 'a.localhost'];
      for (const host of spellings) assert.match(await send(to(host)), /^HTTP\/1.1 403 /);
      assert.deepEqual([asked.map(({ host }) => host), reached], [spellings.map(() => 'localhost'), 0]);
    });
  }

  it('answers what is no request with an error', async () => {
    for (const request of [
      'nonsense\r\n\r\n',
      `GET /path ${GET}`,
      `GET file:///a ${GET}`,
      'CONNECT a%20b:1 HTTP/1.1\r\n\r\n',
    ])
      assert.match(await send(request), /^HTTP\/1.1 400 /);
    assert.deepEqual(asked, []);
  });
});
