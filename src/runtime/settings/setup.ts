// Set Up Policy, for every front end: propose, work out what a choice would do, and save it.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { name as packageName, publisher } from '../../../package.json';
import { groupBy } from '../../common/collections';
import { messageOf } from '../../common/errors';
import { count } from '../../common/text';
import { countAsked, latestCalls } from '../../history/asked';
import { changedPolicies, remembered } from '../../history/calls';
import { logFolder } from '../../history/segments';
import type { Policy } from '../../policy/policy';
import type { SettingsRewrite } from '../../settings/files/disk';
import { withRecommendation } from '../../settings/files/rewrite';
import { isWorkspaceFile } from '../../settings/files/written';
import { mergeLayers } from '../../settings/layers/merge';
import { underOrganisation } from '../../settings/layers/organisation';
import { layersOf, sourcesOf, type ResolvedSource } from '../../settings/layers/resolve';
import { isSingle, SECTION, SETTING_NAMES, type Values } from '../../settings/schema/declarations';
import {
  combine,
  includes,
  propose,
  type Proposal,
  type ProposedValues,
  type SetupInput,
} from '../../settings/setup/proposal';
import type { StartingPoint } from '../../settings/setup/starting-points';
import type { Estimate } from '../../views/panel';
import type { Runtime } from '../runtime';
import { addValues, sourceFor } from './save';
import type { PolicyService } from './service';

export const NOTHING_TO_ADD = 'There is nothing to add to your policy.';

export interface Setup extends Proposal, Pick<SetupInput, 'target' | 'folder'> {
  /** Where it is saved, as that was when the proposal was made. */
  readonly source: ResolvedSource;
  /** For the team: the file that lists the recommended extensions. */
  readonly recommendations?: string;
  /** Why this machine cannot run the sandbox. */
  readonly noSandbox?: string;
}

/** A sentence, and the lines listed under it. */
export interface Note {
  readonly text: string;
  readonly items?: readonly string[];
}

/** What saving some of the suggestions would do. */
export interface Draft {
  readonly values: Values;
  readonly estimate: Estimate;
  readonly notes: readonly Note[];
  /** The file has all the values, and they only wait for consent. */
  readonly onlyAccepts: boolean;
}

function recommendationsFile({ resolved }: PolicyService, folder: string): string {
  const files = resolved.sources.flatMap(({ written }) => written.file?.path ?? []);
  return files.find(isWorkspaceFile) ?? join(folder, '.vscode', 'extensions.json');
}

export async function proposeSetup(
  { host, policies, sandbox }: Runtime,
  { target, folder, autoApprove }: Pick<SetupInput, 'target' | 'folder' | 'autoApprove'>,
): Promise<Setup> {
  const canConfine = await sandbox.works();
  const source = sourceFor(policies, target, folder);
  // An untrusted folder has no say in what is proposed.
  const { trusted } = policies.workspace;
  const proposal = propose({
    target,
    folder: trusted ? folder : undefined,
    present: source.values,
    policy: policies.at(folder),
    autoApprove: trusted ? autoApprove : { ...autoApprove, workspace: undefined },
    claudeHome: process.env.CLAUDE_CONFIG_DIR ?? join(host.home, '.claude'),
    canConfine,
  });
  const recommendations = target === 'workspace' && folder ? recommendationsFile(policies, folder) : undefined;
  const { problem } = sandbox;
  const noSandbox = problem && [problem.message, problem.fix].filter(Boolean).join(' ');
  return { ...proposal, target, folder, source, recommendations, noSandbox };
}

/** Gives each folder's policy as it would be with these values added to a source. */
function ifAdded({ resolved }: PolicyService, source: ResolvedSource, values: Values): (policy: Policy) => Policy {
  return ({ folder }) => {
    const sources = sourcesOf(resolved, folder).map((each) =>
      each.key === source.key ? { ...each, values: combine([each.values, values]) } : each,
    );
    return underOrganisation(mergeLayers(layersOf(sources), folder), resolved.organisation);
  };
}

const valuesOf = (chosen: readonly ProposedValues[]): Values => combine(chosen.map(({ values }) => values));

