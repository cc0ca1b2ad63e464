import { render } from 'preact';
import type { HistoryState } from '../views/history';
import { App } from './history/app';

const root = document.getElementById('root');
if (!root) throw new Error('The page has no #root element.');

let state: HistoryState = {};
window.addEventListener('message', ({ data, origin }: MessageEvent<HistoryState>) => {
  if (origin !== window.origin) return;
  const isFirst = data.found && !state.found;
  state = { ...state, ...data };
  render(<App state={state} />, root);
  // The benchmark reads this.
  if (isFirst) performance.mark('shown');
});
render(<App state={state} />, root);
