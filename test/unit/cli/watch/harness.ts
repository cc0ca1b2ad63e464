// Drives the front end of `watch` with no terminal and no runtime, on a clock that the test moves.
import { mock } from 'node:test';
import { setImmediate as turn } from 'node:timers/promises';
import { stripVTControlCharacters as plain } from 'node:util';
import { FrontEnd } from '../../../../src/cli/watch/front-end';
import { keyOf } from '../../../../src/cli/watch/keys';
import { PanelModel } from '../../../../src/runtime/panel';
import type { CardView } from '../../../../src/views/card';
import type { PanelMessage } from '../../../../src/views/messages';
import type { PanelState } from '../../../../src/views/panel';
import { SAMPLE_STATE, sampleCard } from '../../../support/panel-state';

export const command = (id: string, text = `run-${id}`, more: Partial<CardView> = {}): CardView =>
  sampleCard(id, {
    kind: 'command',
    title: 'Run a command',
    body: { type: 'command', command: text, folder: '~/shop', parts: [], offerParsed: false },
    ...more,
  });
export const sample = (id: string): CardView => SAMPLE_STATE.cards.find((card) => card.id === id)!;
export const paste = (text: string): string => `\x1b[200~${text}\x1b[201~`;

/** Call it in a `describe`. Each test gets new values in `watch`. */
export function useFrontEnd() {
  const watch = {} as {
    frontEnd: FrontEnd;
    panel: { state: PanelState; send(message: PanelMessage): Promise<void> };
    sent: PanelMessage[];
    rows: string[];
    size: [number, number];
    events: string[];
  };

  const draw = () => void (watch.rows = watch.frontEnd.render(...watch.size).map(plain));
  const screen = () => watch.rows.join('\n');
  const answers = () =>
    JSON.parse(JSON.stringify(watch.sent.filter(({ type }) => !/^(draft|previewPatterns|openOffer)$/.test(type))));
  const type = (...keys: string[]) => keys.forEach((key) => watch.frontEnd.press(keyOf(key)));
  const show = (change: Partial<PanelState>) => {
    watch.panel.state = { ...watch.panel.state, ...change };
    watch.frontEnd.update();
  };
  const pass = async (milliseconds: number) => {
    for (let passed = 0; passed < milliseconds; passed += 10) {
      mock.timers.tick(10);
      await turn();
    }
  };
  /** Each key with a second before it, and time to act after it. */
  const press = async (...keys: string[]) => {
    for (const key of keys) {
      await pass(1000);
      type(key);
      await pass(200);
    }
  };

  beforeEach(() => {
    mock.timers.enable({ apis: ['setTimeout'] });
    [watch.sent, watch.events, watch.size] = [[], [], [78, 24]];
    watch.panel = {
      state: new PanelModel().state,
      async send(message) {
        watch.sent.push(message);
        if (message.type === 'allow' || message.type === 'deny')
          show({ cards: watch.panel.state.cards.filter(({ id }) => id !== message.id) });
      },
    };
    const [announce, quit] = ['announce', 'quit'].map((name) => () => void watch.events.push(name));
    watch.frontEnd = new FrontEnd({ panel: watch.panel, folder: '~/shop', redraw: draw, announce, quit });
    draw();
  });
  afterEach(() => {
    watch.frontEnd.dispose();
    mock.timers.reset();
  });

  return { watch, screen, answers, type, show, pass, press };
}
