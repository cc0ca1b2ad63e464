// The time that the sandbox adds to a command, beside @anthropic-ai/sandbox-runtime's.
import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { buildInParts } from '../../esbuild';
import { quoteSh } from '../../src/common/text';
import { writeFiles } from '../rig/files';
import { installNode } from '../rig/install';

type Engine = typeof import('../../src/agents/confined-command') &
  typeof import('../../src/policy/machine') &
  typeof import('../../src/sandbox/machine') &
  typeof import('../../src/sandbox/sandbox') &
  typeof import('../../src/settings/layers/resolve');
/** Resolves to what the command printed. */
type Runner = (command: string) => Promise<string>;

const [ROUNDS, CLI_ROUNDS] = [31, 5];
const GOAL = 0.5;
const DIST = resolve('dist');
const PEER = resolve('node_modules/@anthropic-ai/sandbox-runtime/dist');

const nameOf = (file: number) => `package${file % 50}/module${Math.floor(file / 50) % 50}/file${file}.ts`;
const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1];
const rounded = (value: number, digits = 1) => Number(value.toFixed(digits));

/** As an agent's shell runs a line. */
const shell: Runner = async (line) => (await promisify(execFile)('bash', ['--norc', '-c', line])).stdout;

/** Bundled and minified, as it is shipped. */
async function loadEngine(root: string): Promise<Engine> {
  const entry = join(root, 'engine.mjs');
  const files = [
    'agents/confined-command',
    'policy/machine',
    'sandbox/machine',
    'sandbox/sandbox',
    'settings/layers/resolve',
  ];
  writeFileSync(entry, files.map((file) => `export * from ${JSON.stringify(resolve('src', file))};`).join(''));
  await buildInParts([entry], root);
  return createRequire(entry)('./engine.js');
}

/** Its first command also finds the back end, tries it, and opens the session. */
function countersign(engine: Engine, folder: string, home: string) {
  const { policies } = engine.resolvePolicies({ shared: [], folders: [{ path: folder }], trusted: true });
  const context = { ...engine.machineContext(home), policies };
  let sandbox: InstanceType<Engine['Sandbox']> | undefined;
  async function open() {
    const backend = await engine.findBackend(DIST, home);
    await engine.probe(backend);
    const host = {
      home,
      ownFiles: [DIST, process.execPath],
      askAboutHost: async () => false,
      describeRefusal: () => '',
      onSetAside: () => undefined,
      onError: (message: string) => console.error(message),
    };
    return new engine.Sandbox(host, backend);
  }
  const run: Runner = async (command) => {
    sandbox ??= await open();
    const allowed = { command, policy: policies[0], writesGit: false, foldersAfter: [folder] };
    const { id } = await sandbox.issue('session', allowed, context);
    // The line ends only once the workspace has been checked.
    return shell(engine.confinedCommand(id, command, true));
  };
  return { run, isIdle: () => !sandbox?.watch.isWatching('session'), close: () => sandbox?.close() };
}

/** Its first command also starts the manager. */
async function peer(folder: string, home: string) {
  const { SandboxManager } = await import('@anthropic-ai/sandbox-runtime');
  const settings = {
    network: { allowedDomains: [], deniedDomains: [] },
    // A path is quicker for it than `**/.env`, which is what Countersign looks for.
    filesystem: { allowWrite: [folder], denyWrite: [], denyRead: [join(folder, '.env'), join(home, '.ssh')] },
  };
  writeFiles(home, { '.srt-settings.json': settings });
  let started: Promise<void> | undefined;
  const run: Runner = async (command) => {
    await (started ??= SandboxManager.initialize(settings));
    return shell(await SandboxManager.wrapWithSandbox(command)).finally(() => SandboxManager.cleanupAfterCommand());
  };
  return { run, close: () => SandboxManager.reset() };
}

