import type { VNode } from 'preact';
import { count } from '../../../common/text';
import type { PauseView } from '../../../views/card';
import { SettingLink } from '../../common/reasons';
import { LongText } from '../../common/text';
import { ExpandableList } from '../expandable-list';
import { GuardedButton } from '../guarded-button';
import { openSetting, send } from '../host';
import { Frame } from './frame';

export function PauseCard({ pause: { session, who, sessionTitle, limit, held } }: { pause: PauseView }): VNode {
  return (
    <Frame
      class="pause"
      name={`Paused: ${who}`}
      icon="debug-pause"
      title={`Paused after ${count(limit, 'step')}`}
      who={who}
      about={sessionTitle}
    >
      <ExpandableList label="Held calls" first={5} class="box">
        {held.map((subject, index) => (
          <LongText key={index} as="li" class="code" value={subject} room={240} />
        ))}
      </ExpandableList>
      <p class="muted">
        Resume restarts the count, and the policy decides the held {held.length === 1 ? 'call' : 'calls'} as usual.{' '}
        <SettingLink setting="stepLimit" onSetting={openSetting} />
      </p>
      <div class="pair">
        <GuardedButton class="primary" onPress={() => send({ type: 'resume', session })}>
          Resume
        </GuardedButton>
        <GuardedButton title="Denies the rest of this run" onPress={() => send({ type: 'stop', session })}>
          Stop
        </GuardedButton>
      </div>
    </Frame>
  );
}
