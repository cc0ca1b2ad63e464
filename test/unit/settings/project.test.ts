import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { readProject } from '../../../src/settings/setup/project/project';
import type { Files } from '../../rig/files';
import { useScratch } from './scratch';

describe("a project's tasks", () => {
  const scratch = useScratch();
  const read = (files: Files) => (scratch.write(files), readProject(scratch.path()));
  const labels = (files: Files) => read(files).tasks.map(({ label, edits }) => (edits ? `${label} (edits)` : label));
  const named = (...names: string[]) => ({ scripts: Object.fromEntries(names.map((name) => [name, ''])) });
  const manifest = named('test', 'test:watch', 'lint:css', 'build', 'build-and-deploy', 'start', 'test; x');

  const projects: [string, Files, string[]][] = [
    ['npm', { 'package.json': manifest }, ['npm test', 'npm run lint:css', 'npm run build']],
    ['pnpm', { 'package.json': manifest, 'pnpm-lock.yaml': '' }, ['pnpm test', 'pnpm lint:css', 'pnpm build']],
    ['bun', { 'package.json': `\uFEFF{"packageManager": "bun@1", "scripts": {"test": ""}}` }, ['bun run test']],
    [
      'scripts that rewrite files',
      { 'package.json': named('format', 'format:check', 'lint:fix', 'test:Deploy', 'test:db:reset', 'build:migrate') },
      ['npm run format (edits)', 'npm run format:check', 'npm run lint:fix (edits)'],
    ],
    [
      'Cargo',
      { 'Cargo.toml': '' },
      ['cargo check', 'cargo build', 'cargo test', 'cargo clippy', 'cargo fmt --check', 'cargo fmt (edits)'],
    ],
    [
      'Go',
      { 'go.mod': '', '.golangci.yml': '' },
      ['go build', 'go test', 'go vet', 'golangci-lint run', 'go fmt (edits)', 'gofmt -w (edits)'],
    ],
    [
      'uv',
      { 'pyproject.toml': '[tool.ruff]\n[tool.pytest.ini_options]', 'uv.lock': '' },
      ['uv run pytest', 'uv run python -m pytest', 'uv run ruff check', 'uv run ruff format (edits)'],
    ],
    [
      'pip, as PowerShell saves it',
      { 'requirements.txt': Buffer.from('\uFEFFflask\r\nmypy\r\n', 'utf16le'), 'pytest.ini': '' },
      ['pytest', 'python -m pytest', 'python3 -m pytest', 'mypy'],
    ],
    ['unittest', { 'setup.py': '', 'tests/a.py': '' }, ['python -m unittest', 'python3 -m unittest']],
    ['Make', { Makefile: 'build:=x\r\ntest lint: a\r\n\tcheck: b\r\ninstall:\r\n' }, ['make test', 'make lint']],
    [
      'Deno',
      { 'deno.jsonc': '// Ours\n{ "tasks": { "test": { "command": "x" }, "dev": "x", } }' },
      ['deno task test', 'deno test', 'deno lint', 'deno check', 'deno fmt --check', 'deno fmt (edits)'],
    ],
    [
      '.NET',
      { 'src/App/App.csproj': '' },
      ['dotnet build', 'dotnet test', 'dotnet format --verify-no-changes', 'dotnet format (edits)'],
    ],
    [
      'Composer',
      { 'composer.json': { ...named('test', 'post-install-cmd'), 'require-dev': { 'phpunit/phpunit': '^11' } } },
      ['composer test', 'vendor/bin/phpunit'],
    ],
    [
      'just',
      {
        Justfile: `\uFEFFimport? './ci.just'\r\nimport '../out.just'\r\nbuild := "x"\r\n[group('a')]\r\n@test *args: lint\r\n  check:\r\nlint level="a:b" $fast='':\r\ncompile target:\r\n`,
        'ci.just': 'typecheck:\n',
        '../out.just': 'spec:\n',
      },
      ['just test', 'just lint', 'just typecheck'],
    ],
    [
      'Task',
      {
        'Taskfile.yml': `version: '3'
includes:
  web: ./ui/web
  flat: { taskfile: tasks/flat.yml, flatten: true }
  deploy: tasks/flat.yml
  remote: https://example.com/Taskfile.yml
x: &hidden { internal: true }
tasks:
  test: { cmds: ['go test {{.CLI_ARGS}}'] }
  "lint:go": golangci-lint run
  build: { <<: *hidden }`,
        'ui/web/Taskfile.yaml': 'tasks: { test: a, dev: b }',
        'tasks/flat.yml': 'tasks: { check: a }',
      },
      ['task test', 'task lint:go', 'task web:test', 'task check'],
    ],
    [
      'mise',
      {
        '.config/mise.toml': `\uFEFF[tasks]\r\nbuild = "a"\r\n[tasks."test:ci"]\r\nrun = '''\r\n[tasks.lint]\r\n'''\r\n`,
        'mise-tasks/fmt.sh': '',
        'mise-tasks/check/_default': '',
        'mise-tasks/check/types': '',
      },
      ['mise run build', 'mise run test:ci', 'mise run fmt (edits)', 'mise run check', 'mise run check:types'],
    ],
    [
      'Rake',
      {
        Rakefile: `Rake::TestTask.new do |t|\nend\nRSpec::Core::RakeTask.new(:spec_unit)\ntask :lint => :a\ntask check: :a\ntask "test:slow" do\nend\nnamespace :docs do\n  task :build\nend\n# task :compile`,
      },
      ['rake lint', 'rake check', 'rake test:slow', 'rake test', 'rake spec_unit'],
    ],
    [
      'Gradle',
      {
        gradlew: '',
        'settings.gradle.kts': '',
        'app/build.gradle.kts': `plugins { id("com.diffplug.spotless") }\ntasks.register<Test>("integrationTest") {}\ntasks.register("deployTest")`,
      },
      ['Test and build with ./gradlew', './gradlew integrationTest', './gradlew spotlessCheck'],
    ],
    [
      'Maven',
      { 'pom.xml': '<artifactId>maven-checkstyle-plugin</artifactId>' },
      ['Test and build with mvn', 'mvn checkstyle:check'],
    ],
    ['Bundler', { Gemfile: "gem 'rspec-rails'", '.rubocop.yml': '' }, ['bundle exec rspec', 'bundle exec rubocop']],
  ];
  for (const [kind, files, expected] of projects) {
    it(`are found for ${kind}`, () => {
      assert.deepEqual([labels(files), read({}).skipped], [expected, []]);
    });
  }

  describe('in a monorepo', () => {
    it("come from the listed packages, with the root's package manager", () => {
      const { tasks, taskFiles } = read({
        'package.json': named('lint'),
        'pnpm-workspace.yaml': "packages:\n  - './ui/**/'\n  - '!**/fixture'\n",
        'ui/kit/button/package.json': named('lint', 'test:visual'),
        'ui/kit/fixture/package.json': named('test:excluded'),
        'ui/node_modules/a/package.json': named('test:installed'),
        'other/deep/package.json': named('test:unlisted'),
      });
      assert.deepEqual(
        tasks.map(({ label, origin }) => [label, origin]),
        [
          ['pnpm lint', 'package.json'],
          ['pnpm test:visual', 'ui/kit/button/package.json'],
        ],
      );
      assert.deepEqual(taskFiles, ['**/package.json']);
    });

    for (const workspaces of [['examples/*'], { packages: ['examples/*'] }]) {
      it(`follow the workspaces ${JSON.stringify(workspaces)}`, () => {
        const files = { 'package.json': { workspaces }, 'yarn.lock': '', 'examples/a/package.json': named('build') };
        assert.deepEqual(labels(files), ['yarn build']);
      });
    }

    it('come from the usual folders when nothing lists them, but not from samples or through links', () => {
      scratch.write({ 'far/away/Cargo.toml': '' });
      symlinkSync(scratch.path('far/away'), scratch.path('linked'));
      const { tasks, ecosystems } = read({
        'web/package.json': named('test'),
        'services/api/requirements.txt': 'mypy',
        'examples/go.mod': '',
        'vendor/composer.json': named('test'),
      });
      assert.deepEqual(
        [tasks.map(({ label }) => label), ecosystems.map(({ name }) => name)],
        [
          ['npm test', 'mypy'],
          ['JavaScript', 'Python'],
        ],
      );
    });
  });

  it('leave out a file that is broken, too large or too deep, and name it', () => {
    const { tasks, skipped } = read({
      'package.json': '{\n"scripts": { "test": "" }\n"name": "a" }',
      'pnpm-workspace.yaml': '['.repeat(50_000),
      Makefile: `test:\n${'#'.repeat(600_000)}`,
      'composer.json/a': '',
      'web/package.json': named('lint'),
    });
    assert.deepEqual(
      tasks.map(({ label }) => label),
      ['pnpm lint'],
    );
    assert.match(skipped[1], /^pnpm-workspace\.yaml — .{10,200}$/);
    assert.deepEqual(skipped.toSpliced(1, 1), [
      'package.json — line 3: comma expected at `"name"`',
      'composer.json — it is not a regular file',
      'Makefile — it is larger than 0.5 MiB',
    ]);
  });

  it('stop at 60 tasks and 2,000 folders, and say so', () => {
    for (let index = 0; index <= 2000; index++) mkdirSync(scratch.path(`p${index}`));
    const { tasks, skipped } = read({ 'package.json': named(...Array.from({ length: 62 }, (_, n) => `test:${n}`)) });
    assert.equal(tasks.length, 60);
    assert.deepEqual(skipped, ['Packages beyond the nearest 2000 folders', '2 tasks after the first 60']);
  });
});
