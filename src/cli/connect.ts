import { AGENT_IDS, type AgentId } from '../agents/constants';
import type { Machine } from '../agents/descriptor';
import { attempt, messageOf } from '../common/errors';
import { homeSettingsFile, stateFolder } from '../common/state';
import { namesOf, thisMachine } from '../connect/agents';
import { connect } from '../connect/connect';
import { readConnections } from '../connect/connections';
import { isInstalledWithoutEditor } from '../connect/health';
import { writeLauncher } from '../connect/launcher';
import { MANAGED_AGENTS } from '../connect/managed';
import { ADDS_HOOK, NEEDS_RESTART, nextSteps, shortHookFiles, STARTING_POLICY, whatStays } from '../connect/wording';
import { rewriteOnDisk } from '../settings/files/disk';
import { withPreference } from '../settings/files/rewrite';
import { HOME_NAME } from '../settings/layers/resolve';
import { homeSource, preferenceWithoutWindow } from '../settings/layers/without-editor';
import type { Preference } from '../settings/schema/preferences';
import { namedAgents } from './agents';
import { writeManaged } from './connect/managed';
import { installationFolder } from './installation';
import { parseOptions } from './options';
import { print, warn } from './output';
import { confirm, declined, needTerminal } from './prompt';
import { withRuntime } from './runtime';
import { say, sayList, wrapped } from './text';

export const usage = `countersign connect [AGENT]... [OPTIONS]

Adds Countersign's hook to the settings of the named agents, or of all that are
installed. It names the files and asks first. Run it again to repair a hook.

  AGENT                    ${AGENT_IDS.join(', ')}
  --yes                    connect without asking
  --without-window policy  with no editor or "countersign watch" open, apply the
                           whole policy, with the log, snapshots and the sandbox
  --without-window limits  apply only the limits then, which is the default
  --managed FOLDER         for an administrator: connect nothing, and write the
                           files for agents' managed settings under a new folder

Exit status: 0 if connected, 1 if declined, no agent is found or a file has a
problem, 2 for wrong usage, or no terminal and no --yes.`;

const OPTIONS = {
  yes: { type: 'boolean' },
  'without-window': { type: 'string' },
  managed: { type: 'string' },
} as const;

type WithoutWindow = Preference<'withoutWindow'>;

/** Whether the step worked. If not, it prints why. */
function worked(step: () => void): boolean {
  try {
    step();
    return true;
  } catch (error) {
    warn(`countersign: ${messageOf(error)}`);
    return false;
  }
}

/** Connects each agent that it can. The launcher comes first, because a hook without it gates nothing. */
function connectAll(agents: readonly AgentId[], machine: Machine): AgentId[] {
  const isReady = worked(() => {
    readConnections(machine.home);
    writeLauncher(machine.home, { runtime: process.execPath, extension: installationFolder(), isPackage: true });
  });
  return isReady ? agents.filter((agent) => worked(() => connect(agent, machine))) : [];
}

/** Undefined if the stored settings cannot be read, which `countersign status` explains. */
const withoutWindowInForce = (): WithoutWindow | undefined =>
  attempt(() => preferenceWithoutWindow('withoutWindow', stateFolder()));
const withoutWindowInFile = (): unknown => homeSource(stateFolder()).written.raw.withoutWindow;

async function offerPolicy(): Promise<WithoutWindow | undefined> {
  if (withoutWindowInForce() === 'policy' || withoutWindowInFile() === 'policy') return undefined;
  print('');
  say(
    "With no editor or watch open, only the limits apply. The whole policy adds the log, Undo and the sandbox, and sends what needs a card to the agent's prompt.",
  );
  return (await confirm('Apply the whole policy when no window is open?')) ? 'policy' : undefined;
}

function saveWithoutWindow(value: WithoutWindow): void {
  rewriteOnDisk(homeSettingsFile(stateFolder()), (path, text) => withPreference(path, text, 'withoutWindow', value));
  say(`Set countersign.withoutWindow to "${value}" in ${HOME_NAME}.`);
}

function withoutWindowAdvice(): string[] {
  if (withoutWindowInForce() !== 'limits') return [];
  return [
    withoutWindowInFile() === 'policy'
      ? 'Your editor\'s user settings set countersign.withoutWindow to "limits", which wins. Remove it there to have the whole policy with no window open.'
      : 'With no window open, only the limits apply. For the whole policy, run "countersign connect --without-window policy".',
  ];
}

function packageAdvice(): string {
  return /[\\/](?:_npx|dlx|bunx-[^\\/]*)[\\/]/.test(installationFolder())
    ? "This copy of Countersign is in a package runner's cache. Once that is cleared, calls are denied. Install it with npm install --global, and connect again."
    : 'Before you uninstall this package, run "countersign disconnect".';
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseOptions({ args, options: OPTIONS, allowPositionals: true });
  const named = namedAgents(positionals);
  const given = values['without-window'];
  if (given !== undefined && given !== 'policy' && given !== 'limits')
    throw new Error(`--without-window takes "policy" or "limits", but got "${given}".`);
  if (values.managed !== undefined) {
    if (given !== undefined)
      throw new Error("With --managed, set countersign.withoutWindow in the organisation's policy.");
    return writeManaged(values.managed, named.length > 0 ? named : MANAGED_AGENTS);
  }
  if (!values.yes) needTerminal();

  const machine = thisMachine();
  const agents = named.length > 0 ? named : AGENT_IDS.filter((agent) => isInstalledWithoutEditor(agent, machine));
  if (agents.length === 0) {
    warn(`countersign: No agent was found. Install one, or name it: ${AGENT_IDS.join(', ')}.`);
    return 1;
  }
  sayList(
    ADDS_HOOK,
    agents.flatMap((agent) => shortHookFiles(agent, machine)),
  );
  say(whatStays(machine, 'countersign disconnect'));
  if (!values.yes && !(await confirm(wrapped(`Connect ${namesOf(...agents)}?`)))) return declined();

  const connected = connectAll(agents, machine);
  if (connected.length === 0) return 1;
  say(`Connected ${namesOf(...connected)}.`, '', 'green');
  const chosen = given ?? (values.yes ? undefined : await offerPolicy());
  const isSaved = chosen === undefined || worked(() => saveWithoutWindow(chosen));
  // A runtime stores the settings in force, so the choice outlasts a typing mistake in their file.
  if (chosen !== undefined && isSaved) await withRuntime(undefined, () => Promise.resolve());
  print('');
  const steps = [
    NEEDS_RESTART,
    ...nextSteps(connected),
    `Run "countersign init" in a project. ${STARTING_POLICY}`,
    'Run "countersign watch" there to answer its cards, or open it in the editor.',
    ...(chosen === 'limits' || !isSaved ? [] : withoutWindowAdvice()),
    packageAdvice(),
  ];
  sayList('Next', steps, 'bold');
  return connected.length === agents.length && isSaved ? 0 : 1;
}
