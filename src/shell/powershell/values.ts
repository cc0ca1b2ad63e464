// What a PowerShell expression comes to, as far as that is known.
import type { Search } from '../search/search';
import { ANYTHING, ENVIRONMENT, UNKNOWN } from '../word';

/** Text with the marks of word.ts, or a list of such. `$null` is the empty list. */
export type Value = string | readonly string[];

/** What a command or an expression sends down a pipeline. */
export interface Stream {
  readonly value: Value;
  /** It is lines of text, and no objects. */
  readonly isText?: boolean;
  /** It is some of the files that these searches list. */
  readonly listing?: readonly Search[];
}

/** Stands for a script block that is written out, where the cmdlet runs it at once. */
export const BLOCK = '{…}';

export const MAY_BE_SECRET = 'It uses a value from the environment or an earlier command, which may be a secret.';

export const itemsOf = (value: Value): readonly string[] => (typeof value === 'string' ? [value] : value);

export const mayBeSecret = (value: Value): boolean => itemsOf(value).some((item) => item.includes(ENVIRONMENT));

/** A value that is worked out from these when the command runs. */
export const unknownFrom = (values: readonly Value[]): string => (values.some(mayBeSecret) ? ANYTHING : UNKNOWN);
