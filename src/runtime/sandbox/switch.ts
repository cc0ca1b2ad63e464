import { join } from 'node:path';
import { messageOf } from '../../common/errors';
import type { SandboxUnavailable } from '../../sandbox/backend';
import type { Confiner, Rewritten } from '../../gate/confiner';
import type { Gate } from '../../gate/gate';
import type { Judgement, PendingCall } from '../../gate/pending-call';
import type { SandboxView } from '../../views/panel';
import type { Services } from '../services';
import type { SandboxService } from './service';

/** Whether the sandbox is on and works. It is loaded and tried only when a policy wants it. */
export class SandboxSwitch implements Confiner {
  /** Why this machine cannot confine, once that is known. */
  problem: Pick<SandboxUnavailable, 'message' | 'fix'> | undefined;
  /** Set once the trial has passed. */
  service: SandboxService | undefined;
  private trial: Promise<void> | undefined;

  constructor(
    private readonly services: Services,
    private readonly gate: () => Gate,
  ) {
    const { host, panel, policies, subscriptions } = services;
    subscriptions.push(
      policies.onChange(() => this.ready()),
      // The person may have installed what was missing.
      host.onFocus(() => this.isOn && this.tryAgain()),
      { dispose: () => void this.trial?.then(() => this.service?.dispose()) },
    );
    panel.on('checkSandbox', () => this.tryAgain());
    panel.on('ready', () => void this.ready());
  }

  get isOn(): boolean {
    return this.services.policies.resolved.policies.some(({ sandbox }) => sandbox.value);
  }

  /** A call waits for this, so that no verdict counts on a sandbox that has not been tried. */
  async ready(): Promise<void> {
    this.show();
    if (this.isOn) await this.works();
  }

  async works(): Promise<boolean> {
    await (this.trial ??= this.load());
    return this.service !== undefined;
  }

  async confine(pending: PendingCall, judgement: Judgement): Promise<Rewritten> {
    await this.works();
    if (!this.service) throw new Error(this.problem?.message);
    return this.service.confine(pending, judgement);
  }

  explain(id: string, output: string): string | undefined {
    return this.service?.explain(id, output);
  }

  close(session: string): void {
    this.service?.close(session);
  }

  private async tryAgain(): Promise<void> {
    await (this.trial = this.works().then((works) => (works ? undefined : this.load())));
  }

  private async load(): Promise<void> {
    const { host } = this.services;
    try {
      const [{ findBackend, probe }, { SandboxService }] = await Promise.all([
        import('../../sandbox/machine'),
        import('./service'),
      ]);
      const backend = await (host.sandboxBackend?.() ?? findBackend(join(host.extensionPath, 'dist'), host.home));
      await probe(backend);
      this.service ??= new SandboxService(this.services, this.gate(), backend);
      this.problem = undefined;
    } catch (error) {
      this.problem = { message: messageOf(error), fix: (error as SandboxUnavailable).fix };
    }
    this.show();
    this.gate().decideAgain();
  }

  private show(): void {
    const { problem, service, isOn } = this;
    let sandbox: SandboxView = { status: !isOn ? 'off' : service ? 'on' : 'checking' };
    if (isOn && problem) sandbox = { status: 'unavailable', problem: problem.message, fix: problem.fix };
    if (JSON.stringify(sandbox) !== JSON.stringify(this.services.panel.state.sandbox))
      this.services.panel.update({ sandbox });
  }
}
