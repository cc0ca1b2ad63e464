import { createHash } from 'node:crypto';
import { messageOf } from '../../common/errors';
import type { Policy } from '../../policy/policy';
import { idOf, withAnswers, type Loosening } from '../../settings/consent/loosening';
import { resolvePolicies, type ResolvedSource } from '../../settings/layers/resolve';
import { describeChange } from '../../settings/consent/describe';
import type { ConsentView, Estimate } from '../../views/panel';
import type { Services } from '../services';
import type { PolicyService } from './service';

/** Identifies one change of one source on a consent card. */
function changeId({ key }: ResolvedSource, change: Loosening): string {
  return createHash('sha256')
    .update(`${key}\0${idOf(change)}`)
    .digest('base64url');
}

function viewOf(source: ResolvedSource, host: Services['host'], listed = source.waiting): ConsentView {
  const changes = listed.map((change) => ({
    id: changeId(source, change),
    ...describeChange(change, source.base),
    setting: change.setting,
    layer: source.layer,
  }));
  return { source: host.settings.nameOf(source), changes };
}

/** Gives each folder's policy as it would be with these changes of a source accepted. */
function ifAccepted(
  { workspace, consentStore }: PolicyService,
  source: ResolvedSource,
  changes = source.waiting,
): (policy: Policy) => Policy {
  const { policies } = resolvePolicies(workspace, (key) => {
    const stored = consentStore.recall(key);
    return key === source.key ? { ...stored, answers: withAnswers(stored.answers, changes, true) } : stored;
  });
  return (policy) => policies.find(({ folder }) => folder === policy.folder) ?? policy;
}

/** In Restricted Mode, a workspace's changes cannot be accepted. */
function answerable({ resolved, workspace }: PolicyService): ResolvedSource[] {
  return resolved.sources.filter(({ layer }) => workspace.trusted || layer === 'user');
}

/** A consent card that also has the changes that were declined. */
export interface OpenConsent {
  readonly source: string;
  readonly file?: string;
  readonly changes: readonly (ConsentView['changes'][number] & { readonly declined: boolean })[];
  readonly estimate: Estimate;
}

/** Every change that is not accepted. The estimate is for accepting all of a source's. */
export function openConsents({ host, policies, estimate }: Services): Promise<OpenConsent[]> {
  const sources = answerable(policies).filter(({ waiting, declined }) => waiting.length + declined.length > 0);
  return Promise.all(
    sources.map(async (source) => {
      const listed = [...source.waiting, ...source.declined];
      const view = viewOf(source, host, listed);
      return {
        source: view.source,
        file: source.written.file?.path,
        changes: view.changes.map((change, index) => ({ ...change, declined: index >= source.waiting.length })),
        estimate: await estimate(ifAccepted(policies, source, listed)),
      };
    }),
  );
}

/** Answers those of the changes that are waiting, and with `again` those that were declined. Returns their ids. */
export function answerChanges(
  policies: PolicyService,
  ids: readonly string[],
  accept: boolean,
  { again = false } = {},
): string[] {
  const wanted = new Set(ids);
  const answered = answerable(policies).flatMap((source) => {
    const open = [...source.waiting, ...(again ? source.declined : [])];
    const changes = open.filter((change) => wanted.has(changeId(source, change)));
    if (changes.length > 0) policies.consentStore.answer(source.key, changes, accept);
    return changes.map((change) => changeId(source, change));
  });
  policies.refresh();
  return answered;
}

/** Shows a card for each source that would loosen the policy, and handles the answers. */
export function registerConsents({ host, panel, policies, estimate }: Services): void {
  let shown: { cards: string; policies: unknown; stop: AbortController } | undefined;

  async function show(): Promise<void> {
    const sources = answerable(policies).filter(({ waiting }) => waiting.length > 0);
    const consents = sources.map((source) => viewOf(source, host));
    const cards = JSON.stringify(consents);
    if (shown?.cards === cards && shown.policies === policies.resolved.policies) return;
    shown?.stop.abort();
    shown = { cards, policies: policies.resolved.policies, stop: new AbortController() };
    const { signal } = shown.stop;
    panel.update({ consents: [...consents] });
    // A command that takes no calls shows no cards, so it need not read the log for them.
    if (host.windowId === undefined) return;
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

  panel.on('consent', ({ ids, accept }) => void answerChanges(policies, ids, accept));
  policies.onRefresh(show);
  void show();
}