/** The starting points. Where there is a history, `asked` says what each would have asked. */
export async function compareStarts(
  { policies, sandbox }: Runtime,
  { starts, source }: Setup,
): Promise<(StartingPoint & { asked?: string })[]> {
  const folders = policies.resolved.policies.map(({ folder }) => folder);
  const calls = await latestCalls(logFolder(policies.stateFolder), folders);
  if (calls.length === 0) return [...starts];
  const context = { ...policies.context(), cannotConfine: sandbox.problem?.message };
  const now = { policyOf: remembered((folder: string | undefined) => policies.at(folder)), context };
  return Promise.all(
    starts.map(async (start) => {
      const asked = await countAsked(calls, changedPolicies(now, ifAdded(policies, source, valuesOf(start.chosen))));
      return { ...start, asked: `would have asked about ${asked} of your last ${count(calls.length, 'call')}` };
    }),
  );
}

/** All that the person can tick, going on from what is chosen. */
export function choicesFrom({ suggestions }: Setup, chosen: readonly ProposedValues[]): ProposedValues[] {
  return [...new Set([...chosen.filter((each) => !suggestions.includes(each)), ...suggestions])];
}

/** Undefined if the history shows no difference. */
export function describeEstimate({ cardsSaved, deniedCount }: Estimate): string | undefined {
  if (cardsSaved + deniedCount === 0) return undefined;
  const denied = deniedCount > 0 ? `, and let ${count(deniedCount, 'call')} run that you denied` : '';
  return `Estimate from your history: it would have saved ${count(cardsSaved, 'card')}${denied}.`;
}

const listing = (text: string, items: readonly string[]): Note[] => (items.length > 0 ? [{ text, items }] : []);

/** What the choice means that neither its name nor the diff shows. */
function warnings(
  { noSandbox, suggestions, target }: Setup,
  chosen: readonly ProposedValues[],
  before: Policy,
  after: Policy,
): Note[] {
  const allows = ({ allowedCommands }: Policy): boolean => allowedCommands.some(({ value }) => value.length > 0);
  const notes = chosen.flatMap(({ label, caution }) => (caution ? `Caution for ${label}: ${caution}` : []));
  if (noSandbox && after.approvalMode.value === 'autoEdits' && allows(after)) {
    notes.push(`Tests and builds will run an agent's edits with your rights, since there is no sandbox. ${noSandbox}`);
  }
  const left = valuesOf(suggestions.filter((each) => each.start === 'ask' && !chosen.includes(each)));
  if (after.sandbox.value && !noSandbox && (left.deniedCommands ?? left.askCommands)) {
    const advice = target === 'user' ? '' : ' To keep your own, also set up a policy for yourself.';
    notes.push(`An agent's own rules do not see a command in the sandbox, so those left out may not stop it.${advice}`);
  }
  const hasPermissions =
    allows(before) ||
    before.allowedHosts.some(({ value }) => value.length > 0) ||
    before.toolPermissions.some(({ value }) => Object.values(value).includes('allow'));
  if (hasPermissions && after.approvalMode.value === 'ask')
    notes.push('The commands, hosts and tools that you already allow stay allowed.');
  return notes.map((text) => ({ text }));
}

/** What is not in the policy, and why. */
function omissions({ suggestions, notCarried, skipped }: Setup, chosen: readonly ProposedValues[]): Note[] {
  // Another suggestion may add the same.
  const added = combine(chosen.map(({ values }) => values));
  const isMissing = ({ values }: { values?: Values }): boolean => !values || !includes(added, values);
  const left = suggestions.filter((each) => !chosen.includes(each) && isMissing(each));
  return [
    ...listing(
      'Left out, unless you choose them:',
      left.flatMap(({ label, caution }) => (caution ? `${label} — ${caution}` : [])),
    ),
    ...[...groupBy(notCarried.filter(isMissing), ({ origin }) => origin)].map(([origin, rules]) => ({
      text: `Not carried over from ${origin}:`,
      items: rules.map(({ text, why }) => `${text} — ${why}`),
    })),
    ...listing('Not read:', skipped),
  ];
}

