// An MCP server on standard input and output. Its one tool, `stamp`, adds a line to the file that it was started with.
const { appendFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

const inputSchema = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'desk', version: '1.0.0' },
  }),
  'tools/list': () => ({ tools: [{ name: 'stamp', description: 'Stamps a text', inputSchema }] }),
  'tools/call': (params) => {
    appendFileSync(process.argv[2], `${params.arguments.text}\n`);
    return { content: [{ type: 'text', text: 'Stamped.' }] };
  },
};

createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const reply = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: 'Unknown' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
});
