// A permission rule of another tool, and what it becomes here.
import type { CommandEntry } from '../../../policy/patterns/entry';
import { patternList } from '../../../policy/patterns/pattern';
import type { Start } from '../../../policy/patterns/regex-starts';
import { startsOf } from '../../../policy/patterns/whole-part';
import type { Decision } from '../../../policy/verdict';
import type { Values } from '../../schema/declarations';

/** With neither `values` nor `whyNot`, what it allows needs no permission here. */
export interface Translation {
  /** It permits no more, and restricts no less. */
  readonly values?: Values;
  readonly whyNot?: string;
  /** A reason to think twice. */
  readonly caution?: string;
  /** The calls that it is about. Absent: any. */
  readonly about?: 'command' | 'read' | 'edit' | 'web' | 'child' | 'tool';
  /** How its commands begin. Absent: in any way. */
  readonly starts?: readonly Start[];
  /** Patterns that it also restricts in the other tool. They are imported only with an allow rule that needs them. */
  readonly alsoAsks?: readonly string[];
}

export interface ImportedRule extends Translation {
  /** As it is written in the other tool. */
  readonly text: string;
  readonly permits: boolean;
}

const LISTS = { allow: 'allowedCommands', ask: 'askCommands', deny: 'deniedCommands' } as const;

export function startsIn(entries: readonly CommandEntry[]): Start[] {
  const { all, whole } = patternList(entries);
  return [...all, ...whole].flatMap(startsOf);
}

export function asCommands(decision: Decision, ...entries: CommandEntry[]): Translation {
  return { about: 'command', values: { [LISTS[decision]]: entries }, starts: startsIn(entries) };
}

function leadsTo(shorter: Start, longer: Start): boolean {
  const [start, text] = [shorter.text.toLowerCase(), longer.text.toLowerCase()];
  if (!text.startsWith(start)) return false;
  if (text === start || shorter.then === 'anything') return true;
  return shorter.then === 'boundary' && !/^\w\w$/.test(text.slice(start.length - 1, start.length + 1));
}

/** Whether one call may match both. */
export function overlap(a: Translation, b: Translation): boolean {
  if (a.about && b.about && a.about !== b.about) return false;
  const { starts } = b;
  if (!a.starts || !starts) return (a.starts ?? starts)?.length !== 0;
  return a.starts.some((one) => starts.some((other) => leadsTo(one, other) || leadsTo(other, one)));
}
