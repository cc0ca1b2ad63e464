// The runtime's host where there is no editor: for the command line, `countersign watch` and the background runtime.
import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../common/errors';
import { Emitter, type Event } from '../common/events';
import { containsPath, relativePath, withTilde } from '../common/paths';
import { stateFolder } from '../common/state';
import { makeFolder } from '../common/writing';
import type { Documents, RuntimeHost, SettingsHost } from '../runtime/host';
import { readStoredSource } from '../settings/consent/store';
import { rewriteOnDisk } from '../settings/files/disk';
import { HOME, HOME_NAME, USER } from '../settings/layers/resolve';
import { workspaceWithoutEditor } from '../settings/layers/without-editor';
import { fileStore, memoryStore } from './storage';

/** What a front end may supply. Without it nothing is shown, and a question is answered with no. */
type Messages = Pick<RuntimeHost, 'output' | 'inform' | 'confirm'>;

export interface TerminalOptions extends Partial<Messages>, Pick<RuntimeHost, 'windowId' | 'unattended'> {
  /** The workspace folder, as `projectFolder` gives it. */
  readonly folder: string | undefined;
  /** The folder that holds Countersign's `dist`. */
  readonly installation: string;
  readonly home?: string;
}

const never: Event<never> = new Emitter<never>().event;

/** No file is open, so none has unsaved changes. */
const NO_DOCUMENTS: Documents = {
  isUnsaved: () => false,
  unsavedPaths: () => [],
  unsavedText: () => undefined,
  unsaved: () => Promise.resolve(undefined),
  follow: () => () => Promise.resolve(),
  save: () => Promise.resolve(true),
  decode: (bytes) =>
    new Promise((resolve) => {
      if (bytes.includes(0)) throw new Error('It is a binary file.');
      resolve(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
    }),
  onChange: never,
  onSave: never,
};

/** The part of a window's id that stands for its folder. */
export function digestOf(folder: string): string {
  return createHash('sha256').update(folder).digest('hex').slice(0, 16);
}

export function terminalHost({ folder, installation, home = homedir(), ...given }: TerminalOptions): RuntimeHost {
  const state = stateFolder(home);
  const { windowId, unattended, inform = () => undefined } = given;
  const shortPath = (path: string): string => {
    if (folder !== undefined && containsPath(folder, path)) return relativePath(folder, path) || '.';
    return withTilde(home, path);
  };
  const settings: SettingsHost = {
    read: () => workspaceWithoutEditor(folder, state),
    // The runtime polls every file that `read` names.
    onChange: never,
    userFiles: [],
    get protectedPaths() {
      const editors = attempt(() => readStoredSource(state, USER).protectedPaths) ?? [];
      return [...editors, join(installation, 'dist')];
    },
    nameOf({ key, layer }) {
      if (layer === 'user') return key === HOME ? HOME_NAME : "your editor's user profile";
      return basename(key) === 'settings.json' ? basename(dirname(dirname(key))) : basename(key);
    },
    rewrite: ({ key, written: { file } }, rewrite) =>
      new Promise((resolve) => {
        if (!file) throw new Error("That is in your editor's user settings. Change it there.");
        if (key === HOME) makeFolder(state, 0o700);
        rewriteOnDisk(file.path, rewrite);
        resolve();
      }),
    show({ written: { file } }) {
      inform(`See ${file ? shortPath(file.path) : 'your editor'}.`);
      return Promise.resolve();
    },
    manageTrust: () => Promise.resolve(),
  };
  const isWindow = windowId !== undefined && !unattended;
  return {
    home,
    extensionPath: installation,
    settings,
    documents: NO_DOCUMENTS,
    workspaceStorage: isWindow ? fileStore(join(state, 'terminal', `${windowId}.json`)) : memoryStore(),
    globalStorage: isWindow ? fileStore(join(state, 'terminal', 'shared.json')) : memoryStore(),
    onFocus: never,
    output: { warn: () => undefined, error: () => undefined },
    shell: () => undefined,
    shortPath,
    confirm: () => Promise.resolve(false),
    withProgress: (_title, work) => work(),
    ...given,
    inform,
  };
}
