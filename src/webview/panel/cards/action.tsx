import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { count } from '../../../common/text';
import type { CardView, RiskView } from '../../../views/card';
import { KIND_ICONS, SANDBOX_ICON } from '../../common/icon';
import { Reasons } from '../../common/reasons';
import { LongText, Text } from '../../common/text';
import { ExpandableList } from '../expandable-list';
import { openSetting, send } from '../host';
import { Notice } from '../notice';
import { Answers, type AnswerProps } from './answers';
import { Command, ParsedOffer } from './command';
import { fieldsOf, type DraftProps } from '../../../views/draft';
import { reasonsBesideParts } from '../../../views/reasons';
import { alertOf, riskTitle, SENTENCES } from '../../../views/wording';
import { EditBody } from './edit';
import { Frame } from './frame';
import { Plan } from './plan';

const SANDBOX_ICONS = { confined: SANDBOX_ICON, outside: 'warning' };

function Body(props: DraftProps): VNode {
  const { body } = props.card;
  switch (body.type) {
    case 'edit':
      return <EditBody {...props} files={body.files} />;
    case 'command':
      return <Command {...props} body={body} />;
    case 'plan':
      return <Plan markdown={body.plan} />;
    case 'child':
      return (
        <div class="box prose">
          {body.name && (
            <div class="muted">
              Task for <Text value={body.name} />
            </div>
          )}
          <LongText value={body.task} room={1600} />
        </div>
      );
    case 'connection':
      return (
        <div class="connection">
          <p class="muted">{SENTENCES.connection}</p>
          <LongText as="div" class="code box" value={body.from} room={800} />
        </div>
      );
    case 'tool':
      return (
        <>
          {[body.subject, body.detail].map(
            (text) => text && <LongText as="div" class="code box" value={text} room={1600} />,
          )}
        </>
      );
  }
}

function WorkAtRisk({ risk: { files, more, notes } }: { risk: RiskView }): VNode {
  const total = files.length + more;
  return (
    <div class={total > 0 ? 'callout' : 'muted'} role="group" aria-label="Work at risk">
      <Notice level={total > 0 ? 'warning' : 'info'}>
        {total > 0 && <strong>{riskTitle(total)}</strong>}
        <ExpandableList label="Files at risk" first={8} class="at-risk">
          {files.map(({ path, state, undoable }) => (
            <li key={path}>
              <Text class="code" value={path} /> <span class="muted">{state}</span>{' '}
              {!undoable && <span class="tag">no Undo</span>}
            </li>
          ))}
        </ExpandableList>
        {more > 0 && <p>and {count(more, 'more file')}</p>}
        {notes.map((note) => (
          <Text key={note} as="p" value={note} />
        ))}
      </Notice>
    </div>
  );
}

function Alert({ card }: { card: CardView }): VNode | null {
  const text = alertOf(card);
  if (!text) return null;
  return (
    <div key={card.revision} class="callout" role="alert">
      <Notice level="warning">
        <LongText value={text} room={600} />
      </Notice>
    </div>
  );
}

export function ActionCard(props: AnswerProps): VNode {
  const { card, draft, first } = props;
  const { who, title } = card;
  const sandbox = card.body.type === 'command' ? card.body.sandbox : undefined;
  const fields = fieldsOf(card, draft);
  useEffect(() => send({ type: 'draft', ...fields }), [JSON.stringify(fields)]);

  return (
    <Frame
      class={['action', first && 'first', sandbox].filter(Boolean).join(' ')}
      name={`${who}: ${title}`}
      icon={sandbox ? SANDBOX_ICONS[sandbox] : KIND_ICONS[card.kind]}
      title={title}
      who={who}
      about={card.sessionTitle}
    >
      <Body {...props} />
      <Reasons reasons={reasonsBesideParts(card)} onSetting={openSetting} />
      <ParsedOffer {...props} />
      {card.risk && <WorkAtRisk risk={card.risk} />}
      <Alert card={card} />
      <Answers {...props} />
    </Frame>
  );
}
