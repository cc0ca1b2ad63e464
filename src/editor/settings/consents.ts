import { createHash } from 'node:crypto';
import type { Policy } from '../../policy/policy';
import { idOf, withAnswers, type Change } from '../../settings/change';
import { resolveLayers, type Settled } from '../../settings/layers';
import { describeChange } from '../../settings/wording';
import type { ConsentView } from '../../views/panel';
import type { Estimator, Panel } from '../services';
import { nameOf } from './sources';
import type { PolicyState } from './state';

function cardId({ key }: Settled, change: Change): string {
  return createHash('sha256')
    .update(`${key}\0${idOf(change)}`)
    .digest('base64url');
}

function viewOf(source: Settled): ConsentView {
  const changes = source.waiting.map((change) => ({
    id: cardId(source, change),
    ...describeChange(change, source.base),
    setting: change.setting,
    layer: source.layer,
  }));
  return { source: nameOf(source), changes };
}

/** Gives each folder's policy as it would be with all of a source's waiting changes accepted. */
function ifAccepted({ workspace, memories }: PolicyState, source: Settled): (policy: Policy) => Policy {
  const { policies } = resolveLayers(workspace, (key) => {
    const memory = memories.recall(key);
    return key === source.key ? { ...memory, answers: withAnswers(memory.answers, source.waiting, true) } : memory;
  });
  return (policy) => policies.find(({ folder }) => folder === policy.folder) ?? policy;
}

/** Shows a card for each source that would loosen the policy, and takes the answers. */
export function registerConsents(
  state: PolicyState,
  { panel, estimate }: { panel: Panel; estimate: Estimator },
  report: (error: unknown) => void,
): void {
  const asking = (): Settled[] =>
    state.resolved.sources.filter(
      ({ waiting, layer }) => waiting.length > 0 && (state.workspace.trusted || layer === 'user'),
    );
  let shown: { cards: string; policies: unknown; stop: AbortController } | undefined;

  async function show(): Promise<void> {
    const sources = asking();
    const consents = sources.map(viewOf);
    const cards = JSON.stringify(consents);
    if (shown?.cards === cards && shown.policies === state.resolved.policies) return;
    shown?.stop.abort();
    shown = { cards, policies: state.resolved.policies, stop: new AbortController() };
    const { signal } = shown.stop;
    panel.update({ consents: [...consents] });
    // The first call comes during activation, before the history is there to ask.
    await new Promise((resolve) => setTimeout(resolve));
    try {
      for (const [index, source] of sources.entries()) {
        consents[index] = { ...viewOf(source), estimate: await estimate(ifAccepted(state, source), signal) };
        signal.throwIfAborted();
        panel.update({ consents: [...consents] });
      }
    } catch (error) {
      if (!signal.aborted) report(error);
    }
  }

  panel.on('consent', ({ ids, accept }) => {
    const answered = new Set(ids);
    for (const source of asking()) {
      const changes = source.waiting.filter((change) => answered.has(cardId(source, change)));
      if (changes.length > 0) state.memories.answer(source.key, changes, accept);
    }
    state.refresh();
  });
  state.onRefresh(show);
  void show();
}
