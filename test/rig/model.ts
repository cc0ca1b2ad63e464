import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Step, ToolCall } from './script';

export const MODEL_NAME = 'Scripted model';

interface Message {
  role: string;
  content?: string | { text?: string }[] | null;
  tool_call_id?: string;
}

export interface ModelRequest {
  messages: Message[];
  tools?: { function: { name: string } }[];
}

export interface Script {
  readonly prompt: string;
  readonly folder: string;
  readonly steps: readonly Step[];
  /** The result that the model was given for each call, a child's calls too. */
  readonly results: Map<ToolCall, string>;
  /** The model has said its last words. */
  finished: boolean;
}

/** A chat-completions endpoint that answers each known prompt with the next step of its script. */
export class Model {
  /** Every request that offered tools, oldest first. */
  readonly requests: ModelRequest[] = [];
  private scripts: Script[] = [];
  private readonly sent = new Map<string, { script: Script; call: ToolCall }>();
  private readonly server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body) return void response.writeHead(400).end();
    const delta = this.answer(body as ModelRequest);
    const chunks = [
      { delta: { role: 'assistant', ...delta }, finish_reason: null },
      { delta: {}, finish_reason: 'tool_calls' in delta ? 'tool_calls' : 'stop' },
    ].map((choice) => JSON.stringify({ id: 'scripted', model: 'scripted', choices: [{ index: 0, ...choice }] }));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end([...chunks, '[DONE]'].map((chunk) => `data: ${chunk}\n\n`).join(''));
  });

  /** Resolves to the contents of the chatLanguageModels.json that points the editor here. */
  async start(): Promise<object> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1/chat/completions`;
    const abilities = { toolCalling: true, vision: false, maxInputTokens: 128_000, maxOutputTokens: 4000 };
    const models = [
      {
        id: 'scripted',
        name: MODEL_NAME,
        url,
        ...abilities,
        editTools: ['find-replace', 'multi-find-replace', 'apply-patch', 'code-rewrite'],
      },
    ];
    return [{ name: 'Scripted', vendor: 'customendpoint', apiType: 'chat-completions', models }];
  }

  stop(): void {
    this.server.closeAllConnections();
    this.server.close();
  }

  teach(prompt: string, steps: readonly Step[], folder: string, results = new Map<ToolCall, string>()): Script {
    const script = { prompt, steps, folder, results, finished: false };
    // The longest prompt that matches wins, and among equals the newest.
    this.scripts = [script, ...this.scripts].sort((a, b) => b.prompt.length - a.prompt.length);
    for (const call of callsOf(steps)) {
      if (call.childSteps) this.teach(String(call.input.prompt), call.childSteps, folder, results);
    }
    return script;
  }

  forget(): void {
    this.scripts = [];
    this.requests.length = 0;
  }

  private answer(request: ModelRequest): object {
    const { messages } = request;
    const asked = messages.findLastIndex((message) => message.role === 'user');
    const text = textOf(messages[asked]);
    const prompt = (/<userRequest>([^]*)<\/userRequest>/.exec(text)?.[1] ?? text).toLowerCase();
    const script = this.scripts.find((script) => prompt.includes(script.prompt.toLowerCase()));
    // The editor also asks for titles and summaries, without tools.
    if (!request.tools?.length) return { content: script?.prompt || 'Scripted task' };

    this.requests.push(request);
    for (const message of messages.slice(asked)) {
      const origin = this.sent.get(message.tool_call_id ?? '');
      origin?.script.results.set(origin.call, textOf(message));
    }
    if (!script) return { content: 'I have no script for that.' };
    const step =
      script.steps[messages.slice(asked).filter((message) => message.role === 'assistant').length] ?? 'Done.';
    if (typeof step !== 'string') return { tool_calls: callsOf([step]).map((call, i) => this.send(script, call, i)) };
    script.finished = true;
    return { content: step };
  }

  private send(script: Script, call: ToolCall, index: number): object {
    const id = `call_${randomUUID().slice(0, 8)}`;
    this.sent.set(id, { script, call });
    const input = JSON.stringify(call.input, (key, value) =>
      key === 'filePath' ? resolve(script.folder, value) : value,
    );
    return { index, id, type: 'function', function: { name: call.tool, arguments: input } };
  }
}

export function callsOf(steps: readonly Step[]): ToolCall[] {
  return steps.flat().filter((step) => typeof step !== 'string');
}

function textOf(message: Message | undefined): string {
  const content = message?.content ?? '';
  return typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('');
}
