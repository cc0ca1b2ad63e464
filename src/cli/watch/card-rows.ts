// What an action's card shows. Nothing is shortened: what does not fit scrolls.
import { count } from '../../common/text';
import type { PartVerdict, Reason } from '../../policy/verdict';
import type { CardBody, CardView, RiskView } from '../../views/card';
import type { Estimate } from '../../views/panel';
import { distinctReasons, reasonsBesideParts } from '../../views/reasons';
import { alertOf, estimateText, riskTitle, SENTENCES, VERDICTS } from '../../views/wording';
import { fileRows } from './diff';
import { bold, dim, paragraphs, quoted, styled, warning, wrap, type Span } from './text';

const TONES = { allow: 'green', ask: 'yellow', deny: 'red' } as const;
const VERDICT_WIDTH = 9;

function reasonRows(reasons: readonly Reason[], width: number, first: Span = ''): string[] {
  return distinctReasons(reasons).flatMap(({ message, setting, exception, limit }) => [
    ...wrap([limit ? styled(message, 'yellow') : message, dim(setting ? ` (${setting})` : '')], width, { first }),
    ...(exception ? wrap([dim('To let it pass: '), exception], width, { first }) : []),
  ]);
}

function partRows({ text, decision, risky, reasons }: PartVerdict, command: string, width: number): string[] {
  const first = styled(VERDICTS[decision].padEnd(VERDICT_WIDTH), TONES[decision]);
  const indent = ' '.repeat(VERDICT_WIDTH);
  const tag = styled(risky ? ' risky' : '', 'bold', 'red');
  if (text === command.trim()) return reasonRows(reasons, width, risky ? styled('Risky: ', 'bold', 'red') : '');
  return [
    ...wrap([bold(text), tag], width, { first, rest: dim('┆ '.padStart(VERDICT_WIDTH)) }),
    ...reasonRows(reasons, width, indent),
  ];
}

function commandBlocks(body: CardBody & { type: 'command' }, corrected: string | undefined, width: number): string[][] {
  const { command, folder, parts, correction } = body;
  return [
    [
      ...quoted(corrected === undefined ? bold(command) : dim(command), width),
      ...wrap(dim(folder === undefined ? 'Its folder is not known' : `in ${folder}`), width),
    ],
    corrected === undefined
      ? []
      : [...wrap(styled(SENTENCES.corrected, 'cyan'), width), ...quoted(bold(corrected), width)],
    parts.flatMap((part) => partRows(part, correction ?? command, width)),
  ];
}

function bodyBlocks(body: CardBody, corrected: string | undefined, width: number): string[][] {
  switch (body.type) {
    case 'edit':
      return body.files.map((file) => fileRows(file, width));
    case 'command':
      return commandBlocks(body, corrected, width);
    case 'plan':
      return [body.plan.trim() ? quoted(body.plan.trimEnd(), width, 'prose') : wrap(SENTENCES.emptyPlan, width)];
    case 'child':
      return [[...(body.name ? wrap(dim(`Task for ${body.name}`), width) : []), ...quoted(body.task, width, 'prose')]];
    case 'connection':
      return [[...wrap(SENTENCES.connection, width), ...quoted(body.from, width)]];
    case 'tool':
      return [body.subject, body.detail].map((text) => (text ? quoted(text, width) : []));
  }
}

export const filesAtRisk = (risk: RiskView | undefined): number => (risk ? risk.files.length + risk.more : 0);

function riskRows(risk: RiskView, width: number): string[] {
  const total = filesAtRisk(risk);
  const first = total > 0 ? '  ' : '';
  return [
    ...(total > 0 ? warning(styled(riskTitle(total), 'bold', 'yellow'), width) : []),
    ...risk.files.flatMap(({ path, state, undoable }) =>
      wrap([path, dim(` ${state}`), styled(undoable ? '' : ' no Undo', 'bold', 'red')], width, { first }),
    ),
    ...(risk.more > 0 ? wrap(`and ${count(risk.more, 'more file')}`, width, { first }) : []),
    ...risk.notes.flatMap((note) => wrap(note, width, { first })),
  ];
}

/** `corrected` is the person's own command. */
export function cardRows(card: CardView, corrected: string | undefined, width: number): string[] {
  const alert = alertOf(card);
  const reasons = reasonRows(reasonsBesideParts(card), width);
  const body = bodyBlocks(card.body, corrected, width);
  return paragraphs(
    alert ? warning(styled(alert, 'yellow'), width) : [],
    // A long diff would keep the reasons out of sight.
    ...(card.body.type === 'edit' ? [reasons, ...body] : [...body, reasons]),
    card.risk ? riskRows(card.risk, width) : [],
  );
}

export function deniedRows(estimate: Estimate, width: number): string[] {
  if (estimate.deniedCount === 0) return [];
  return [
    ...warning(estimateText(estimate).denied, width),
    ...estimate.denied.flatMap((subject) => quoted(subject, width)),
  ];
}

export function estimateRows(estimate: Estimate, width: number): string[] {
  if (estimate.entries === 0) return wrap(dim(SENTENCES.emptyHistory), width);
  const { start, saved, end } = estimateText(estimate);
  return [...wrap([start, bold(saved), end], width), ...deniedRows(estimate, width)];
}
