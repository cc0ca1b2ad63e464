// One row for each language's tools: the files that mark a project, its tasks, and its hosts.
import { objectAt } from '../../../common/collections';
import { escapeRegex } from '../../../common/text';
import type { Folder } from './folder';
import { command, exactly, formatter, isHarmlessName, namesIn, tasksNamed, type Task } from './task';

export interface Ecosystem {
  readonly name: string;
  /** The file that marks a folder as its project. */
  marker(folder: Folder): string | undefined;
  tasks(folder: Folder, marker: string): Task[];
  /** Where its package manager downloads from. No host where anyone can run a server, such as GitHub's. */
  readonly registries: readonly string[];
  readonly documentation: readonly string[];
}

const NPM = 'registry.npmjs.org';
const MAVEN_CENTRAL = ['repo.maven.apache.org', 'repo1.maven.org'];
const MDN = 'developer.mozilla.org';
const LOCK_FILES = {
  'pnpm-lock.yaml': 'pnpm',
  'pnpm-workspace.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
};

function managerOf(folder: Folder): string | undefined {
  const { packageManager } = objectAt(folder.json('package.json'));
  const named = /^(npm|pnpm|yarn|bun)@/.exec(typeof packageManager === 'string' ? packageManager : '')?.[1];
  return named ?? Object.entries(LOCK_FILES).find(([file]) => folder.find(file))?.[1];
}

function node(folder: Folder, file: string): Task[] {
  const manager = folder.selfAndParents().map(managerOf).find(Boolean) ?? 'npm';
  // `npm build` and `bun test` are commands of their own, not the scripts of those names.
  const needsRun = (name: string): boolean => manager === 'bun' || (manager === 'npm' && name !== 'test');
  const names = Object.keys(objectAt(folder.json(file), 'scripts'));
  return tasksNamed(names, file, (name) => command(`${manager} ${needsRun(name) ? 'run ' : ''}${name}`));
}

function deno(folder: Folder, file: string): Task[] {
  const names = Object.keys(objectAt(folder.json(file), 'tasks'));
  return [
    ...tasksNamed(names, file, (name) => command(`deno task ${name}`)),
    ...['deno test', 'deno lint', 'deno check', 'deno fmt --check'].map(command),
    formatter('deno fmt'),
  ];
}

function go(folder: Folder): Task[] {
  const linter = folder.find('.golangci.yml', '.golangci.yaml', '.golangci.toml') ? ['golangci-lint run'] : [];
  return [...['go build', 'go test', 'go vet', ...linter].map(command), ...['go fmt', 'gofmt -w'].map(formatter)];
}

const PYTHON_FILES = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'];
const PYTHON_RUNNERS = { 'uv.lock': 'uv run ', 'poetry.lock': 'poetry run ', 'pdm.lock': 'pdm run ' };

function python(folder: Folder): Task[] {
  const mentions = PYTHON_FILES.map((name) => folder.text(name)).join('\n');
  const uses = (tool: string): boolean =>
    new RegExp(`\\b${tool}\\b`).test(mentions) ||
    folder.find(`${tool}.ini`, `${tool}.toml`, `.${tool}.toml`, `.${tool}`) !== undefined;
  const runner = Object.entries(PYTHON_RUNNERS).find(([file]) => folder.inherits(file))?.[1] ?? '';
  const asModule = (name: string): Task[] =>
    (runner ? [`${runner}python`] : ['python', 'python3']).map((each) => command(`${each} -m ${name}`));
  const hasTests = folder.find('tests', 'test') !== undefined;
  return [
    ...(uses('pytest') ? [command(`${runner}pytest`), ...asModule('pytest')] : hasTests ? asModule('unittest') : []),
    ...(uses('ruff') ? [command(`${runner}ruff check`), formatter(`${runner}ruff format`)] : []),
    ...['mypy', 'pyright', 'flake8'].filter(uses).map((tool) => command(runner + tool)),
    ...['black', 'isort'].filter(uses).map((tool) => formatter(runner + tool)),
  ];
}

/** Gradle and Maven take any further word for a task, as in `mvn test deploy`, so `options` lists what may follow. */
function onlyGoals(program: string, goals: string, options: string): Task {
  const regex = `^${escapeRegex(program)} (-q )?(clean )?(${goals})( (-q|${options}))*$`;
  return { label: `Test and build with ${program}`, entry: { regex } };
}

