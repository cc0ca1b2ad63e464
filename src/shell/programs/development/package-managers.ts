import { has, valuesOf } from '../../table/flags';
import { mayRun, online, type Program, query, runScript, type Table, withSubcommands } from '../../table/program';
import { VERSIONED } from '../versions';
import { scriptUnless } from '../languages/interpreters';

const runner = (more?: Program): Program => ({ runs: 'runner', style: 'exact', ...more });

const nodeRunner = runner({
  values: '-p|--package -c|--call|--shell-mode -w|--workspace --registry --cache --loglevel',
  inspect: (args, context) => {
    for (const script of valuesOf(args, '-c')) runScript(context, script);
  },
});

/** Usual names of scripts that a shell or the system also has a command for. */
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
  'ls|list why|explain': {
    ...query,
    safeFlags: '-a|--all -l|--long -g|--global --json --parseable --prod --dev',
    values: '--depth',
  },
  'root prefix': { ...query, safeFlags: '-g|--global' },
};

/** It runs a command of yarn's, which follows `skip` operands, in other workspaces. */
const asYarn = (skip: number, values?: string): Program =>
  runner({ values, rewrite: ({ operands }) => ['yarn', ...operands.slice(skip)] });

const pythonRunner = runner({
  values: `--with|-w --with-editable --with-requirements -p|--python --extra --group --only-group --no-group --package --from
    --env-file --index --index-url -n|--name --spec`,
  chdir: '--directory --project --cwd',
});

const pip = withSubcommands(VERSIONED, {
  'install download wheel search index': { ...online, reads: '-r|--requirement', writes: '-t|--target' },
  'list show freeze check': {
    ...query,
    safeFlags: '-f|--files -v|--verbose -e|--editable --user --local',
    values: '--format',
  },
});

export const PACKAGES: Table = {
  npm: withSubcommands(
    { ...VERSIONED, flags: '--version|-v', values: '-w|--workspace --registry --loglevel', chdir: '--prefix|-C' },
    { ...NODE_COMMANDS, ...LISTS, 'test|t|tst': {} },
  ),
  pnpm: withSubcommands(
    {
      ...VERSIONED,
      runsBinaries: true,
      flags: '--version|-v -r|--recursive',
      values: '--filter|-F --filter-prod --reporter --loglevel --workspace-concurrency',
      chdir: '-C|--dir',
    },
    { ...NODE_COMMANDS, ...LISTS, 'exec|x': runner(), fetch: online },
  ),
  yarn: withSubcommands(
    {
      ...VERSIONED,
      runsBinaries: true,
      flags: '--version|-v',
      chdir: '--cwd',
      inspect: (args, { part }) => {
        // By itself it installs.
        part.network ||= !has(args, '--version');
      },
    },
    {
      ...YARN_SCRIPT_NAMES,
      ...NODE_COMMANDS,
      'install add npm': online,
      run: yarnRun,
      why: query,
      global: { sub: { 'add upgrade': online } },
      workspace: asYarn(1),
      workspaces: { sub: { run: yarnRun, foreach: asYarn(0, '-j|--jobs --from --include --exclude') } },
    },
  ),
  bun: withSubcommands(
    { ...VERSIONED, runsBinaries: true, values: '--filter|-F --env-file -e|--eval -p|--print', chdir: '--cwd' },
    { ...NODE_COMMANDS, run: { runsBinaries: true, sub: SCRIPT_NAMES } },
  ),
  corepack: runner(),
  'volta dotenvx devbox railway bws teller foreman honcho': {
    sub: { run: runner({ values: '--node --npm --yarn --pnpm --env -e -f|--env-file' }) },
  },
  'nvm aws-vault chamber': { sub: { exec: runner({ skip: 1 }) } },
  sops: { sub: { 'exec-env exec-file': runner({ skip: 1 }) } },
  envchain: runner({ skip: 1 }),
  flox: { sub: { activate: runner({ values: '-d|--dir -r|--remote' }) } },
  'lerna berglas asdf fnm goenv jenv stack cabal opam': {
    sub: { exec: runner({ values: '--scope --ignore --concurrency --using' }) },
  },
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
  },
  'npx bunx': nodeRunner,
  pnpx: { ...nodeRunner, network: true },
  deno: {
    sub: {
      'install add cache publish upgrade': online,
      run: { ordered: true, script: scriptUnless() },
      // A file in a subcommand's place is run.
      '*': {
        inspect: (_, context) =>
          mayRun(
            context,
            context.part.calls.at(-1)?.operands.filter((word, at) => at === 0 && word.includes('.')) ?? [],
          ),
      },
    },
  },
  'pip pipx': { ...pip, sub: { ...pip.sub, run: { ...pythonRunner, network: true } } },
  uv: withSubcommands(
    { ...VERSIONED, chdir: '--directory --project' },
    {
      run: pythonRunner,
      'add remove sync lock publish': online,
      pip: { sub: { ...pip.sub, 'sync compile': online } },
      tool: { sub: { run: { ...pythonRunner, network: true }, 'install upgrade': online } },
      python: { sub: { install: online } },
    },
  ),
  uvx: { ...pythonRunner, network: true },
  'poetry pipenv pdm hatch rye pixi conda mamba micromamba': {
    ...VERSIONED,
    chdir: '-C|--directory',
    sub: {
      'run exec': pythonRunner,
      'install add update lock sync publish create': online,
      env: { sub: { 'create update': online } },
    },
  },
  bundle: { sub: { exec: runner(), 'install update add': online } },
  'mise rtx': {
    chdir: '-C|--cd',
    sub: {
      'exec|x': runner({ rewrite: ({ operands }) => operands.slice(operands.indexOf('--') + 1) }),
      'install use upgrade': online,
    },
  },
  direnv: { sub: { exec: runner({ skip: 1 }) } },
  'dotenv|dotenv-cli': runner({ values: '-e -f -v -c' }),
  'apt apt-get dnf yum apk zypper brew gem composer snap choco winget scoop pod playwright': {
    sub: { 'install reinstall add update upgrade dist-upgrade require fetch download search push tap': online },
  },
  twine: online,
};
