// Saves rules to settings files. What the person saves needs no consent card, and applies once the promise resolves.
import pLimit from 'p-limit';
import { additionOf, type AllowRule } from '../../policy/allow-rule';
import { type CommandEntry, isSameEntry } from '../../policy/patterns/entry';
import type { Layer } from '../../policy/policy';
import { changesIn } from '../../settings/consent/loosening';
import type { Values } from '../../settings/schema/declarations';
import type { SettingsRewrite } from '../../settings/files/disk';
import { isPersonal, sourcesOf, type ResolvedSource } from '../../settings/layers/resolve';
import { settingEntryOf } from '../../settings/schema/entries';
import { readValues } from '../../settings/schema/values';
import type { PolicyService } from './service';

export type SettingsTarget = 'user' | 'workspace';

/** One save at a time, so that each starts from what the last one wrote. */
const oneAtATime = pLimit(1);

/** `folder` chooses whose file a rule for the team goes to. */
export function addRule(
  policies: PolicyService,
  rule: AllowRule,
  target: SettingsTarget,
  folder?: string,
): Promise<void> {
  const { setting, value } = additionOf(rule, target);
  return oneAtATime(() => addValues(policies, sourceFor(policies, target, folder), { [setting]: value }));
}

/** Where to save. For the team, a folder's own file comes before the workspace's, since it is in the repository. */
export function sourceFor(policies: PolicyService, target: SettingsTarget, folder?: string): ResolvedSource {
  policies.refresh();
  const { workspace, resolved } = policies;
  if (target === 'workspace' && !workspace.trusted)
    throw new Error('Trust this workspace to save a rule for the team.');
  const path = folder && policies.at(folder).folder;
  const sources = sourcesOf(resolved, path);
  const source =
    target === 'user'
      ? sources.find(({ key, isStoredCopy }) => isPersonal(key) && !isStoredCopy)
      : sources.findLast(({ layer }) => layer !== 'user');
  if (!source) throw new Error('Open a folder to save a rule for the team.');
  return source;
}

/** Adds values and records them as accepted. Other changes in the file still wait for consent. */
export async function addValues(policies: PolicyService, source: ResolvedSource, given: Values): Promise<void> {
  const { values: additions, problems } = readValues(given);
  if (problems[0]) throw new Error(problems[0].message);
  const { withValues } = await import('../../settings/files/rewrite');
  await rewriteSource(policies, source, (path, text) => {
    const after = withValues(path, text, additions);
    if (!isPersonal(source.key))
      policies.consentStore.answer(source.key, changesIn(additions, source.values, source.base), true);
    return after;
  });
}

export const removePattern = (policies: PolicyService, pattern: CommandEntry, layer: Layer): Promise<void> =>
  oneAtATime(async () => {
    const { withoutPattern } = await import('../../settings/files/rewrite');
    policies.refresh();
    for (const source of policies.resolved.sources) {
      if (source.layer !== layer || !source.values.allowedCommands?.some((entry) => isSameEntry(entry, pattern)))
        continue;
      await rewriteSource(policies, source, (path, text) => withoutPattern(path, text, pattern));
      // If a later commit adds the pattern again, it needs consent again.
      if (!isPersonal(source.key))
        policies.consentStore.forget(source.key, [
          { setting: 'allowedCommands', type: 'add', ...settingEntryOf(pattern) },
        ]);
    }
  });

/** Turns on parsed matching, in the layer where that takes effect. */
export const useParsed = (policies: PolicyService, folder?: string): Promise<void> =>
  oneAtATime(async () => {
    const user = sourceFor(policies, 'user');
    const policy = policies.at(folder);
    const { layer } = policy.commandMatching;
    const settingSource = policies.resolved.sources.findLast(
      (each) => each.layer === layer && 'commandMatching' in each.values,
    );
    const source = layer === 'folder' ? sourceFor(policies, 'workspace', policy.folder) : (settingSource ?? user);
    if (source.layer !== 'user' && !policies.workspace.trusted)
      throw new Error('Trust this workspace to change its policy.');
    await addValues(policies, source, { commandMatching: 'parsed' });
  });

async function rewriteSource(policies: PolicyService, source: ResolvedSource, rewrite: SettingsRewrite): Promise<void> {
  await policies.host.settings.rewrite(source, (path, text) => {
    const after = rewrite(path, text);
    policies.writing.fire({ path, text: after });
    return after;
  });
  policies.refresh();
  await policies.consentStore.saved();
}
