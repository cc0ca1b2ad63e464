import type { VNode } from 'preact';
import type { Layer, SettingName } from '../../policy/policy';
import type { Reason } from '../../policy/verdict';
import { distinctReasons } from '../../views/reasons';
import { LongText } from './text';

export type OpenSetting = (setting: SettingName, layer?: Layer) => void;

interface LinkProps {
  setting: SettingName;
  layer?: Layer;
  onSetting: OpenSetting;
}

export function SettingLink({ setting, layer, onSetting }: LinkProps): VNode {
  const where = layer && layer !== 'default' ? ` in the ${layer} settings` : '';
  return (
    <button class="link" title={`Open countersign.${setting}${where}`} onClick={() => onSetting(setting, layer)}>
      {setting}
    </button>
  );
}

/** Each distinct reason, with a link to its setting and, for a denial, the exception that would let the action pass. */
export function Reasons({
  reasons,
  onSetting,
}: {
  reasons: readonly Reason<string>[];
  onSetting: OpenSetting;
}): VNode | null {
  const distinct = distinctReasons(reasons);
  if (distinct.length === 0) return null;
  return (
    <div class="reasons">
      {distinct.map(({ message, setting, layer, exception, limit }) => (
        <div key={message} class={limit ? 'reason limit' : 'reason'}>
          <LongText value={message} room={600} />{' '}
          {setting && <SettingLink setting={setting} layer={layer} onSetting={onSetting} />}
          {exception && (
            <div class="exception">
              To let it pass:
              <LongText as="div" class="code box" value={exception} />
            </div>
          )}
        </div>
      ))}
    </div>
  );
}
