// Set Up Policy, for every front end: propose, work out what a choice would do, and save it.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { name as packageName, publisher } from '../../../package.json';
import { messageOf } from '../../common/errors';
import { count } from '../../common/text';
import type { Policy } from '../../policy/policy';
import type { SettingsRewrite } from '../../settings/files/disk';
import { withRecommendation } from '../../settings/files/rewrite';
import { isWorkspaceFile } from '../../settings/files/written';
import { mergeLayers } from '../../settings/layers/merge';
import { layersOf, sourcesOf, type ResolvedSource } from '../../settings/layers/resolve';
import { isSingle, SECTION, SETTING_NAMES, type Values } from '../../settings/schema/declarations';
import { combine, propose, type Proposal, type ProposedValues, type SetupInput } from '../../settings/setup/proposal';
import type { Estimate } from '../../views/panel';
import type { Runtime } from '../runtime';
import { addValues, sourceFor } from './save';
import type { PolicyService } from './service';

export const NOTHING_TO_PROPOSE = 'Your policy already has all that Countersign would propose.';

export interface Setup extends Proposal, Pick<SetupInput, 'target' | 'folder'> {
  /** Where it is saved, as that was when the proposal was made. */
  readonly source: ResolvedSource;
  /** For the team: the file that lists the recommended extensions. */
  readonly recommendations?: string;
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
    autoApprove: trusted ? autoApprove : { ...autoApprove, workspace: undefined },
    claudeHome: process.env.CLAUDE_CONFIG_DIR ?? join(host.home, '.claude'),
    canConfine,
  });
  const recommendations = target === 'workspace' && folder ? recommendationsFile(policies, folder) : undefined;
  return { ...proposal, target, folder, source, recommendations };
}

/** Gives each folder's policy as it would be with these values added to a source. */
function ifAdded({ resolved }: PolicyService, source: ResolvedSource, values: Values): (policy: Policy) => Policy {
  return ({ folder }) => {
    const sources = sourcesOf(resolved, folder).map((each) =>
      each.key === source.key ? { ...each, values: combine([each.values, values]) } : each,
    );
    return mergeLayers(layersOf(sources), folder);
  };
}

export function describeEstimate({ entries, cardsSaved, deniedCount }: Estimate): string {
  if (entries === 0) return 'There is no history yet to estimate its effect from.';
  const denied = deniedCount > 0 ? `, and let ${count(deniedCount, 'call')} run that you denied` : '';
  return `Estimate from your history: it would have saved ${count(cardsSaved, 'card')}${denied}.`;
}

/** What the diff cannot show, since the file has it already. */
function acceptedNotes({ source }: Setup, chosen: readonly ProposedValues[]): Note[] {
  const written = combine([source.written.values]);
  const items = chosen.filter(({ values }) => isDeepStrictEqual(combine([written, values]), written));
  const text = 'The file already has these, and saving accepts them:';
  return items.length > 0 ? [{ text, items: items.map(({ label }) => label) }] : [];
}

/** It changes nothing, so a front end can compare several choices. */
export async function draftSetup(runtime: Runtime, setup: Setup, chosen: readonly ProposedValues[]): Promise<Draft> {
  const values = combine(chosen.map((each) => each.values));
  const estimate = await runtime.estimate(ifAdded(runtime.policies, setup.source, values));
  const origins = [...new Set(setup.notCarried.map(({ origin }) => origin))];
  const notes = [
    { text: describeEstimate(estimate), items: estimate.denied },
    ...acceptedNotes(setup, chosen),
    ...chosen.flatMap(({ label, caution }) => (caution ? { text: `Caution for ${label}: ${caution}` } : [])),
    ...origins.map((origin) => ({
      text: `Not carried over from ${origin}:`,
      items: setup.notCarried.filter((each) => each.origin === origin).map(({ text, why }) => `${text} — ${why}`),
    })),
  ];
  return { values, estimate, notes };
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
  const policy = mergeLayers(layersOf(sources), folder);
  return SETTING_NAMES.filter(isSingle).flatMap((name) => {
    const { value } = policy[name];
    if (!(name in values) || values[name] === value) return [];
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
