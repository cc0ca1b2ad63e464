import { SECTION, SETTING_NAMES, SETTINGS, type Values } from './declarations';
import { PREFERENCES } from './preferences';
import type { ValuePath } from './shapes';

/** Something to mend in settings. An `error` is a value that could not be taken. */
export interface Problem {
  readonly severity: 'error' | 'warning';
  /** Starts with the setting's name. */
  readonly path: ValuePath;
  readonly message: string;
}

/** More at once would only bury the first. */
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

function letterPairs(text: string): Set<string> {
  return new Set(Array.from({ length: text.length - 1 }, (_, at) => text.slice(at, at + 2).toLowerCase()));
}

/** The known name that shares most pairs of letters with a misspelt one, if it shares half. */
function closestName(name: string): string | undefined {
  const pairs = letterPairs(name);
  const scored = KNOWN_NAMES.map((known) => {
    const others = letterPairs(known);
    return { known, score: (2 * [...others].filter((pair) => pairs.has(pair)).length) / (pairs.size + others.size) };
  });
  return scored.sort((a, b) => b.score - a.score).find(({ score }) => score >= 0.5)?.known;
}

function unknownName(name: string): Problem {
  const closest = closestName(name);
  const hint = closest ? ` Did you mean ${SECTION}.${closest}?` : '';
  return { severity: 'warning', path: [name], message: `${quote(`${SECTION}.${name}`)} is not a setting.${hint}` };
}

/** Takes one layer's settings, keyed without the section. What is wrong is left out and reported. */
export function readValues(raw: Readonly<Record<string, unknown>>): { values: Values; problems: Problem[] } {
  const problems = Object.keys(raw)
    .filter((name) => !KNOWN_NAMES.includes(name))
    .slice(0, MAX_PROBLEMS)
    .map(unknownName);
  const entries = SETTING_NAMES.flatMap((name) => {
    if (raw[name] === undefined) return [];
    let complaints = 0;
    const value = SETTINGS[name].shape.read(raw[name], (path, ...rest) => {
      if (complaints++ < MAX_PROBLEMS) problems.push(wrongValue([name, ...path], ...rest));
    });
    return value === undefined ? [] : [[name, value] as const];
  });
  return { values: Object.fromEntries(entries), problems };
}
