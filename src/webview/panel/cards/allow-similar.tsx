import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Choice } from '../../../views/card';
import type { DraftProps } from '../../../views/draft';
import { offerHeading, savingText, targetsOf, type Target } from '../../../views/offer';
import type { PanelState } from '../../../views/panel';
import { Field } from '../field';
import { GuardedButton } from '../guarded-button';
import { send } from '../host';
import { DeniedCalls, PreviewNotices, usePreview } from '../pattern-preview';
import { Rule } from '../rule';

export type OfferState = Pick<PanelState, 'hasTeam' | 'estimates'>;
type Props = DraftProps & OfferState & { offer: readonly Choice[] };

interface TargetProps {
  targets: readonly Target[];
  meaning: string | number;
  disabled?: boolean;
  onPress: (target: Target['target']) => void;
}

function Targets({ targets, onPress, ...rest }: TargetProps): VNode {
  return (
    <div class="choices">
      {targets.map(({ target, label, title }) => (
        <GuardedButton key={target} title={title} {...rest} onPress={() => onPress(target)}>
          {label}
        </GuardedButton>
      ))}
    </div>
  );
}

function TypedPatterns({ card, onDraft, hasTeam, typed }: Props & { typed: readonly string[] }): VNode {
  const { id, revision } = card;
  const patterns = typed.map((pattern) => pattern.trim()).filter(Boolean);
  const check = usePreview(patterns, id);
  return (
    <>
      {typed.map((pattern, index) => (
        <Field
          key={index}
          code
          focus={index === 0}
          label={`Pattern ${index + 1}`}
          value={pattern}
          onChange={(value) => onDraft({ patterns: typed.with(index, value) })}
          onEscape={() => onDraft({ patterns: undefined })}
        />
      ))}
      <PreviewNotices {...check} />
      <Targets
        targets={targetsOf(card, true, hasTeam)}
        meaning={revision}
        disabled={!check.savable}
        onPress={(target) => send({ type: 'allowPatterns', id, revision, patterns, target })}
      />
      <button class="link" onClick={() => onDraft({ patterns: undefined })}>
        Back to the offered patterns
      </button>
    </>
  );
}

function Choices({ card, onDraft, offer, estimates, hasTeam }: Props): VNode | null {
  const { id, revision, fromSandbox } = card;
  const [picked, setPicked] = useState<string>();
  const chosen = offer.find((choice) => choice.id === picked) ?? offer[0];
  if (!chosen) return null;
  const { kind, names } = chosen.rule;
  return (
    <>
      {!fromSandbox && (
        <div class="rules" role="radiogroup" aria-label="What to allow">
          {offer.map((choice) => {
            const estimate = estimates[choice.id];
            return (
              <div key={choice.id}>
                <label>
                  <input type="radio" name={id} checked={choice === chosen} onChange={() => setPicked(choice.id)} />
                  <Rule rule={choice.rule} note={savingText(choice, estimate)} />
                </label>
                {estimate && <DeniedCalls estimate={estimate} />}
              </div>
            );
          })}
        </div>
      )}
      <Targets
        targets={targetsOf(card, chosen.lasts, hasTeam)}
        // The person's own pick needs no pause, but one that the offer no longer has does.
        meaning={`${revision} ${offer.map((choice) => choice.id).join()}`}
        onPress={(target) => send({ type: 'allowChoice', id, revision, choice: chosen.id, target })}
      />
      {kind === 'command' && (
        <button class="link" onClick={() => onDraft({ patterns: names })}>
          Edit the pattern
        </button>
      )}
    </>
  );
}

/** The answers that allow this action and others like it. A connection's card names its host already. */
export function AllowSimilar(props: Props): VNode {
  const { card, draft } = props;
  return (
    <div class="allow-similar stack" role="group" aria-label="Allow similar calls">
      {!card.fromSandbox && <p class="muted">{offerHeading(card)}</p>}
      {draft.patterns ? <TypedPatterns {...props} typed={draft.patterns} /> : <Choices {...props} />}
    </div>
  );
}
