import type { Gate } from '../../gate/gate';
import { SETTING_NAMES } from '../../settings/declarations';
import type { PanelHost } from '../panel';
import type { Services } from '../services';
import { registerAnswers } from './answers';
import { registerAttention } from './attention';
import { Deck } from './deck';
import { registerReview } from './review';
import type { RiskFinder } from './risk';

export function registerCards(services: Services & { panel: PanelHost }, gate: Gate, riskFinder: RiskFinder): Deck {
  const { extension, panel, policies } = services;
  const deck = new Deck(services, gate, riskFinder);
  registerAnswers(services, gate, deck);
  registerReview(services, gate, deck);
  registerAttention(extension, panel);
  panel.on('openSetting', async ({ setting, layer }) => {
    const name = SETTING_NAMES.find((each) => each === setting);
    if (name) await policies.reveal(name, layer);
  });
  return deck;
}
