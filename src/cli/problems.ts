import { escapeControls } from '../common/terminal';
import type { Loaded } from '../settings/layers/load';

export function warn(message: string): void {
  process.stderr.write(`${escapeControls(message)}\n`);
}

/** Prints what is to be mended in the settings, and says whether all their values could be taken. */
export function reportProblems(problems: Loaded['problems']): boolean {
  for (const { message } of problems) warn(message);
  return problems.every(({ severity }) => severity !== 'error');
}
