import type { VNode } from 'preact';
import { markHidden } from '../../../common/hidden-characters';
import { count } from '../../../common/text';
import { ruleText } from '../../../views/offer';
import type { PanelState, SuggestionView } from '../../../views/panel';
import { Icon } from '../../common/icon';
import { ExpandableList } from '../expandable-list';
import { GuardedButton } from '../guarded-button';
import { send } from '../host';
import { Rule } from '../rule';

const BUTTONS = { user: { whom: 'me', icon: 'add' }, workspace: { whom: 'the team', icon: 'organization' } };

function Add({ suggestion, target }: { suggestion: SuggestionView; target: keyof typeof BUTTONS }): VNode {
  const { whom, icon } = BUTTONS[target];
  const { label, text } = ruleText(suggestion.rule);
  return (
    <GuardedButton
      class="tool"
      label={`Add ${label}${markHidden(text.replaceAll('\n', ', '))} for ${whom}`}
      title={`Add for ${whom}`}
      onPress={() => send({ type: 'addSuggestion', id: suggestion.id, target })}
    >
      <Icon name={icon} />
    </GuardedButton>
  );
}

export function Suggestions({ suggestions, hasTeam }: Pick<PanelState, 'suggestions' | 'hasTeam'>): VNode {
  return (
    <div class="suggestions">
      <h3 class="row">
        <Icon name="lightbulb" /> Suggestions
      </h3>
      <p class="muted">You keep allowing these. Each saving is an estimate, and assumes those above it.</p>
      <ExpandableList label="Suggestions" first={5}>
        {suggestions.map((suggestion) => (
          <li key={suggestion.id} class="item">
            <Rule rule={suggestion.rule} note={`saves ${count(suggestion.cardsSaved, 'card')}`} />
            <Add suggestion={suggestion} target="user" />
            {hasTeam && <Add suggestion={suggestion} target="workspace" />}
          </li>
        ))}
      </ExpandableList>
    </div>
  );
}
