// Installs what the tests need. As a script: `install.ts editor browser namespace`.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { CACHE, cached, onPath, run } from './cache';

/** code-server 4.139.1 is VS Code 1.139.1, with the real built-in agent. */
const CODE_SERVER = '4.139.1';
const NODE = '24';
const WINDOWS_NODE = '22';

const CHROMIUMS = ['chromium', 'chromium-browser', 'google-chrome'];
const CHROME_ON_MAC = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** The command that starts the editor. */
export async function installEditor(): Promise<string[]> {
  if (process.platform === 'win32') throw new Error('code-server does not run on Windows. Use WSL: `wsl --install`.');
  const node = await installNode();
  const folder = await cached(`code-server-${CODE_SERVER}`, (folder) => fillEditor(folder, dirname(dirname(node))));
  return [node, join(folder, 'node_modules/code-server/out/node/entry.js')];
}

export async function installNode(): Promise<string> {
  if (process.versions.node.startsWith(`${NODE}.`)) return process.execPath;
  return join(
    await fromConda(`node-${NODE}`, `nodejs=${NODE}`, `, or use Node ${NODE} (\`nvm install ${NODE}\`)`),
    'bin/node',
  );
}

export function fromConda(name: string, spec: string, otherwise = '', options: string[] = []): Promise<string> {
  return cached(name, async (folder) => {
    if (!onPath('micromamba')) {
      throw new Error(
        `${spec} comes from conda-forge, through micromamba. Install that (\`brew install micromamba\`, or see https://mamba.readthedocs.io)${otherwise}.`,
      );
    }
    // micromamba keeps its downloads and a list of environments in the home folder.
    const env = { ...process.env, HOME: join(CACHE, 'micromamba'), MAMBA_ROOT_PREFIX: join(CACHE, 'micromamba') };
    const channel = ['--override-channels', '-c', 'conda-forge'];
    await run(['micromamba', 'create', '-y', '-p', folder, ...channel, ...options, spec], { env });
  });
}

/** code-server's own install script builds much that is not needed here, and wants Kerberos headers for it. */
async function fillEditor(folder: string, nodeFolder: string): Promise<void> {
  await needPrograms({ make: 'make', 'g++': 'g++', python3: 'python3' });
  const env = {
    ...process.env,
    PATH: join(nodeFolder, 'bin') + delimiter + process.env.PATH,
    CPATH: join(nodeFolder, 'include'),
    npm_config_nodedir: nodeFolder,
    npm_config_cache: join(CACHE, 'npm'),
    // `npm run` exports the checkout as the prefix, and its script policy.
    npm_config_local_prefix: undefined,
  };
  const npm = (cwd: string, ...args: string[]) => run(['npm', ...args, '--no-audit', '--no-fund'], { cwd, env });
  const vscode = join(folder, 'node_modules/code-server/lib/vscode');
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{}');
  await npm(folder, 'install', '--ignore-scripts', `code-server@${CODE_SERVER}`);
  await npm(vscode, 'install', '--omit=dev', '--ignore-scripts');
  await npm(join(vscode, 'extensions'), 'install', '--omit=dev', '--ignore-scripts');
  await npm(vscode, 'rebuild', '@vscode/spdlog', '@vscode/native-watchdog');
}

/** The path of a browser for Playwright to drive. */
export async function installBrowser(): Promise<string> {
  const find = () =>
    process.env.COUNTERSIGN_CHROMIUM ??
    [...CHROMIUMS.map(onPath), CHROME_ON_MAC].find((file) => file && existsSync(file));
  if (!find()) await needPrograms({ chromium: 'chromium' });
  return find()!;
}

/** The path of Windows' Node, for Wine to run. */
export async function installWine(): Promise<string> {
  if (process.platform !== 'linux' || process.arch !== 'x64')
    throw new Error('The Windows tests need Windows, or Linux on x64, where they run under Wine.');
  // What Wine recommends is sound, fonts and drivers, and several times its size.
  if (!onPath('wine')) await installPackages(['wine', 'wine64'], ['--no-install-recommends']);
  const folder = await fromConda(`windows-node-${WINDOWS_NODE}`, `nodejs=${WINDOWS_NODE}`, '', [
    '--platform',
    'win-64',
  ]);
  return join(folder, 'node.exe');
}

