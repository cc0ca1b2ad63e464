import type { Gate } from '../gate/gate';
import type { Services } from './services';

/** The Auto-approve switch. It is kept in memory only, so a reload turns it off. */
export class AutoApprove {
  isOn = false;

  constructor(
    private readonly services: Services,
    private readonly gate: Gate,
  ) {
    const { panel, policies } = services;
    panel.on('autoApproveOff', () => this.set(false));
    // `set` also decides the waiting cards again, under the new policy.
    policies.onChange(() => this.set(this.isOn));
    panel.update({ mode: policies.at().approvalMode.value });
  }

  /** Returns whether it is on. It stays off if every folder forbids it, and has no effect in a folder that does. */
  set(on: boolean): boolean {
    const { panel, policies } = this.services;
    this.isOn = on && policies.resolved.policies.some(({ allowAutoApprove }) => allowAutoApprove.value);
    panel.update({ autoApprove: this.isOn, mode: policies.at().approvalMode.value });
    this.gate.decideAgain();
    return this.isOn;
  }
}
