import type { Layer, Policy } from '../../policy/policy';
import { idOf, type ConsentAnswer, type Loosening } from '../consent/loosening';
import { settle } from '../consent/consent';
import type { Values } from '../schema/declarations';
import { mergeLayers, type Layers } from './merge';
import { meantByUser } from '../files/user';
import type { Written } from '../files/written';

/** The keys of the two sources that are no file of a workspace. */
export const USER = 'user';
export const REMOTE = 'remote';

/** One place where settings are written. */
export interface SettingsSource {
  /** What it is remembered by: `USER`, `REMOTE` or a file's path. */
  readonly key: string;
  readonly layer: Layer;
  readonly written: Written;
}

/** What is remembered of a source. */
export interface StoredSource {
  /** What was last in force. */
  readonly values: Values;
  readonly answers: readonly ConsentAnswer[];
  /** For a folder: the workspace file that it was last opened with. */
  readonly workspaceFile?: string;
}

export interface ResolvedSource extends SettingsSource {
  /** What of it is in force. */
  readonly values: Values;
  readonly base: Layers;
  readonly waiting: readonly Loosening[];
  readonly declined: readonly Loosening[];
  /** For the user's settings: a mistake in them keeps an earlier restriction in force. */
  readonly keepsEarlier?: boolean;
}

export interface Workspace {
  /** The sources that hold for every folder, the user's first. */
  readonly shared: readonly SettingsSource[];
  /** A folder has a source of its own only in a multi-root workspace. */
  readonly folders: readonly { readonly path: string; readonly source?: SettingsSource }[];
  readonly trusted: boolean;
}

export interface Resolved {
  readonly sources: readonly ResolvedSource[];
  /** One for each folder, or one with no folder. */
  readonly policies: readonly [Policy, ...Policy[]];
}

function settleSource(source: SettingsSource, memory: StoredSource, base: Layers, trusted: boolean): ResolvedSource {
  const { written, key, layer } = source;
  const given = (accepted: readonly Loosening[]): ReturnType<typeof settle> =>
    settle({ written: written.values, held: memory.values, base, accepted });
  const unasked = (values: Values): ResolvedSource => ({ ...source, base, values, waiting: [], declined: [] });
  if (written.file?.broken) return unasked(given([]).values);
  if (key === USER) {
    const { values, changes } = given(meantByUser(written, given([]).changes));
    return { ...unasked(values), keepsEarlier: changes.length > 0 };
  }

  const answers = trusted || layer === 'user' ? memory.answers : [];
  const { values, changes } = given(answers.filter(({ accepted }) => accepted));
  const answered = new Set(answers.map(idOf));
  return {
    ...unasked(values),
    waiting: changes.filter((change) => !answered.has(idOf(change))),
    declined: changes.filter((change) => answered.has(idOf(change))),
  };
}

function layersOf(sources: readonly ResolvedSource[]): Layers {
  return sources.map(({ values, layer }) => ({ value: values, layer }));
}

/** The policies in force, with only what is stricter or accepted. */
export function resolveLayers(
  { shared, folders, trusted }: Workspace,
  recall: (key: string) => StoredSource,
): Resolved {
  const sources: ResolvedSource[] = [];
  for (const source of shared) sources.push(settleSource(source, recall(source.key), layersOf(sources), trusted));
  const base = layersOf(sources);
  const [first = mergeLayers(base, undefined), ...others] = folders.map(({ path, source }) => {
    const own = source ? [settleSource(source, recall(source.key), base, trusted)] : [];
    sources.push(...own);
    return mergeLayers([...base, ...layersOf(own)], path);
  });
  return { sources, policies: [first, ...others] };
}

/** The sources that make one folder's policy. */
export function sourcesOf({ folders }: Workspace, { sources }: Resolved, folder: string | undefined): ResolvedSource[] {
  const own = folders.find(({ path }) => path === folder)?.source;
  return sources.filter(({ key, layer }) => layer !== 'folder' || key === own?.key);
}
