import { escapeControls } from '../common/terminal';
import type { Decision, Reason, Verdict } from '../policy/verdict';

const COLOURS: Record<Decision, number> = { allow: 32, ask: 33, deny: 31 };

function label(decision: Decision): string {
  const word = decision.padEnd(5);
  return process.stdout.isTTY && process.stdout.hasColors() ? `\x1b[1;${COLOURS[decision]}m${word}\x1b[0m` : word;
}

function explain({ message, rule, setting, layer, exception }: Reason, indent: string): string[] {
  const origin = [rule, setting && `countersign.${setting}`, layer].filter(Boolean).join(', ');
  return [`${message} (${origin})`, ...(exception ? [`To let it pass: ${exception}`] : [])].map(
    (line) => indent + escapeControls(line),
  );
}

/** The decision and what it is about, then the reasons, and each part of a command that has several. */
export function formatVerdict(subject: string, { decision, reasons, parts = [] }: Verdict): string {
  const shown = parts.length > 1 ? parts : [];
  const own = reasons.filter((reason) => !shown.some(({ text }) => text === reason.part));
  const indent = ' '.repeat(7);
  return [
    `${label(decision)}  ${escapeControls(subject)}`,
    ...own.flatMap((reason) => explain(reason, indent)),
    ...shown.flatMap((part) => [
      `${indent}${label(part.decision)}  ${escapeControls(part.text)}`,
      ...part.reasons.flatMap((reason) => explain(reason, indent + indent)),
    ]),
  ].join('\n');
}
