const { connect } = require('node:net');
const { createInterface } = require('node:readline');
const vscode = require('vscode');

exports.activate = () => {
  const socket = connect(process.env.PROBE_SOCKET);
  const send = (message) => socket.write(JSON.stringify(message) + '\n');
  createInterface(socket).on('line', async (line) => {
    const { id, source, argument } = JSON.parse(line);
    try {
      // tsx wraps named functions in __name().
      const run = new Function('__name', `return ${source}`)((named) => named);
      send({ id, value: await run(vscode, argument) });
    } catch (error) {
      send({ id, error: String(error) });
    }
  });
};
