// The answers that allow later calls too, above the card that they answer.
import type { CardView, Choice } from '../../views/card';
import type { Draft } from '../../views/draft';
import type { PanelMessage } from '../../views/messages';
import { offerHeading, ruleText, savingText, targetsOf, type Target } from '../../views/offer';
import type { PanelState } from '../../views/panel';
import { SENTENCES } from '../../views/wording';
import { cardPage } from './card-pages';
import { deniedRows, estimateRows } from './card-rows';
import type { KeyAction, Effect, Page } from './page';
import { bold, dim, paragraphs, quoted, styled, warning, widthOf, wrap, type Span } from './text';

const INDENT = '  ';
const SHORT_LABELS = { session: 'This session', user: 'Always for me', workspace: 'Always for the team' };

/** One rule, and the answers that allow it. */
interface Block {
  readonly rows: readonly string[];
  readonly answers: readonly { readonly label: string; readonly effect: Effect }[];
}

function typedPatterns({ id }: CardView, typed: readonly string[]): PanelMessage & { type: 'previewPatterns' } {
  const patterns = typed.map((pattern) => pattern.trim()).filter(Boolean);
  return { type: 'previewPatterns', key: JSON.stringify([id, patterns]), patterns, card: id };
}

/** The message that asks what the rules on the page would do. */
export function previewRequest(card: CardView, { patterns }: Draft): PanelMessage {
  return patterns ? typedPatterns(card, patterns) : { type: 'openOffer', id: card.id };
}

function answersOf(targets: readonly Target[], message: (target: Target['target']) => PanelMessage): Block['answers'] {
  return targets.map(({ target }) => ({
    label: SHORT_LABELS[target],
    effect: { send: message(target), allows: true },
  }));
}

function typedBlock(card: CardView, typed: readonly string[], state: PanelState, width: number): Block {
  const { id, revision } = card;
  const { key, patterns } = typedPatterns(card, typed);
  const preview = state.preview?.key === key ? state.preview : undefined;
  const canSave = preview !== undefined && preview.problem === undefined;
  const waits = preview?.problem === undefined ? wrap(dim(SENTENCES.replaying), width) : [];
  const targets = canSave ? targetsOf(card, true, state.hasTeam) : [];
  return {
    rows: [
      ...patterns.flatMap((pattern) => quoted(bold(pattern), width)),
      ...[preview?.problem, preview?.warning].flatMap((text) => (text ? warning(text, width) : [])),
      ...(preview?.estimate ? estimateRows(preview.estimate, width) : waits),
    ],
    answers: answersOf(targets, (target) => ({ type: 'allowPatterns', id, revision, patterns, target })),
  };
}

function choiceBlock(card: CardView, choice: Choice, { estimates, hasTeam }: PanelState, width: number): Block {
  const { id, revision } = card;
  const { label, text } = ruleText(choice.rule);
  const estimate = estimates[choice.id];
  const targets = targetsOf(card, choice.lasts, hasTeam);
  return {
    rows: [
      ...quoted([label, bold(text)], width),
      ...(choice.lasts ? wrap(dim(savingText(choice, estimate)), width, { first: INDENT }) : []),
      ...(estimate ? deniedRows(estimate, width - INDENT.length).map((row) => INDENT + row) : []),
    ],
    answers: answersOf(targets, (target) => ({ type: 'allowChoice', id, revision, choice: choice.id, target })),
  };
}

function parsedBlock({ id, body }: CardView): Block[] {
  if (body.type !== 'command' || !body.offerParsed) return [];
  const effect = { send: { type: 'useParsed', id } } as const;
  return [{ rows: [], answers: [{ label: 'Use parsed matching to let such commands run', effect }] }];
}

/** In one row if they fit. */
function answerRows(actions: readonly KeyAction[], width: number): string[] {
  const each = actions.map(({ key, label }): Span[] => [styled(key, 'bold', 'cyan'), ` ${label}`]);
  const row = each.flatMap((spans, at) => (at > 0 ? ['   ', ...spans] : spans));
  return (widthOf([INDENT, ...row]) <= width ? [row] : each).flatMap((spans) => wrap(spans, width, { first: INDENT }));
}

export function offerPage(card: CardView, draft: Draft, state: PanelState, width: number): Page {
  const { offer = [] } = card;
  const page = cardPage(card, draft, width);
  const rules = draft.patterns
    ? [typedBlock(card, draft.patterns, state, width)]
    : offer.map((choice) => choiceBlock(card, choice, state, width));
  const actions: KeyAction[] = [];
  const blocks = [...rules, ...parsedBlock(card)].map(({ rows, answers }) => {
    const keyed = answers.map((answer, at): KeyAction => ({
      ...answer,
      key: `${actions.length + at + 1}`,
      inBody: true,
    }));
    actions.push(...keyed);
    return keyed.length > 0 ? [...rows, ...answerRows(keyed, width)] : rows;
  });
  const edit: KeyAction = { key: 'e', label: 'Edit the pattern', effect: { edit: 'patterns' } };
  return {
    meaning: JSON.stringify([page.meaning, actions.map(({ effect }) => effect)]),
    head: page.head,
    body: paragraphs(rules.length > 0 ? wrap(offerHeading(card), width) : [], ...blocks, page.body),
    actions: offer[0]?.rule.kind === 'command' ? [...actions, edit] : actions,
  };
}
