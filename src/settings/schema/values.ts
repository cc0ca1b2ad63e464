// Reads one layer's values, and reports what is wrong with them.
import type { Node } from 'jsonc-parser';
import { SECTION, SETTING_NAMES, SETTINGS, type Values } from './declarations';
import { PREFERENCES } from './preferences';
import type { ValuePath } from './shapes';

/** Something wrong in settings. An `error` is a value that was left out. */
export interface Problem {
  readonly severity: 'error' | 'warning';
  /** Starts with the setting's name. */
  readonly path: ValuePath;
  readonly message: string;
  /** Its place in the file, where `path` does not lead there. */
  readonly node?: Node;
}

/** More than this would hide the first ones. */
export const MAX_PROBLEMS = 50;

export const KNOWN_NAMES: readonly string[] = [...SETTING_NAMES, 'examples', ...Object.keys(PREFERENCES)];

/** A value as JSON, cut to a length that fits in a message. */
export function quote(value: unknown): string {
  const text = (JSON.stringify(value) as string | undefined) ?? 'nothing';
  return text.length > 80 ? `${text.slice(0, 79)}…` : text;
}

export function wrongValue(path: ValuePath, value: unknown, expected: string): Problem {
  const steps = path.map((step, index) => (index === 0 ? `.${step}` : `[${quote(step)}]`));
  return { severity: 'error', path, message: `${SECTION}${steps.join('')} is ${quote(value)}; expected ${expected}.` };
}

export function wrongPreferences(raw: Readonly<Record<string, unknown>>): Problem[] {
  const problems: Problem[] = [];
  for (const [name, { shape }] of Object.entries(PREFERENCES)) {
    if (name in raw)
      shape.read(raw[name], (_, ...rest) => problems.push({ ...wrongValue([name], ...rest), severity: 'warning' }));
  }
  return problems;
}

function letterPairs(text: string): Set<string> {
  return new Set(Array.from({ length: text.length - 1 }, (_, at) => text.slice(at, at + 2).toLowerCase()));
}

/** The share of pairs of letters that two names have in common, from 0 to 1. */
export function similarity(a: string, b: string): number {
  const [pairs, others] = [letterPairs(a), letterPairs(b)];
  return (2 * [...others].filter((pair) => pairs.has(pair)).length) / (pairs.size + others.size);
}

/** The known name that is most like a misspelt one, if their similarity is at least a half. */
export function closestName(name: string): string | undefined {
  const scored = KNOWN_NAMES.map((known) => ({ known, score: similarity(name, known) }));
  return scored.sort((a, b) => b.score - a.score).find(({ score }) => score >= 0.5)?.known;
}

function unknownName(name: string): Problem {
  const closest = closestName(name);
  const hint = closest ? ` Did you mean ${SECTION}.${closest}?` : '';
  return { severity: 'warning', path: [name], message: `${quote(`${SECTION}.${name}`)} is not a setting.${hint}` };
}

/** Reads one layer's settings, keyed without the section. What is wrong is left out and reported. */
export function readValues(raw: Readonly<Record<string, unknown>>): { values: Values; problems: Problem[] } {
  const problems = Object.keys(raw)
    .filter((name) => !KNOWN_NAMES.includes(name))
    .slice(0, MAX_PROBLEMS)
    .map(unknownName);
  const entries = SETTING_NAMES.flatMap((name) => {
    if (raw[name] === undefined) return [];
    let reported = 0;
    const value = SETTINGS[name].shape.read(raw[name], (path, ...rest) => {
      if (reported++ < MAX_PROBLEMS) problems.push(wrongValue([name, ...path], ...rest));
    });
    return value === undefined ? [] : [[name, value] as const];
  });
  return { values: Object.fromEntries(entries), problems };
}
