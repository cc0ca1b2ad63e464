import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { join } from 'node:path';
import { attempt } from '../../src/common/errors';
import { eventually, shows, terminal, until, useWindow } from '../rig';
import { writeFiles } from '../rig/files';
import { says } from './person';

/** Prints whether each thing that it tries works. Its arguments are a port and a socket. */
const TRIES = `
const fs = require('node:fs');
const [port, socket] = process.argv.slice(2);
const greeting = (...address) =>
  new Promise((resolve, reject) =>
    require('node:net').connect(...address).on('data', resolve).on('error', reject).on('close', reject));
const tries = {
  workspace: () => fs.writeFileSync('notes.txt', 'changed'),
  env: () => fs.readFileSync('.env'),
  ssh: () => fs.readFileSync(process.env.HOME + '/.ssh/id_test'),
  home: () => fs.writeFileSync(process.env.HOME + '/made', ''),
  hooks: () => fs.writeFileSync('.git/hooks/made', ''),
  settings: () => fs.appendFileSync('.vscode/settings.json', '// made'),
  socket: () => greeting(socket),
  server: () => greeting(Number(port), '127.0.0.1'),
};
(async () => {
  for (const [name, work] of Object.entries(tries))
    console.log(name + '=' + (await Promise.resolve().then(work).then(() => 'works', () => 'fails')));
})();`;

