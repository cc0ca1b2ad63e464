// Turns the sources of settings into policies. The window, the hook and the command line differ only in their sources.
import type { Layer, Policy } from '../../policy/policy';
import { applyConsent, idOf, type ConsentAnswer, type Loosening } from '../consent/loosening';
import type { Values } from '../schema/declarations';
import {
  preferenceIn,
  readPreferences,
  type Preference,
  type PreferenceName,
  type Preferences,
} from '../schema/preferences';
import { mergeLayers, type Layers } from './merge';
import { preferenceUnder, underOrganisation, type Organisation } from './organisation';
import { meantByUser } from '../files/sources';
import type { Written } from '../files/written';

/** The keys of the sources that are not workspace files: the editor's two, and Countersign's own file. */
export const USER = 'user';
export const REMOTE = 'remote';
export const HOME = 'home';
export const HOME_NAME = '~/.countersign/settings.json';

/** Only the person writes these, so a change to them needs no consent. */
export const isPersonal = (key: string): boolean => key === USER || key === HOME;

/** One place where settings are written. */
export interface SettingsSource {
  /** What its stored data is filed under: `USER`, `REMOTE`, `HOME` or a file's path. */
  readonly key: string;
  readonly layer: Layer;
  readonly written: Written;
  /** Only an editor can read it, so what that last stored is in force. */
  readonly isStoredCopy?: true;
}

/** What is stored for a source. */
export interface StoredSource {
  /** What was last in force. */
  readonly values: Values;
  readonly answers: readonly ConsentAnswer[];
  /** For a folder: the workspace file that it was last opened with. */
  readonly workspaceFile?: string;
  /** For the user's settings: the editor's own files, so that they are protected without a window too. */
  readonly protectedPaths?: readonly string[];
  readonly preferences?: Preferences;
}

export interface ResolvedSource extends SettingsSource {
  /** The part of it that is in force. */
  readonly values: Values;
  readonly preferences?: Preferences;
  /** The policy that it is part of. For a shared source, that of the first folder. */
  readonly policy: Policy;
  /** The layers below it. */
  readonly base: Layers;
  readonly waiting: readonly Loosening[];
  readonly declined: readonly Loosening[];
  /** For the user's settings: a mistake in them keeps an earlier restriction in force. */
  readonly keepsEarlier?: boolean;
}

export interface Workspace {
  /** The sources that apply to every folder, the user's first. */
  readonly shared: readonly SettingsSource[];
  /** A folder has a source of its own only in a multi-root workspace. */
  readonly folders: readonly { readonly path: string; readonly source?: SettingsSource }[];
  readonly trusted: boolean;
  readonly organisation?: Organisation;
}

export interface Resolved {
  readonly sources: readonly ResolvedSource[];
  /** One for each folder, or one with no folder. */
  readonly policies: readonly [Policy, ...Policy[]];
  /** Not among `sources`, because it needs no consent, and is never stored or written. */
  readonly organisation?: Organisation;
}

type SourceInForce = Omit<ResolvedSource, 'policy'>;

function inForce(
  source: SettingsSource,
  stored: StoredSource | undefined,
  base: Layers,
  trusted: boolean,
): SourceInForce {
  const { written, key, layer } = source;
  const preferences = isPersonal(key) ? readPreferences(written.raw) : undefined;
  const asWritten = { ...source, base, values: written.values, preferences, waiting: [], declined: [] };
  if (!stored) return asWritten;
  const asStored = { ...asWritten, values: stored.values, preferences: stored.preferences };
  if (source.isStoredCopy) return asStored;
  const accepting = (accepted: readonly Loosening[]): ReturnType<typeof applyConsent> =>
    applyConsent({ written: written.values, previous: stored.values, base, accepted });
  if (written.file?.broken) return { ...asStored, values: accepting([]).values };
  if (isPersonal(key)) {
    const { values, changes } = accepting(meantByUser(written, accepting([]).changes));
    return { ...asWritten, values, keepsEarlier: changes.length > 0 };
  }

  const answers = trusted || layer === 'user' ? stored.answers : [];
  const { values, changes } = accepting(answers.filter(({ accepted }) => accepted));
  const answered = new Set(answers.map(idOf));
  const waiting = changes.filter((change) => !answered.has(idOf(change)));
  return { ...asWritten, values, waiting, declined: changes.filter((change) => answered.has(idOf(change))) };
}

export function layersOf(sources: readonly Pick<ResolvedSource, 'key' | 'layer' | 'values'>[]): Layers {
  return sources.map(({ key, values, layer }) => ({ value: values, layer, onlyStricter: key === HOME }));
}

/**
 * Merges each folder's layers into its policy. With `readStored`, a change that loosens the policy counts only if it
 * was accepted. Without it, all that is written counts.
 */
export function resolvePolicies(
  { shared, folders, trusted, organisation }: Workspace,
  readStored?: (key: string) => StoredSource,
): Resolved {
  const common: SourceInForce[] = [];
  const overCommon = (source: SettingsSource): SourceInForce =>
    inForce(source, readStored?.(source.key), layersOf(common), trusted);
  for (const source of shared) common.push(overCommon(source));

  const policyOf = (sources: readonly SourceInForce[], folder: string | undefined): Policy =>
    underOrganisation(mergeLayers(layersOf(sources), folder), organisation);
  const ofFolders: ResolvedSource[] = [];
  const [first = policyOf(common, undefined), ...others] = folders.map(({ path, source }) => {
    const own = source ? [overCommon(source)] : [];
    const policy = policyOf([...common, ...own], path);
    ofFolders.push(...own.map((each) => ({ ...each, policy })));
    return policy;
  });
  return {
    sources: [...common.map((each) => ({ ...each, policy: first })), ...ofFolders],
    policies: [first, ...others],
    organisation,
  };
}

export function preferenceOf<N extends PreferenceName>({ sources, organisation }: Resolved, name: N): Preference<N> {
  return preferenceUnder(organisation, name, preferenceIn(sources, name));
}

/** The organisation's file in the shape of the other sources, for showing it. */
export function organisationSource({ organisation, policies: [policy] }: Resolved): ResolvedSource[] {
  return organisation ? [{ ...organisation, policy, base: [], waiting: [], declined: [] }] : [];
}

/** The sources that make one folder's policy. */
export function sourcesOf({ sources }: Resolved, folder: string | undefined): ResolvedSource[] {
  return sources.filter(({ layer, policy }) => layer !== 'folder' || policy.folder === folder);
}
