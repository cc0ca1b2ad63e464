// For root on Linux: runs a command as an ordinary user. `node scripts/ordinary-user.js COMMAND...`.
const { spawnSync } = require('node:child_process');
const { existsSync, readdirSync, realpathSync, statSync } = require('node:fs');
const { homedir } = require('node:os');
const { dirname, join } = require('node:path');

const NOBODY = '65534';
const CHECKOUT = join(__dirname, '..');
const CACHE = process.env.COUNTERSIGN_CACHE ?? join(homedir(), '.cache', 'countersign');

/** The outermost folder above a path that other users cannot enter. */
function closedAbove(path) {
  const parent = dirname(path);
  if (parent === path) return undefined;
  return closedAbove(parent) ?? (statSync(parent).mode & 0o001 ? undefined : parent);
}

/** In the command's own view of the disk, a closed folder gives way to an open one with only what the tests need. */
function mounts() {
  const node = dirname(process.execPath);
  const needed = [...readdirSync(CHECKOUT).map((name) => join(CHECKOUT, name)), node, join(node, '../lib'), CACHE]
    .filter((path) => existsSync(path))
    .flatMap((path) => [path, realpathSync(path)]);
  const closed = [...new Set(needed)].filter(closedAbove);
  return [
    ...[...new Set(closed.map(closedAbove))].flatMap((folder) => ['--tmpfs', folder]),
    // bubblewrap would make the folders on the way as closed as the real ones.
    ...closed.flatMap((path) => ['--dir', dirname(path), '--ro-bind', path, path]),
  ];
}

function asOrdinaryUser(command) {
  return [
    ...['bwrap', '--dev-bind', '/', '/', ...mounts(), '--cap-add', 'ALL', '--chdir', CHECKOUT],
    ...['--setenv', 'HOME', '/nonexistent', '--setenv', 'COUNTERSIGN_CACHE', CACHE],
    ...['setpriv', '--reuid', NOBODY, '--regid', NOBODY, '--clear-groups', '--inh-caps=-all', ...command],
  ];
}

module.exports = { asOrdinaryUser };

if (require.main === module) {
  const [program, ...args] = asOrdinaryUser(process.argv.slice(2));
  process.exit(spawnSync(program, args, { stdio: 'inherit' }).status ?? 1);
}
