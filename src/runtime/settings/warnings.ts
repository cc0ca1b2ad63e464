import { SECTION } from '../../settings/schema/declarations';
import { organisationSource, type ResolvedSource } from '../../settings/layers/resolve';
import { lineOf, nodeAt } from '../../settings/files/written';
import type { Warning } from '../../views/panel';
import type { Services } from '../services';
import type { PolicyService } from './service';

interface FixableWarning extends Warning {
  readonly applyFix?: () => unknown;
}

/** The panel shows this many for each file. The Problems view has them all. */
const MAX_PROBLEMS = 3;

function settingsWarnings({ host }: PolicyService, source: ResolvedSource): FixableWarning[] {
  const { key, written, values } = source;
  const { file, problems, problemsIn = file } = written;
  const where = (line: number): string => `Line ${line} of ${host.shortPath(file?.path ?? '')}`;
  if (file?.broken) {
    const { offset, line, message } = file.broken;
    // Says nothing about a broken file that never had Countersign settings.
    if (file.text && !file.text.includes(SECTION) && Object.keys(values).length === 0) return [];
    return [
      {
        id: `policy:broken:${key}`,
        message: `${where(line)} is broken: ${message}. Until it is fixed the file permits nothing, and its last restrictions still apply.`,
        fix: 'Show the line',
        applyFix: () => host.settings.show(source, offset),
      },
    ];
  }
  const kept = source.keepsEarlier ? ' Until it is fixed, your earlier restrictions still apply.' : '';
  return problems.slice(0, MAX_PROBLEMS).map(({ path, message, node }) => ({
    id: `policy:value:${key}:${JSON.stringify([path, node?.offset])}`,
    message: `${file ? where(lineOf(file, path, node)) : `In the settings of ${host.settings.nameOf(source)}`}: ${message}${kept}`,
    fix: 'Show the line',
    applyFix: () =>
      host.settings.show(source, (problemsIn && (node ?? nodeAt(problemsIn, path))?.offset) ?? String(path[0])),
  }));
}

function storeWarnings({ host, consentStore }: PolicyService, source: ResolvedSource): FixableWarning[] {
  const { key } = source;
  const id = `policy:store:${key}`;
  const [unreadable, unwritable] = [consentStore.unreadable.get(key), consentStore.unwritable.get(key)];
  const what = `The policy and your answers for ${host.settings.nameOf(source)}`;
  if (unreadable) {
    const message = `${what} cannot be read or saved: ${unreadable}`;
    return [{ id, message, fix: 'Set the file aside', applyFix: () => consentStore.setAside(key) }];
  }
  if (!unwritable) return [];
  const message = `${what} could not be saved, so they apply in this window only: ${unwritable}`;
  return [{ id, message, fix: 'Try again', applyFix: () => consentStore.saveSoon(key) }];
}

function organisationWarnings({ host, resolved }: PolicyService): FixableWarning[] {
  return organisationSource(resolved).flatMap((source) => {
    const { broken } = source.policy;
    const applyFix = (): Promise<void> => host.settings.show(source, source.written.file?.broken?.offset ?? 0);
    return broken === undefined ? [] : { id: 'policy:organisation', message: broken, fix: 'Show the line', applyFix };
  });
}

function restrictedModeWarnings({ host, workspace, resolved }: PolicyService): FixableWarning[] {
  if (workspace.trusted || !resolved.sources.some(({ layer, waiting }) => layer !== 'user' && waiting.length))
    return [];
  return [
    {
      id: 'policy:untrusted',
      message: "In Restricted Mode this workspace's restrictions apply, but nothing that would loosen your policy.",
      fix: 'Manage Workspace Trust',
      applyFix: () => host.settings.manageTrust(),
    },
  ];
}

/** Keeps the panel's warnings about the policy up to date, and handles their buttons. */
export function registerWarnings({ policies, panel }: Services): void {
  const current = (): FixableWarning[] => [
    ...organisationWarnings(policies),
    ...policies.resolved.sources.flatMap((source) => [
      ...settingsWarnings(policies, source),
      ...storeWarnings(policies, source),
    ]),
    ...restrictedModeWarnings(policies),
  ];
  const show = (): void => {
    const policyWarnings = current().map(({ id, message, fix }) => ({ id, message, fix }));
    panel.update({ policyWarnings, hasTeam: policies.workspace.trusted && policies.workspace.folders.length > 0 });
  };
  panel.on('fix', async ({ id }) => {
    const applyFix = current().find((warning) => warning.id === id)?.applyFix;
    if (!applyFix) return;
    await applyFix();
    policies.refresh();
  });
  policies.onRefresh(show);
  show();
}
