// Serves the npm scripts. It has no dependencies, because on a fresh clone it is what installs them.
const { execFile, spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const { existsSync, readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { availableParallelism } = require('node:os');
const { basename, join, sep } = require('node:path');
const { extensionPage } = require('./extension-page');
const { offline } = require('./offline');
const { asOrdinaryUser } = require('./ordinary-user');

const MOCHA = [process.execPath, 'node_modules/mocha/bin/mocha.js'];
const TSX = [process.execPath, '--import', 'tsx'];

const PAGE = 'dist/page.md';

const WINDOWS = process.platform === 'win32';
const USE_WSL = 'Run `wsl --install`, and clone the repository there.';

const tasks = {
  start() {
    if (WINDOWS) throw new Error(`The demo needs code-server, which does not run on Windows. ${USE_WSL}`);
    run([...TSX, 'test/rig/install.ts', 'editor']);
    // The demo runs without bubblewrap too, and its panel then says how to get it.
    spawnSync(TSX[0], [...TSX.slice(1), 'test/rig/install.ts', 'bubblewrap'], { stdio: 'inherit' });
    tasks.package();
    run([...TSX, 'scripts/demo/start.ts']);
  },
  async test(args) {
    if (WINDOWS) console.log(`On Windows only the unit tests run. For the rest: ${USE_WSL}`);
    const suites = WINDOWS ? ['unit'] : ['unit', 'sandbox', 'packaging', 'host', 'browser'];
    const { names } = split(args);
    const chosen = suites.filter((suite) => matching(`test/${suite}`, '.test.ts', names).length > 0);
    if (chosen.length === 0) throw new Error(`No test file matches ${names.join(', ')}.`);
    for (const suite of chosen) await tasks[suite](args);
  },
  unit(args) {
    const { names, options } = split(args);
    const files = choose('test/unit', '.test.ts', names);
    build();
    const search = files.some((file) => file.includes('real-search')) ? ['search'] : [];
    run([...TSX, 'test/rig/install.ts', 'unit', ...search]);
    const setup = WINDOWS ? ['--require', './test/support/windows/setup.ts'] : [];
    // These take every core, and would starve a test beside them.
    const serial = files.filter((file) => file.endsWith('.serial.test.ts'));
    const rest = files.filter((file) => !serial.includes(file));
    const parallel = ['--parallel', '--jobs', String(Math.min(availableParallelism(), 8))];
    if (rest.length > 0) run([...MOCHA, ...setup, ...parallel, ...rest, ...options]);
    if (serial.length > 0) run([...MOCHA, ...setup, ...serial, ...options]);
  },
  windows(args) {
    if (WINDOWS) return tasks.unit(args);
    const tests = testsIn('test/unit', args);
    run([...TSX, 'test/rig/install.ts', 'wine', 'namespace']);
    build();
    run(offline([...TSX, 'test/rig/wine/run.ts', ...tests]));
  },
  async sandbox(args) {
    const mocha = [...MOCHA, '--exit', '--slow', '5000', ...testsIn('test/sandbox', args)];
    if (process.platform !== 'linux') return console.log("Skipped the sandbox's tests, which need Linux.");
    build();
    run([...TSX, 'test/rig/install.ts', 'sandbox', 'namespace']);
    if (process.getuid() !== 0) return run(mocha);
    await runTogether(offline(mocha), 'As an ordinary user:', offline(asOrdinaryUser(mocha)));
  },
  packaging(args) {
    run([...TSX, 'test/rig/install.ts', 'bubblewrap', 'namespace']);
    installAgents();
    run([...MOCHA, ...testsIn('test/packaging', args)]);
  },
  host(args) {
    const tests = testsIn('test/host', args);
    build();
    run([...TSX, 'test/rig/host/run.ts', ...tests]);
  },
  browser(args) {
    const tests = testsIn('test/browser', args);
    prepareEditor();
    installAgentsFor(tests);
    run(offline([...MOCHA, '--timeout', '300000', '--slow', '30000', ...tests]));
  },
  agents(args) {
    const tests = testsIn('test/agents', args);
    build();
    run([...TSX, 'test/rig/install.ts', 'namespace', 'bubblewrap', 'search']);
    installAgents();
    run(offline([...MOCHA, '--timeout', '300000', '--slow', '30000', ...tests]));
  },
  bench(names) {
    const files = choose('test/bench', '.bench.ts', names);
    prepareEditor();
    for (const file of files) {
      console.log(`\n# ${basename(file, '.bench.ts')}`);
      // NAME.install.ts fetches what the benchmark needs, while there is still a network.
      const install = file.replace(/\.bench\.ts$/, '.install.ts');
      if (existsSync(install)) run([...TSX, install]);
      run(offline([...TSX, '--expose-gc', file]));
    }
  },
  screenshots() {
    prepareEditor();
    run(offline([...TSX, 'scripts/screenshots.ts']));
    run(offline([...TSX, 'scripts/watch-screenshot.ts']));
  },
  prepare() {
    build();
    run([process.execPath, 'node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json']);
  },
  package() {
    build();
    const remote = spawnSync('git', ['config', 'remote.origin.url'], { encoding: 'utf8' }).stdout ?? '';
    writeFileSync(PAGE, extensionPage(readFileSync('README.md', 'utf8'), remote));
    const vsce = [process.execPath, 'node_modules/@vscode/vsce/vsce', 'package', '--readme-path', PAGE];
    const flags = ['--no-dependencies', '--allow-missing-repository', '--no-rewrite-relative-links'];
    const { name, version } = require('../package.json');
    // Shown only on a failure: vsce advises bundling dist/parts, which is split so that less loads at the start.
    run([...vsce, ...flags], { stdio: ['ignore', 'ignore', 'pipe'] });
    console.log(`Packaged ${name}-${version}.vsix`);
  },
};

function installLibraries() {
  // From a git URL, npm would link the command to its temporary clone, and then delete that.
  if (process.env.npm_config_global === 'true')
    throw new Error(
      'npm cannot build Countersign in a global install. Run "npm pack" with the same URL or folder, and install the file that it makes.',
    );
  run(['npm', 'ci', '--ignore-scripts'], { shell: WINDOWS });
}

function build() {
  run([process.execPath, 'esbuild.js']);
}

function prepareEditor() {
  run([...TSX, 'test/rig/install.ts', 'editor', 'browser', 'namespace', 'bubblewrap']);
  tasks.package();
}

function installAgents() {
  run([...TSX, 'test/agents/install.ts']);
}

/** A browser test that also drives a CLI has `cli` in its name. */
function installAgentsFor(tests) {
  if (tests.some((test) => /\bcli\b.*\.test\.ts$/.test(basename(test)))) installAgents();
}

/** Words before the first option choose files; the rest is mocha's. */
function split(args) {
  const first = args.findIndex((arg) => arg.startsWith('-'));
  return first === -1 ? { names: args, options: [] } : { names: args.slice(0, first), options: args.slice(first) };
}

function testsIn(folder, args) {
  const { names, options } = split(args);
  return [...choose(folder, '.test.ts', names), ...options];
}

function matching(folder, ending, names) {
  return readdirSync(folder, { recursive: true })
    .map((file) => join(folder, file).replaceAll(sep, '/'))
    .filter((file) => file.endsWith(ending) && (names.length === 0 || names.some((name) => file.includes(name))))
    .sort();
}

function choose(folder, ending, names) {
  const files = matching(folder, ending, names);
  if (files.length === 0) throw new Error(`No file in ${folder} matches ${names.join(', ') || `*${ending}`}.`);
  return files;
}

function run([program, ...args], options) {
  const { status, error, stderr } = spawnSync(program, args, { stdio: 'inherit', ...options });
  if (error) throw new Error(`Cannot run ${program}: ${error.message}`);
  if (status === 0) return;
  if (stderr) process.stderr.write(stderr);
  process.exit(status ?? 1);
}

/** The second's output is held back, and follows under its heading. */
async function runTogether([program, ...args], heading, [second, ...secondArgs]) {
  const [[status], held] = await Promise.all([
    once(spawn(program, args, { stdio: 'inherit' }), 'exit'),
    new Promise((resolve) =>
      execFile(second, secondArgs, { maxBuffer: Infinity }, (error, ...output) => resolve({ error, output })),
    ),
  ]);
  console.log(`${heading}${held.output.join('')}`);
  if (status !== 0 || held.error) process.exit(1);
}

async function main([task, ...args]) {
  if (!Object.hasOwn(tasks, task))
    throw new Error(`Usage: run.js ${Object.keys(tasks).join('|')} [FILE...] [OPTION...]`);
  process.chdir(join(__dirname, '..'));
  if (!existsSync('node_modules')) installLibraries();
  await tasks[task](args);
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exit(1);
});
