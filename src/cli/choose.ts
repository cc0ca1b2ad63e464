// Lists to choose from. The library's own look marks the current row by colour alone, which NO_COLOR would hide.
import { isCancel, MultiSelectPrompt, SelectPrompt, type Prompt } from '@clack/core';
import { limitOptions } from '@clack/prompts';
import { count } from '../common/text';
import { styled, wrapped } from './text';

export interface Choice<T> {
  readonly value: T;
  readonly label: string;
  readonly warning?: string;
}

export interface Option<T> {
  readonly value: T;
  readonly label: string;
  readonly detail: string;
}

/** Ctrl+D closes the library's input without ending the prompt. */
function endOnCtrlD<T>(prompt: Prompt<T>, ended: AbortController): void {
  prompt.on('key', (_, { ctrl, name }) => ctrl && name === 'd' && ended.abort());
}

export function optionRows({ label, detail }: Option<unknown>, isCurrent: boolean): string {
  return `${styled(isCurrent ? 'bold' : undefined, wrapped(label, isCurrent ? '> ' : '  '))}\n${wrapped(detail, '    ')}`;
}

/** Resolves to the option that is chosen, or to undefined if the person cancels. It starts at the first. */
export async function chooseOne<T>(title: string, options: Option<T>[]): Promise<T | undefined> {
  const ended = new AbortController();
  const prompt = new SelectPrompt<Option<T>>({
    signal: ended.signal,
    options,
    render() {
      if (this.state === 'submit') return `${title}: ${options[this.cursor]?.label ?? ''}`;
      if (this.state === 'cancel') return `${title}: cancelled`;
      const rows = options.map((option, index) => optionRows(option, index === this.cursor));
      const keys = wrapped('Arrows move, Enter shows the diff, Esc cancels.');
      return [styled('bold', title), ...rows, styled('dim', keys)].join('\n');
    },
  });
  endOnCtrlD(prompt, ended);
  const answer = await prompt.prompt();
  return isCancel(answer) ? undefined : answer;
}

/** Resolves to what is ticked, in the list's order, or to undefined if the person cancels. */
export async function choose<T>(title: string, choices: Choice<T>[], ticked: readonly T[]): Promise<T[] | undefined> {
  const ended = new AbortController();
  const prompt = new MultiSelectPrompt<Choice<T>>({
    signal: ended.signal,
    options: choices,
    initialValues: ticked,
    render() {
      const values = new Set(this.value);
      if (this.state === 'submit') return `${title}: ${count(values.size, 'item')} of ${choices.length}`;
      if (this.state === 'cancel') return `${title}: cancelled`;
      const style = ({ value, label, warning }: Choice<T>, isCurrent: boolean): string => {
        const row = wrapped(label, `${isCurrent ? '>' : ' '} [${values.has(value) ? 'x' : ' '}] `);
        const below = warning ? `\n${styled('yellow', wrapped(warning, '      ! '))}` : '';
        return styled(isCurrent ? 'bold' : undefined, row) + below;
      };
      const rows = limitOptions({ options: choices, cursor: this.cursor, style, rowPadding: 3 });
      const keys = wrapped('Arrows move, Space ticks, A ticks all or none, Enter goes on, Esc cancels.');
      return [styled('bold', title), ...rows, styled('dim', keys)].join('\n');
    },
  });
  endOnCtrlD(prompt, ended);
  const answer = await prompt.prompt();
  if (isCancel(answer)) return undefined;
  const chosen = new Set(answer);
  return choices.map(({ value }) => value).filter((value) => chosen.has(value));
}
