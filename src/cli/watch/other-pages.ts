// The Paused card, a consent card, and a question from the runtime.
import type { PauseView } from '../../views/card';
import type { ConsentView } from '../../views/panel';
import { pauseTitle, resumeEffect, SENTENCES } from '../../views/wording';
import { heading } from './card-pages';
import { estimateRows } from './card-rows';
import type { KeyAction, Page } from './page';
import { dim, paragraphs, quoted, styled, warning, wrap } from './text';

export function pausePage(pause: PauseView, width: number): Page {
  const { session, who, sessionTitle, held } = pause;
  return {
    meaning: `pause ${session}`,
    head: heading({ title: pauseTitle(pause), who, about: sessionTitle }, width, 'yellow').head,
    body: paragraphs(
      wrap([resumeEffect(pause), dim(' (stepLimit)')], width),
      held.flatMap((subject) => quoted(subject, width)),
    ),
    actions: [
      { key: 'y', label: 'Resume', effect: { send: { type: 'resume', session } } },
      { key: 'n', label: 'Stop', effect: { send: { type: 'stop', session } } },
    ],
  };
}

/** With `oneByOne`, it shows and answers only the first change. */
export function consentPage({ source, changes, estimate }: ConsentView, oneByOne: boolean, width: number): Page {
  const shown = oneByOne ? changes.slice(0, 1) : changes;
  const ids = shown.map(({ id }) => id);
  const several = shown.length > 1;
  const answer = (accept: boolean): KeyAction['effect'] => ({ send: { type: 'consent', ids, accept }, allows: accept });
  const about = shown.length < changes.length ? `the first of ${changes.length} changes` : undefined;
  const actions: KeyAction[] = [
    { key: 'y', label: several ? 'Accept all' : 'Accept', effect: answer(true) },
    { key: 'n', label: several ? 'Keep all mine' : 'Keep mine', effect: answer(false) },
  ];
  return {
    meaning: `consent ${ids.join()}`,
    head: heading({ title: SENTENCES.consentTitle, who: `Settings of ${source}`, about }, width).head,
    body: paragraphs(
      wrap(dim(SENTENCES.consent), width),
      shown.flatMap(({ text, setting, warning: risk }) => [
        ...wrap([text, dim(` (${setting})`)], width, { first: '• ' }),
        ...(risk ? warning(styled(risk, 'yellow'), width) : []),
      ]),
      // It is the estimate for all of the changes together.
      estimate && about === undefined ? estimateRows(estimate, width) : [],
    ),
    actions: several ? [...actions, { key: 'o', label: 'One by one', effect: { open: 'each' } }] : actions,
  };
}

export interface Question {
  readonly question: string;
  readonly detail: string;
  readonly button: string;
}

export function questionPage({ question, detail, button }: Question, width: number): Page {
  return {
    meaning: JSON.stringify([question, detail]),
    head: warning(styled(question, 'bold', 'yellow'), width),
    body: quoted(detail, width, 'prose'),
    actions: [
      { key: 'y', label: button, effect: { confirm: true } },
      { key: 'n', label: 'Cancel', effect: { confirm: false } },
    ],
  };
}
