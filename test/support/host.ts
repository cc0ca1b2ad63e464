// A host for the runtime with no editor. Settings are real files, and what the person would be shown is collected.
import fs from 'node:fs';
import path from 'node:path';
import { Emitter } from '../../src/common/events';
import { relativePath } from '../../src/common/paths';
import { stateFolder } from '../../src/common/state';
import type { Documents, KeyValueStore, RuntimeHost, SettingsHost } from '../../src/runtime/host';
import { folderSource, writtenByUser } from '../../src/settings/files/sources';
import { readOrganisation } from '../../src/settings/layers/organisation';
import { USER } from '../../src/settings/layers/resolve';
import { homeSource } from '../../src/settings/layers/without-editor';
import { writtenIn } from '../../src/settings/files/written';

function memoryStore(): KeyValueStore {
  const values = new Map<string, string>();
  return {
    get: (key, fallback) => (values.has(key) ? JSON.parse(values.get(key)!) : fallback),
    update: (key, value) => values.set(key, JSON.stringify(value)),
  };
}

export class TestHost implements RuntimeHost {
  readonly extensionPath = path.resolve(__dirname, '../..');
  windowId = 'test';
  sandboxBackend: RuntimeHost['sandboxBackend'];
  trusted = true;
  /** The answer to each question that needs confirming. */
  confirms = true;
  /** Messages, questions and places that were shown, in order. */
  readonly shown: string[] = [];
  readonly userFile: string;
  readonly organisationFile: string;
  readonly settings: SettingsHost;
  readonly workspaceStorage = memoryStore();
  readonly globalStorage = memoryStore();
  readonly onFocus = new Emitter().event;
  readonly output = { warn: () => undefined, error: () => undefined };
  readonly settingsChanged = new Emitter();
  private readonly buffers = new Map<string, string>();
  private readonly typed = new Emitter<string>();
  private readonly saved = new Emitter<string>();

  readonly documents: Documents = {
    isUnsaved: (file) => this.buffers.has(file),
    unsavedPaths: () => [...this.buffers.keys()],
    unsavedText: (file) => this.buffers.get(file),
    unsaved: async (file) => (this.buffers.has(file) ? Buffer.from(this.buffers.get(file)!) : undefined),
    decode: async (bytes) =>
      bytes.includes(0) ? Promise.reject(new Error('binary')) : new TextDecoder().decode(bytes),
    follow: () => async () => undefined,
    save: async (file) => (this.buffers.has(file) && this.save(file), true),
    onChange: this.typed.event,
    onSave: this.saved.event,
  };

  constructor(
    readonly home: string,
    readonly folders: readonly string[],
    userSettings: Record<string, unknown> = {},
  ) {
    this.userFile = path.join(fs.mkdtempSync(`${home}-editor-`), 'settings.json');
    this.organisationFile = path.join(this.userFile, '../policy.json');
    this.setUserSettings(userSettings);
    const fileOf: SettingsHost['nameOf'] = ({ written }) => written.file?.path ?? this.userFile;
    this.settings = {
      read: () => ({ ...this.readWorkspace(), organisation: readOrganisation(this.organisationFile) }),
      onChange: this.settingsChanged.event,
      userFiles: [this.userFile],
      protectedPaths: [this.userFile],
      nameOf: (source) =>
        source.key === USER ? 'your user profile' : path.basename(path.join(fileOf(source), '../..')),
      rewrite: async (source, rewrite) => {
        const file = fileOf(source);
        fs.mkdirSync(path.dirname(file), { recursive: true });
        fs.writeFileSync(file, rewrite(file, fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : ''));
      },
      show: async (source, at) => void this.shown.push(`${this.shortPath(fileOf(source))} at ${at}`),
      manageTrust: async () => void this.shown.push('Workspace Trust'),
    };
  }

  setUserSettings(settings: Record<string, unknown>): void {
    this.writeSettings(this.userFile, settings);
  }

  setOrganisation(settings: Record<string, unknown>): void {
    this.writeSettings(this.organisationFile, settings);
  }

  setFolderSettings(settings: Record<string, unknown>, folder = this.folders[0]): void {
    this.writeSettings(path.join(folder, '.vscode/settings.json'), settings);
  }

  /** The person changes a file in the editor and does not save it. */
  type(file: string, text: string): void {
    this.buffers.set(file, text);
    this.typed.fire(file);
  }

  save(file: string, text = this.buffers.get(file)!): void {
    this.buffers.delete(file);
    fs.writeFileSync(file, text);
    this.saved.fire(file);
  }

  shell = () => 'bash' as const;
  inform = (message: string) => void this.shown.push(message);
  withProgress = <T>(_title: string, work: () => Promise<T>) => work();

  async confirm(question: string, detail: string): Promise<boolean> {
    this.shown.push(`${question}\n${detail}`);
    return this.confirms;
  }

  shortPath(file: string): string {
    const folder = this.folders.find((each) => file.startsWith(each + path.sep));
    return folder === undefined ? file : relativePath(folder, file);
  }

  private writeSettings(file: string, settings: Record<string, unknown>): void {
    const keyed = Object.entries(settings).map(([name, value]) => [name.replace(/^(?!.*\.)/, 'countersign.'), value]);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, JSON.stringify(Object.fromEntries(keyed), null, 2));
    this.settingsChanged.fire();
  }

  /** Several folders are a multi-root workspace whose own file has no settings. */
  private readWorkspace(): ReturnType<SettingsHost['read']> {
    const { folders, trusted, userFile } = this;
    const written = writtenByUser(writtenIn(userFile).raw, userFile);
    // Snapshots are slow, so only the tests that ask for them take any.
    const editors = { ...written, raw: { snapshots: false, ...written.raw } };
    const user = [{ key: USER, layer: 'user', written: editors } as const, homeSource(stateFolder(this.home))];
    if (folders.length === 1) {
      return { shared: [...user, folderSource(folders[0], 'workspace')], folders: [{ path: folders[0] }], trusted };
    }
    return {
      shared: user,
      folders: folders.map((each) => ({ path: each, source: folderSource(each, 'folder') })),
      trusted,
    };
  }
}
