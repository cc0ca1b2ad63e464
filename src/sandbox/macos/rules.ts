// A confinement as the library's settings, from which it writes Seatbelt's profile.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { MacOSSandboxParams } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { containsPath, realPath } from '../../common/paths';
import { permissionAt, type Confinement } from '../confinement';

export type Rules = Omit<MacOSSandboxParams, 'command'>;

const TERMINAL = '/dev/tty';
const DEVICES = ['/dev/null', '/dev/zero', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/dtracehelper', TERMINAL];
/**
 * The library holds the folders above a denied path in place, whether or not it exists. A writable folder could
 * otherwise be replaced with a link, which would widen the next command's sandbox.
 */
const PIN = '.countersign-pin';

/** Throws if a path cannot be written in a profile. */
export function rulesFor({ paths, privateCopies }: Confinement, cwd: string, proxyPort: number): Rules {
  const listed = (wanted: string): string[] => [...paths].flatMap(([path, each]) => (each === wanted ? path : []));
  const [writable, hidden] = [listed('writable'), listed('hidden')];
  // In the library's profile a denial always wins, so a read-only folder cannot have a writable one in it. If the
  // command starts in such a one, the folders around it are not allowed as a whole, and so need no denial.
  const start = realPath(cwd);
  const own = writable.filter((folder) => containsPath(folder, start));
  const around = listed('read-only').filter((folder) => own.some((each) => containsPath(folder, each)));
  const allowed = writable.flatMap((folder) => leaveOut(folder, around));
  const denied = [
    ...listed('read-only').filter((path) => !around.includes(path)),
    ...hidden,
    // Nothing can be mounted over these.
    ...[...privateCopies.keys()].filter((folder) => permissionAt(paths, folder) === 'writable'),
    ...writable.map((folder) => join(folder, PIN)),
  ];
  // The library escapes these as JSON does, which Seatbelt would read as another name.
  const unwritten = [...allowed, ...denied].find((path) => /[\p{Cc}\p{Cs}]/u.test(path));
  if (unwritten) throw new Error(`${JSON.stringify(unwritten)} has a control character in its name. Rename it.`);

  return {
    // In place of the command, which would go to the system's log with each refusal.
    commandId: 'countersign',
    needsNetworkRestriction: true,
    // Leave to listen would open every port of the machine. Leave to use a folder's socket files would open any that
    // a command moves there. Unlike `httpProxyPort`, this does not let it listen on the proxy's port.
    allowLocalPorts: [proxyPort],
    // Whoever can open the terminal for reading can type into it, and its shell is outside.
    readConfig: { denyOnly: [], literalDenyOnly: [...hidden, TERMINAL] },
    writeConfig: {
      allowOnly: [],
      literalAllowOnly: [...allowed, ...DEVICES],
      denyWithinAllow: [],
      literalDenyWithinAllow: denied,
      // Here it allows nothing. It leaves out the library's own denials, which go by the folder of this process and
      // would stop `git init` in a temporary folder, or the unpacking of a package that has a `.vscode`.
      allowByDefault: true,
    },
  };
}

/** The largest parts of `path` that have none of `folders` in them. */
function leaveOut(path: string, folders: readonly string[]): string[] {
  if (folders.includes(path)) return [];
  if (!folders.some((folder) => containsPath(path, folder))) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => entry.isFile() || entry.isDirectory())
    .flatMap(({ name }) => leaveOut(join(path, name), folders));
}