function gradle(folder: Folder): Task[] {
  const program = folder.inherits('gradlew') ? './gradlew' : 'gradle';
  const script = folder.find('build.gradle.kts', 'build.gradle');
  const text = script ? folder.text(script) : '';
  const declared = namesIn(text, /^(?:task +|tasks\.(?:register|create)(?:<[\w.]+>)?\( *['"])(\w+)/gm);
  const ofPlugins = { spotless: 'spotlessCheck', ktlint: 'ktlintCheck', detekt: 'detekt', 'com.android': 'lint' };
  return [
    onlyGoals(program, 'test|check|build|assemble|:[\\w:-]+:test', '-x test|--no-daemon|--tests [\\w*]\\S*'),
    ...[
      ...declared.filter((name) => /^(test|lint|check)[A-Z]|Test$/.test(name) && isHarmlessName(name)),
      ...Object.entries(ofPlugins).flatMap(([plugin, name]) => (text.includes(plugin) ? name : [])),
    ].map((name) => exactly(`${program} ${name}`)),
  ];
}

function maven(folder: Folder, file: string): Task[] {
  const program = folder.inherits('mvnw') ? './mvnw' : 'mvn';
  const text = folder.text(file);
  const plugins = { 'spotless-maven-plugin': 'spotless:check', 'maven-checkstyle-plugin': 'checkstyle:check' };
  return [
    onlyGoals(program, 'compile|test|verify|package', '-B|-am|-DskipTests|-pl [\\w:]\\S*|-Dtest=\\S+'),
    ...Object.entries(plugins).flatMap(([plugin, goal]) =>
      text.includes(plugin) ? exactly(`${program} ${goal}`) : [],
    ),
  ];
}

function composer(folder: Folder, file: string): Task[] {
  const manifest = folder.json(file);
  const tools = { 'phpunit/phpunit': 'phpunit', 'pestphp/pest': 'pest', 'phpstan/phpstan': 'phpstan' };
  const required = objectAt(manifest, 'require-dev');
  return [
    ...tasksNamed(Object.keys(objectAt(manifest, 'scripts')), file, (name) => command(`composer ${name}`)),
    ...Object.entries(tools).flatMap(([name, program]) => (name in required ? command(`vendor/bin/${program}`) : [])),
  ];
}

function ruby(folder: Folder, file: string): Task[] {
  const uses = (tool: string): boolean => folder.text(file).includes(tool) || !!folder.find(`.${tool}`, `.${tool}.yml`);
  return ['rspec', 'rubocop'].filter(uses).map((tool) => command(`bundle exec ${tool}`));
}

export const ECOSYSTEMS: readonly Ecosystem[] = [
  {
    name: 'JavaScript',
    marker: (folder) => folder.find('package.json'),
    tasks: node,
    registries: [NPM, 'registry.yarnpkg.com'],
    documentation: [MDN, 'nodejs.org', 'www.typescriptlang.org'],
  },
  {
    name: 'Deno',
    marker: (folder) => folder.find('deno.json', 'deno.jsonc'),
    tasks: deno,
    registries: ['jsr.io', 'deno.land', NPM],
    documentation: [MDN, 'docs.deno.com'],
  },
  {
    name: 'Rust',
    marker: (folder) => folder.find('Cargo.toml'),
    tasks: () => [
      ...['cargo check', 'cargo build', 'cargo test', 'cargo clippy', 'cargo fmt --check'].map(command),
      formatter('cargo fmt'),
    ],
    registries: ['index.crates.io', 'static.crates.io'],
    documentation: ['doc.rust-lang.org', 'docs.rs'],
  },
  {
    name: 'Go',
    marker: (folder) => folder.find('go.mod', 'go.work'),
    tasks: go,
    registries: ['proxy.golang.org', 'sum.golang.org'],
    documentation: ['go.dev', 'pkg.go.dev'],
  },
  {
    name: 'Python',
    marker: (folder) => folder.find(...PYTHON_FILES, 'pytest.ini', 'setup.py'),
    tasks: python,
    registries: ['pypi.org', 'files.pythonhosted.org'],
    documentation: ['docs.python.org'],
  },
  {
    name: 'Gradle',
    marker: (folder) => folder.find('build.gradle.kts', 'build.gradle', 'settings.gradle.kts', 'settings.gradle'),
    tasks: gradle,
    registries: [...MAVEN_CENTRAL, 'plugins.gradle.org', 'plugins-artifacts.gradle.org'],
    documentation: ['docs.oracle.com', 'docs.gradle.org'],
  },
  {
    name: 'Maven',
    marker: (folder) => folder.find('pom.xml'),
    tasks: maven,
    registries: MAVEN_CENTRAL,
    documentation: ['docs.oracle.com', 'maven.apache.org'],
  },
  {
    name: '.NET',
    marker: (folder) => folder.files().find((name) => /\.(slnx?|(cs|fs|vb)proj)$/.test(name)),
    tasks: () => [
      ...['dotnet build', 'dotnet test', 'dotnet format --verify-no-changes'].map(command),
      formatter('dotnet format'),
    ],
    registries: ['api.nuget.org'],
    documentation: ['learn.microsoft.com'],
  },
  {
    name: 'PHP',
    marker: (folder) => folder.find('composer.json'),
    tasks: composer,
    registries: ['repo.packagist.org', 'packagist.org'],
    documentation: ['www.php.net'],
  },
  {
    name: 'Ruby',
    marker: (folder) => folder.find('Gemfile'),
    tasks: ruby,
    registries: ['rubygems.org', 'index.rubygems.org'],
    documentation: ['docs.ruby-lang.org'],
  },
];
