import { mayRun } from '../../table/effects';
import { has } from '../../table/flags';
import type { Program, Table } from '../../table/program';
import { online, query, reporter, runsValueOf, VERSIONED, withGlobalFlags } from '../../table/rows';
import { scriptUnless } from '../languages/interpreters';

export const ADDS_PACKAGES = /^ (?:add|i|get|require|create|init|link|generate) /;
export const NUGET_KEY = { push: { flags: '-k' } };

const runner = (more?: Program): Program => ({ runs: 'runner', style: 'exact', ...more });

const nodeRunner = runner({
  values: '-p|--package -c|--call|--shell-mode -w|--workspace --registry --cache --loglevel',
  inspect: runsValueOf('-c'),
});

/** Usual names of scripts. These rows keep them from being taken for the system's commands of the same names. */
const SCRIPT_NAMES: Table = { 'test start watch eval export install copy move': {} };
/** Unlike pnpm and bun, yarn never falls back on a program of the system. */
const YARN_SCRIPT_NAMES: Table = { ...SCRIPT_NAMES, 'shutdown reboot halt poweroff passwd': {} };
const yarnRun: Program = { runsBinaries: true, sub: YARN_SCRIPT_NAMES };

const NODE_COMMANDS: Table = {
  ...SCRIPT_NAMES,
  'link|ln unlink patch env init set': {},
  'remove|rm|uninstall|un': { flags: '-g|--global' },
  'install|i|add': { ...online, flags: '-g|--global -D|--save-dev' },
  'ci update|up|upgrade publish outdated audit login whoami create search view|info|show dist-tag': online,
  unpublish: { ...online, risk: 'removes a published package' },
  'exec|x': nodeRunner,
  dlx: { ...nodeRunner, network: true },
  'run|run-script': { inspect: ({ operands }, context) => mayRun(context, operands.slice(1)) },
};

const LISTS: Table = {
  'ls|list why|explain': reporter({
    safeFlags: '-a|--all -l|--long -g|--global --json --parseable --prod --dev',
    values: '--depth',
  }),
  'root prefix': reporter({ safeFlags: '-g|--global' }),
};

/** It runs a command of yarn's, which follows `skip` operands, in other workspaces. */
const asYarn = (skip: number, values?: string): Program =>
  runner({ values, rewrite: ({ operands }) => ['yarn', ...operands.slice(skip)] });

const pythonRunner = runner({
  values: `--with|-w --with-editable --with-requirements -p|--python --extra --group --only-group --no-group --package --from
    --env-file --index --index-url -n|--name --spec`,
  chdir: '--directory --project --cwd',
});

const pip = withGlobalFlags({
  ...VERSIONED,
  sub: {
    'install download wheel search index': { ...online, reads: '-r|--requirement', writes: '-t|--target' },
    'list show freeze check': reporter({
      safeFlags: '-f|--files -v|--verbose -e|--editable --user --local',
      values: '--format',
    }),
  },
});

const nodeManager: Program = {
  ...VERSIONED,
  flags: '--version|-v',
  scriptShortcuts: ['test', 'start'],
  hasManyCommands: 'run',
  neverSuggest: ADDS_PACKAGES,
};

const pythonManager: Program = {
  ...VERSIONED,
  chdir: '-C|--directory',
  sub: {
    'run|r exec|x': pythonRunner,
    'install add update lock sync publish create': online,
    env: { sub: { 'create update': online } },
  },
};

const hasExec: Program = { sub: { exec: runner({ values: '--scope --ignore --concurrency --using' }) } };
const installer: Program = {
  sub: { 'install reinstall add update upgrade dist-upgrade require fetch download search push tap': online },
};

