import type { VNode } from 'preact';
import type { PauseView } from '../../../views/card';
import { pauseTitle, resumeEffect } from '../../../views/wording';
import { SettingLink } from '../../common/reasons';
import { LongText } from '../../common/text';
import { ExpandableList } from '../expandable-list';
import { GuardedButton } from '../guarded-button';
import { openSetting, send } from '../host';
import { Frame } from './frame';

export function PauseCard({ pause }: { pause: PauseView }): VNode {
  const { session, who, sessionTitle, held } = pause;
  return (
    <Frame
      class="pause"
      name={`Paused: ${who}`}
      icon="debug-pause"
      title={pauseTitle(pause)}
      who={who}
      about={sessionTitle}
    >
      <ExpandableList label="Held calls" first={5} class="box">
        {held.map((subject, index) => (
          <LongText key={index} as="li" class="code" value={subject} room={240} />
        ))}
      </ExpandableList>
      <p class="muted">
        {resumeEffect(pause)} <SettingLink setting="stepLimit" onSetting={openSetting} />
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
