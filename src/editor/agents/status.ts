import * as vscode from 'vscode';
import { AGENT_IDS, type AgentId } from '../../agents/constants';
import type { SwitchContext } from '../../agents/descriptor';
import { messageOf } from '../../common/errors';
import { connectionsFile, stateFolder } from '../../common/state';
import { fileWatcher } from '../../common/watching';
import { BUILT_IN, thisMachine } from '../../connect/agents';
import { hasConnectionsFile, readConnections, type Connections } from '../../connect/connections';
import { filesToWatch, healthOf, isInstalled, shortPath, type Health } from '../../connect/health';
import { installationsOf, launcherFile, launcherWorks, writeLauncher } from '../../connect/launcher';
import { describeSwitch, type RepositorySwitch } from '../../connect/switches';
import type { AgentView } from '../../views/panel';
import type { Editor } from '../editor';
import { repositorySettings } from '../settings/sources';
import { setContext } from '../ui';
import { rememberConsent } from './consent';
import { terminalsWithoutPrompts } from './conversation';
import { agentFault, connectionFault, editorFault, ownFault, viewsOf, watchStaleHooks, type Fault } from './faults';
import { openFolders } from './listen';
import { showSwitchedOff, switchesInForce } from './switched-off';

export interface AgentStatus {
  /** Looks at every agent again, and shows what it finds. */
  refresh(): void;
  /** In these folders, or else in all that are open. */
  health(agent: AgentId, folders?: readonly string[]): Health;
  seen(agent: AgentId): void;
  cannotListen(cause: string): void;
  fix(id: string): Promise<void>;
}

const SEEN_KEY = 'agents.lastSeen';
const SEEN_EVERY_MS = 20_000;
const WATCH_EVERY_MS = 1000;

/** Keeps the launcher, the panel's agents, their warnings and the status bar up to date. */
export function watchAgents({ extension, panel, policies }: Editor): AgentStatus {
  const lastSeen = { ...extension.workspaceState.get<Partial<Record<AgentId, number>>>(SEEN_KEY) };
  const item = vscode.window.createStatusBarItem('countersign.ungated', vscode.StatusBarAlignment.Left);
  item.name = 'Countersign: Ungated Agents';
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  const ownFaults = new Map<string, Fault>();
  let faults: Fault[] = [];
  let views: [AgentId, AgentView][] = [];
  let known: Connections['files'] = {};
  const watch = fileWatcher(WATCH_EVERY_MS, (now, before) => {
    // Node also calls once for a file that was never there.
    if (now.mtimeMs !== 0 || before.mtimeMs !== 0) refresh();
  });

  const context = (folders: readonly string[] = openFolders()): SwitchContext => ({
    ...thisMachine(),
    folders,
    editorSettings: repositorySettings(extension),
  });
  const showSwitches = showSwitchedOff(extension, context, refresh);
  const health: AgentStatus['health'] = (agent, folders) => healthOf(agent, context(folders), known);
  const isConnected = (agent: AgentId): boolean => health(agent).status !== 'disconnected';
  const staleHooks = watchStaleHooks(extension, () => isConnected(BUILT_IN));
  const showAgents = (): void =>
    panel.update({ agents: views.map(([agent, view]) => ({ ...view, lastSeen: lastSeen[agent] })) });

  function notingFault(id: string, prefix: string, step: () => void): void {
    ownFaults.delete(id);
    try {
      step();
    } catch (error) {
      ownFaults.set(id, ownFault(id, prefix + messageOf(error)));
    }
  }

  const rewriteLauncher = (): void =>
    notingFault('launcher', 'Agents may not be gated, because the launcher ', () =>
      writeLauncher(context().home, { runtime: process.execPath, extension: extension.extensionPath }),
    );

  /** Seen even with the panel closed: what a repository switched off, and any fault where there is a team policy. */
  function showStatusBar(connected: boolean, switches: readonly RepositorySwitch[]): void {
    item.text = `$(warning) Countersign: ${connected ? 'an agent is not gated' : 'not connected'}`;
    if (switches.length > 0) {
      item.tooltip = switches.map((each) => describeSwitch(each, shortPath(each.file, context()))).join('\n');
      item.command = 'countersign.showSwitchedOff';
    } else {
      const prefix = policies.hasTeamPolicy() ? ['This workspace has a policy for agents.'] : [];
      item.tooltip = [...prefix, ...faults.map((fault) => fault.message)].join('\n');
      item.command = connected ? 'countersign.panel.focus' : 'countersign.connect';
    }
    const isStale = faults.some((fault) => fault === staleHooks());
    if (switches.length > 0 || isStale || (faults.length > 0 && policies.hasTeamPolicy())) item.show();
    else item.hide();
  }

  function refresh(): void {
    const { home } = context();
    notingFault('connections', '', () => {
      const connections = readConnections(home);
      known = connections.files;
      if (hasConnectionsFile(home)) rememberConsent(extension, connections);
    });
    // One that works and has this extension is left, or two editors that share it would rewrite it for ever.
    const isListed = installationsOf(home).some((each) => each.extension === extension.extensionPath);
    if (!(isListed && launcherWorks(home)) && AGENT_IDS.some(isConnected)) rewriteLauncher();
    const all = AGENT_IDS.map((agent) => ({ agent, found: health(agent) }));
    const used = all.flatMap(({ agent, found }) => (found.status === 'disconnected' ? [] : agent));
    const connected = used.length > 0;

    const editor = used.includes(BUILT_IN) ? (editorFault() ?? staleHooks()) : undefined;
    const ofAgents = all.map(({ agent, found }) => agentFault(agent, found));
    faults = [...ownFaults.values(), connectionFault(used), editor, ...ofAgents].filter((fault) => fault !== undefined);
    views = all
      .filter(({ agent }) => used.includes(agent) || isInstalled(agent, context()))
      .flatMap(({ agent, found }) => viewsOf(agent, found, editor).map((view): [AgentId, AgentView] => [agent, view]));

    showAgents();
    panel.update({ agentWarnings: faults.map(({ id, message, fix }) => ({ id, message, fix })) });
    const switches = switchesInForce(used, context());
    showSwitches(switches);
    showStatusBar(connected, switches);
    setContext('connected', connected);
    // With its hook gone, whoever removed it, an agent whose prompts are off would ask nobody.
    const unused = AGENT_IDS.filter((agent) => !used.includes(agent));
    for (const terminal of unused.flatMap(terminalsWithoutPrompts)) terminal.dispose();
    const agentFiles = used.flatMap((agent) => filesToWatch(agent, context()));
    watch([connectionsFile(stateFolder(home)), launcherFile(home), ...agentFiles]);
  }

  extension.subscriptions.push(
    item,
    { dispose: () => watch([]) },
    policies.onChange(refresh),
    vscode.workspace.onDidGrantWorkspaceTrust(refresh),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('chat') && refresh()),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && refresh()),
  );
  rewriteLauncher();
  refresh();

  return {
    refresh,
    health,
    seen(agent) {
      if (Date.now() - (lastSeen[agent] ?? 0) < SEEN_EVERY_MS) return;
      lastSeen[agent] = Date.now();
      void extension.workspaceState.update(SEEN_KEY, lastSeen);
      showAgents();
    },
    cannotListen(cause) {
      const message = `This window cannot listen for agents, so their calls are denied: ${cause}`;
      ownFaults.set('listen', ownFault('listen', message));
      refresh();
    },
    async fix(id) {
      const fault = faults.find((each) => each.id === id);
      if (fault) await vscode.commands.executeCommand(...fault.command);
    },
  };
}