/** Package managers, and tools that set up an environment and run a command in it. */
export const PACKAGE_MANAGERS: Table = {
  npm: withGlobalFlags({
    ...nodeManager,
    values: '-w|--workspace --registry --loglevel',
    chdir: '--prefix|-C',
    neutral: { values: '-w --workspace --prefix', flags: '--workspaces -ws -s --silent --if-present' },
    runsAnything: 'explore',
    sub: { ...NODE_COMMANDS, ...LISTS, 'test|t|tst': {} },
  }),
  pnpm: withGlobalFlags({
    ...nodeManager,
    runsBinaries: true,
    flags: '--version|-v -r|--recursive',
    values: '--filter|-F --filter-prod --reporter --loglevel --workspace-concurrency',
    chdir: '-C|--dir',
    neutral: {
      values: '--filter -F -C --dir',
      flags: '-r --recursive -w --workspace-root --parallel --stream -s --silent --if-present',
    },
    sub: { ...NODE_COMMANDS, ...LISTS, 'exec|x': runner(), fetch: online },
  }),
  yarn: withGlobalFlags({
    ...nodeManager,
    runsBinaries: true,
    chdir: '--cwd',
    inspect: (args, { part }) => {
      // By itself it installs.
      part.network ||= !has(args, '--version');
    },
    neutral: { values: 'workspace --cwd', flags: '-s --silent' },
    runsAnything: 'workspaces foreach',
    sub: {
      ...YARN_SCRIPT_NAMES,
      ...NODE_COMMANDS,
      'install add npm': online,
      run: yarnRun,
      why: query,
      global: { sub: { 'add upgrade': online } },
      workspace: asYarn(1),
      workspaces: { sub: { run: yarnRun, foreach: asYarn(0, '-j|--jobs --from --include --exclude') } },
    },
  }),
  bun: withGlobalFlags({
    ...VERSIONED,
    runsBinaries: true,
    values: '--filter|-F --env-file -e|--eval -p|--print',
    chdir: '--cwd',
    neutral: { values: '--filter -F --cwd', flags: '--silent' },
    // `bun test` is bun's own test runner.
    scriptShortcuts: [],
    runsAnything: 'repl, exec',
    interprets: 'run',
    neverSuggest: ADDS_PACKAGES,
    sub: { ...NODE_COMMANDS, run: { runsBinaries: true, sub: SCRIPT_NAMES } },
  }),
  corepack: runner(),
  'volta dotenvx devbox railway bws teller foreman honcho': {
    sub: { run: runner({ values: '--node --npm --yarn --pnpm --env -e -f|--env-file' }) },
  },
  'nvm aws-vault chamber': { sub: { exec: runner({ skip: 1 }) } },
  sops: { sub: { 'exec-env exec-file': runner({ skip: 1 }) } },
  envchain: runner({ skip: 1 }),
  flox: { sub: { activate: runner({ values: '-d|--dir -r|--remote' }) } },
  'berglas asdf fnm goenv jenv stack cabal opam': hasExec,
  lerna: { ...hasExec, runsAnything: 'exec' },
  'op doppler infisical': {
    network: true,
    sub: { run: runner({ values: '--env-file -p|--project -c|--config --env' }) },
  },
  nix: {
    sub: {
      'develop shell': {
        style: 'none',
        inspect: ({ operands }, _, commands) => {
          const at = operands.findIndex((word) => word === '-c' || word === '--command');
          if (at >= 0) commands.push(operands.slice(at + 1));
        },
      },
    },
    runsAnything: 'run, shell, develop',
  },
  'npx bunx': nodeRunner,
  pnpx: { ...nodeRunner, network: true },
  deno: {
    sub: {
      'install add cache publish upgrade': online,
      run: { ordered: true, script: scriptUnless() },
      // A file in a subcommand's place is run.
      '*': {
        inspect: (_, context) => {
          const [first = ''] = context.part.calls.at(-1)?.operands ?? [];
          if (first.includes('.')) mayRun(context, [first]);
        },
      },
    },
    runsAnything: 'eval, repl',
  },
  'pip pipx': { ...pip, sub: { ...pip.sub, run: { ...pythonRunner, network: true } }, hasManyCommands: true },
  uv: withGlobalFlags({
    ...VERSIONED,
    chdir: '--directory --project',
    neutral: { values: '--directory --project', flags: '-q --quiet --offline' },
    neverSuggest: ADDS_PACKAGES,
    sub: {
      run: pythonRunner,
      'add remove sync lock publish': online,
      pip: { sub: { ...pip.sub, 'sync compile': online } },
      tool: { sub: { run: { ...pythonRunner, network: true }, 'install upgrade': online } },
      python: { sub: { install: online } },
    },
  }),
  uvx: { ...pythonRunner, network: true },
  'pipenv pdm hatch rye pixi': pythonManager,
  poetry: { ...pythonManager, neutral: { values: '-C --directory', flags: '-q --quiet' }, neverSuggest: ADDS_PACKAGES },
  'conda mamba micromamba': { ...pythonManager, runsAnything: 'run' },
  bundle: {
    sub: { 'exec|exe|ex|e': runner(), 'install update add': online },
    neverSuggest: ADDS_PACKAGES,
    secrets: { when: { config: { after: /^[\w.@-]+:(?!\/\/)/ } } },
  },
  'mise rtx': {
    chdir: '-C|--cd',
    sub: {
      'exec|x': runner({ rewrite: ({ operands }) => operands.slice(operands.indexOf('--') + 1) }),
      'install use upgrade': online,
    },
    hasManyCommands: 'run',
  },
  direnv: { sub: { exec: runner({ skip: 1 }) }, runsAnything: 'exec' },
  'dotenv|dotenv-cli': runner({ values: '-e -f -v -c', runsAnything: 'run' }),
  'dnf yum apk zypper snap choco winget scoop pod playwright': installer,
  'apt apt-get brew gem': { ...installer, hasManyCommands: true },
  composer: { ...installer, runsAnything: 'exec', hasManyCommands: true, neverSuggest: ADDS_PACKAGES },
  twine: { network: true, secrets: { when: { upload: { flags: '-p' } } } },
  nuget: { secrets: { when: NUGET_KEY } },
  'vsce ovsx': { secrets: { when: { 'publish|verify-pat': { flags: '-p' } } } },
};
