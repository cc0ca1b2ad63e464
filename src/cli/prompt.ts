// Asking the person, which needs a terminal.
import { createInterface } from 'node:readline/promises';
import { print } from './output';

export function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY;
}

/** Throws if there is no terminal to ask in. */
export function needTerminal(advice = 'Run it in one, or add --yes.'): void {
  if (!hasTerminal()) throw new Error(`Nothing was changed, because this asks first and has no terminal. ${advice}`);
}

/** Undefined after Ctrl+C or Ctrl+D. */
async function readAnswer(question: string): Promise<string | undefined> {
  needTerminal();
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<undefined>((resolve) => lines.once('close', () => resolve(undefined)));
  const answer = await Promise.race([lines.question(question).catch(() => undefined), closed]);
  lines.close();
  if (answer === undefined) print('');
  return answer?.trim().toLowerCase();
}

/** Only "y" or "yes" agrees. Ctrl+C and Ctrl+D decline. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/.test((await readAnswer(`${question} [y/N] `)) ?? '');
}

/** Asks until the start of an answer is typed. Enter alone gives `usual`, and Ctrl+C or Ctrl+D undefined. */
export async function askOne<const T extends string>(
  question: string,
  answers: readonly T[],
  usual: NoInfer<T>,
): Promise<T | undefined> {
  const keys = answers.map((each) => each.replace(/^./, (key) => `[${each === usual ? key.toUpperCase() : key}]`));
  for (;;) {
    const typed = await readAnswer(`${question} ${keys.join(' / ')}: `);
    if (typed === undefined) return undefined;
    const answer = typed === '' ? usual : answers.find((each) => each.startsWith(typed));
    if (answer) return answer;
  }
}

/** Says that the person declined, and gives the exit status for that. */
export function declined(): number {
  print('Nothing was changed.');
  return 1;
}
