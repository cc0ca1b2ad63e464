import { count } from '../common/text';
import { messageOf } from '../common/errors';
import type { Gate } from '../gate/gate';
import type { Card } from '../gate/pending-call';
import { grantsOf, withRule, type AllowRule } from '../policy/allow-rule';
import { decide } from '../policy/decide';
import { entryFrom, fieldsOf } from '../policy/patterns/entry';
import { entryWarning } from '../policy/patterns/entry-width';
import { withPatterns } from '../policy/patterns/offer';
import type { Policy } from '../policy/policy';
import { runsAnything, widthWarning } from '../policy/patterns/width';
import type { PatternView } from '../views/panel';
import type { CardService } from './cards/service';
import type { Services } from './services';
import { addRule, removePattern, useParsed, type SettingsTarget } from './settings/save';

/** Handles the Allowed Commands section, its suggestions, and the answers on a card that also allow later calls. */
export function registerPatterns(services: Services, gate: Gate, cards: CardService): void {
  const { host, panel, policies, estimate } = services;

  const adding =
    (rule: AllowRule) =>
    (policy: Policy): Policy =>
      withRule(policy, rule);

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
      const found = await estimate(adding({ kind: 'command', names: rule }), signal);
      if (!signal.aborted) panel.update({ preview: { ...preview, estimate: found } });
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  });

  const save = async (rule: AllowRule, target: SettingsTarget): Promise<void> => {
    if (await confirmed(adding(rule))) await addRule(policies, rule, target, rule.root);
  };
  panel.on('addPattern', ({ patterns, target }) => save(validated(patterns, undefined), target));
  panel.on('addSuggestion', async ({ id, target }) => {
    const suggestion = panel.state.suggestions.find((each) => each.id === id);
    if (suggestion) await save(suggestion.rule, target);
  });
  panel.on('removePattern', ({ pattern, form, layer }) =>
    removePattern(policies, entryFrom({ form: form ?? 'pattern', text: pattern }), layer),
  );
  panel.on('useParsed', async ({ id }) => {
    const folder = gate.card(id)?.policy.folder;
    const parsed = (policy: Policy): Policy => ({ ...policy, commandMatching: { value: 'parsed', layer: 'user' } });
    if (await confirmed(parsed)) await useParsed(policies, folder);
  });

  const allowWith = async (card: Card, rule: AllowRule, target: SettingsTarget | 'session'): Promise<void> => {
    const { id, revision, session, policy } = card;
    if (target !== 'session' && !(await confirmed(adding(rule)))) return;
    if (!(await cards.allow({ id, revision }))) return;
    const held = new Set(session.grants);
    gate.grant(session.id, grantsOf(rule));
    if (target === 'session') return;
    const added = session.grants.filter((grant) => !held.has(grant));
    await addRule(policies, rule, target, policy.folder).catch((cause: unknown) => {
      const what = 'The call was allowed, but its rule was not saved, and holds only for this session.';
      throw new Error(`${what} ${messageOf(cause)}`, { cause });
    });
    // The grants covered the time until the save. Revoke would now promise what it cannot do.
    for (const grant of added) gate.revoke(session.id, grant.id);
  };
  panel.on('allowPatterns', async ({ id, revision, patterns, target }) => {
    const card = cards.shown({ id, revision })?.offer && gate.card(id);
    if (card) await allowWith(card, validated(patterns, card), target);
  });
  panel.on('allowChoice', async ({ id, revision, choice, target }) => {
    const chosen = cards.shown({ id, revision })?.offer?.find((each) => each.id === choice);
    const card = gate.card(id);
    if (card && chosen && (chosen.lasts || target === 'session')) await allowWith(card, chosen.rule, target);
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

function trimmed(patterns: readonly string[]): string[] {
  return [...new Set(patterns.map((pattern) => pattern.trim()).filter(Boolean))];
}

function validated(patterns: readonly string[], card: Card | undefined): AllowRule {
  const names = trimmed(patterns);
  const problem = problemWith(names, card);
  if (problem !== undefined) throw new Error(problem);
  return { kind: 'command', names };
}

function problemWith(rule: readonly string[], card: Card | undefined): string | undefined {
  if (rule.length === 0) return 'Type a pattern, such as npm test.';
  if (!card) return undefined;
  const wide = rule.find(runsAnything);
  if (wide !== undefined) return `“${wide}” can run any program, so a card cannot save it.`;
  const { decision } = decide(card.action, withPatterns(card.policy, rule, 'user'), card.context, card.analysis);
  return decision === 'allow' ? undefined : 'This rule does not cover the command on the card.';
}
