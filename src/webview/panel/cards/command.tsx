import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { PartVerdict } from '../../../policy/verdict';
import type { CardBody } from '../../../views/card';
import { DECISION_ICONS, Icon } from '../../common/icon';
import { Reasons } from '../../common/reasons';
import { LongText, Text } from '../../common/text';
import { ExpandableList } from '../expandable-list';
import { Field } from '../field';
import { GuardedButton } from '../guarded-button';
import { openSetting, send } from '../host';
import { Notice } from '../notice';
import { amendmentOf, type DraftProps } from '../../../views/draft';
import { SENTENCES, VERDICTS } from '../../../views/wording';

const FIRST_PARTS = 12;

function severityOf({ decision, risky, reasons }: PartVerdict): number {
  if (decision === 'allow') return 0;
  return risky || reasons.some(({ limit }) => limit) ? 2 : 1;
}

function Parts({ parts, command }: { parts: readonly PartVerdict[]; command: string }): VNode {
  // Harmless parts must not be able to push the one that matters out of sight.
  const listed = parts.length > FIRST_PARTS ? parts.toSorted((a, b) => severityOf(b) - severityOf(a)) : parts;
  return (
    <ExpandableList label="Parts" first={FIRST_PARTS} class="parts">
      {listed.map(({ text, decision, risky, reasons }, index) => (
        <li key={index} class={`part ${decision}`}>
          <Icon name={DECISION_ICONS[decision]} tone={decision} label={VERDICTS[decision]} />
          <div class="grow">
            {text !== command.trim() && <LongText class="code" value={text} room={320} />}
            {risky && <span class="tag">risky</span>}
            <Reasons reasons={reasons} onSetting={openSetting} />
          </div>
        </li>
      ))}
    </ExpandableList>
  );
}

/** Shown below the reason that says literal matching caused the card. */
export function ParsedOffer({ card, draft }: DraftProps): VNode | null {
  if (card.body.type !== 'command' || !card.body.offerParsed || amendmentOf(card, draft)) return null;
  return (
    <Notice level="info">
      <GuardedButton class="link" meaning={card.revision} onPress={() => send({ type: 'useParsed', id: card.id })}>
        Use parsed matching
      </GuardedButton>{' '}
      to let such commands run.
    </Notice>
  );
}

export function Command({ card, draft, onDraft, body }: DraftProps & { body: CardBody & { type: 'command' } }): VNode {
  const [asked, setAsked] = useState(false);
  const toggleButton = useRef<HTMLButtonElement>(null);
  const correction = card.amendable ? draft.command : undefined;
  const correcting = correction !== undefined;
  const corrected = amendmentOf(card, draft) !== undefined;
  const toggle = (): void => {
    setAsked(!correcting);
    onDraft({ command: correcting ? undefined : body.command });
    toggleButton.current?.focus();
  };

  return (
    <>
      <div>
        <LongText as="div" class={corrected ? 'code box command replaced' : 'code box command'} value={body.command} />
        <div class="under">
          <span class="folder muted">
            <Icon name="folder" label="Folder" />
            <span>{body.folder === undefined ? 'Not known' : <Text value={body.folder} />}</span>
          </span>
          {card.amendable && (
            <button ref={toggleButton} class="link" aria-expanded={correcting} onClick={toggle}>
              {correcting ? 'Discard the correction' : 'Correct the command'}
            </button>
          )}
        </div>
      </div>
      {correcting && (
        <Field
          code
          multiline
          label="Corrected command"
          value={correction}
          focus={asked}
          onChange={(command) => onDraft({ command })}
          onEscape={toggle}
        />
      )}
      {corrected && body.correction === undefined && <Notice level="info">{SENTENCES.corrected}</Notice>}
      <Parts parts={body.parts} command={body.correction ?? body.command} />
    </>
  );
}
