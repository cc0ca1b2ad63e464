// The shell scripts between an agent's shell and a confined command. None of them holds the command: the window gives
// that out once, for a ticket, so whatever goes wrong on the way, nothing runs unconfined.
import { join } from 'node:path';
import { attempt } from '../common/errors';
import { readRegularFile } from '../common/files';
import { quoteSh } from '../common/text';
import { makeFolder, replaceFile, withFile } from '../common/writing';
import { NOT_STARTED, type Backend, type BackendSession } from './backend';

/** The descriptor to which a command's shell writes its last folder. */
export const FOLDER_DESCRIPTOR = 217;
/** What the window answers when the `run` script is ready. */
export const READY = 'ready';

export const ticketsFolder = (state: string): string => join(state, 'sandbox');

const fail = (cause: string): string =>
  `{ echo ${quoteSh(`Countersign: ${cause} Nothing ran. Send the plain command again.`)} >&2; exit ${NOT_STARTED}; }`;

/** What a rewritten command starts with: `confine` is run, and `confine-cd` is sourced so that a `cd` lasts. */
export function writeLaunchers(state: string, { bash }: Backend): void {
  const tickets = quoteSh(ticketsFolder(state));
  const confine = join(state, 'confine');
  const scripts = {
    [confine]: `#!${bash} -p
# Runs the command that Countersign holds for a ticket. The second argument is only for people to read.
case $1 in '' | *[!0-9a-f]*) ${fail('this is not a ticket.')} ;; esac
[ -f ${tickets}/"$1"/start ] || ${fail("this command's ticket is used up, or its window is closed.")}
. ${tickets}/"$1"/start
`,
    [`${confine}-cd`]: `${quoteSh(confine)} "$1"
set -- "$?" ${tickets}/"$1"/folder
if [ -f "$2" ]; then IFS= read -r countersign_folder <"$2" && cd -- "$countersign_folder"; unset countersign_folder; fi
return "$1"
`,
  };
  withFile(confine, 'written', () => {
    makeFolder(ticketsFolder(state), 0o700);
    for (const [file, text] of Object.entries(scripts)) {
      if (attempt(() => readRegularFile(file).toString()) !== text) replaceFile(file, text, { mode: 0o700 });
    }
  });
}

/**
 * Sends the ticket, the folder and the environment, each ended by a null. At each `READY` it runs the `run` script and
 * sends its status. It prints whatever else the window says, and so waits until the window has checked the workspace.
 * The command gets none of the shell's further descriptors, since an open folder or socket would lead out.
 */
function runner({ env }: Backend, { controlPort }: BackendSession): string {
  const gone = fail('its window does not answer.');
  return `trap : INT QUIT
{ exec 218<>/dev/tcp/127.0.0.1/${controlPort}; } 2>/dev/null || ${gone}
{ printf '%s\\0' "\${1##*/}" "$2"; ${quoteSh(env)} -0; printf '\\0'; } >&218
IFS= read -r -u 218 line || ${gone}
close_others() {
  local open
  for open in /dev/fd/*; do
    case \${open##*/} in [012] | ${FOLDER_DESCRIPTOR} | *[!0-9]*) ;; *) eval "exec \${open##*/}>&-" ;; esac
  done
}
status=${NOT_STARTED}
while :; do
  if [ "$line" = ${READY} ]; then
    (close_others; . "$1/run") 218>&- ${FOLDER_DESCRIPTOR}>"$1/last-folder"
    status=$?
    echo $status >&218
  else printf '%s\\n' "$line" >&2; fi
  IFS= read -r -u 218 line || exit $status
done`;
}

/** A ticket's `start`. Ctrl+C is for the command alone, so the programs around it ignore or catch it. */
export function startScript(folder: string, backend: Backend, session: BackendSession): string {
  // With -p, Bash runs no start-up file and takes no function from the environment.
  const words = [...session.enter, backend.bash, '--norc', '-p', '-c', runner(backend, session), 'countersign', folder];
  return `kill -0 ${process.pid} 2>/dev/null || ${fail("its window is closed, or the agent's own sandbox hides it.")}
${session.entrance ? `[ -e ${quoteSh(session.entrance)} ] || ${fail('its sandbox has ended.')}` : ''}
${backend.restoresSignals ? "trap '' INT QUIT" : ''}
exec ${words.map(quoteSh).join(' ')} "$PWD"
`;
}
