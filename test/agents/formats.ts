// The four wire formats that the CLIs speak to a model, as far as a script needs them.
/* eslint-disable @typescript-eslint/no-explicit-any -- the requests are other programs' JSON */
import type { ToolCall } from '../rig/script';

interface Format {
  /** What the user's side said, and what each tool returned, oldest first. */
  read(request: any): { said: unknown[]; results: unknown[] };
  /** The stream of events that makes some calls at once, or says the closing words. */
  write(id: string, step: readonly ToolCall[] | string): object[];
}

const partsOf = (messages: any[], key: string): any[] =>
  messages.filter(({ role }) => role === 'user').flatMap((message) => message[key]);

const chat: Format = {
  read: ({ messages }) => ({
    said: partsOf(messages, 'content'),
    results: messages.filter(({ role }: any) => role === 'tool').map(({ content }: any) => content),
  }),
  write(id, step) {
    const delta =
      typeof step === 'string'
        ? { content: step }
        : {
            tool_calls: step.map(({ tool, input }, index) => ({
              index,
              id: id + index,
              type: 'function',
              function: { name: tool, arguments: JSON.stringify(input) },
            })),
          };
    return [
      { delta: { role: 'assistant', ...delta }, finish_reason: null },
      { delta: {}, finish_reason: typeof step === 'string' ? 'stop' : 'tool_calls' },
    ].map((choice) => ({ id, object: 'chat.completion.chunk', model: 'scripted', choices: [{ index: 0, ...choice }] }));
  },
};

const messages: Format = {
  read(request) {
    const parts = partsOf(request.messages, 'content');
    return {
      said: parts.filter(({ type }) => type !== 'tool_result'),
      results: parts.filter(({ type }) => type === 'tool_result').map(({ content }) => content),
    };
  },
  write(id, step) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const blocks =
      typeof step === 'string'
        ? [
            [
              { type: 'text', text: '' },
              { type: 'text_delta', text: step },
            ],
          ]
        : step.map(({ tool, input }, index) => [
            { type: 'tool_use', id: id + index, name: tool, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(input) },
          ]);
    const reason = typeof step === 'string' ? 'end_turn' : 'tool_use';
    return [
      { type: 'message_start', message: { id, type: 'message', role: 'assistant', model: 'x', content: [], usage } },
      ...blocks.flatMap(([block, delta], index) => [
        { type: 'content_block_start', index, content_block: block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: reason }, usage },
      { type: 'message_stop' },
    ];
  },
};

const contents: Format = {
  read(request) {
    const parts = partsOf(request.contents, 'parts');
    return {
      said: parts.filter((part) => !part.functionResponse),
      results: parts.flatMap((part) => (part.functionResponse ? Object.values(part.functionResponse.response) : [])),
    };
  },
  write(_, step) {
    const parts =
      typeof step === 'string'
        ? [{ text: step }]
        : step.map(({ tool, input }) => ({ functionCall: { name: tool, args: input } }));
    return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] }];
  },
};

const responses: Format = {
  read: ({ input }) => ({
    said: partsOf(input, 'content'),
    results: input.filter(({ type }: any) => /_call_output$/.test(type)).map(({ output }: any) => output),
  }),
  write(id, step) {
    const response = { id, object: 'response', model: 'scripted', output: [] };
    const output = [step]
      .flat()
      .map((each, index) => ({ id: `item_${id}${index}`, status: 'completed', ...itemOf(id + index, each) }));
    return [
      { type: 'response.created', response },
      ...output.flatMap((item, output_index) => [
        { type: 'response.output_item.added', output_index, item },
        { type: 'response.output_item.done', output_index, item },
      ]),
      { type: 'response.completed', response: { ...response, status: 'completed', output } },
    ];
  },
};

/** A tool written NAMESPACE.NAME is in a namespace, and one with `freeform` takes plain text. */
function itemOf(id: string, step: ToolCall | string): object {
  if (typeof step === 'string') {
    return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: step, annotations: [] }] };
  }
  const [name, namespace] = step.tool.split('.').reverse();
  return 'freeform' in step.input
    ? { type: 'custom_tool_call', call_id: id, name, input: step.input.freeform }
    : { type: 'function_call', call_id: id, name, namespace, arguments: JSON.stringify(step.input) };
}

export const FORMATS: [RegExp, Format][] = [
  [/\/chat\/completions$/, chat],
  [/\/messages$/, messages],
  [/:streamGenerateContent$/, contents],
  [/\/responses$/, responses],
];
