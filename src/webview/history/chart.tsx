import type { VNode } from 'preact';
import type { Day } from '../../history/search';
import { DECISION_LABELS } from './filters';

const DAYS = 14;
const SERIES = ['ask', 'automatic', 'deny'] as const;
const shortDate = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

/** When each day of the chart starts, in the person's time zone. */
export function chartDays(): number[] {
  const now = new Date();
  const start = (back: number): number => new Date(now.getFullYear(), now.getMonth(), now.getDate() - back).getTime();
  return Array.from({ length: DAYS }, (_, index) => start(DAYS - 1 - index));
}

function describe(day: Day): string {
  const counts = SERIES.map((key) => `${day[key].toLocaleString('en')} ${DECISION_LABELS[key].toLowerCase()}`);
  return `${shortDate.format(day.start)}: ${counts.join(', ')}`;
}

/** Bars stand side by side, not stacked: a card that was denied counts in two of them. */
export function Chart({ days }: { days: readonly Day[] }): VNode {
  const highest = Math.max(1, ...days.flatMap((day) => SERIES.map((key) => day[key])));
  const barStyle = (value: number): { height: string } => ({ height: `${(100 * value) / highest}%` });
  return (
    <section class="chart" aria-labelledby="chart-title">
      <div class="legend">
        <h2 id="chart-title">Last {DAYS} days</h2>
        {SERIES.map((key) => (
          <span key={key} class="row">
            <span class={`bar ${key}`} />
            {DECISION_LABELS[key]}
            <strong>{days.reduce((sum, day) => sum + day[key], 0).toLocaleString('en')}</strong>
          </span>
        ))}
      </div>
      <div class="plot">
        <div class="scale muted" aria-hidden="true">
          <span>{highest.toLocaleString('en')}</span>
          <span>0</span>
        </div>
        {days.map((day) => (
          <div key={day.start} class="day" role="img" aria-label={describe(day)} title={describe(day)}>
            <div class="bars">
              {SERIES.map((key) => (
                <span key={key} class={day[key] > 0 ? `bar ${key}` : 'bar'} style={barStyle(day[key])} />
              ))}
            </div>
            <span class="date muted">{shortDate.format(day.start)}</span>
          </div>
        ))}
      </div>
    </section>
  );
}
