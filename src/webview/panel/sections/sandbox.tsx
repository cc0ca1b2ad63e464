import type { VNode } from 'preact';
import type { SandboxView } from '../../../views/panel';
import { SANDBOX_STATES, SENTENCES } from '../../../views/wording';
import { Icon, SANDBOX_ICON } from '../../common/icon';
import { LongText, Text } from '../../common/text';
import { openSetting, send } from '../host';
import { Notice } from '../notice';

function Unavailable({ problem = '', fix }: SandboxView): VNode {
  return (
    <section class="callout" aria-label="Sandbox">
      <Notice level="warning">
        <div class="stack">
          <p>
            <strong>{SENTENCES.noSandbox}</strong> <LongText value={problem} room={800} />
          </p>
          {fix && (
            <p>
              {fix.split('`').map((text, index) => (
                <Text key={index} value={text} {...(index % 2 === 1 && { as: 'code', class: 'code fix' })} />
              ))}
            </p>
          )}
          <div class="with-fix">
            <p>{SENTENCES.untilSandbox}</p>
            <button onClick={() => send({ type: 'checkSandbox' })}>Check Again</button>
          </div>
        </div>
      </Notice>
    </section>
  );
}

/** Whether commands run confined, or why they cannot. */
export function Sandbox(sandbox: SandboxView): VNode {
  const { status } = sandbox;
  if (status === 'unavailable') return <Unavailable {...sandbox} />;
  return (
    <p class={`sandbox row ${status}`}>
      <Icon name={SANDBOX_ICON} tone={status === 'on' ? 'allow' : undefined} />
      <span class="muted">Sandbox</span>
      <button class="link" title="Open countersign.sandbox" onClick={() => openSetting('sandbox')}>
        {SANDBOX_STATES[status]}
      </button>
    </p>
  );
}
