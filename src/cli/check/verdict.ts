import { escapeControls } from '../../common/text';
import type { Decision, Reason, Verdict } from '../../policy/verdict';

const COLOURS: Record<Decision, number> = { allow: 32, ask: 33, deny: 31 };

function coloured(decision: Decision): string {
  const word = decision.padEnd(5);
  return process.stdout.isTTY && process.stdout.hasColors() ? `\x1b[1;${COLOURS[decision]}m${word}\x1b[0m` : word;
}

function explain({ message, rule, setting, layer, exception }: Reason, indent: string): string[] {
  const origin = [rule, setting && `countersign.${setting}`, layer].filter(Boolean).join(', ');
  return [`${message} (${origin})`, ...(exception ? [`To let it pass: ${exception}`] : [])].map(
    (line) => indent + escapeControls(line),
  );
}

/** The decision and its subject, then the reasons, then each part if the command has several. */
export function formatVerdict(subject: string, { decision, reasons, parts = [], sandboxed }: Verdict): string {
  const listedParts = parts.length > 1 ? parts : [];
  const ofWhole = reasons.filter((reason) => !listedParts.some(({ text }) => text === reason.part));
  const indent = ' '.repeat(7);
  return [
    `${coloured(decision)}  ${escapeControls(subject)}`,
    ...(sandboxed && !reasons.some(({ rule }) => rule === 'sandboxed')
      ? [`${indent}It would run in the sandbox.`]
      : []),
    ...ofWhole.flatMap((reason) => explain(reason, indent)),
    ...listedParts.flatMap((part) => [
      `${indent}${coloured(part.decision)}  ${escapeControls(part.text)}`,
      ...part.reasons.flatMap((reason) => explain(reason, indent + indent)),
    ]),
  ].join('\n');
}
