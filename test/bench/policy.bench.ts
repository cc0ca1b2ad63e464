// How much of real agents' commands runs without asking, and how fast it is decided, beside two peers.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildInParts } from '../../esbuild';
import type { Runtime } from '../../src/runtime/runtime';
import { CACHE } from '../rig/cache';
import { corpusProjects } from './corpus';
import { PEERS_FOLDER } from './peers';

type Engine = typeof import('../../src/connect/connect') &
  typeof import('../../src/gate/judge') &
  typeof import('../../src/gate/session') &
  typeof import('../../src/runtime/runtime') &
  typeof import('../support/host');
type Decider = (command: string) => string | Promise<string>;

const COMPARED = 'Countersign, patterns, parsed, read-only programs';
const ROUNDS = 3;
const KIB = 1024;
const corpus = resolve(process.env.COUNTERSIGN_CORPUS ?? '../shared/corpus');
const root = realpathSync(mkdtempSync(join(tmpdir(), 'policy-bench-')));
const [folder, home] = [join(root, 'workspace'), join(root, 'home')];
const runtimes: Runtime[] = [];

/** Bundled as it is shipped: tsx wraps every function, which would be measured too. */
async function loadEngine(): Promise<Engine> {
  const entry = join(root, 'engine.mjs');
  const files = ['connect/connect', 'gate/judge', 'gate/session', 'runtime/runtime', '../test/support/host'];
  writeFileSync(entry, files.map((file) => `export * from ${JSON.stringify(resolve('src', file))};`).join(''));
  await buildInParts([entry], root);
  return createRequire(entry)('./engine.js');
}

/** Calls `evaluate` as a window's gate does, so that making its context and looking for neighbours are timed too. */
function countersign(engine: Engine, settings: Record<string, unknown>): (command: string) => string {
  const host = Object.assign(new engine.TestHost(home, [folder], settings), { extensionPath: resolve('.') });
  const runtime = engine.createRuntime(host);
  runtimes.push(runtime);
  const policySource = runtime.gate['options'];
  const session = Object.assign(new engine.Session('session', 'Claude Code'), { cwd: folder });
  const source = { agent: session.agent, session: session.id, cwd: folder };
  return (command) => {
    const call = { id: '', key: '', action: { kind: 'command', command, tool: 'Bash', cwd: folder } } as const;
    return engine.judge(policySource, { id: '', time: 0, depth: 0, session, source, call }).verdict.decision;
  };
}

async function peers(patterns: string[]): Promise<Record<string, Decider>> {
  const base = join(CACHE, PEERS_FOLDER);
  const load = (file: string) => import(pathToFileURL(join(base, 'node_modules', file)).href);
  const safetyExports = JSON.parse(readFileSync(join(base, 'node_modules/cc-safety-net/package.json'), 'utf8')).exports;
  const { checkCommand } = await load(join('cc-safety-net', safetyExports['./api'].import ?? safetyExports['./api']));
  const { PolicyEngine } = await load('@google/gemini-cli-core/dist/src/policy/policy-engine.js');
  const { buildArgsPatterns } = await load('@google/gemini-cli-core/dist/src/policy/utils.js');
  const gemini = (allowRedirection: boolean): Decider => {
    const rules = patterns
      .flatMap((pattern): string[] => buildArgsPatterns(undefined, pattern))
      .map((source) => new RegExp(source))
      .map((argsPattern) => ({ toolName: 'run_shell_command', argsPattern, decision: 'allow', allowRedirection }));
    const engine = new PolicyEngine({ rules, defaultDecision: 'ask_user' });
    return async (command) => (await engine.check({ name: 'run_shell_command', args: { command } })).decision;
  };
  return {
    'Gemini CLI 0.61, patterns and allowRedirection': gemini(true),
    'Gemini CLI 0.61, patterns': gemini(false),
    // It only blocks, and never approves anything.
    'cc-safety-net 2.4.5': (command) => (checkCommand({ command, cwd: folder }).kind === 'deny' ? 'deny' : 'pass'),
  };
}

