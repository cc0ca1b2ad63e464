import { use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Inspect, Program, Table } from '../../table/program';
import { online, reporter, riskWhen, runsNothing, versioned, VERSIONED, withGlobalFlags } from '../../table/rows';
import { remove } from '../files/writers';
import { BUILD_GOALS, ENTITY_FRAMEWORK } from './databases';
import { ADDS_PACKAGES, NUGET_KEY } from './package-managers';

/** A formatter, which changes its operands when its flags pass a test. */
function formatter(changes: (args: Arguments) => boolean, more: Program): Program {
  const inspect: Inspect = (args, context) => {
    // What follows a flag that the row does not name may be that flag's value.
    const doubtful = new Set(args.afterUnknown);
    const paths = changes(args) ? args.operands.filter((_, at) => !doubtful.has(at)) : [];
    for (const path of paths) use(context, path, 'change');
  };
  return { style: 'exact', ...more, inspect };
}

const fixes = (flags: string, more?: Program): Program =>
  formatter((args) => has(args, ...flags.split(' ')), { flags, ...more });
const formats = formatter((args) => !has(args, '--check', '--diff'), {
  flags: '--check|--check-only --diff -q|--quiet',
});

/** A module at a version, as in `example.com/a@latest`, is fetched from where it names. */
const byVersion = riskWhen('go MODULE@VERSION', WHY.CONNECTS, ({ operands }) => operands.join().includes('@'));

/** For Maven and Gradle. The goals that match use the network. */
function buildTool(usesNetwork: RegExp, more: Program): Program {
  const inspect: Inspect = (args, context, commands) => {
    BUILD_GOALS.inspect?.(args, context, commands);
    context.part.network ||= args.operands.some((goal) => usesNetwork.test(goal));
  };
  return { goals: true, hasManyCommands: true, ...more, inspect };
}

const installed = reporter({ flags: '--installed -v|--verbose' });

