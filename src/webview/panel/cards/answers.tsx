import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Field } from '../field';
import { GuardedButton } from '../guarded-button';
import { send } from '../host';
import { amendmentOf, fieldsOf, leavesNothing, noteOf, type DraftProps } from '../../../views/draft';
import { allowLabel, SENTENCES } from '../../../views/wording';
import { AllowSimilar, type OfferState } from './allow-similar';

// The defaults in package.json. VS Code does not tell an extension how a command was rebound.
const MODIFIERS = navigator.userAgent.includes('Mac') ? '⌥⌘' : 'Ctrl+Alt+';

function Keys({ outdated }: { outdated: boolean }): VNode {
  return (
    <div class="keys muted" title="The key bindings answer the first card while it is on screen, wherever the focus is">
      <span>
        <kbd>{MODIFIERS}Y</kbd> <span class="does">{outdated ? 'sends back' : 'allows'}</span>
      </span>
      <span>
        <kbd>{MODIFIERS}U</kbd> <span class="does">denies</span>
      </span>
    </div>
  );
}

export interface AnswerProps extends DraftProps, OfferState {
  /** The key bindings answer it. */
  first: boolean;
  /** Others can be answered together, and it cannot. */
  alone: boolean;
}

export function Answers({ first, alone, ...props }: AnswerProps): VNode {
  const { card, draft, onDraft } = props;
  const { id, revision, offer, fromSandbox, body } = card;
  const [noteAsked, setNoteAsked] = useState(false);
  const [similarOpen, setSimilarOpen] = useState(false);
  const noteButton = useRef<HTMLButtonElement>(null);
  const amendment = amendmentOf(card, draft);
  const noting = draft.note !== undefined;
  // Patterns and grants allow the original action, so they are not offered once the person has changed it.
  const similar = amendment ? undefined : offer;
  const isEmpty = card.outdated === undefined && leavesNothing(card, draft);

  const deny = (): void => send({ type: 'deny', id, revision, note: noteOf(draft) });
  const toggleNote = (): void => {
    setNoteAsked(!noting);
    onDraft({ note: noting ? undefined : '' });
    noteButton.current?.focus();
  };
  const toggleSimilar = (): void => {
    if (!similarOpen) send({ type: 'openOffer', id });
    setSimilarOpen(!similarOpen);
  };

  return (
    <>
      <div class="answers">
        <div class="pair">
          <GuardedButton
            class="primary"
            meaning={revision}
            disabled={isEmpty}
            onPress={() => send({ type: 'allow', ...fieldsOf(card, draft) })}
          >
            {allowLabel(card)}
          </GuardedButton>
          <GuardedButton meaning={revision} onPress={deny}>
            Deny
          </GuardedButton>
        </div>
        <div class="links">
          {!fromSandbox && (
            <button ref={noteButton} class="link" aria-expanded={noting} onClick={toggleNote}>
              {noting ? 'Remove the note' : 'Add a note'}
            </button>
          )}
          {similar && !fromSandbox && (
            <button class="link" aria-expanded={similarOpen} onClick={toggleSimilar}>
              Stop asking…
            </button>
          )}
          {body.type === 'command' && body.sandbox === 'confined' && !body.staysConfined && (
            <GuardedButton
              class="link"
              title={SENTENCES.outside}
              meaning={revision}
              disabled={isEmpty}
              onPress={() => send({ type: 'allowOutside', ...fieldsOf(card, draft) })}
            >
              Allow outside the sandbox
            </GuardedButton>
          )}
          {alone && <span class="tag">answer alone</span>}
        </div>
        {first && <Keys outdated={card.outdated !== undefined} />}
      </div>
      {draft.note !== undefined && (
        <Field
          label="Note for the agent"
          placeholder="Sent with your answer. Enter denies."
          value={draft.note}
          focus={noteAsked}
          onChange={(note) => onDraft({ note })}
          onEnter={deny}
          onEscape={toggleNote}
        />
      )}
      {similar && (similarOpen || fromSandbox) && <AllowSimilar {...props} offer={similar} />}
    </>
  );
}
