import { risk, WHY } from '../../table/effects';
import { has, valuesOf } from '../../table/flags';
import type { Program, Table } from '../../table/program';
import { online, reporter, riskWhen, VERSIONED } from '../../table/rows';
import { NAME_AND_VALUE } from '../system/credentials';

const prunes: Program = { risk: 'deletes containers, images or volumes that are not in use' };
const DELETES_VOLUMES = 'deletes volumes and their data';
const removes: Program = { risky: { '-f|--force': 'removes what is still running', '-v|--volumes': DELETES_VOLUMES } };

const ELSEWHERE = 'can work on another machine';
const REMOTE = '-H|--host -c|--context --config --url --connection -r|--remote';

/** Podman takes its general flags after a subcommand too. */
const query = (flags = '', values = ''): Program =>
  reporter({
    style: 'exact',
    flags,
    values: `--format ${values}`,
    risky: { [REMOTE]: ELSEWHERE, '--runtime --conmon --hooks-dir --network-cmd-path': WHY.RUNS },
  });

const list = query(
  '-a|--all -q|--quiet -l|--latest -s|--size -v|--verbose --no-trunc --digests --tree --no-stream --services',
  '-f|--filter -n|--last --status --index --protocol',
);
const logs = query('-f|--follow -t|--timestamps --no-color --no-log-prefix', '-n|--tail --since --until --index');
// What follows the container goes to ps.
const top: Program = {
  ...query(),
  inspect: riskWhen('docker top CONTAINER OPTIONS', WHY.SHOWS_ENVIRONMENT, ({ operands }) => operands.length > 1),
};
const version = query('--short', '-f');

/** Compose fetches a file that is given by its address. */
const fromFiles = (row: Program): Program => ({
  ...row,
  inspect: (_, context) => {
    const files = context.part.invocations.flatMap((call) => valuesOf(call, '-f'));
    if (files.some((file) => /:\/\/|^git@|^github\.com\//.test(file)))
      risk(context, 'docker compose -f URL', WHY.CONNECTS);
  },
});

// `inspect` and `compose config` are not queries here, because they print the environment.
const compose: Program = {
  ...VERSIONED,
  risky: { [REMOTE]: ELSEWHERE },
  values: '-f|--file -p|--project-name --profile --env-file',
  chdir: '--project-directory',
  sub: {
    'ps ls images top port': fromFiles(list),
    logs: fromFiles(logs),
    version,
    'pull push': online,
    down: { risky: { '-v|--volumes': DELETES_VOLUMES, '--rmi': 'deletes images' } },
    rm: removes,
  },
};

const onResources: Program = { style: 'exact', values: '-f|--filename -n|--namespace' };

/** Container and infrastructure tools. */
export const CONTAINERS: Table = {
  'docker podman': {
    style: 'exact',
    readOnly: (args) => has(args, '--version'),
    flags: '--version|-v',
    values: '-H -c -l|--log-level --config',
    risky: { [REMOTE]: ELSEWHERE },
    sub: {
      'ps images port stats diff': list,
      'version info': version,
      logs,
      top,
      'pull push login search': online,
      'save export': { writes: '-o|--output' },
      'rm rmi': removes,
      'container image': {
        sub: { 'ls|list|ps': list, logs, 'pull push': online, 'rm|remove': removes, prune: prunes },
      },
      volume: { sub: { 'ls|list': list, 'rm|remove prune': { risk: DELETES_VOLUMES } } },
      'network context': { sub: { 'ls|list': list, prune: prunes } },
      'system builder buildx': { sub: { 'df ls': list, 'info version': version, prune: prunes } },
      compose,
    },
    runsAnything: 'run, exec, compose run, compose exec',
    outside: true,
  },
  'docker-compose podman-compose': { ...compose, runsAnything: 'run, exec', outside: true },
  'kubectl oc': {
    network: true,
    style: 'exact',
    values: '-n|--namespace --context --kubeconfig --cluster --user -s|--server',
    sub: {
      'apply create replace': onResources,
      'delete drain': { ...onResources, risk: 'deletes what runs in a cluster' },
    },
    runsAnything: 'run, exec',
    secrets: {
      when: {
        'create secret': { after: NAME_AND_VALUE, input: true },
        'patch secret|secrets': { flags: '-p --patch' },
      },
    },
    outside: true,
  },
  helm: {
    style: 'exact',
    values: '-n|--namespace --kube-context --kubeconfig',
    sub: {
      version: reporter({ flags: '--short' }),
      'install upgrade rollback list|ls status repo pull push dependency': online,
      'uninstall|delete': { ...online, risk: 'deletes a release' },
    },
    hasManyCommands: true,
    outside: /^ (?:install|upgrade|rollback|list|status|uninstall|get|history|test|repo|push) /,
  },
  'terraform tofu': {
    style: 'single-dash',
    chdir: '-chdir',
    sub: {
      'init plan import refresh': online,
      apply: { ...online, style: 'single-dash', risky: { '-destroy': 'destroys infrastructure' } },
      destroy: { ...online, risk: 'destroys infrastructure' },
    },
    hasManyCommands: true,
    outside: /^ (?:plan|apply|destroy|import|refresh|state|output|login) /,
  },
  nerdctl: { runsAnything: 'run, exec', outside: true },
  'lxc multipass devcontainer ddev': { runsAnything: 'exec', outside: true },
  'vagrant lando': { runsAnything: 'ssh', outside: true },
  distrobox: { runsAnything: 'enter', outside: true },
  toolbox: { runsAnything: 'run', outside: true },
  'k3s rke2': { secrets: { flags: '-t' }, outside: true },
  'kind minikube k3d colima skaffold tilt act': { outside: true },
  cf: { secrets: { when: { auth: { operands: 1 } } }, outside: true },
  pulumi: { secrets: { when: { 'set --secret': { last: true } } }, outside: true },
};
