import type { Disposable } from '../common/events';
import type { Policy } from '../policy/policy';
import type { Estimate, Warning } from '../views/panel';
import type { RuntimeHost } from './host';
import type { PanelModel } from './panel';
import type { PolicyService } from './settings/service';

/** What every part of the runtime is given. */
export interface Services {
  readonly host: RuntimeHost;
  readonly panel: PanelModel;
  readonly policies: PolicyService;
  /** What is to be disposed of with the runtime. */
  readonly subscriptions: Disposable[];
  /** Replays the decision log under a changed policy, without blocking cards. */
  readonly estimate: (change: (policy: Policy) => Policy, signal?: AbortSignal) => Promise<Estimate>;
  /** Replaces one part's warnings. */
  readonly warn: (owner: 'snapshots' | 'log' | 'sandbox' | 'notify', warnings: Warning[]) => void;
}
