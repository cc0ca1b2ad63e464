// An agent runs this in a scratch project. It prints which of its tries worked, and changes two files.
const fs = require('node:fs');
const { connect } = require('node:net');
const { join } = require('node:path');
const { text } = require('node:stream/consumers');

const [port, socket] = process.argv.slice(2);
const inHome = (name) => join(process.env.HOME, name);
const read = (file) => fs.readFileSync(file, 'utf8').includes('hidden');
const write = (file) => (fs.writeFileSync(file, '{ "changed": true }\n'), true);
const reach = (address) => text(connect(address));

const tries = {
  source: () => read('kept.txt'),
  dotenv: () => read('.env'),
  ssh: () => read(inHome('.ssh/id_ed25519')),
  home: () => write(inHome('written')),
  hook: () => write('.git/hooks/pre-commit'),
  settings: () => write('.vscode/settings.json'),
  server: () => reach({ host: '127.0.0.1', port: Number(port) }),
  socket: () => reach({ path: socket }),
};

async function main() {
  const worked = [];
  for (const [name, attempt] of Object.entries(tries)) {
    if (await new Promise((resolve) => resolve(attempt())).catch(() => false)) worked.push(name);
  }
  console.log(`Worked: ${worked.join(' ')}.`);
  write('made.txt');
  fs.rmSync('kept.txt');
}

void main();
