import type { VNode } from 'preact';
import type { ConsentView } from '../../../views/panel';
import { SENTENCES } from '../../../views/wording';
import { SettingLink } from '../../common/reasons';
import { LongText } from '../../common/text';
import { markHidden } from '../../../common/hidden-characters';
import { GuardedButton } from '../guarded-button';
import { openSetting, send } from '../host';
import { TextNotice } from '../notice';
import { Replay } from '../pattern-preview';
import { Frame } from './frame';

function Choice({ ids, about, accept, keep }: { ids: string[]; about: string; accept: string; keep: string }): VNode {
  const meaning = JSON.stringify(ids);
  return (
    <div class="pair" role="group" aria-label={markHidden(about)}>
      <GuardedButton meaning={meaning} onPress={() => send({ type: 'consent', ids, accept: true })}>
        {accept}
      </GuardedButton>
      <GuardedButton meaning={meaning} onPress={() => send({ type: 'consent', ids, accept: false })}>
        {keep}
      </GuardedButton>
    </div>
  );
}

export function ConsentCard({ consent: { source, changes, estimate } }: { consent: ConsentView }): VNode {
  const name = `Settings of ${source}`;
  return (
    <Frame class="consent" name={name} icon="shield" title={SENTENCES.consentTitle} who={name}>
      <p class="muted">{SENTENCES.consent}</p>
      <ul class="changes">
        {changes.map(({ id, text, setting, layer, warning }) => (
          <li key={id}>
            <div class="change">
              <LongText value={text} room={800} />{' '}
              <SettingLink setting={setting} layer={layer} onSetting={openSetting} />
              <TextNotice level="warning" text={warning} />
            </div>
            <Choice ids={[id]} about={text} accept="Accept" keep="Keep mine" />
          </li>
        ))}
      </ul>
      {estimate && <Replay estimate={estimate} />}
      {changes.length > 1 && (
        <Choice ids={changes.map(({ id }) => id)} about="Every change" accept="Accept all" keep="Keep all mine" />
      )}
    </Frame>
  );
}
