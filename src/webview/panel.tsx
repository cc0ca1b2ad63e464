import { render } from 'preact';
import type { PanelState } from '../views/panel';
import { App } from './panel/app';
import { chime } from './panel/chime';
import { measure, watchForMoves } from './panel/guarded-button';
import { onState, send } from './panel/host';

const root = document.getElementById('root');
if (!root) throw new Error('The page has no #root element.');

let received: Partial<PanelState> = {};
onState((change) => {
  if ((change.chime ?? 0) > (received.chime ?? Infinity)) chime();
  if ((change.reveal ?? 0) > (received.reveal ?? Infinity)) scrollTo(0, 0);
  // A scroll whose event is still to come must not be taken for a move that this change made.
  measure();
  received = { ...received, ...change };
  // A partial update can arrive before the full state that answers `ready`. Only the full state has both these keys.
  if (received.cards && received.preview !== undefined) render(<App state={received as PanelState} />, root);
});
watchForMoves(root);
send({ type: 'ready' });
