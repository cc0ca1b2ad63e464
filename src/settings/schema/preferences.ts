import type { Declaration } from './declarations';
import { count, flag, type Shape } from './shapes';

function declare<T>(shape: Shape<T>, fallback: T, example: T, description: string): Declaration<T> {
  return { shape, default: fallback, description, examples: [example] };
}

/** The settings that are not part of the policy. They are read from user settings only. */
export const PREFERENCES = {
  playSound: declare(flag, false, true, 'Play a sound when a card starts to wait.'),
  focusCards: declare(flag, false, true, 'Move the keyboard focus to a new card, as a screen reader may need.'),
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
