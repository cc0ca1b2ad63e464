import * as vscode from 'vscode';
import { SECTION } from '../../settings/declarations';
import { PREFERENCES, type Preference, type PreferenceName } from '../../settings/preferences';

/** The user's own value, or the default if it is absent or wrong. A workspace has no say. */
export function preference<N extends PreferenceName>(name: N): Preference<N> {
  const { shape, default: fallback } = PREFERENCES[name];
  return shape.read(vscode.workspace.getConfiguration(SECTION).inspect(name)?.globalValue, () => undefined) ?? fallback;
}
