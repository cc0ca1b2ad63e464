import { render } from 'preact';
import type { HistoryState } from '../views/history';
import { App } from './history/app';

const root = document.getElementById('root');
if (!root) throw new Error('The page has no #root element.');

let state: HistoryState = {};
window.addEventListener('message', ({ data, origin }: MessageEvent<HistoryState>) => {
  if (origin !== window.origin) return;
  state = { ...state, ...data };
  render(<App state={state} />, root);
});
render(<App state={state} />, root);
