// Asking the person, which needs a terminal.
import { createInterface } from 'node:readline/promises';

export function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY;
}

/** Throws if there is no terminal to ask in. */
export function needTerminal(advice = 'Run it in one, or add --yes.'): void {
  if (!hasTerminal()) throw new Error(`Nothing was changed, because this asks first and has no terminal. ${advice}`);
}

/** Only "y" or "yes" agrees. Ctrl+C and Ctrl+D decline. */
export async function confirm(question: string): Promise<boolean> {
  needTerminal();
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
  const answer = await Promise.race([lines.question(`${question} [y/N] `).catch(() => ''), closed]);
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}
