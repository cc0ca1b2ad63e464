// Reads --since and --until.
import type { Filter } from '../../history/search';

const UNIT_MS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const AGO = /^(\d{1,9})([smhdw])$/;
const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(\.\d{1,3})?)?(Z|[+-]\d\d:?\d\d)?)?$/;

/** The day, minute or second that a text names: its first millisecond, and the first after it. */
function rangeOf(option: string, text: string, now: number): readonly [start: number, end: number] {
  const [, amount, unit = ''] = AGO.exec(text) ?? [];
  const ago = now - Number(amount) * (UNIT_MS[unit] ?? NaN);
  if (!Number.isNaN(ago)) return [ago, ago + 1];

  const [, day = '', minute, second = '', fraction, zone = ''] = MOMENT.exec(text) ?? [];
  const start = Date.parse(`${day}T${minute ?? '00:00'}${second}${zone}`);
  // Date.parse takes 30 February for a day in March.
  if (Number.isNaN(start) || !new Date(day).toISOString().startsWith(day)) {
    throw new Error(
      `--${option} is "${text}". Expected a day (2026-01-05), a time ("2026-01-05 14:30") or an age (30m, 2h, 7d).`,
    );
  }
  if (minute === undefined) return [start, Date.parse(`${day}T24:00`)];
  return [start, start + (fraction ? 1 : second ? 1000 : 60_000)];
}

/** A time with no zone is local, as in the table. */
export function periodOf(
  { since, until }: { since?: string; until?: string },
  now = Date.now(),
): Pick<Filter, 'since' | 'before'> {
  const start = since === undefined ? undefined : rangeOf('since', since, now)[0];
  const end = until === undefined ? undefined : rangeOf('until', until, now)[1];
  if ((start ?? -Infinity) >= (end ?? Infinity)) throw new Error('--since is later than --until.');
  return { since: start, before: end };
}
