import type { Invocation } from '../../part';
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

const USES_ACCOUNT =
  /^(?:npm )?(?:publish|unpublish|deprecate|login|logout|adduser|whoami|owner|token|access|dist-tag) /;
const CHANGES_HOME = /^(?:link|global (?:add|remove|upgrade)|config (?:set|delete)|self-update) /;

/** It uses the person's account, or installs or configures for the whole machine. */
function nodeNeedsOutside(call: Invocation): boolean {
  const words = `${call.operands.slice(0, 2).join(' ')} `;
  if (has(call, '--dry-run')) return false;
  const isGlobal = has(call, '-g', '--global') && /^(?:install|add|remove|update|unlink) /.test(words);
  return isGlobal || USES_ACCOUNT.test(words) || CHANGES_HOME.test(words);
}

const nodeManager: Program = {
  ...VERSIONED,
  outside: nodeNeedsOutside,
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
    outside: nodeNeedsOutside,
  }),
  corepack: runner({ outside: /^ (?:enable|disable|prepare|install) / }),
  'volta dotenvx devbox railway bws teller foreman honcho': {
    sub: { run: runner({ values: '--node --npm --yarn --pnpm --env -e -f|--env-file' }) },
  },
  'nvm aws-vault chamber': {
    sub: { exec: runner({ skip: 1 }) },
    outside: ({ name, operands }) => name !== 'nvm' || /^(?:(?:un)?install|alias)$/.test(operands[0] ?? ''),
  },
  sops: { sub: { 'exec-env exec-file': runner({ skip: 1 }) } },
  envchain: runner({ skip: 1 }),
  flox: { sub: { activate: runner({ values: '-d|--dir -r|--remote' }) } },
  'berglas asdf fnm goenv jenv stack cabal opam': { ...hasExec, outside: /^ (?:install|uninstall|global|plugin) / },
  lerna: { ...hasExec, runsAnything: 'exec' },
  'op doppler infisical': {
    network: true,
    sub: { run: runner({ values: '--env-file -p|--project -c|--config --env' }) },
    outside: true,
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
    outside: true,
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
          const [first = ''] = context.part.invocations.at(-1)?.operands ?? [];
          if (first.includes('.')) mayRun(context, [first]);
        },
      },
    },
    runsAnything: 'eval, repl',
    outside: (call) => /^(?:publish|upgrade)$/.test(call.operands[0] ?? '') || has(call, '-g', '--global'),
  },
  'pip pipx': {
    ...pip,
    sub: { ...pip.sub, run: { ...pythonRunner, network: true } },
    hasManyCommands: true,
    outside: (call) =>
      /^(?:(?:un|re)?install|upgrade|inject)$/.test(call.operands[0] ?? '') &&
      (call.name === 'pipx' || has(call, '--user', '--break-system-packages')),
  },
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
    outside: (call) =>
      /^(?:publish|self|(?:tool|python) (?:install|uninstall|upgrade))\b/.test(call.operands.join(' ')) ||
      has(call, '--system'),
  }),
  uvx: { ...pythonRunner, network: true },
  'pipenv pdm hatch rye pixi': { ...pythonManager, outside: /^ (?:publish|global|self) / },
  poetry: {
    ...pythonManager,
    neutral: { values: '-C --directory', flags: '-q --quiet' },
    neverSuggest: ADDS_PACKAGES,
    outside: /^ (?:publish|self) /,
  },
  'conda mamba micromamba': {
    ...pythonManager,
    runsAnything: 'run',
    outside: /^ (?:env )?(?:install|create|update|remove|uninstall|init) /,
  },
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
    outside: /^ (?:install|use|upgrade|uninstall|trust|self-update) /,
  },
  direnv: { sub: { exec: runner({ skip: 1 }) }, runsAnything: 'exec' },
  'dotenv|dotenv-cli': runner({ values: '-e -f -v -c', runsAnything: 'run' }),
  'dnf yum apk zypper snap choco winget scoop': { ...installer, outside: true },
  'pacman flatpak port': { outside: true },
  pod: installer,
  playwright: { ...installer, outside: /^ install(?:-deps)? / },
  'apt apt-get brew': { ...installer, hasManyCommands: true, outside: true },
  gem: { ...installer, hasManyCommands: true, outside: /^ (?:install|uninstall|update|push|yank|signin) / },
  composer: {
    ...installer,
    runsAnything: 'exec',
    hasManyCommands: true,
    neverSuggest: ADDS_PACKAGES,
    outside: /^ (?:global|self-update) /,
  },
  twine: { network: true, secrets: { when: { upload: { flags: '-p' } } }, outside: /^ upload / },
  nuget: { secrets: { when: NUGET_KEY } },
  'vsce ovsx': {
    secrets: { when: { 'publish|verify-pat': { flags: '-p' } } },
    outside: /^ (?:publish|unpublish|login) /,
  },
};
