// The pages of an action's card: the card itself, and leaving the sandbox.
import type { CardView } from '../../views/card';
import { amendmentOf, fieldsOf, leavesNothing, noteOf, type Draft } from '../../views/draft';
import { allowLabel, riskTitle, SENTENCES } from '../../views/wording';
import { cardRows, filesAtRisk } from './card-rows';
import type { KeyAction, Page } from './page';
import { bold, clip, dim, paragraphs, styled, warning, wrap, type Span, type Style } from './text';

const SANDBOX_TONES = { confined: 'green', outside: 'red' } as const;
const TITLE_ROWS = 2;

/** The top of any card. A title too long for it is repeated in `rest`, for the body. */
export function heading(
  { title, who, about, badge }: { title: string; who: string; about?: string; badge?: Span },
  width: number,
  ...tone: Style[]
): { head: string[]; rest: string[] } {
  const text = styled(title, 'bold', ...tone);
  const rows = wrap(text, width);
  const byline = clip([styled(who, 'cyan'), dim(about ? ` · ${about}` : '')], width, badge);
  if (rows.length <= TITLE_ROWS) return { head: [...rows, byline], rest: [] };
  return { head: [clip(text, width), byline], rest: rows };
}

/** A long diff is not laid out again for every key. */
const laidOut = new WeakMap<CardView, { key: string; rows: string[] }>();

function rowsOf(card: CardView, draft: Draft, width: number): string[] {
  const corrected = amendmentOf(card, draft) && draft.command;
  const key = JSON.stringify([width, corrected]);
  const known = laidOut.get(card);
  const rows = known?.key === key ? known.rows : cardRows(card, corrected, width);
  laidOut.set(card, { key, rows });
  return rows;
}

function actionsOf(card: CardView, draft: Draft): KeyAction[] {
  const { id, revision, body, fromSandbox, amendable, offer, outdated } = card;
  const command = body.type === 'command' ? body : undefined;
  const canAllow = !leavesNothing(card, draft) || outdated !== undefined;
  const allow = { send: { type: 'allow', ...fieldsOf(card, draft) }, allows: outdated === undefined } as const;
  // Patterns and grants allow the original action, so they are not offered once the person has changed it.
  const hasOffer = (offer !== undefined || command?.offerParsed === true) && !amendmentOf(card, draft);
  const actions: (KeyAction | false)[] = [
    canAllow && { key: 'y', label: allowLabel(card), effect: allow },
    { key: 'n', label: 'Deny', effect: { send: { type: 'deny', id, revision, note: noteOf(draft) } } },
    !fromSandbox && { key: 'm', label: 'Note', effect: { edit: 'note' } },
    command !== undefined && amendable && { key: 'e', label: 'Correct', effect: { edit: 'command' } },
    hasOffer && { key: 'a', label: 'Stop asking…', effect: { open: 'offer' } },
    canAllow &&
      command?.sandbox === 'confined' &&
      !command.staysConfined && { key: 'o', label: 'Outside the sandbox…', effect: { open: 'outside' } },
  ];
  return actions.filter((action) => action !== false);
}

export function cardPage(card: CardView, draft: Draft, width: number): Page {
  const { id, revision, title, who, sessionTitle, body, risk } = card;
  const tone = body.type === 'command' && body.sandbox ? [SANDBOX_TONES[body.sandbox]] : [];
  const atRisk = filesAtRisk(risk);
  // The files are listed below the command, which may be out of view.
  const badge = atRisk > 0 ? styled(` ${riskTitle(atRisk)} `, 'bold', 'inverse', 'yellow') : '';
  const { head, rest } = heading({ title, who, about: sessionTitle, badge }, width, ...tone);
  return {
    // Work at risk arrives without a new revision.
    meaning: JSON.stringify([id, revision, atRisk]),
    head,
    body: paragraphs(rest, rowsOf(card, draft, width)),
    actions: actionsOf(card, draft),
  };
}

/** A second step, so that no single key takes a command out of the sandbox. */
export function outsidePage(card: CardView, draft: Draft, width: number): Page {
  const page = cardPage({ ...card, title: 'Allow outside the sandbox?', body: outside(card) }, draft, width);
  const send = { type: 'allowOutside', ...fieldsOf(card, draft) } as const;
  return {
    ...page,
    meaning: `outside ${page.meaning}`,
    body: paragraphs(warning(bold(`${SENTENCES.outside}.`), width), page.body),
    actions: [{ key: 'y', label: 'Allow outside the sandbox', effect: { send, allows: true } }],
  };
}

function outside({ body }: CardView): CardView['body'] {
  return body.type === 'command' ? { ...body, sandbox: 'outside' } : body;
}
