// Linux: the system's bubblewrap. A session's helper holds its network and its processes, and each command joins those
// with nsenter and starts a bubblewrap of its own, for its mounts.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt, messageOf } from '../../common/errors';
import { quoteSh } from '../../common/text';
import { makeFolder } from '../../common/writing';
import { NOT_STARTED, SandboxUnavailable } from '../backend';
import type { Backend, BackendSession, Launch, Listeners } from '../backend';
import { proxyVariables } from '../environment';
import { hasCommands, Helper } from './helper';
import { checkMounts, LAST_MOUNT, type Unchecked } from './mount-check';
import { boundIn, mountArguments } from './mounts';
import { Ports } from './ports';
import { seccompFilter } from './seccomp';

/** PATH is not searched, since it may have a folder that confined commands can write. */
const SYSTEM_FOLDERS = ['/usr/local/bin', '/usr/bin', '/bin', '/run/current-system/sw/bin'];
/** Above the range that Linux picks ports from. */
const [PROXY_PORT, CONTROL_PORT, CHECK_PORT] = [61_001, 61_002, 61_003];
const OWN_PORTS = [PROXY_PORT, CONTROL_PORT, CHECK_PORT];
/** bubblewrap reports this at the end of a command, and only of one that it started. */
const RAN = 'exit-code';

export class LinuxBackend implements Backend {
  readonly bash: string;
  readonly env: string;
  readonly restoresSignals = true;
  private readonly bwrap: string;
  private readonly nsenter: string;
  private readonly filter: Buffer;

  /** Throws `SandboxUnavailable` if a program is missing. */
  constructor(
    private readonly helperScript: string,
    private readonly state: string,
    folders: readonly string[] = SYSTEM_FOLDERS,
  ) {
    const find = (program: string, inPackage: string): string => {
      const path = folders.map((folder) => join(folder, program)).find((each) => existsSync(each));
      if (path) return path;
      const fix = `Install it with your system's package manager, such as \`sudo apt install ${inPackage}\`.`;
      throw new SandboxUnavailable(`The sandbox needs ${inPackage}, which is not installed.`, fix);
    };
    if (!existsSync(helperScript))
      throw new SandboxUnavailable(`The sandbox's helper, ${helperScript}, is missing.`, 'Install Countersign again.');
    this.bwrap = find('bwrap', 'bubblewrap');
    this.nsenter = find('nsenter', 'util-linux');
    this.bash = find('bash', 'bash');
    this.env = find('env', 'coreutils');
    const filter = seccompFilter();
    if (!filter) throw new SandboxUnavailable(`The sandbox runs on x64 and arm64, and this is ${process.arch}.`);
    this.filter = filter;
  }

  async open(listeners: Listeners): Promise<BackendSession> {
    const spare = join(this.state, 'empty');
    makeFolder(spare, 0o700);
    const helper = new Helper(this.bwrap, this.helperScript, spare);
    const pid = await helper.pid.catch((error: unknown) => Promise.reject(unavailable(messageOf(error))));
    const [proxy, control, check] = await Promise.all(
      OWN_PORTS.map((port) => helper.listen({ host: '127.0.0.1', port })),
    );
    if (!proxy || !control || !check) {
      helper.kill();
      const output = await helper.ended;
      throw output.startsWith('bwrap:') ? unavailable(output) : helperFailure(output);
    }
    proxy.on('connection', (socket) => listeners.proxy(socket));
    control.on('connection', (socket) => listeners.control(socket));
    const unchecked = new Map<string, Unchecked>();
    const inside = { proc: `/proc/${pid}/root/proc`, kill: (each: number) => helper.killProcess(each) };
    check.on('connection', (socket) => {
      socket
        .on('error', () => undefined)
        .once('data', (ticket) => {
          const command = unchecked.get(ticket.toString());
          if (command) void checkMounts(socket, command, inside);
        });
    });
    const ports = new Ports(helper, pid, OWN_PORTS, (...both) => listeners.machinePort(...both));
    void helper.ended.then(() => {
      for (const each of [proxy, control, check, ports]) each.close();
      listeners.closed();
    });
    const namespaces = ['--user', '--net', '--mount', '--pid'];
    return {
      // Without a fork, the script stays the process that the agent started, so the window sees when that is killed.
      enter: [this.nsenter, '--target', `${pid}`, ...namespaces, '--preserve-credentials', '--no-fork'],
      entrance: `/proc/${pid}/ns/net`,
      controlPort: CONTROL_PORT,
      proxyPort: PROXY_PORT,
      script: (launch) => {
        const { confinement, scratch, hasNeighbours } = launch;
        const mounts = mountArguments(confinement, scratch);
        if (hasNeighbours) unchecked.set(basename(scratch), { scratch, bound: boundIn(mounts), confinement });
        return Promise.resolve(this.script(launch, mounts));
      },
      whyNotStarted,
      afterScript: (scratch) => {
        unchecked.delete(basename(scratch));
        if (!textIn(scratch, 'report').includes(RAN)) helper.killCommand(scratch);
      },
      syncPorts: (when) =>
        when === 'regularly' ? ports.sync(hasCommands(pid)) : ports.syncIfChanged(() => hasCommands(pid)),
      hasProcesses: () => hasCommands(pid),
      close: () => helper.kill(),
    };
  }

