// What the tests of everyday commands share.
import assert from 'node:assert/strict';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { eventually, until } from '../rig/wait';
import type { Confined, Ran } from './harness';

/** Fails at once if there is a card, for the command or for what it does. */
export async function withNoCard<T>(box: Confined, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const card = new Promise<never>((_, reject) => {
    timer = setInterval(() => {
      const [first] = box.window.gate.cards();
      if (first) reject(new Error(`It got a card: ${JSON.stringify([first.action, first.verdict.reasons])}`));
    }, 20);
  });
  const result = await Promise.race([work, card]).finally(() => clearInterval(timer));
  assert.equal(box.window.gate.cards().length, 0);
  return result;
}

export async function succeeds(box: Confined, ...call: Parameters<Confined['run']>): Promise<Ran> {
  const ran = await withNoCard(box, box.run(...call));
  assert.equal(ran.status, 0, `${call[0]}\n${ran.stdout}${ran.stderr}`);
  return ran;
}

/** Listens at the address in its first argument, and writes its port to the file in the second. */
export const SERVER = `import http.server, socket, socketserver, sys, os
class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200); self.end_headers(); self.wfile.write(b'page')
class Server(socketserver.TCPServer):
    address_family = socket.AF_INET6 if ':' in sys.argv[1] else socket.AF_INET
server = Server((sys.argv[1], 0), Page)
with open(sys.argv[2] + '.new', 'w') as file: file.write(str(server.server_address[1]))
os.rename(sys.argv[2] + '.new', sys.argv[2])
server.serve_forever()
`;

/** Waits until the server's page can be fetched from the machine, and gives its port. */
export async function portOfServer(box: Confined, portFile: string): Promise<number> {
  const port = Number(await until('the server', () => box.read(portFile)));
  await eventually(async () => assert.equal(await (await fetch(`http://localhost:${port}/`)).text(), 'page'));
  return port;
}

/** A shell that stays open and is typed into. */
export class OpenShell {
  private unread = '';

  constructor(readonly process: ChildProcessWithoutNullStreams) {
    for (const stream of [process.stdout, process.stderr])
      stream.setEncoding('utf8').on('data', (text: string) => (this.unread += text.replaceAll('\r', '')));
  }

  type(text: string): void {
    this.process.stdin.write(text);
  }

  /** Waits for this text, and gives what came before it. */
  async readUpTo(text: string): Promise<string> {
    await eventually(() => assert.ok(this.unread.includes(text), `No "${text}" in: ${this.unread}`));
    const before = this.unread.slice(0, this.unread.indexOf(text));
    this.unread = this.unread.slice(before.length + text.length);
    return before;
  }
}
