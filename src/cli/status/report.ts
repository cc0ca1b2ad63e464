// Finds what `countersign status` shows. It only reads, so it does without a runtime.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AGENT_IDS, type AgentId } from '../../agents/constants';
import type { SwitchContext } from '../../agents/descriptor';
import { isListening } from '../../bridge/client';
import { callerOf, windowsHolding } from '../../bridge/find-window';
import { isWatch, readRegistrations, type Registration } from '../../bridge/registry';
import { attempt, messageOf } from '../../common/errors';
import { containsPath, realPath } from '../../common/paths';
import { stateFolder } from '../../common/state';
import { AGENTS, BUILT_IN, thisMachine } from '../../connect/agents';
import { readConnections, type Connections } from '../../connect/connections';
import { healthOf, isInstalledWithoutEditor } from '../../connect/health';
import { releaseOf } from '../../connect/installations';
import { installationsOf } from '../../connect/launcher';
import { isEnforced } from '../../connect/managed';
import type { ApprovalMode, Layer } from '../../policy/policy';
import { SandboxUnavailable } from '../../sandbox/backend';
import { findBackend, probe } from '../../sandbox/machine';
import { describeChange } from '../../settings/consent/describe';
import { NOTHING_STORED, readStoredSource } from '../../settings/consent/store';
import { SETTINGS_FILE } from '../../settings/files/sources';
import { lineOf } from '../../settings/files/written';
import {
  organisationSource,
  preferenceOf,
  REMOTE,
  resolvePolicies,
  type ResolvedSource,
  type StoredSource,
} from '../../settings/layers/resolve';
import { projectFolder, workspaceWithoutEditor } from '../../settings/layers/without-editor';
import type { Preference } from '../../settings/schema/preferences';
import { installationFolder } from '../installation';

export interface AgentReport {
  readonly id: AgentId;
  readonly name: string;
  readonly status: 'connected' | 'broken' | 'disconnected' | 'not-installed';
  readonly reason?: string;
}

export interface SourceReport {
  /** A file's path, or the name of the editor's settings, of which only a copy can be read. */
  readonly source: string;
  readonly layer: Layer;
  /** The names of its settings that are in force. */
  readonly settings: readonly string[];
  readonly mistakes: readonly { readonly line: number; readonly message: string }[];
  readonly waiting: readonly string[];
  readonly declined: readonly string[];
}

export interface StatusReport {
  /** At least one agent is connected, and neither one of those nor the organisation's policy is broken. */
  readonly ok: boolean;
  readonly agents: readonly AgentReport[];
  /** What the launcher runs. */
  readonly hook: { readonly release: string; readonly folder: string; readonly runtime: string } | null;
  readonly policy: {
    readonly folder: string | null;
    readonly mode: ApprovalMode;
    readonly sources: readonly SourceReport[];
  };
  readonly sandbox: {
    readonly enabled: boolean;
    readonly works: boolean;
    /** It is enabled and works, and a runtime gets this folder's calls. */
    readonly confines: boolean;
    readonly problem?: string;
  };
  readonly cards: {
    readonly shownBy: 'editor' | 'watch' | 'nobody';
    readonly pid?: number;
    /** An editor has the folder, but the person keeps CLIs that start elsewhere from it. */
    readonly skipsEditor: boolean;
    /** What happens with no window, which is `limits` under a hook that is too old for the setting. */
    readonly withoutWindow: Preference<'withoutWindow'>;
    readonly hookTooOld: boolean;
  };
  /** Countersign's own files that cannot be read. */
  readonly problems: readonly string[];
}

function agentReport(id: AgentId, context: SwitchContext, known: Connections['files']): AgentReport {
  const health = healthOf(id, context, known);
  const { name, caveat, managed } = AGENTS[id];
  if (managed && isEnforced(id)) return { id, name, status: 'connected', reason: `Its hook is in ${managed.file}.` };
  if (health.status === 'broken') {
    const repair = health.reconnect ? ` Run "countersign connect ${id}".` : '';
    return { id, name, status: 'broken', reason: health.message + repair };
  }
  if (health.status === 'connected') return { id, name, status: 'connected', reason: health.advice ?? caveat };
  return { id, name, status: isInstalledWithoutEditor(id, context) ? 'disconnected' : 'not-installed' };
}

