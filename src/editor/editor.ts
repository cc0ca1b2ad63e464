import type * as vscode from 'vscode';
import type { Runtime } from '../runtime/runtime';

/** What every part of the editor's front end is given. */
export interface Editor extends Runtime {
  readonly extension: vscode.ExtensionContext;
}
