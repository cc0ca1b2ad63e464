// Runs a command where nothing can leave loopback: `node scripts/offline.js COMMAND...`.
// That takes a network namespace, so root on Linux. Elsewhere the command runs as it is.
const { spawnSync } = require('node:child_process');

const LOOPBACK_ONLY = ['unshare', '-n', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

function offline(command) {
  if (process.platform !== 'linux' || process.getuid() !== 0) return command;
  const trial = spawnSync(LOOPBACK_ONLY[0], [...LOOPBACK_ONLY.slice(1), 'true'], { encoding: 'utf8' });
  if (trial.status === 0) return [...LOOPBACK_ONLY, ...command];
  throw new Error(
    `Cannot make a network namespace: ${trial.error?.message ?? trial.stderr.trim()}\n` +
      'Run `apt-get install -y iproute2 util-linux`, or run the tests as a user other than root.',
  );
}

module.exports = { offline };

if (require.main === module) {
  const [program, ...args] = offline(process.argv.slice(2));
  process.exit(spawnSync(program, args, { stdio: 'inherit' }).status ?? 1);
}
