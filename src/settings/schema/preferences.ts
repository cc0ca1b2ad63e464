import type { Declaration } from './declarations';
import { choice, commandWords, count, flag, type Shape } from './shapes';

interface PreferenceDeclaration<T> extends Declaration<T> {
  /** Which value counts if the editor's settings and ~/.countersign/settings.json both have one. */
  ofBoth(editors: T, other: T): T;
}

function declare<T>(
  shape: Shape<T>,
  fallback: T,
  example: T,
  description: string,
  // On beats off, and keeping more beats keeping less.
  ofBoth = (a: T, b: T): T => (a > b ? a : b),
): PreferenceDeclaration<T> {
  return { shape, default: fallback, description, examples: [example], ofBoth };
}

export const NOTIFY_AFTER_SECONDS = 30;

/** The settings that are not part of the policy. They are read from user settings only. */
export const PREFERENCES = {
  playSound: declare(flag, false, true, 'Play a sound when a card starts to wait.'),
  focusCards: declare(flag, false, true, 'Move the keyboard focus to a new card, as a screen reader may need.'),
  notifyCommand: declare(
    commandWords,
    [],
    ['/usr/local/bin/tell-my-phone', '--urgent'],
    `A program and its arguments, run when a card has waited for ${NOTIFY_AFTER_SECONDS} seconds. It gets a masked summary as JSON on its input.`,
    (editors, other) => (editors.length > 0 ? editors : other),
  ),
  withoutWindow: declare(
    choice({
      limits: 'Only the limits apply. Nothing is permitted, logged, snapshotted or confined',
      policy: "The whole policy applies, and what would get a card goes to the agent's own prompt",
    }),
    'limits',
    'policy',
    'What applies to an agent whose folder is open in neither the editor nor `countersign watch`.',
    // `policy` also permits, so either file can turn it off.
    (editors, other) => (editors === 'limits' ? editors : other),
  ),
  snapshots: declare(flag, true, false, 'Take a snapshot around each edit and command, so that it can be undone.'),
  snapshotDays: declare(count(1), 7, 30, 'How many days a snapshot is kept.'),
  snapshotMegabytes: declare(count(1), 1024, 4096, 'How many megabytes snapshots may take. The oldest go first.'),
  logDays: declare(count(1), 90, 30, 'How many days an entry of the decision log is kept.'),
  logMegabytes: declare(
    count(1),
    100,
    20,
    'How many megabytes the decision log may take. The oldest entries go first.',
  ),
};

export type PreferenceName = keyof typeof PREFERENCES;
export type Preference<N extends PreferenceName> = (typeof PREFERENCES)[N]['default'];

/** Those that one source sets. */
export type Preferences = { readonly [N in PreferenceName]?: Preference<N> };

/** Leaves out a wrong value. */
export function readPreferences(raw: Readonly<Record<string, unknown>>): Preferences {
  const read = Object.entries(PREFERENCES).map(([name, { shape }]) => [name, shape.read(raw[name], () => undefined)]);
  return Object.fromEntries(read.filter(([, value]) => value !== undefined)) as Preferences;
}

/** The value in force, given the sources with the editor's first. */
export function preferenceIn<N extends PreferenceName>(
  sources: readonly { readonly preferences?: Preferences }[],
  name: N,
): Preference<N> {
  const declaration = PREFERENCES[name] as PreferenceDeclaration<Preference<N>>;
  const given = sources.map(({ preferences }): Preference<N> | undefined => preferences?.[name]);
  const set = given.filter((value) => value !== undefined);
  return set.length > 0 ? set.reduce((a, b) => declaration.ofBoth(a, b)) : declaration.default;
}