  private script({ bashArguments, cwd, env, scratch, hasNeighbours }: Launch, mounts: readonly string[]): string {
    const options = [
      ...['--unshare-user', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL', '--chdir', cwd],
      ...mounts,
      ...(hasNeighbours ? ['--tmpfs', LAST_MOUNT, '--block-fd', '219'] : []),
      ...Object.entries({ ...env, ...proxyVariables(PROXY_PORT, env) }).flatMap((variable) => [
        '--setenv',
        ...variable,
      ]),
    ];
    const file = (name: string, content: string | Buffer): string => {
      writeFileSync(join(scratch, name), content);
      return quoteSh(join(scratch, name));
    };
    // The sandbox's first process outlives the command if that leaves something running. It must not keep the agent's
    // pipes open, so those pass it under other numbers. `exec -c` keeps the environment out of it too.
    const restore = 'exec "$@" <&223 >&224 2>&225 223<&- 224>&- 225>&-';
    // `scratch` is among the arguments so that the helper can find the command's first process.
    const inside = [
      this.bash,
      '--norc',
      '-p',
      '-c',
      restore,
      scratch,
      this.env,
      '--default-signal=INT,QUIT',
      this.bash,
    ];
    const command = [...inside, ...bashArguments].map(quoteSh).join(' ');
    const [report, refusal] = [file('report', ''), file('refusal', '')];
    const askForCheck = `exec 219<>/dev/tcp/127.0.0.1/${CHECK_PORT} && printf %s ${quoteSh(basename(scratch))} >&219 ||
    { printf %s "Countersign: the sandbox's helper did not answer. Nothing ran." >${refusal}; exit 1; }`;
    return `(
  exec 223<&0 224>&1 225>&2 </dev/null 2>>${report}
  ${hasNeighbours ? askForCheck : ''}
  [ -t 1 ] || exec >/dev/null
  exec -c ${quoteSh(this.bwrap)} --args 220 --seccomp 221 --json-status-fd 222 -- ${command}
) 220<${file('options', `${options.join('\0')}\0`)} 221<${file('filter', this.filter)} 222>>${report}
status=$?
[ -s ${refusal} ] && exit ${NOT_STARTED}
IFS= read -r -d '' report <${report}
[[ $status != 1 || $report == *${RAN}* ]] && exit $status
[[ $report == *bwrap:* ]] && exit ${NOT_STARTED}
echo 'Countersign: the sandbox did not report whether the command ran.' >&2
exit 1
`;
  }
}

const textIn = (scratch: string, name: 'report' | 'refusal'): string =>
  attempt(() => readFileSync(join(scratch, name), 'utf8')) ?? '';

/** A report with no exit code does not prove that nothing ran. Only a refusal or an error from bubblewrap does. */
function whyNotStarted(scratch: string): string | undefined {
  const report = textIn(scratch, 'report');
  if (report.includes(RAN)) return undefined;
  return textIn(scratch, 'refusal') || report.match(/bwrap:.*/g)?.at(-1);
}

/** For a helper that bubblewrap did start. */
function helperFailure(output: string): SandboxUnavailable {
  const cause = /^\w*Error: (.+)/m.exec(output)?.[1] ?? output.split('\n')[0];
  const said = cause ? ` (${cause.replace(/\.$/, '')})` : '';
  return new SandboxUnavailable(`The sandbox's helper failed${said}.`, 'Install Countersign again.');
}

/** Names the fix for a machine that refuses to make the namespaces. */
export function unavailable(
  output: string,
  setting = (name: string): string | undefined => attempt(() => readSetting(name)),
): SandboxUnavailable {
  const switches = [
    ['kernel.apparmor_restrict_unprivileged_userns', '1', '0'],
    ['kernel.unprivileged_userns_clone', '0', '1'],
    ['user.max_user_namespaces', '0', '15000'],
  ] as const;
  const [name, , wanted] = switches.find(([each, refusing]) => setting(each) === refusing) ?? [];
  const fix = name
    ? `Run \`sudo sysctl -w ${name}=${wanted}\`, and put that setting in /etc/sysctl.d/ to keep it. It applies to all programs.`
    : 'A container must allow user namespaces: for Docker, start it with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`.';
  const said = output.split('\n')[0]?.replace(/\.$/, '');
  return new SandboxUnavailable(`This machine does not let bubblewrap start${said ? ` (${said})` : ''}.`, fix);
}

function readSetting(name: string): string {
  return readFileSync(`/proc/sys/${name.replace('.', '/')}`, 'utf8').trim();
}
