import * as vscode from 'vscode';
import { lineAt } from '../../jsonc/read';
import { SECTION } from '../../settings/declarations';
import type { Settled } from '../../settings/layers';
import { lineOf } from '../../settings/written';
import type { Warning } from '../../views/panel';
import type { Panel } from '../services';
import { openAt, revealIn } from './reveal';
import { nameOf } from './sources';
import type { PolicyState } from './state';

interface Fixable extends Warning {
  readonly mend?: () => unknown;
}

/** The Problems view has them all. */
const MAX_PROBLEMS = 3;

function inSettings(source: Settled): Fixable[] {
  const { key, written, values } = source;
  const { file, problems } = written;
  const place = (line: number): string => `Line ${line} of ${vscode.workspace.asRelativePath(file?.path ?? '')}`;
  if (file?.broken) {
    const { offset, message } = file.broken;
    // A broken file that never had a policy is not for this extension to complain about.
    if (file.text && !file.text.includes(SECTION) && Object.keys(values).length === 0) return [];
    return [
      {
        id: `policy:broken:${key}`,
        message: `${place(lineAt(file.text, offset))} is broken: ${message}. Until it is mended the file permits nothing, and its last restrictions hold.`,
        fix: 'Show the line',
        mend: () => openAt(file, offset),
      },
    ];
  }
  const kept = source.keepsEarlier ? ' Until it is mended, your earlier restrictions hold.' : '';
  return problems.slice(0, MAX_PROBLEMS).map(({ path, message, node }) => ({
    id: `policy:value:${key}:${JSON.stringify([path, node?.offset])}`,
    message: `${file ? place(lineOf(file, path, node)) : `In the settings of ${nameOf(source)}`}: ${message}${kept}`,
    fix: 'Show the line',
    mend: () => (file && node ? openAt(file, node.offset) : revealIn(source, String(path[0]))),
  }));
}

function inStore({ memories }: PolicyState, source: Settled): Fixable[] {
  const { key } = source;
  const id = `policy:store:${key}`;
  const [unreadable, unwritable] = [memories.unreadable.get(key), memories.unwritable.get(key)];
  const what = `The policy and your answers for ${nameOf(source)}`;
  if (unreadable) {
    const message = `${what} cannot be recalled or saved: ${unreadable}`;
    return [{ id, message, fix: 'Set the file aside', mend: () => memories.setAside(key) }];
  }
  if (!unwritable) return [];
  const message = `${what} could not be saved, so they hold in this window only: ${unwritable}`;
  return [{ id, message, fix: 'Try again', mend: () => memories.saveSoon(key) }];
}

function inRestrictedMode({ workspace, resolved }: PolicyState): Fixable[] {
  if (workspace.trusted || !resolved.sources.some(({ layer, waiting }) => layer !== 'user' && waiting.length))
    return [];
  return [
    {
      id: 'policy:untrusted',
      message: "In Restricted Mode this workspace's restrictions apply, but nothing that would loosen your policy.",
      fix: 'Manage Workspace Trust',
      mend: () => vscode.commands.executeCommand('workbench.trust.manage'),
    },
  ];
}

/** Keeps the panel's warnings about the policy up to date, and takes their buttons. */
export function registerWarnings(state: PolicyState, panel: Panel): void {
  const current = (): Fixable[] => [
    ...state.resolved.sources.flatMap((source) => [...inSettings(source), ...inStore(state, source)]),
    ...inRestrictedMode(state),
  ];
  const show = (): void => {
    const policyWarnings = current().map(({ id, message, fix }) => ({ id, message, fix }));
    panel.update({ policyWarnings, hasTeam: state.workspace.trusted && state.workspace.folders.length > 0 });
  };
  panel.on('fix', async ({ id }) => {
    const mend = current().find((warning) => warning.id === id)?.mend;
    if (!mend) return;
    await mend();
    state.refresh();
  });
  state.onRefresh(show);
  show();
}
