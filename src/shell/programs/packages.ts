import { has, valuesOf } from '../flags';
import { online, type Program, query, runScript, type Table, withSubcommands } from '../program';

const runner = (more?: Program): Program => ({ runs: 'runner', style: 'exact', ...more });

/** A tool that is read-only when it is only asked for its version. */
export const VERSIONED: Program = {
  style: 'exact',
  flags: '--version',
  readOnly: (args) => args.operands.length === 0 && args.flags.length === 1 && has(args, '--version'),
};

const nodeRunner = runner({
  values: '-p|--package -c|--call|--shell-mode -w|--workspace',
  inspect: (args, scene) => {
    for (const script of valuesOf(args, '-c')) runScript(scene, script);
  },
});

const NODE_COMMANDS: Table = {
  'install|i|add ci update|up|upgrade publish outdated audit login whoami create search view|info|show dist-tag':
    online,
  unpublish: { ...online, risk: 'removes a published package' },
  'exec|x': nodeRunner,
  dlx: { ...nodeRunner, network: true },
  'run|run-script': {},
};

const LISTS: Table = {
  'ls|list why|explain': {
    ...query,
    only: '-a|--all -l|--long -g|--global --json --parseable --prod --dev',
    values: '--depth',
  },
  'root prefix': { ...query, only: '-g|--global' },
};

const pythonRunner = runner({
  values: '--with -p|--python --extra --group --package --from --env-file --index -n|--name --spec',
  enters: '--directory --project --cwd',
});

const pip = withSubcommands(VERSIONED, {
  'install download wheel search index': { ...online, reads: '-r|--requirement', writes: '-t|--target' },
  'list show freeze check': {
    ...query,
    only: '-f|--files -v|--verbose -e|--editable --user --local',
    values: '--format',
  },
});

export const PACKAGES: Table = {
  npm: withSubcommands(
    { ...VERSIONED, flags: '--version|-v', values: '-w|--workspace --registry --loglevel', enters: '--prefix|-C' },
    { ...NODE_COMMANDS, ...LISTS, 'test|t|tst': {} },
  ),
  pnpm: withSubcommands(
    { ...VERSIONED, flags: '--version|-v -r|--recursive', values: '--filter|-F --reporter', enters: '-C|--dir' },
    { ...NODE_COMMANDS, ...LISTS, 'exec|x': runner(), fetch: online },
  ),
  yarn: withSubcommands(
    {
      ...VERSIONED,
      flags: '--version|-v',
      enters: '--cwd',
      inspect: (args, { part }) => {
        // By itself it installs.
        part.network ||= !has(args, '--version');
      },
    },
    { ...NODE_COMMANDS, npm: online, workspace: runner({ rewrite: ({ operands }) => ['yarn', ...operands.slice(1)] }) },
  ),
  bun: withSubcommands({ style: 'exact', values: '--filter|-F', enters: '--cwd' }, NODE_COMMANDS),
  'npx bunx': nodeRunner,
  pnpx: { ...nodeRunner, network: true },
  deno: { sub: { 'install add cache publish upgrade': online } },
  'pip pipx': { ...pip, sub: { ...pip.sub, run: { ...pythonRunner, network: true } } },
  uv: withSubcommands(
    { ...VERSIONED, enters: '--directory --project' },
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
    enters: '-C|--directory',
    sub: { run: pythonRunner, 'install add update lock sync publish create': online },
  },
  bundle: { sub: { exec: runner(), 'install update add': online } },
  'mise rtx': {
    enters: '-C|--cd',
    sub: {
      'exec|x': runner({ rewrite: ({ operands }) => operands.slice(operands.indexOf('--') + 1) }),
      'install use upgrade': online,
    },
  },
  direnv: { sub: { exec: runner({ skip: 1 }) } },
  dotenv: runner({ values: '-e -f -v -c' }),
  'apt apt-get dnf yum apk zypper brew gem composer snap choco winget scoop rustup': {
    sub: { 'install reinstall add update upgrade dist-upgrade require fetch download search push tap': online },
  },
  twine: online,
};
