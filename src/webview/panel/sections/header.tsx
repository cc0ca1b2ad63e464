import type { VNode } from 'preact';
import type { ApprovalMode } from '../../../policy/policy';
import type { Warning } from '../../../views/panel';
import { MODES } from '../../../views/wording';
import { Icon } from '../../common/icon';
import { LongText } from '../../common/text';
import { GuardedButton } from '../guarded-button';
import { openSetting, send } from '../host';
import { Notice } from '../notice';

/** The current mode, or a banner while the Auto-approve switch overrides it. */
export function Mode({ mode, autoApprove }: { mode: ApprovalMode; autoApprove: boolean }): VNode {
  if (autoApprove) {
    return (
      <section class="callout" aria-label="Auto-approve">
        <Notice level="warning">
          <div class="with-fix">
            <p>
              <strong>Auto-approve is on.</strong>{' '}
              {mode === 'plan'
                ? 'Plan mode still holds: a session needs an approved plan first.'
                : 'Only the limits stop an agent.'}
            </p>
            <button onClick={() => send({ type: 'autoApproveOff' })}>Turn off</button>
          </div>
        </Notice>
      </section>
    );
  }
  return (
    <p class="mode row">
      {mode === 'autoAll' ? <Icon name="warning" tone="ask" /> : <Icon name="shield" />}
      <span class="muted">Mode</span>
      <button class="link" title="Open countersign.approvalMode" onClick={() => openSetting('approvalMode')}>
        {MODES[mode]}
      </button>
    </p>
  );
}

export function Warnings({ warnings }: { warnings: readonly Warning[] }): VNode | null {
  if (warnings.length === 0) return null;
  return (
    <section aria-label="Warnings">
      <ul class="stack">
        {warnings.map(({ id, message, fix }) => (
          <li key={id} class="callout">
            <Notice level="warning">
              <div class="with-fix">
                <LongText as="p" value={message} room={800} />
                {fix && <GuardedButton onPress={() => send({ type: 'fix', id })}>{fix}</GuardedButton>}
              </div>
            </Notice>
          </li>
        ))}
      </ul>
    </section>
  );
}
