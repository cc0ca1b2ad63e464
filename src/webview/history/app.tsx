import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { count } from '../../common/text';
import type { Filter } from '../../history/search';
import type { HistoryState, MaxRows } from '../../views/history';
import { Icon } from '../common/icon';
import { Text } from '../common/text';
import { Chart, chartDays } from './chart';
import { Filters } from './filters';
import { send } from './host';
import { Rows } from './rows';

const PAGE = 100;
const MAX_ROWS: MaxRows = 2000;

type Found = NonNullable<HistoryState['found']>;

function summary(found: Found | undefined): string {
  if (!found?.complete) return 'Reading the log…';
  const all = count(found.total, 'entry', 'entries');
  return found.matching === found.total ? all : `${found.matching.toLocaleString('en')} of ${all}`;
}

function Problem({ text }: { text: string | null | undefined }): VNode | null {
  return text ? (
    <p class="row box" role="alert">
      <Icon name="warning" tone="ask" />
      <Text value={text} />
    </p>
  ) : null;
}

function Empty({ found, onClear }: { found: Found; onClear: () => void }): VNode {
  return found.total === 0 ? (
    <p class="empty muted">
      Nothing yet. Each action of a connected agent is listed here, with the rule that decided it.
    </p>
  ) : (
    <p class="empty muted">
      No entry matches.{' '}
      <button class="link" onClick={onClear}>
        Clear the filters
      </button>
    </p>
  );
}

export function App({ state: { found, undoable = [], problem } }: { state: HistoryState }): VNode {
  const [filter, setFilter] = useState<Filter>({});
  const [limit, setLimit] = useState(PAGE);
  const days = chartDays();
  useLayoutEffect(() => send({ type: 'query', query: { ...filter, limit, days } }), [filter, limit, days[0]]);
  const change = (next: Filter): void => {
    setFilter(next);
    setLimit(PAGE);
  };
  const more = found ? found.matching - found.rows.length : 0;

  return (
    <main class="history">
      <header>
        <div class="row title">
          <h1>History</h1>
          <span class="muted" role="status">
            {summary(found)}
          </span>
        </div>
        <Filters filter={filter} agents={found?.agents ?? []} onChange={change} />
      </header>
      <Problem text={problem} />
      <Problem text={found?.skipped} />
      {found && found.total > 0 && <Chart days={found.days} />}
      {found && <Rows rows={found.rows} undoable={undoable} />}
      {found?.complete && found.matching === 0 && <Empty found={found} onClear={() => change({})} />}
      {more > 0 && (
        <p class="empty muted">
          {limit < MAX_ROWS ? (
            <button onClick={() => setLimit(limit + PAGE)}>Show {Math.min(more, PAGE)} more</button>
          ) : (
            'Search or filter to find older entries.'
          )}
        </p>
      )}
    </main>
  );
}
