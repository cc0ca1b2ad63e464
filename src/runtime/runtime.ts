import type { AgentId } from '../agents/constants';
import type { HookHandler } from '../bridge/message';
import { Emitter, type Disposable, type Event } from '../common/events';
import { Gate } from '../gate/gate';
import type { ActionRecord } from '../gate/record';
import type { Warning } from '../views/panel';
import { AutoApprove } from './auto-approve';
import { AllowedEdits } from './cards/allowed-edits';
import { registerEstimates } from './cards/estimates';
import { CardService } from './cards/service';
import type { RuntimeHost } from './host';
import type { DecisionLog } from './log';
import { registerNotify } from './notify/schedule';
import { PanelModel } from './panel';
import { registerPatterns } from './patterns';
import { SandboxSwitch } from './sandbox/switch';
import type { Services } from './services';
import { SessionFiles } from './session-files';
import { SessionService } from './sessions';
import { registerConsents } from './settings/consents';
import { PolicyService } from './settings/service';
import { registerWarnings } from './settings/warnings';
import type { SnapshotService } from './snapshots';

/** The application without its user interface. A front end renders `panel.state` and calls `panel.send`. */
export interface Runtime extends Services, Disposable {
  /** Answers a hook's request. The socket reaches nothing else, so an agent cannot answer a card. */
  readonly handleHook: HookHandler;
  readonly onAgentSeen: Event<AgentId>;
  /** An action has been allowed or denied. */
  readonly onRecord: Event<ActionRecord>;
  readonly gate: Gate;
  readonly cards: CardService;
  readonly sessions: SessionService;
  readonly autoApprove: AutoApprove;
  readonly sandbox: SandboxSwitch;
  readonly snapshots: () => Promise<SnapshotService>;
  readonly log: () => Promise<DecisionLog>;
  /** Resolves once every decision so far is in the log, and the sessions are saved. */
  flush(): Promise<void>;
  /** An action or a confined process may still be running. */
  isBusy(): boolean;
}

/** Snapshots and the log load on first use, or after these delays, so that they do not slow the start. */
const SNAPSHOTS_DELAY_MS = 500;
const LOG_DELAY_MS = 2000;

export function createRuntime(host: RuntimeHost): Runtime {
  const subscriptions: Disposable[] = [];
  let disposed = false;
  const dispose = (): void => {
    disposed = true;
    for (const each of subscriptions.splice(0)) each.dispose();
  };
  const lazy = <T>(delay: number, load: () => Promise<T>): (() => Promise<T>) => {
    let loading: Promise<T> | undefined;
    // A part that finishes loading after the end would keep the process alive with its timers.
    const get = (): Promise<T> => (loading ??= load().finally(() => disposed && dispose()));
    const timer = setTimeout(() => void get(), delay);
    subscriptions.push({ dispose: () => clearTimeout(timer) });
    return get;
  };
  const snapshots = lazy(SNAPSHOTS_DELAY_MS, async () => new (await import('./snapshots')).SnapshotService(services));
  const log = lazy(LOG_DELAY_MS, async () => {
    const [{ DecisionLog }, { ReloadRecovery }] = await Promise.all([import('./log'), import('./reload')]);
    const loaded = new DecisionLog(services);
    new ReloadRecovery(services, gate, loaded, sessionFiles);
    return loaded;
  });

  const panel = new PanelModel();
  const policies = new PolicyService(host);
  const warnings: Record<string, Warning[]> = { snapshots: [], log: [], sandbox: [], notify: [] };
  const services: Services = {
    host,
    panel,
    policies,
    subscriptions,
    estimate: async (change, signal) => (await log()).estimate(change, signal),
    warn(owner, own) {
      warnings[owner] = own;
      panel.update({ storageWarnings: Object.values(warnings).flat() });
    },
  };

  const recorded = new Emitter<ActionRecord>();
  // This ends with the runtime. The calls that closing withdraws are left to `ReloadRecovery`.
  subscriptions.push(
    recorded.event((record) => afterPendingPromises(() => void log().then((loaded) => loaded.record(record)))),
  );
  const sessionFiles = new SessionFiles(host);
  const sandbox = new SandboxSwitch(services, () => gate);
  const gate: Gate = new Gate({
    policyAt: (path) => policies.at(path),
    context() {
      const context = autoApprove.isOn ? { ...policies.context(), autoApprove: true } : policies.context();
      return sandbox.problem ? { ...context, cannotConfine: sandbox.problem.message } : context;
    },
    confiner: sandbox,
    editGuard: new AllowedEdits(host.documents, (id) => cards.previews(id)),
    neighboursAt: (paths, resolver) => policies.neighboursAt(paths, resolver),
    observer: {
      async before(info) {
        sandbox.service?.beforeAction(info);
        return (await snapshots()).recorder.before(info);
      },
      after(id, reported) {
        policies.checkFolders();
        sandbox.service?.afterAction(id);
        void snapshots().then(({ recorder }) => recorder.after(id, reported));
      },
    },
    record: (record) => recorded.fire(record),
    recordEnd: (end) => afterPendingPromises(() => void log().then((loaded) => loaded.recordEnd(end))),
    unattended: host.unattended,
    queuesChildren: !host.unattended,
    restored: sessionFiles.restore(),
    takeOver: (id, isKnown) => sessionFiles.takeOver(id, isKnown),
  });
  const autoApprove = new AutoApprove(services, gate);
  const cards: CardService = new CardService(services, gate, snapshots);
  subscriptions.push(policies, cards, cards.onChange(log), sessionFiles.onTakeOver(log));
  if (gate.sessions().length > 0) void log();
  if (!host.unattended) registerConsents(services);
  registerWarnings(services);
  registerNotify(services, gate);
  registerPatterns(services, gate, cards);
  registerEstimates(services, cards);

  const seen = new Emitter<AgentId>();
  const hookHandler = lazy(0, async () => {
    const { createHookHandler } = await import('../agents/hook-handler');
    return createHookHandler(gate, { shell: () => host.shell(), onSeen: (agent) => seen.fire(agent) });
  });
  return {
    ...services,
    async handleHook(request, signal) {
      const [handle] = await Promise.all([hookHandler(), sandbox.ready()]);
      return handle(request, signal);
    },
    onAgentSeen: seen.event,
    onRecord: recorded.event,
    gate,
    cards,
    sessions: new SessionService(services, gate, cards, sessionFiles, sandbox),
    autoApprove,
    sandbox,
    snapshots,
    log,
    async flush() {
      await new Promise<void>(afterPendingPromises);
      await log();
      sessionFiles.save(gate.sessions());
    },
    isBusy: () => gate.hasRunningActions() || sandbox.service?.hasProcesses() === true,
    dispose,
  };
}

/** Runs once the promises that carry a reply have settled, and before the next request is read. */
function afterPendingPromises(work: () => void): void {
  queueMicrotask(() => process.nextTick(work));
}