function sourceReport({ key, layer, written, values, preferences, base, ...held }: ResolvedSource): SourceReport {
  const { file, problems } = written;
  const wrong = file ? problems.map(({ path, node, message }) => ({ line: lineOf(file, path, node), message })) : [];
  const inWords = (changes: ResolvedSource['waiting']): string[] =>
    changes.map((change) => describeChange(change, base).text);
  return {
    source: file?.path ?? `The editor's ${key === REMOTE ? 'remote' : 'user'} settings`,
    layer,
    settings: Object.keys({ ...values, ...preferences }),
    mistakes: file?.broken ? [{ line: file.broken.line, message: `It is broken: ${file.broken.message}.` }] : wrong,
    waiting: inWords(held.waiting),
    declined: inWords(held.declined),
  };
}

/** Why the sandbox does not work, by a trial with a home folder of its own. */
async function sandboxProblem(): Promise<string | undefined> {
  let home: string | undefined;
  try {
    home = realPath(mkdtempSync(join(tmpdir(), 'countersign-status-')));
    await probe(await findBackend(join(installationFolder(), 'dist'), home));
    return undefined;
  } catch (error) {
    return [messageOf(error), error instanceof SandboxUnavailable && error.fix].filter(Boolean).join(' ');
  } finally {
    if (home !== undefined) rmSync(home, { recursive: true, force: true });
  }
}

/** The open windows that a CLI started here would try, best first. */
async function openWindows(all: readonly Registration[], starter: string | undefined): Promise<Registration[]> {
  const windows = [...all.filter(({ id }) => id === starter), ...windowsHolding(process.cwd(), all)];
  const isOpen = await Promise.all(windows.map(({ socket }) => isListening(socket)));
  return windows.filter((_, at) => isOpen[at]);
}

export async function statusReport(): Promise<StatusReport> {
  const machine = thisMachine();
  const state = stateFolder(machine.home);
  const problems = new Set<string>();
  const noting = <T>(read: () => T): T | undefined => attempt(read, (error) => problems.add(messageOf(error)));
  const connections = noting(() => readConnections(machine.home));

  const { starter, inEditor } = callerOf(BUILT_IN, {}, { env: process.env, cwd: '.', stateFolder: stateFolder() });
  const avoidsEditor = connections?.outside === 'limits' && starter === undefined && !inEditor;
  const windows = await openWindows(noting(() => readRegistrations(state)) ?? [], starter);
  const window = windows.find(({ id }) => isWatch(id) || !avoidsEditor);

  const cwd = realPath(process.cwd());
  const opened = window?.folders.filter((each) => containsPath(each, cwd)).sort((a, b) => b.length - a.length)[0];
  const folder = opened ?? noting(() => projectFolder(cwd, state));
  const readStored = (key: string): StoredSource => noting(() => readStoredSource(state, key)) ?? NOTHING_STORED;
  const resolved = resolvePolicies(workspaceWithoutEditor(folder, state), readStored);

  // A CLI reads its project's settings where it starts. The editor's reach it only in the editor's terminals.
  const editorSettings = inEditor && folder !== undefined ? [join(folder, SETTINGS_FILE)] : [];
  const context = { ...machine, folders: [...new Set([folder ?? cwd, cwd])], editorSettings };
  const agents = AGENT_IDS.map((id) => agentReport(id, context, connections?.files ?? {})).filter(
    ({ id, status }) => status !== 'not-installed' || !AGENTS[id].listedOnlyIfFound,
  );
  const has = (status: AgentReport['status']): boolean => agents.some((agent) => agent.status === status);

  const [running] = installationsOf(machine.home);
  const wanted = preferenceOf(resolved, 'withoutWindow');
  const hookTooOld = wanted === 'policy' && !!running && !existsSync(join(running.extension, 'dist', 'background.js'));
  const withoutWindow = hookTooOld ? 'limits' : wanted;
  const [{ sandbox, approvalMode, broken }] = resolved.policies;
  if (broken !== undefined) problems.add(broken);
  const problem = await sandboxProblem();
  const works = problem === undefined;

  return {
    ok: has('connected') && !has('broken') && broken === undefined,
    agents,
    hook: running ? { release: releaseOf(running), folder: running.extension, runtime: running.runtime } : null,
    policy: {
      folder: folder ?? null,
      mode: approvalMode.value,
      sources: [...organisationSource(resolved), ...resolved.sources]
        .map(sourceReport)
        .filter(({ settings, mistakes, waiting, declined }) => [settings, mistakes, waiting, declined].flat().length),
    },
    sandbox: {
      enabled: sandbox.value,
      works,
      confines: sandbox.value && works && (window !== undefined || withoutWindow === 'policy'),
      problem,
    },
    cards: {
      shownBy: window ? (isWatch(window.id) ? 'watch' : 'editor') : 'nobody',
      pid: window?.pid,
      skipsEditor: !window && windows.length > 0,
      withoutWindow,
      hookTooOld,
    },
    problems: [...problems],
  };
}
