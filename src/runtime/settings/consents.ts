import { createHash } from 'node:crypto';
import { messageOf } from '../../common/errors';
import type { Policy } from '../../policy/policy';
import { idOf, withAnswers, type Loosening } from '../../settings/consent/loosening';
import { resolvePolicies, type ResolvedSource } from '../../settings/layers/resolve';
import { describeChange } from '../../settings/consent/describe';
import type { ConsentView } from '../../views/panel';
import type { Services } from '../services';
import type { PolicyService } from './service';

/** Identifies one change of one source on a consent card. */
function changeId({ key }: ResolvedSource, change: Loosening): string {
  return createHash('sha256')
    .update(`${key}\0${idOf(change)}`)
    .digest('base64url');
}

function viewOf(source: ResolvedSource, host: Services['host']): ConsentView {
  const changes = source.waiting.map((change) => ({
    id: changeId(source, change),
    ...describeChange(change, source.base),
    setting: change.setting,
    layer: source.layer,
  }));
  return { source: host.settings.nameOf(source), changes };
}

/** Gives each folder's policy as it would be with all of a source's waiting changes accepted. */
function ifAccepted({ workspace, consentStore }: PolicyService, source: ResolvedSource): (policy: Policy) => Policy {
  const { policies } = resolvePolicies(workspace, (key) => {
    const stored = consentStore.recall(key);
    return key === source.key ? { ...stored, answers: withAnswers(stored.answers, source.waiting, true) } : stored;
  });
  return (policy) => policies.find(({ folder }) => folder === policy.folder) ?? policy;
}

/** Shows a card for each source that would loosen the policy, and handles the answers. */
export function registerConsents({ host, panel, policies, estimate }: Services): void {
  const asking = (): ResolvedSource[] =>
    policies.resolved.sources.filter(
      ({ waiting, layer }) => waiting.length > 0 && (policies.workspace.trusted || layer === 'user'),
    );
  let shown: { cards: string; policies: unknown; stop: AbortController } | undefined;

  async function show(): Promise<void> {
    const sources = asking();
    const consents = sources.map((source) => viewOf(source, host));
    const cards = JSON.stringify(consents);
    if (shown?.cards === cards && shown.policies === policies.resolved.policies) return;
    shown?.stop.abort();
    shown = { cards, policies: policies.resolved.policies, stop: new AbortController() };
    const { signal } = shown.stop;
    panel.update({ consents: [...consents] });
    // The first call is made during activation, which reading the log would slow down.
    await new Promise((resolve) => setTimeout(resolve));
    try {
      for (const [index, source] of sources.entries()) {
        consents[index] = { ...viewOf(source, host), estimate: await estimate(ifAccepted(policies, source), signal) };
        signal.throwIfAborted();
        panel.update({ consents: [...consents] });
      }
    } catch (error) {
      if (!signal.aborted) host.output.error(`The estimate for a consent card failed: ${messageOf(error)}`);
    }
  }

  panel.on('consent', ({ ids, accept }) => {
    const answered = new Set(ids);
    for (const source of asking()) {
      const changes = source.waiting.filter((change) => answered.has(changeId(source, change)));
      if (changes.length > 0) policies.consentStore.answer(source.key, changes, accept);
    }
    policies.refresh();
  });
  policies.onRefresh(show);
  void show();
}
