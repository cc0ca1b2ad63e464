import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Layer } from '../../../policy/policy';
import type { PanelState, PatternView } from '../../../views/panel';
import { Icon } from '../../common/icon';
import { Text } from '../../common/text';
import { markHidden } from '../../../common/hidden-characters';
import { ExpandableList } from '../expandable-list';
import { Field } from '../field';
import { GuardedButton } from '../guarded-button';
import { send, usePersistentState } from '../host';
import { TextNotice } from '../notice';
import { PreviewNotices, usePreview } from '../pattern-preview';
import { Section } from './section';
import { Suggestions } from './suggestions';

const OWNERS: Record<Layer, string> = {
  default: 'built in',
  organisation: 'organisation',
  user: 'me',
  workspace: 'team',
  folder: 'folder',
};

function NewPattern({ patterns, hasTeam }: Pick<PanelState, 'patterns' | 'hasTeam'>): VNode {
  const [typed, setTyped] = usePersistentState('pattern', '');
  const [entered, setEntered] = useState(false);
  const [saving, setSaving] = useState<{ pattern: string; copies: number }>();
  const pattern = typed.trim();
  const { preview, savable } = usePreview(pattern ? [pattern] : []);
  const copies = patterns.filter((listed) => listed.pattern === pattern && !listed.form).length;

  const add = (target: 'user' | 'workspace'): void => {
    setSaving({ pattern, copies });
    send({ type: 'addPattern', patterns: [pattern], target });
  };
  // The text stays until it is in the list, so a save that fails loses nothing.
  useEffect(() => {
    if (saving?.pattern === pattern && copies > saving.copies) setTyped('');
  }, [saving, copies]);
  // An Enter that comes before the preview waits for it, and is dropped if there is something to read first.
  useEffect(() => {
    if (!entered || !savable) return;
    setEntered(false);
    if (!preview?.warning && !preview?.estimate?.deniedCount) add('user');
  }, [entered, savable]);

  return (
    <div class="stack">
      <div class="new-pattern">
        <Field
          code
          label="Command pattern"
          placeholder="Command pattern"
          value={typed}
          onChange={(value) => {
            setEntered(false);
            setTyped(value);
          }}
          onEnter={() => (savable ? add('user') : setEntered(true))}
        />
        <GuardedButton title="Adds to your user settings" disabled={!savable} onPress={() => add('user')}>
          Add
        </GuardedButton>
      </div>
      <PreviewNotices preview={preview} savable={savable} />
      {hasTeam && pattern && (
        <div class="pair">
          <GuardedButton title="Adds to the workspace settings" disabled={!savable} onPress={() => add('workspace')}>
            Add for the team
          </GuardedButton>
        </div>
      )}
    </div>
  );
}

function Pattern({ pattern, form, why, layer, warning }: PatternView): VNode {
  return (
    <li>
      <div class="item">
        <Text class="grow code" value={pattern} />
        <span class="muted" title={`In the ${layer} settings`}>
          {form ? `${form} · ${OWNERS[layer]}` : OWNERS[layer]}
        </span>
        {layer !== 'organisation' && (
          <GuardedButton
            class="tool"
            label={`Remove ${markHidden(pattern)}`}
            title="Remove"
            onPress={() => send({ type: 'removePattern', pattern, form, layer })}
          >
            <Icon name="close" />
          </GuardedButton>
        )}
      </div>
      {why && <Text class="muted" value={why} />}
      <TextNotice level="warning" text={warning} />
    </li>
  );
}

export function AllowedCommands({ state: { patterns, suggestions, hasTeam } }: { state: PanelState }): VNode {
  return (
    <Section title="Allowed Commands" size={patterns.length}>
      {patterns.length === 0 && <p class="muted">A command that starts with a pattern runs without a card.</p>}
      <NewPattern patterns={patterns} hasTeam={hasTeam} />
      <ExpandableList label="Patterns" first={30}>
        {patterns.map((view) => (
          <Pattern key={`${view.layer} ${view.form ?? ''} ${view.pattern}`} {...view} />
        ))}
      </ExpandableList>
      {suggestions.length > 0 && <Suggestions suggestions={suggestions} hasTeam={hasTeam} />}
    </Section>
  );
}
