import { count } from './text';

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

/** "just now", "5 minutes ago". */
export function ago(time: number, now: number): string {
  const unit = UNITS.find(([, length]) => now - time >= length);
  return unit ? `${count(Math.floor((now - time) / unit[1]), unit[0])} ago` : 'just now';
}
