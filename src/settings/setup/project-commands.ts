import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../common/errors';
import { readRegularFile } from '../../common/files';
import { memberOf, membersOf, readJson } from '../../jsonc/read';

export interface ProjectCommand {
  readonly pattern: string;
  /** The file that it was found in. */
  readonly origin: string;
}

const MAX_BYTES = 4 * 1024 * 1024;

const has = (folder: string, name: string): boolean => existsSync(join(folder, name));

/** Empty if there is no such file. */
function textOf(folder: string, name: string): string {
  return new TextDecoder().decode(attempt(() => readRegularFile(join(folder, name), MAX_BYTES)));
}

/** `test`, `lint:css`, `build-docs`: a script or target that checks or builds, by its name. */
function checksOrBuilds(name: string): boolean {
  return (
    /^(tests?|lint|build|check|compile|type-?check|(format|fmt)[:-]check)([:_-][\w:-]+)?$/.test(name) &&
    !/watch|deploy|publish|release|push|upload|serve|install/.test(name)
  );
}

const LOCK_FILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };
const PYTHON_FILES = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'];
const PYTHON_TOOLS = { pytest: 'pytest', ruff: 'ruff check', mypy: 'mypy', pyright: 'pyright', flake8: 'flake8' };

function node(folder: string): string[] {
  const { root } = readJson(join(folder, 'package.json'));
  const named = /^(npm|pnpm|yarn|bun)@/.exec(String(memberOf(root, 'packageManager')?.value))?.[1];
  const manager = named ?? Object.entries(LOCK_FILES).find(([file]) => has(folder, file))?.[1] ?? 'npm';
  // `npm build` and `bun test` are commands of their own, not the scripts of those names.
  const needsRun = (name: string): boolean => manager === 'bun' || (manager === 'npm' && name !== 'test');
  return membersOf(memberOf(root, 'scripts'))
    .filter(({ name }) => checksOrBuilds(name))
    .map(({ name }) => `${manager} ${needsRun(name) ? 'run ' : ''}${name}`);
}

function python(folder: string): string[] {
  const mentions = PYTHON_FILES.map((name) => textOf(folder, name)).join('\n');
  const configured = (tool: string): boolean =>
    [`${tool}.ini`, `${tool}.toml`, `.${tool}.toml`, `.${tool}`].some((name) => has(folder, name));
  const runner = has(folder, 'uv.lock') ? 'uv run ' : has(folder, 'poetry.lock') ? 'poetry run ' : '';
  return Object.entries(PYTHON_TOOLS)
    .filter(([tool]) => new RegExp(`\\b${tool}\\b`).test(mentions) || configured(tool))
    .flatMap(([tool, command]) => [runner + command, ...(tool === 'pytest' && !runner ? ['python -m pytest'] : [])]);
}

function make(folder: string, file: string): string[] {
  return Array.from(textOf(folder, file).matchAll(/^([\w][\w -]*):(?!:?=)/gm))
    .flatMap(([, targets = '']) => targets.split(' '))
    .filter(checksOrBuilds)
    .map((target) => `make ${target}`);
}

/** The first of a row's files that exists marks the kind of project. */
const PROJECT_KINDS: readonly (readonly [readonly string[], (folder: string, file: string) => string[]])[] = [
  [['package.json'], node],
  [['Cargo.toml'], () => ['cargo check', 'cargo build', 'cargo test', 'cargo clippy', 'cargo fmt --check']],
  [['go.mod', 'go.work'], () => ['go build', 'go test', 'go vet']],
  [[...PYTHON_FILES, 'pytest.ini', 'setup.py'], python],
  [['GNUmakefile', 'Makefile', 'makefile'], make],
];

/** The commands that test, lint and build the project in a folder, judging by its files. Nothing is run. */
export function projectCommands(folder: string): ProjectCommand[] {
  return PROJECT_KINDS.flatMap(([files, commandsOf]) => {
    const origin = files.find((name) => has(folder, name));
    return origin ? [...new Set(commandsOf(folder, origin))].map((pattern) => ({ pattern, origin })) : [];
  });
}
