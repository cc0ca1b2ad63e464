import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { redacted } from '../../../src/history/redact';
import type { Action } from '../../../src/policy/action';
import { machineContext } from '../../../src/policy/machine';
import { policyFrom } from '../../../src/settings/policy';
import { storeOf, type SnapshotHost } from '../../../src/undo/host';
import { listUndoables } from '../../../src/undo/store/undoables';
import { textOf } from '../../../src/undo/store/name';
import { planUndo, type UndoPlan, type UndoTarget } from '../../../src/undo/restore/plan';
import { Recorder } from '../../../src/undo/record/recorder';
import { restore } from '../../../src/undo/restore/restore';
import { riskOf } from '../../../src/undo/risk/risk';

/** Every name below a folder, with its mode and bytes. */
export function treeOf(folder: string, skip = ['.git'], below = ''): Record<string, string> {
  const at = (name: string) => Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, 'latin1')]);
  const all: Record<string, string> = {};
  for (const child of fs.readdirSync(at(below), 'latin1')) {
    if (skip.includes(child)) continue;
    const name = below + child;
    const stats = fs.lstatSync(at(name));
    const bytes = stats.isFile() ? fs.readFileSync(at(name), 'latin1') : '';
    all[name] = `${stats.mode.toString(8)} ${stats.isSymbolicLink() ? fs.readlinkSync(at(name), 'latin1') : bytes}`;
    if (stats.isDirectory()) Object.assign(all, treeOf(folder, skip, `${name}/`));
  }
  return all;
}

export const warningsOf = (plan: UndoPlan) =>
  Object.fromEntries(plan.items.map((item) => [textOf(item.name), item.warnings]));

/** A scratch workspace and home folder, with the real store, git and shell. Only the editor's buffers are a table. */
export class UndoFixture {
  readonly folder: string;
  readonly home: string;
  readonly host: SnapshotHost;
  readonly recorder: Recorder;
  readonly failures: string[] = [];
  readonly unsaved = new Map<string, string>();
  readonly limits = { enabled: true, days: 7, megabytes: 1024 };
  readonly folders: string[];
  written = async () => {};
  private policy;

  constructor(
    readonly root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'countersign-undo-'))),
    timeoutMs?: number,
  ) {
    this.folder = join(root, 'project');
    this.home = join(root, 'home');
    for (const folder of [this.folder, this.home]) fs.mkdirSync(folder, { recursive: true });
    this.folders = [this.folder];
    this.policy = policyFrom({}, { folder: this.folder });
    this.host = {
      stores: join(this.home, '.countersign', 'snapshots'),
      folders: () => this.folders,
      policyAt: () => this.policy,
      context: () => machineContext(this.home),
      preferences: () => this.limits,
      redacted,
      buffers: {
        isUnsaved: (path) => this.unsaved.has(path),
        unsavedPaths: () => [...this.unsaved.keys()],
        unsaved: async (path) => (this.unsaved.has(path) ? Buffer.from(this.unsaved.get(path)!) : undefined),
        follow: () => () => this.written(),
        save: async (path) => (fs.writeFileSync(path, this.unsaved.get(path)!), this.unsaved.delete(path)),
      },
    };
    const onFailure = (_id: string, message: string) => this.failures.push(message);
    this.recorder = new Recorder(this.host, { onRecorded() {}, onFailure }, timeoutMs);
  }

  get store() {
    return storeOf(this.host, this.folders[0]);
  }

  settings(values: Record<string, unknown>) {
    this.policy = policyFrom(values, { folder: this.folders[0] });
  }

  path = (name: string) => join(this.folder, name);
  read = (name: string) => (fs.existsSync(this.path(name)) ? fs.readFileSync(this.path(name), 'utf8') : undefined);
  tree = () => treeOf(this.folder);

  write(files: Record<string, string | Buffer>) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), content);
    }
  }

  sh(command: string, cwd = this.folder): string {
    const env = { PATH: process.env.PATH, HOME: this.home, GIT_CONFIG_NOSYSTEM: '1', EMAIL: 'test@example.com' };
    const names = { GIT_AUTHOR_NAME: 'Test', GIT_COMMITTER_NAME: 'Test' };
    return execFileSync('bash', ['-ec', command], { cwd, env: { ...env, ...names }, encoding: 'utf8', stdio: 'pipe' });
  }

  commit(files: Record<string, string | Buffer>, within = '.') {
    this.write(files);
    this.sh('git init -q && git add -A && git commit -qm commit', this.path(within));
  }

  async begin(action: Action, run = 'run', inEditor = false, by?: 'nobody'): Promise<string> {
    const id = randomUUID();
    const [folder] = this.folders;
    await this.recorder.before({
      id,
      agent: 'Agent',
      session: 's',
      run,
      folder,
      inEditor,
      by,
      action: { cwd: folder, ...action },
    });
    return id;
  }

  async end(id: string, reported = true): Promise<string> {
    this.recorder.after(id, reported);
    await this.recorder.idle();
    return id;
  }

  /** Runs a command as an agent would, between its two snapshots. */
  async run(command: string, run?: string): Promise<string> {
    const id = await this.begin({ kind: 'command', command }, run);
    this.sh(command, this.folders[0]);
    await this.end(id);
    assert.deepEqual(this.failures, []);
    return id;
  }

  async edit(files: Record<string, string | Buffer>, run?: string): Promise<string> {
    const id = await this.begin({ kind: 'write', paths: Object.keys(files).map(this.path) }, run);
    this.write(files);
    await this.end(id);
    assert.deepEqual(this.failures, []);
    return id;
  }

  plan = (target: string | UndoTarget) => planUndo(this.host, typeof target === 'string' ? { id: target } : target);
  undoables = async () => (await listUndoables(this.host)).undoables;

  /** Restores every file, uncertain or not, and gives the undo's id. */
  async undo(target: string | UndoTarget): Promise<string> {
    const plan = await this.plan(target);
    const { id, skipped } = await restore(this.host, plan, plan.items, 'Undo');
    assert.deepEqual([...skipped.values()], []);
    return id;
  }

  risk(action: string | Action) {
    const whole: Action = typeof action === 'string' ? { kind: 'command', command: action } : action;
    return riskOf(this.host, { cwd: this.folders[0], ...whole }, this.folders[0], new AbortController().signal);
  }

  /** The bytes of every object in the store. */
  async stored(): Promise<string> {
    return (await this.store.objects(['cat-file', '--batch-all-objects', '--batch'])).toString('latin1');
  }

  remove() {
    fs.rmSync(this.root, { recursive: true, force: true });
  }
}

/** A new fixture for each test, with the environment put back afterwards. */
export function eachFixture(take: (fixture: UndoFixture) => void): void {
  let fixture: UndoFixture;
  let env: NodeJS.ProcessEnv;
  beforeEach(() => {
    env = { ...process.env };
    take((fixture = new UndoFixture()));
  });
  afterEach(() => {
    for (const key of Object.keys(process.env)) if (!(key in env)) delete process.env[key];
    Object.assign(process.env, env);
    fixture.remove();
  });
}