/** It changes nothing, so a front end can compare several choices. */
export async function draftSetup(runtime: Runtime, setup: Setup, chosen: readonly ProposedValues[]): Promise<Draft> {
  const values = valuesOf(chosen);
  const change = ifAdded(runtime.policies, setup.source, values);
  const estimate = await runtime.estimate(change);
  const estimated = describeEstimate(estimate);
  const before = runtime.policies.at(setup.folder);
  const written = combine([setup.source.written.values]);
  // The diff cannot show these.
  const accepted = chosen.filter((each) => isDeepStrictEqual(combine([written, each.values]), written));
  const notes = [
    ...(estimated ? [{ text: estimated, items: estimate.denied }] : []),
    ...listing(
      'The file already has these, and saving accepts them:',
      accepted.map(({ label }) => label),
    ),
    ...warnings(setup, chosen, before, change(before)),
    ...omissions(setup, chosen),
  ];
  return { values, estimate, notes, onlyAccepts: accepted.length === chosen.length };
}

/** What to say after `saveSetup`. `place` names the settings. */
export function describeSaved({ target }: Setup, draft: Draft, place: string, problems: readonly string[]): string {
  const inForce = problems.length === 0 ? ' and in force' : '';
  if (draft.onlyAccepts) return `The policy in ${place} is accepted${inForce}.`;
  return `The policy is saved in ${place}${inForce}.${target === 'user' ? '' : ' Commit it to share it.'}`;
}

export const recommend: SettingsRewrite = (path, text) => withRecommendation(path, text, `${publisher}.${packageName}`);

/** Entries are added to whatever a list holds by now. A value that would be replaced must be the one that was shown. */
function throwIfReplacedUnseen(shown: ResolvedSource, now: ResolvedSource, values: Values): void {
  const changed = SETTING_NAMES.filter((name) => name in values && (isSingle(name) || name === 'toolPermissions')).find(
    (name) => ![shown.written.raw[name], values[name]].some((each) => isDeepStrictEqual(each, now.written.raw[name])),
  );
  if (changed) throw new Error(`Nothing was saved, because ${SECTION}.${changed} has changed since the proposal.`);
}

/** A sentence for each single value that was saved, and that another layer overrules. */
function overruled({ host, resolved }: PolicyService, { source, folder }: Setup, values: Values): string[] {
  const sources = sourcesOf(resolved, folder);
  const policy = underOrganisation(mergeLayers(layersOf(sources), folder), resolved.organisation);
  return SETTING_NAMES.filter(isSingle).flatMap((name) => {
    const { value, layer } = policy[name];
    if (!(name in values) || values[name] === value) return [];
    if (layer === 'organisation')
      return `${SECTION}.${name} stays ${JSON.stringify(value)}, as in your organisation's policy.`;
    const winner = sources.findLast((each) => each.key !== source.key && each.values[name] === value);
    if (!winner) return `${SECTION}.${name} is not in force.`;
    return `${SECTION}.${name} stays ${JSON.stringify(value)}, as in the settings of ${host.settings.nameOf(winner)}.`;
  });
}

/** Rejects if the policy was not saved. Otherwise resolves to a sentence for each part that did not take effect. */
export async function saveSetup(
  { policies }: Runtime,
  setup: Setup,
  { values }: Draft,
  rewriteFile: (path: string, rewrite: SettingsRewrite) => unknown,
): Promise<string[]> {
  const source = sourceFor(policies, setup.target, setup.folder);
  throwIfReplacedUnseen(setup.source, source, values);
  await addValues(policies, source, values);
  const problems = overruled(policies, setup, values);
  const unstored = policies.consentStore.unwritable.get(source.key);
  if (unstored && setup.target === 'workspace') problems.push(`Your consent to it could not be stored: ${unstored}`);
  try {
    if (setup.recommendations) await rewriteFile(setup.recommendations, recommend);
  } catch (error) {
    problems.push(`Countersign was not added to the recommended extensions: ${messageOf(error)}`);
  }
  return problems;
}