/** What `countersign init --yes` writes in an empty repository, which has no tasks or registries to allow. */
function recommended(): Record<string, unknown> {
  const [cwd, HOME] = ['empty', 'empty-home'].map((name) => join(root, name));
  for (const each of [join(cwd, '.git'), HOME]) mkdirSync(each, { recursive: true });
  execFileSync(process.execPath, [resolve('dist/cli.js'), 'init', '--yes'], {
    cwd,
    env: { HOME, PATH: '/usr/bin:/bin' },
  });
  return JSON.parse(readFileSync(join(cwd, '.vscode/settings.json'), 'utf8'));
}

const at = (times: number[], share: number) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];

/** They take turns in blocks of commands, so that a change in the machine's load meets all alike. */
async function sideBySide(engine: Engine): Promise<void> {
  const settings = JSON.parse(readFileSync(join(corpus, 'settings.json'), 'utf8'));
  const allowedCommands = settings['countersign.allowedCommands'];
  const commands = corpusProjects().flatMap((project) =>
    project.commands.map((command) => command.replaceAll(project.folder, folder)),
  );
  const deciders = {
    'Countersign, recommended': countersign(engine, { ...recommended(), snapshots: true }),
    [COMPARED]: countersign(engine, settings),
    'Countersign, patterns, parsed': countersign(engine, { allowedCommands, commandMatching: 'parsed' }),
    'Countersign, patterns': countersign(engine, { allowedCommands }),
    ...(await peers(allowedCommands)),
  };
  await Promise.all(runtimes.map(({ sandbox }) => sandbox.ready()));
  assert.equal(runtimes[0].sandbox.problem, undefined);
  const results = Object.entries<Decider>(deciders).map(([name, decide]) => ({
    name,
    decide,
    times: [] as number[],
    answers: [] as string[],
  }));
  for (let round = 0; round < ROUNDS; round++) {
    for (let start = 0; start < commands.length; start += 500) {
      for (const { name, decide, times, answers } of results) {
        // The slowest needs no more warming than its first blocks give.
        if (name.startsWith('cc-') && round < ROUNDS - 1) continue;
        for (const command of commands.slice(start, start + 500)) {
          const before = performance.now();
          const pending = decide(command);
          const answer = typeof pending === 'string' ? pending : await pending;
          if (round < ROUNDS - 1) continue;
          times.push((performance.now() - before) * 1000);
          answers.push(answer);
        }
      }
    }
  }
  const per100 = (answers: string[], wanted: RegExp) =>
    Number(((100 * answers.filter((each) => wanted.test(each)).length) / answers.length).toFixed(1));
  const rows = results.map(({ name, times, answers }) => [
    name,
    {
      'asks per 100': answers.includes('pass') ? 'it only denies' : per100(answers, /^ask/),
      'denies per 100': per100(answers, /^deny/),
      'p50 µs': Math.round(at(times, 0.5)),
      'p99 µs': Math.round(at(times, 0.99)),
    },
  ]);
  console.table(Object.fromEntries(rows));
  const medianOf = (start: string) => at(results.find(({ name }) => name.startsWith(start))!.times, 0.5);
  const ratio = (medianOf('Gemini') / medianOf(COMPARED)).toFixed(1);
  console.log(
    `${commands.length} commands. With the patterns, the median is ${ratio} times faster than Gemini's (aim: 5).`,
  );
}

/** The best of a few runs, in milliseconds. */
function fastest(run: () => unknown, runs = 3): number {
  const times = Array.from({ length: runs }, () => {
    const before = performance.now();
    run();
    return performance.now() - before;
  });
  return Number(Math.min(...times).toPrecision(3));
}

