import { count } from '../common/text';
import { messageOf } from '../common/errors';
import type { Gate } from '../gate/gate';
import type { Card } from '../gate/pending-call';
import { decide } from '../policy/decide';
import { entryFrom, fieldsOf } from '../policy/patterns/entry';
import { entryWarning } from '../policy/patterns/entry-width';
import { withPatterns } from '../policy/patterns/offer';
import type { Policy } from '../policy/policy';
import { runsAnything, widthWarning } from '../policy/patterns/width';
import type { PatternView } from '../views/panel';
import { hostGrants } from './cards/offer';
import type { CardService } from './cards/service';
import type { Services } from './services';
import { addHosts, addPatterns, removePattern, useParsed } from './settings/save';

/** Handles the Allowed Commands section, and the answers on a card that also allow later calls. */
export function registerPatterns(services: Services, gate: Gate, cards: CardService): void {
  const { host, panel, policies, estimate } = services;

  const adding =
    (patterns: readonly string[]) =>
    (policy: Policy): Policy =>
      withPatterns(policy, patterns, 'user');

  /** Asks first if the change would allow calls that were denied. The preview may not have shown that before the click. */
  const confirmed = async (change: (policy: Policy) => Policy): Promise<boolean> => {
    const { deniedCount, denied } = await estimate(change);
    if (deniedCount === 0) return true;
    const question = `This rule would have let ${count(deniedCount, 'denied call')} run.`;
    const detail = `${denied.map((subject) => subject.slice(0, 200)).join('\n')}\n\nThis is an estimate from your own history.`;
    return host.confirm(question, detail, 'Save Anyway');
  };

  let previewing = new AbortController();
  panel.on('previewPatterns', async ({ key, patterns, card }) => {
    previewing.abort();
    const { signal } = (previewing = new AbortController());
    const rule = trimmed(patterns);
    const warning = rule.map(widthWarning).find(Boolean);
    const preview = { key, patterns, problem: problemWith(rule, gate.card(card ?? '')), warning };
    panel.update({ preview });
    if (preview.problem !== undefined) return;
    try {
      const found = await estimate(adding(rule), signal);
      if (!signal.aborted) panel.update({ preview: { ...preview, estimate: found } });
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  });

  panel.on('addPattern', async ({ patterns, target }) => {
    const rule = validated(patterns, undefined);
    if (await confirmed(adding(rule))) await addPatterns(policies, rule, target);
  });
  panel.on('removePattern', ({ pattern, form, layer }) =>
    removePattern(policies, entryFrom({ form: form ?? 'pattern', text: pattern }), layer),
  );
  panel.on('useParsed', async ({ id }) => {
    const folder = gate.card(id)?.policy.folder;
    const parsed = (policy: Policy): Policy => ({ ...policy, commandMatching: { value: 'parsed', layer: 'user' } });
    if (await confirmed(parsed)) await useParsed(policies, folder);
  });

  panel.on('allowPatterns', async ({ id, revision, patterns, target }) => {
    const card = gate.card(id);
    if (!card || !cards.shown({ id, revision })?.offer) return;
    const rule = validated(patterns, card);
    if (target !== 'session' && !(await confirmed(adding(rule)))) return;
    if (!(await cards.allow({ id, revision }))) return;
    if (target === 'session')
      gate.grant(
        card.session.id,
        rule.map((pattern) => ({ type: 'command', pattern })),
      );
    else {
      await addPatterns(policies, rule, target, card.policy.folder).catch((cause: unknown) => {
        throw new Error(`The command was allowed and ran, but its pattern was not saved. ${messageOf(cause)}`, {
          cause,
        });
      });
    }
  });
  panel.on('allowHosts', async ({ id, revision, target }) => {
    const card = gate.card(id);
    const hosts = cards.shown({ id, revision })?.offer?.hosts;
    if (!card || !hosts) return;
    const { session, policy } = card;
    if (target !== 'session' && !(await confirmed((each) => withHosts(each, hosts)))) return;
    if (!(await cards.allow({ id, revision }))) return;
    gate.grant(session.id, hostGrants(hosts));
    if (target === 'session') return;
    await addHosts(policies, hosts, target, policy.folder).catch((cause: unknown) => {
      throw new Error(`${hosts.join(', ')} was not saved, and is allowed only for this session. ${messageOf(cause)}`, {
        cause,
      });
    });
    // The grants covered the time until the save. Revoke would now promise what it cannot do.
    for (const { id: held, grant } of session.grants)
      if (grant.type === 'host' && hosts.includes(grant.host)) gate.revoke(session.id, held);
  });
  panel.on('allowGrant', async ({ id, revision, grant }) => {
    const session = gate.card(id)?.session;
    const chosen = cards.shown({ id, revision })?.offer?.grants[grant];
    if (session && chosen && (await cards.allow({ id, revision }))) gate.grant(session.id, [chosen.grant]);
  });

  const showPatterns = (): void => {
    const views = new Map<string, PatternView>();
    for (const policy of policies.resolved.policies) {
      for (const { layer, value } of policy.allowedCommands) {
        for (const entry of value) {
          const { form, text: pattern, why } = fieldsOf(entry);
          const details = { ...(form !== 'pattern' && { form }), ...(why && { why }) };
          views.set(`${layer} ${form} ${pattern}`, { pattern, layer, warning: entryWarning(entry), ...details });
        }
      }
    }
    panel.update({ patterns: [...views.values()] });
  };
  panel.on('ready', showPatterns);
  policies.onChange(showPatterns);
}

function withHosts(policy: Policy, value: readonly string[]): Policy {
  return { ...policy, allowedHosts: [...policy.allowedHosts, { value, layer: 'user' }] };
}

function trimmed(patterns: readonly string[]): string[] {
  return [...new Set(patterns.map((pattern) => pattern.trim()).filter(Boolean))];
}

function validated(patterns: readonly string[], card: Card | undefined): string[] {
  const rule = trimmed(patterns);
  const problem = problemWith(rule, card);
  if (problem !== undefined) throw new Error(problem);
  return rule;
}

function problemWith(rule: readonly string[], card: Card | undefined): string | undefined {
  if (rule.length === 0) return 'Type a pattern, such as npm test.';
  if (!card) return undefined;
  const wide = rule.find(runsAnything);
  if (wide !== undefined) return `“${wide}” can run any program, so a card cannot save it.`;
  const { decision } = decide(card.action, withPatterns(card.policy, rule, 'user'), card.context, card.analysis);
  return decision === 'allow' ? undefined : 'This rule does not cover the command on the card.';
}
