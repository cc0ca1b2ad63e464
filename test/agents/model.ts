import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { ToolCall } from '../rig/script';
import { FORMATS } from './formats';

/** A call, several at once, or one that is made from the previous call's result. */
export type Step = ToolCall | readonly ToolCall[] | ((previous: string) => ToolCall);

const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** A model for the CLIs. It answers a known prompt with the next call of its script, and anything else with "Done." */
export class Model {
  /** The body of every request that belongs to a script, oldest first. */
  readonly requests: string[] = [];
  private readonly scripts = new Map<string, { steps: readonly Step[]; results: string[] }>();
  private readonly server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    const format = FORMATS.find(([pattern]) => pattern.test(request.url!.split('?')[0]))?.[1];
    if (!body || !format) return void response.writeHead(404).end();
    // The CLIs also ask for titles and summaries, without tools.
    const step = textOf(body).includes('"tools":[{') ? this.next(format.read(body), body) : undefined;
    const events = format.write(`call_${randomUUID().slice(0, 8)}`, step ? [step].flat() : 'Done.');
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of events) {
      response.write(`${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });

  /** Resolves to its address. */
  async start(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.server.closeAllConnections();
    this.server.close();
  }

  /** Returns the list that fills with what the model is told of each call. */
  teach(prompt: string, steps: readonly Step[]): string[] {
    const results: string[] = [];
    this.scripts.set(prompt, { steps, results });
    return results;
  }

  private next({ said, results }: { said: unknown[]; results: unknown[] }, body: unknown) {
    // A child may be shown its parent's prompt too, so the script that was taught first wins: teach children first.
    const script = [...this.scripts].find(([prompt]) => textOf(said).includes(prompt))?.[1];
    if (!script) return undefined;
    this.requests.push(textOf(body));
    script.results.splice(0, Infinity, ...results.map(textOf));
    const step = script.steps.flatMap((each) => [each].flat().map(() => each))[results.length];
    return typeof step === 'function' ? step(script.results.at(-1) ?? '') : step;
  }
}