const SHAPES: Record<string, (bytes: number) => string> = {
  'a list': (bytes) => 'ls -la src; '.repeat(bytes / 12),
  'a pipeline': (bytes) => `${'grep -v a | '.repeat(bytes / 12 - 1)}cat`,
  'file operands': (bytes) =>
    `cat ${Array.from({ length: bytes / 12 - 1 }, (_, index) => `a/${index}`.padEnd(11, 'x')).join(' ')}`,
  'a here-document': (bytes) => `cat <<END\n${'some $text\n'.repeat(bytes / 11 - 2)}END`,
  substitutions: (bytes) => `echo ${'"$(ls src)" '.repeat(bytes / 12 - 1)}`,
  'a chain of cd': (bytes) => `${'cd a && '.repeat(bytes / 8 - 1)}ls`,
  'a list of cd': (bytes) => 'cd a; '.repeat(bytes / 6),
  'programs as arguments': (bytes) => 'tool git rm a; '.repeat(bytes / 15),
  'unknown arguments': (bytes) => `tool ${'--name=a/b.c '.repeat(bytes / 13 - 1)}`,
  assignments: (bytes) => 'a=$a$a.; '.repeat(bytes / 9),
  'one word': (bytes) => `echo ${'a[{*'.repeat(bytes / 4 - 2)}`,
  globs: (bytes) => `ls ${'s*/* '.repeat(bytes / 5 - 1)}`,
  PowerShell: (bytes) => `pwsh -c '${'gc a (ls b); '.repeat(bytes / 13 - 1)}'`,
  'an awk script': (bytes) => `awk '${'/a/ { print $1 / 2 } '.repeat(bytes / 21 - 1)}'`,
  'a sed script': (bytes) => `sed '${'s/[a-z]/b/g;'.repeat(bytes / 12 - 1)}'`,
};

const EXTREMES: Record<string, string> = {
  '10,000 nested substitutions': `${'echo $('.repeat(10_000)}ls${')'.repeat(10_000)}`,
  '10,000 nested groups': `${'{ '.repeat(10_000)}ls${'; }'.repeat(10_000)}`,
  '10,000 wrappers': `${'nice '.repeat(10_000)}ls`,
  '30 nested loops': `${'for a in 1 2 3 4 5; do '.repeat(30)}ls${'; done'.repeat(30)}`,
  'a billion words in braces': `echo ${'{0..999}'.repeat(3)}`,
  'a glob over the whole disk': 'cat /**/*/*/*',
  '10 MiB': 'x'.repeat(10 * KIB * KIB),
};

function growth(engine: Engine): void {
  const decide = countersign(engine, { commandMatching: 'parsed', allowReadOnlyCommands: true });
  const sizes = [16, 64, 256];
  const row = (make: (bytes: number) => string) => {
    const times = sizes.map((size) => make(size * KIB)).map((command) => fastest(() => decide(command)));
    const columns = sizes.map((size, index) => [`${size} KiB, ms`, times[index]]);
    return { ...Object.fromEntries(columns), 'per byte, 256 / 16': Number((times[2] / times[0] / 16).toFixed(1)) };
  };
  console.table(Object.fromEntries(Object.entries(SHAPES).map(([name, make]) => [name, row(make)])));
  const extremes = Object.entries(EXTREMES).map(([name, command]) => [
    name,
    { decision: decide(command), ms: fastest(() => decide(command)) },
  ]);
  console.table(Object.fromEntries(extremes));

  // All name the same program, which is the worst case for the index.
  const patterns = (verb: string) => Array.from({ length: 1000 }, (_, index) => `npm run ${verb}-${index}`);
  const lists = { allowedCommands: patterns('test'), askCommands: patterns('ship'), deniedCommands: patterns('drop') };
  for (const [setting, list] of Object.entries(lists)) {
    const many = countersign(engine, { commandMatching: 'parsed', [setting]: list });
    const times = Array.from({ length: 500 }, () => fastest(() => many('npm run test-999 2>&1 | tail -5'), 1));
    console.log(`1,000 patterns in ${setting}: ${at(times, 0.5)} ms a decision (aim: under 1).`);
  }
}

async function main(): Promise<void> {
  for (const each of [join(folder, 'src'), join(folder, '.git'), home]) mkdirSync(each, { recursive: true });
  writeFileSync(join(folder, 'README.md'), '');
  // The peers keep their own settings in the home folder, and Gemini's engine logs each check.
  process.env.HOME = home;
  console.debug = () => undefined;
  const engine = await loadEngine();
  engine.connect('claude', { home, env: {} });
  if (existsSync(corpus)) await sideBySide(engine);
  else
    console.log(
      'The comparison is skipped: set COUNTERSIGN_CORPUS to a folder with agent-commands.jsonl and settings.json.',
    );
  growth(engine);
}

void main().finally(() => {
  for (const runtime of runtimes) runtime.dispose();
  process.once('exit', () => rmSync(root, { recursive: true }));
});
