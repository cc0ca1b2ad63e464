import { count } from '../common/text';
import type { Runtime } from '../runtime/runtime';
import { answerChanges, openConsents, type OpenConsent } from '../runtime/settings/consents';
import { SECTION } from '../settings/schema/declarations';
import { estimateText, SENTENCES } from '../views/wording';
import { parseOptions } from './options';
import { escapedJson, print, warn } from './output';
import { askOne, hasTerminal } from './prompt';
import { currentProject, withRuntime } from './runtime';
import { throwIfBroken } from './settings';
import { say, sayList } from './text';

export const usage = `countersign accept [--yes [--again]] [--json]

Shows what the project's settings would loosen in your policy, and asks. You
can answer each change by itself, and again for those that you declined before.
The editor shares the answers.

  --yes    accept what is waiting, without asking
  --again  with --yes, also accept what you declined before
  --json   print the changes as one JSON object; it accepts only with --yes

Exit status: 0 if accepted or nothing waits, 1 if declined or partly failed,
2 for wrong usage, a broken settings file, or no terminal and no --yes.`;

const OPTIONS = { yes: { type: 'boolean' }, again: { type: 'boolean' }, json: { type: 'boolean' } } as const;

type Change = OpenConsent['changes'][number];
/** Whether each change that has an answer is accepted, by its id. */
type Answers = Map<string, boolean>;

function showChange({ text, setting, warning, declined }: Change): void {
  say(`${text} (${SECTION}.${setting})`, '  - ');
  if (warning) say(warning, '    ! ', 'yellow');
  if (declined) say('You declined this before.', '    ');
}

function show({ source, changes, estimate }: OpenConsent): void {
  say(`The settings of ${source} would loosen your policy`, '', 'bold');
  say(SENTENCES.consent);
  changes.forEach(showChange);
  const { start, saved, end, denied } = estimateText(estimate);
  say(estimate.entries === 0 ? SENTENCES.emptyHistory : start + saved + end);
  if (estimate.deniedCount > 0) sayList(denied, estimate.denied, 'yellow');
  print('');
}

/** Ending the questions early, as with Ctrl+C, drops the answers so far. */
async function ask(changes: readonly Change[]): Promise<Answers> {
  const each = changes.length > 1 ? (['each separately'] as const) : [];
  const question = changes.length > 1 ? `Accept all ${changes.length}?` : 'Accept?';
  const answer = await askOne(question, ['yes', 'no, keep mine', ...each, 'later'], 'later');
  if (answer === undefined || answer === 'later') return new Map();
  if (answer !== 'each separately') return new Map(changes.map(({ id }) => [id, answer === 'yes']));
  const answers: Answers = new Map();
  for (const change of changes) {
    showChange(change);
    const own = await askOne('Accept?', ['yes', 'no, keep mine', 'later'], 'later');
    if (own === undefined) return new Map();
    if (own !== 'later') answers.set(change.id, own === 'yes');
  }
  return answers;
}

/** Resolves to the answers that were recorded: a change that has left the file meanwhile gets none. */
async function record({ policies }: Runtime, answers: Answers): Promise<Answers> {
  policies.refresh();
  const recorded = [true, false].flatMap((accept) => {
    const ids = [...answers.keys()].filter((id) => answers.get(id) === accept);
    return answerChanges(policies, ids, accept, { again: true }).map((id) => [id, accept] as const);
  });
  await policies.consentStore.saved();
  return new Map(recorded);
}

function report({ policies }: Runtime, shown: readonly Change[], answers: Answers, recorded: Answers): void {
  const accepted = [...recorded.values()].filter(Boolean).length;
  const [declined, gone] = [recorded.size - accepted, answers.size - recorded.size];
  if (accepted > 0) say(`Accepted ${count(accepted, 'change')}.`);
  if (declined > 0) say(`Declined ${count(declined, 'change')}. Run this again to reconsider.`);
  if (recorded.size === 0) say('Nothing was changed.');
  if (gone > 0) say(`No longer in the settings, or answered elsewhere: ${count(gone, 'change')}.`);
  const { length } = policies.resolved.sources.flatMap(({ waiting }) => waiting);
  if (length > 0) say(`Still waiting: ${count(length, 'change')}. Run this again to see what waits.`);
  if (shown.some(({ id, declined }) => declined && !answers.has(id))) say('What you declined before stays declined.');
}

function asJson(consents: readonly OpenConsent[], recorded: Answers): string {
  const sources = consents.map(({ changes, ...source }) => ({
    ...source,
    changes: changes.map(({ id, declined, ...change }) => ({
      ...change,
      status: recorded.get(id) ? 'accepted' : declined ? 'declined' : 'waiting',
    })),
  }));
  return escapedJson({ sources });
}

function throwIfUnreadable({ policies: { resolved, consentStore } }: Runtime): void {
  resolved.sources.filter(({ layer }) => layer !== 'user').forEach(throwIfBroken);
  const [cause] = consentStore.unreadable.values();
  if (cause) throw new Error(`Your answers cannot be read: ${cause} Move it away to answer afresh.`);
}

export function run(args: string[]): Promise<number> {
  const { yes, again, json } = parseOptions({ args, options: OPTIONS }).values;
  if (again && !yes) throw new Error('--again goes with --yes. Without both, you are asked about every change.');
  return withRuntime(currentProject(), async (runtime) => {
    throwIfUnreadable(runtime);
    for (const { message } of runtime.panel.state.policyWarnings) warn(message);
    const consents = await openConsents(runtime);
    const shown = consents.flatMap(({ changes }) => changes);
    const asks = !yes && !json && hasTerminal();
    const offered = shown.filter(({ declined }) => !declined || asks || again);
    if (!json) consents.forEach(show);
    if (json ? !yes : offered.length === 0) {
      if (json) print(asJson(consents, new Map()));
      else say(`Nothing is waiting for your consent.${shown.length > 0 ? ' --yes --again accepts the above.' : ''}`);
      return 0;
    }

    const answers: Answers = yes ? new Map(offered.map(({ id }) => [id, true])) : await ask(offered);
    const recorded = await record(runtime, answers);
    const [unsaved] = runtime.policies.consentStore.unwritable.values();
    if (json) print(asJson(consents, unsaved ? new Map<string, boolean>() : recorded));
    if (unsaved) warn(`Your answers could not be saved: ${unsaved}`);
    else if (!json) report(runtime, shown, answers, recorded);
    return !unsaved && offered.every(({ id }) => recorded.get(id)) ? 0 : 1;
  });
}