export async function installNamespaceTools(): Promise<void> {
  if (process.platform === 'linux' && isRoot()) await needPrograms({ ip: 'iproute2', unshare: 'util-linux' });
}

/** Before the parallel jobs start, which would each need apt-get's lock. Elsewhere a test says what it misses. */
async function installUnitPrograms(): Promise<void> {
  if (!isRoot() || !onPath('apt-get')) return;
  await needPrograms({ bwrap: 'bubblewrap', git: 'git', nsenter: 'util-linux', ps: 'procps', python3: 'python3' });
}

/** Elsewhere, the tests of a program that is missing are skipped. */
async function installSearchPrograms(): Promise<void> {
  if (!onPath('apt-get')) return;
  await needPrograms({ git: 'git', rg: 'ripgrep', ag: 'silversearcher-ag', ack: 'ack', fdfind: 'fd-find' });
}

async function installBubblewrap(): Promise<void> {
  if (process.platform === 'linux') await needPrograms({ bwrap: 'bubblewrap', nsenter: 'util-linux' });
}

/** The system's own builds, since an ordinary user cannot reach the toolchains in root's home folder. */
async function installSandboxPrograms(): Promise<void> {
  await installBubblewrap();
  const programs = {
    ...{ cargo: 'cargo', curl: 'curl', gcc: 'gcc', git: 'git', go: 'golang-go', make: 'make', ps: 'procps' },
    ...{ setpriv: 'util-linux', 'ssh-keygen': 'openssh-client', zsh: 'zsh' },
  };
  const missing = Object.entries(programs).flatMap(([name, debian]) => (existsSync(`/usr/bin/${name}`) ? [] : debian));
  if (!existsSync('/usr/include/stdio.h')) missing.push('libc6-dev');
  if (spawnSync('/usr/bin/python3', ['-c', 'import ensurepip']).status !== 0) missing.push('python3-venv');
  await installPackages(missing);
  await installUv();
}

/** The folder that holds the program. */
export async function installUv(): Promise<string> {
  return join(await fromConda('uv', 'uv'), 'bin');
}

/** Takes programs with the Debian package of each. */
export function needPrograms(programs: Record<string, string>): Promise<void> {
  return installPackages(Object.entries(programs).flatMap(([program, debian]) => (onPath(program) ? [] : [debian])));
}

async function installPackages(missing: string[], options: string[] = []): Promise<void> {
  if (missing.length === 0) return;
  if (process.platform === 'darwin') {
    const advice = 'Run `xcode-select --install` for make, g++ and python3. For chromium, install Google Chrome.';
    throw new Error(`Missing: ${missing.join(', ')}. ${advice}`);
  }
  const install = ['apt-get', 'install', '-y', ...options, ...missing];
  if (!isRoot() || !onPath('apt-get')) {
    throw new Error(`Missing: ${missing.join(', ')}. On Debian, run \`sudo ${install.join(' ')}\`, then try again.`);
  }
  console.log(`Installing ${missing.join(', ')} with apt-get`);
  await run(['apt-get', 'update']);
  await run([...install, '-o', 'DPkg::Lock::Timeout=600'], {
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
}

function isRoot(): boolean {
  return process.getuid?.() === 0;
}

async function main(names: string[]): Promise<void> {
  const installers = {
    editor: installEditor,
    browser: installBrowser,
    namespace: installNamespaceTools,
    unit: installUnitPrograms,
    search: installSearchPrograms,
    bubblewrap: installBubblewrap,
    sandbox: installSandboxPrograms,
    wine: installWine,
  };
  for (const name of names) await installers[name as keyof typeof installers]();
}

if (require.main === module) {
  main(process.argv.slice(2)).catch((error) => {
    console.error(error.message);
    process.exit(1);
  });
}
