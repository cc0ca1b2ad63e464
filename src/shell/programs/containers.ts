import { has } from '../flags';
import { online, type Program, query, type Table } from '../program';

const prunes: Program = { risk: 'deletes containers, images or volumes that are not in use' };
const DELETES_VOLUMES = 'deletes volumes and their data';
const removes: Program = { risky: { '-f|--force': 'removes what is still running', '-v|--volumes': DELETES_VOLUMES } };

// `inspect` and `compose config` are not queries here, because they print the environment.
const compose: Program = {
  style: 'exact',
  values: '-f|--file -p|--project-name --profile --env-file',
  enters: '--project-directory',
  sub: {
    'ps ls logs images top port version': query,
    'pull push': online,
    down: { risky: { '-v|--volumes': DELETES_VOLUMES, '--rmi': 'deletes images' } },
    rm: removes,
  },
};

/** Container and infrastructure tools. */
export const CONTAINERS: Table = {
  'docker podman': {
    style: 'exact',
    readOnly: (args) => has(args, '--version'),
    flags: '--version|-v',
    values: '-H -c -l|--log-level --config',
    risky: { '-H|--host -c|--context --config': 'can work on another machine' },
    sub: {
      'ps images logs version info top port stats diff': query,
      'pull push login search': online,
      'save export': { writes: '-o|--output' },
      'rm rmi': removes,
      'container image': {
        sub: { 'ls|list|ps logs': query, 'pull push': online, 'rm|remove': removes, prune: prunes },
      },
      volume: { sub: { 'ls|list': query, 'rm|remove prune': { risk: DELETES_VOLUMES } } },
      'network context': { sub: { 'ls|list': query, prune: prunes } },
      'system builder buildx': { sub: { 'df info ls version': query, prune: prunes } },
      compose,
    },
  },
  'docker-compose podman-compose': compose,
  'kubectl oc': {
    network: true,
    style: 'exact',
    values: '-n|--namespace --context --kubeconfig --cluster --user -s|--server',
    sub: { 'delete drain': { risk: 'deletes what runs in a cluster' } },
  },
  helm: {
    style: 'exact',
    values: '-n|--namespace --kube-context --kubeconfig',
    sub: {
      'install upgrade rollback list|ls status repo pull push dependency': online,
      'uninstall|delete': { ...online, risk: 'deletes a release' },
    },
  },
  'terraform tofu': {
    style: 'words',
    enters: '-chdir',
    sub: {
      'init plan import refresh': online,
      apply: { ...online, style: 'words', risky: { '-destroy': 'destroys infrastructure' } },
      destroy: { ...online, risk: 'destroys infrastructure' },
    },
  },
};