/** Compilers, build tools and formatters: where they work, what they write, and their few read-only forms. */
export const TOOLCHAINS: Table = {
  pytest: {
    style: 'exact',
    values: '-k -m -p -c -o -n -W --basetemp',
    attached: '-r',
    writes: '--junitxml|--junit-xml',
    inspect: (args, context) => remove(valuesOf(args, '--basetemp'), true, context),
  },
  prettier: fixes('--write -w', { values: '--config --ignore-path --log-level --parser' }),
  eslint: fixes('--fix', {
    values: '-c|--config --ext --ignore-pattern --rule -f|--format',
    writes: '-o|--output-file',
  }),
  // They check a script without running it.
  'shellcheck shfmt mypy pyright pylint flake8': runsNothing,
  biome: { sub: { 'check format lint': fixes('--write --fix') } },
  'black isort rustfmt': formats,
  ruff: { sub: { format: formats, check: fixes('--fix') } },
  tsc: { ...versioned('--version|-v'), writes: '--outDir --outFile' },
  go: withGlobalFlags({
    style: 'single-dash',
    chdir: '-C',
    neutral: { values: '-C' },
    interprets: 'run',
    runsAnything: 'tool test2json',
    hasManyCommands: true,
    neverSuggest: ADDS_PACKAGES,
    sub: {
      version: reporter({ operands: 'read', flags: '-m -v -json' }),
      doc: reporter({
        flags: '-all -c -cmd -short -src -u',
        risky: { '-http': 'starts a server' },
        inspect: byVersion,
      }),
      list: reporter({
        flags: '-m -e -json -deps -test -find',
        values: '-f -tags',
        risky: { '-toolexec -export -compiled': WHY.RUNS, '-u -versions -retracted': WHY.CONNECTS },
        inspect: byVersion,
      }),
      env: reporter({
        safeFlags: '-json',
        readOnly: ({ operands }) => operands.length > 0,
        risky: { '-w -u': 'changes the settings of Go' },
      }),
      'build test run vet': {
        values: '-run -bench -tags -exec -toolexec -vettool',
        writes: '-o -coverprofile -cpuprofile -memprofile -trace',
        risky: { '-exec -toolexec -vettool': WHY.RUNS },
      },
      'get install': online,
      mod: { sub: { 'download tidy vendor': online } },
    },
    outside: (call) => call.operands[0] === 'install' || (call.operands[0] === 'env' && has(call, '-w', '-u')),
  }),
  'gofmt goimports gofumpt': fixes('-w', {
    style: 'single-dash',
    readOnly: true,
    operands: 'read',
    safeFlags: '-l -d -s -e',
    values: '-r -local',
    writes: '-cpuprofile',
    risky: { '-w': WHY.IN_PLACE },
  }),
  cargo: withGlobalFlags({
    ...VERSIONED,
    flags: '--version|-V',
    values: '--color --config -Z',
    chdir: '-C',
    writes: '--target-dir',
    neutral: { flags: '-q --quiet -v --verbose --locked --offline --frozen' },
    hasManyCommands: true,
    neverSuggest: ADDS_PACKAGES,
    secrets: { when: { login: { operands: 0 } } },
    sub: {
      'install add update fetch publish search login yank': online,
      'new init': { operands: 'change', values: '--name --vcs --edition' },
      'version locate-project pkgid': reporter({ flags: '--workspace -v|--verbose', values: '--message-format' }),
      'test|t build|b check|c run|r bench clippy fmt fix doc clean': {
        chdir: '--manifest-path',
        risky: { '--config': WHY.RUNS },
      },
    },
    outside: (call) =>
      /^(?:install|uninstall|publish|login|yank|owner)$/.test(call.operands[0] ?? '') &&
      !has(call, '--dry-run', '--list', '--root'),
  }),
  rustc: { ...versioned('--version|-V -vV|-Vv'), style: 'single-dash', writes: '-o' },
  javac: { ...versioned('--version -version'), style: 'single-dash' },
  'gcc g++ cc c++ clang clang++ gfortran': {
    ...versioned('--version -v -dumpversion -dumpfullversion -dumpmachine -print-search-dirs'),
    style: 'single-dash',
    writes: '-o',
  },
  'make|gmake': {
    ...VERSIONED,
    goals: true,
    chdir: '-C|--directory',
    reads: '-f|--file|--makefile',
    neutral: { values: '-C --directory', flags: '-s --silent --no-print-directory' },
    hasManyCommands: true,
  },
  'mvn|mvnw': buildTool(/^(?:deploy|dependency:|release:)/, {
    style: 'single-dash',
    chdir: '-f|--file',
    values: '-pl -P -s',
  }),
  'gradle|gradlew': buildTool(/(?:^|:)publish(?!ToMavenLocal)/, {
    style: 'exact',
    chdir: '-p|--project-dir',
    values: '-x|--exclude-task',
    attached: '-P -D',
  }),
  dotnet: {
    ...versioned('--version --info --list-sdks --list-runtimes'),
    sub: { 'restore add nuget': online, ef: ENTITY_FRAMEWORK },
    hasManyCommands: true,
    neverSuggest: ADDS_PACKAGES,
    outside: /^ (?:nuget push|workload install|dev-certs) /,
    secrets: { when: { ...NUGET_KEY, 'user-secrets set': { operands: 1 } } },
  },
  'kotlinc ffmpeg ffprobe xcodebuild': { ...versioned('-version'), style: 'single-dash' },
  // `cmake -E env` runs any program.
  cmake: { ...VERSIONED, neverSuggest: true },
  'ctest ninja meson swiftc ghc protoc ld as ar': VERSIONED,
  'gdb lldb': { ...VERSIONED, runsAnything: true },
  swift: { interprets: 'run', runsAnything: 'repl' },
  dart: { interprets: 'run' },
  zig: { sub: { version: reporter() } },
  'xcode-select': versioned('-p|--print-path -v|--version'),
  'pkg-config pkgconf': reporter({
    style: 'exact',
    flags: `--modversion --cflags --cflags-only-I --libs --libs-only-L --libs-only-l --static --exists --list-all
      --print-errors --print-requires --print-variables`,
    values: '--variable --atleast-version',
    // A package may be given as the path of its file.
    operands: 'read',
  }),
  'pyenv rbenv nodenv': {
    ...VERSIONED,
    sub: { 'version versions which root prefix': reporter({ flags: '--bare' }), exec: { runs: 'runner' } },
    outside: /^ (?:install|uninstall|rehash|global \S+) /,
  },
  rustup: {
    ...versioned('--version|-V'),
    runsAnything: 'run',
    sub: {
      show: { ...installed, sub: { 'active-toolchain home profile': installed } },
      which: reporter(),
      'toolchain target component': { sub: { list: installed, 'install add': online } },
      'install update check': online,
    },
    outside:
      /^ (?:(?:toolchain|target|component) )?(?:install|uninstall|add|remove|update|self|default \S+|override set) /,
  },
  'just task': { hasManyCommands: true },
  'nx tox dune': { runsAnything: 'exec' },
  'adb guix': { runsAnything: 'shell', outside: true },
  perf: { runsAnything: 'record' },
  coverage: { runsAnything: 'run' },
  'codecov coveralls': { secrets: { flags: '-t' } },
  snyk: { secrets: { when: { auth: { operands: 0 } } } },
  'gitlab-runner': { secrets: { when: { 'register|unregister': { flags: '-r -t' } } } },
};