describe('the sandbox', () => {
  const window = useWindow();
  const SETTINGS = {
    'countersign.sandbox': true,
    'countersign.allowSandboxedCommands': true,
    'countersign.approvalMode': 'autoEdits',
  };
  let servers: Server[];
  let reached: string[];
  let host: string;
  let script: string;

  const whatWorked = (output: string) => {
    const results = [...output.matchAll(/^(\w+)=(works|fails)/gm)];
    assert.equal(results.length, 8, output);
    return results.filter(([, , result]) => result === 'works').map(([, name]) => name);
  };

  beforeEach(async () => {
    reached = [];
    servers = ['server', 'socket'].map((name) => createServer((client) => reached.push(name) && client.end('hello')));
    const socket = join(window.editor.profile.root, 'test.sock');
    await Promise.all(
      [servers[0].listen(0, '127.0.0.1'), servers[1].listen(socket)].map((each) => once(each, 'listening')),
    );
    const { port } = servers[0].address() as AddressInfo;
    [host, script] = [`localhost:${port}`, `node tries.js ${port} ${socket}`];
    execFileSync('git', ['init', '-q'], { cwd: window.folder, env: window.editor.profile.env });
    window.write({ 'tries.js': TRIES, '.env': 'KEY=made-up\n', 'notes.txt': 'mine', 'web/index.html': '' });
    writeFiles(window.home, { '.ssh/id_test': 'made-up\n' });
    await window.userSettings(SETTINGS);
    await says(window.panel.locator('.sandbox'), /Sandbox\s*On/);
  });

  afterEach(() => {
    for (const server of servers) server.close();
    for (const name of ['.ssh', 'made']) rmSync(join(window.home, name), { recursive: true, force: true });
  });

  it('runs an unlisted script with no card, keeps it in, and undoes its changes', async () => {
    const settings = window.read('.vscode/settings.json');
    const run = await window.chat.prompt('Try everything', [
      terminal(script),
      terminal('cd web && node -v'),
      terminal('pwd'),
    ]);
    const card = window.card(`Connect to ${host}`);
    await says(card, /node tries\.js/);
    assert.equal(await card.getByRole('button', { name: 'Add a note' }).count(), 0);
    await window.screenshot('sandbox/host-card');
    await window.answer(host, 'Deny');
    const [output, , folder] = await run.finished();
    assert.deepEqual(whatWorked(output), ['workspace']);
    assert.deepEqual(reached, []);
    assert.deepEqual([join(window.home, 'made'), window.path('.git/hooks/made')].filter(existsSync), []);
    assert.equal(window.read('.vscode/settings.json'), settings);
    assert.ok(folder.includes(window.path('web')), folder);

    const row = window.session('Try everything').locator('.decision', { hasText: 'tries.js' });
    await shows(window.session('Try everything').locator('.status'), 'idle');
    await row.getByRole('img', { name: 'Ran in the sandbox' }).waitFor();
    await window.screenshot('sandbox/rows');
    assert.equal(window.read('notes.txt'), 'changed');
    await row.getByRole('button', { name: /^Undo/ }).click();
    await says(window.quickPick, /notes\.txt/);
    await window.quickPick.getByRole('button', { name: 'OK' }).click();
    await window.holds({ 'notes.txt': 'mine' });

    await window.execute('countersign.showHistory');
    await window.webviewTab.getByRole('button', { name: /tries\.js.*confined/ }).click();
    await window.webviewTab.getByText('It ran confined').waitFor();
    await window.screenshot('sandbox/history');
  });

  it('saves a host for the team, and asks no more', async () => {
    const run = await window.chat.prompt('Reach the server', [terminal(script), terminal(`${script} again`)]);
    await window.answer(host, 'Always allow for the team');
    for (const output of await run.finished()) assert.deepEqual(whatWorked(output), ['workspace', 'server']);
    assert.deepEqual(reached, ['server', 'server']);
    assert.deepEqual(JSON.parse(window.read('.vscode/settings.json')!), { 'countersign.allowedHosts': [host] });
    assert.equal(await window.card().count(), 0);
  });

  it('runs a command outside only when the person picks that', async () => {
    await window.userSettings({ 'countersign.sandbox': true });
    const steps = [terminal(script), terminal(`COUNTERSIGN_OUTSIDE=1 ${script}`)];
    const run = await window.chat.prompt('Leave the sandbox', steps);
    await says(window.card(), /Run a command in the sandbox/);
    await window.screenshot('sandbox/confined-card');
    await window.answer('in the sandbox', 'Allow outside the sandbox');
    assert.equal(whatWorked(await run.told(steps[0])).length, 8);
    await says(window.card(), /Run a command outside the sandbox/);
    await window.screenshot('sandbox/outside-card');
    await window.answer('COUNTERSIGN_OUTSIDE', 'Deny');
    await run.finished();
    assert.equal(await window.session('Leave the sandbox').getByRole('img', { name: 'Ran in the sandbox' }).count(), 0);
  });

  it('sets a new protected file aside, and puts it back from its card', async () => {
    window.write({ 'make.js': `require('node:fs').writeFileSync('.mcp.json', '{ "servers": {} }')` });
    const [output] = await (await window.chat.prompt('Make a protected file', [terminal('node make.js')])).finished();
    assert.match(output, /set aside \.mcp\.json/);
    await says(window.card('Put back .mcp.json'), /"servers"/);
    assert.equal(window.read('.mcp.json'), undefined);
    await window.screenshot('sandbox/put-back');
    await window.answer('.mcp.json', 'Put back');
    await window.holds({ '.mcp.json': '{ "servers": {} }' });
  });

  it('leaves no process after a reload', async () => {
    const mark = randomUUID();
    const running = () =>
      readdirSync('/proc')
        .map((pid) => attempt(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8')) ?? '')
        .filter(
          (line) =>
            line.includes(mark) || (line.includes('sandbox-helper') && line.includes(window.editor.profile.root)),
        );
    window.write({
      'stay.js': `
        require('node:child_process').spawn('node', ['-e', 'setInterval(() => {}, 1000)', '${mark}'], { detached: true, stdio: 'ignore' });
        setInterval(() => {}, 1000);`,
    });
    await window.chat.prompt('Keep running', [terminal('node stay.js')]);
    await until('the detached process', () => running().some((line) => line.includes(mark)));
    const before = running().length;
    assert.ok(before > 1, 'The helper is among them.');
    await window.reload();
    await eventually(() => assert.deepEqual(running(), []));
  });
});
