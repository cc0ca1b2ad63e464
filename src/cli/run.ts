import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../common/errors';
import { stateFolder } from '../common/state';
import type { Action } from '../policy/action';
import { evaluate, policyAt, type Evaluation } from '../policy/evaluate';
import { writesGit } from '../policy/confined/needs';
import { NOT_STARTED, SandboxUnavailable } from '../sandbox/backend';
import { findBackend, probe } from '../sandbox/machine';
import { Sandbox } from '../sandbox/sandbox';
import { quoted } from '../shell/word';
import { installationFolder } from './installation';
import { parseOptions } from './options';
import { warn } from './output';
import { hasWrongValue, loadSettings, SETTINGS_HELP, SETTINGS_OPTIONS, warnOfProblems } from './settings';

export const usage = `countersign run [--workspace DIR] [--settings FILE]... -- COMMAND

Runs one command line in the sandbox that the settings describe, whether or not
they switch it on. It refuses what the limits deny, and any host that is not
allowed. It takes no snapshot, and what the command leaves running ends with it.

${SETTINGS_HELP}

One word after -- is a line for Bash; several are a program and its arguments.
Exit status: the command's, or ${NOT_STARTED} if it did not run.`;

export async function run(args: string[]): Promise<number> {
  try {
    return await runConfined(args);
  } catch (error) {
    const fix = error instanceof SandboxUnavailable ? error.fix : undefined;
    warn(['countersign:', messageOf(error).replaceAll('\n', ' '), fix].filter(Boolean).join(' '));
    return NOT_STARTED;
  }
}

async function runConfined(args: string[]): Promise<number> {
  const { values, positionals } = parseOptions({ args, options: SETTINGS_OPTIONS, allowPositionals: true });
  const command = positionals.length === 1 ? positionals.join('') : positionals.map(quoted).join(' ');
  if (command.trim() === '') throw new Error('Give a command after --.');
  const settings = loadSettings(values);
  warnOfProblems(settings);
  if (hasWrongValue(settings)) throw new Error('The settings have a wrong value, so nothing ran.');
  const { context } = settings;
  const cwd = process.cwd();
  const own = policyAt(cwd, settings.policies[0], context);
  const judge = (action: Action, limitsOnly: boolean): Evaluation => evaluate(action, { own, limitsOnly }, context);

  const { verdict, analysis } = judge({ kind: 'command', command, cwd }, true);
  if (verdict.decision === 'deny' || !analysis)
    throw new Error(`Denied. ${verdict.reasons.map(({ message }) => message).join(' ')}`);

  const dist = join(installationFolder(), 'dist');
  const backend = await findBackend(dist, context.home);
  await probe(backend);
  const sandbox = new Sandbox(
    {
      home: context.home,
      ownFiles: [dist, process.execPath],
      askAboutHost: (_session, { host, port }) =>
        Promise.resolve(judge({ kind: 'network', connection: { host, port } }, false).verdict.decision === 'allow'),
      describeRefusal: (hosts) =>
        `countersign: refused ${hosts.join(', ')}. countersign.allowedHosts lists what may pass.`,
      onSetAside: (_session, files) => {
        for (const { path, keptAt } of files) warn(`countersign: ${path} is protected, and was moved to ${keptAt}.`);
        return undefined;
      },
      onError: (message) => warn(`countersign: ${message}`),
    },
    backend,
  );
  try {
    const { id } = await sandbox.issue('run', { command, policy: own, writesGit: writesGit(analysis) }, context);
    // The terminal sends these to the command as well, which decides what they mean.
    for (const signal of ['SIGINT', 'SIGQUIT']) process.on(signal, () => undefined);
    for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, () => sandbox.close());
    const child = spawn(join(stateFolder(context.home), 'confine'), [id], { stdio: 'inherit' });
    const [status, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return status ?? 128 + constants.signals[signal];
  } finally {
    sandbox.close();
  }
}