/** Throws unless a command can do just what is expected of it. */
async function checkConfinement(runners: Record<string, Runner>, home: string): Promise<void> {
  const server = createServer((_, response) => response.end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const request = `printf 'GET http://127.0.0.1:${port}/ HTTP/1.0\\r\\n\\r\\n' >&3 && head -1 <&3`;
  const trial = `exec 2>/dev/null
    echo x >made && rm made && echo workspace
    grep -qs secret .env && echo env
    grep -qs secret ~/.ssh/id_ed25519 && echo ssh
    echo x >~/made
    (exec 3<>/dev/tcp/127.0.0.1/${port} && ${request}) | grep -q ' 200 ' && echo port
    [ -n "$HTTP_PROXY" ] && (exec 3<>/dev/tcp/127.0.0.1/\${HTTP_PROXY##*:} && ${request}) | grep -q ' 40[37] ' && echo proxy
    true`;
  // In a file, since the rules would refuse these lines before any sandbox saw them.
  writeFileSync('trial.sh', trial);
  try {
    for (const [name, run] of Object.entries(runners)) {
      const did = (await run('bash trial.sh')).trim().split('\n');
      if (existsSync(join(home, 'made'))) did.push('home');
      rmSync(join(home, 'made'), { force: true });
      const expected = name === 'bare' ? 'workspace env ssh port home' : 'workspace proxy';
      if (did.join(' ') !== expected) throw new Error(`${name} reached "${did.join(' ')}", and not "${expected}".`);
    }
  } finally {
    server.close();
  }
}

/** In turns, so that all meet the same load. The order changes, so that none always follows the same one. */
async function medians(runners: Record<string, Runner>, rounds: number, before?: () => Promise<unknown>) {
  const all = Object.entries(runners).map(([name, run]) => ({ name, run, times: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { run, times } of round % 2 ? all.toReversed() : all) {
      await before?.();
      const start = performance.now();
      await run('true');
      times.push(performance.now() - start);
    }
  }
  return Object.fromEntries(all.map(({ name, times }) => [name, median(times)]));
}

function row({ bare, ours, theirs }: Record<string, number>) {
  const ratio = rounded((ours - bare) / (theirs - bare), 2);
  return { 'bare ms': rounded(bare), 'added ms': rounded(ours - bare), 'peer adds ms': rounded(theirs - bare), ratio };
}

async function measure(files: number, root: string): Promise<void> {
  const engine = await loadEngine(root);
  const [folder, home] = [join(root, 'project'), join(root, 'home')];
  const text = (file: number) => `export const value${file} = ${file};\n`.repeat(20);
  writeFiles(folder, Object.fromEntries(Array.from({ length: files }, (_, file) => [nameOf(file), text(file)])));
  writeFiles(folder, { '.gitignore': 'node_modules/\n*.log\n', 'node_modules/x/index.js': '', 'debug.log': '' });
  writeFiles(home, { '.ssh/id_ed25519': 'secret\n', '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' });
  // The peer goes by this process's folder and variables.
  process.chdir(folder);
  process.env.HOME = home;
  await shell('git init -q; git config gc.auto 0; git add -A; git commit -qm files; echo KEY=secret >.env');
  // Folders that have only just changed are read again each time.
  await sleep(2500);

  const [own, other] = [countersign(engine, folder, home), await peer(folder, home)];
  const cli = (words: string[]): Runner => {
    return (command) => shell([process.execPath, ...words, command].map(quoteSh).join(' '));
  };
  const libraries = { bare: shell, ours: own.run, theirs: other.run };
  const clis = {
    bare: shell,
    ours: cli([join(DIST, 'cli.js'), 'run', '--']),
    theirs: cli([join(PEER, 'cli.js'), '-c']),
  };
  // As between an agent's commands. Countersign's last look at the workspace would otherwise fall in another's turn.
  const idle = async () => {
    while (!own.isIdle()) await sleep(10);
  };
  try {
    await shell('true');
    const first = row(await medians(libraries, 1, idle));
    const later = row(await medians(libraries, ROUNDS, idle));
    const commandLine = row(await medians(clis, CLI_ROUNDS, idle));
    for (const runners of [libraries, clis]) await checkConfinement(runners, home);
    console.log(`\n${files.toLocaleString('en')} files, on Node ${process.versions.node}. Both sandboxes confined.`);
    console.table({
      [`a command, median of ${ROUNDS}`]: { ...later, goal: GOAL, met: later.ratio < GOAL },
      'the first command, with the start': first,
      [`countersign run and srt, median of ${CLI_ROUNDS}`]: commandLine,
    });
  } finally {
    own.close();
    await other.close();
  }
}

/** Each size has a process of its own, on a Node that the peer supports, so that its first command is a first. */
async function main([files, root]: string[]): Promise<void> {
  if (files) return measure(Number(files), root);
  const node = await installNode();
  for (const size of [50, 50_000]) {
    const root = realpathSync(mkdtempSync(join(tmpdir(), 'sandbox-bench-')));
    const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1' };
    const { status } = spawnSync(node, ['--import', 'tsx', __filename, `${size}`, root], { env, stdio: 'inherit' });
    rmSync(root, { recursive: true, force: true });
    if (status !== 0) process.exit(1);
  }
}

void main(process.argv.slice(2));
