// Plays Claude Code against a runtime with the real sandbox: it asks, runs the line that it gets back, and reports.
import assert from 'node:assert/strict';
import { execFileSync, spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, resolve } from 'node:path';
import { writeFiles, type Files } from '../rig/files';
import { until } from '../rig/wait';
import { setEnvironment } from '../support/cli';
import { Scratch, type TestWindow } from '../support/window';

export const SANDBOX_ON = {
  sandbox: true,
  allowSandboxedCommands: true,
  approvalMode: 'autoEdits',
  commandMatching: 'parsed',
  allowReadOnlyCommands: true,
  snapshots: true,
};

export interface Ran {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** What the hooks add for the model, before and after. */
  readonly told: string;
}

export class Confined {
  scratch!: Scratch;
  window!: TestWindow;
  env!: Record<string, string>;
  private servers: Server[] = [];
  private readonly realEnv = { ...process.env };

  async open(settings: object): Promise<void> {
    this.scratch = new Scratch();
    this.env = { HOME: this.scratch.home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, LANG: 'C.UTF-8' };
    this.write({
      '../home/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
    });
    // The window is this process, whose variables could name the real home folder's caches.
    setEnvironment(this.env);
    this.window = await this.scratch.openWindow({ settings: { ...SANDBOX_ON, ...settings } });
  }

  async close(): Promise<void> {
    for (const server of this.servers.splice(0)) server.close().closeAllConnections();
    await (await this.window.runtime.snapshots()).recorder.idle();
    // A file that the window or a wrapper removes meanwhile is an error to chmod.
    this.outside('chmod -Rf u+rwx .. || true');
    await this.scratch.remove();
    setEnvironment(this.realEnv);
  }

  /** Waits until no command is watched any longer, so that the next one starts afresh. */
  async settle(): Promise<void> {
    await until('the end of the watch', () => !this.window.runtime.sandbox.service?.['sandbox'].watch.isWatching());
  }

  /** Closes the window, and opens one on another folder. */
  async reopen(folder: string): Promise<void> {
    await (await this.window.runtime.snapshots()).recorder.idle();
    this.window.close();
    this.window = await this.scratch.openWindow({ folders: [folder], settings: SANDBOX_ON });
  }

  /** From the workspace folder, which lies beside `home`. */
  path(name: string): string {
    return resolve(this.scratch.folder, name);
  }

  write(files: Files): void {
    writeFiles(this.scratch.folder, files);
  }

  read(name: string): string | undefined {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : undefined;
  }

  set(settings: object): void {
    this.window.setSettings({ ...SANDBOX_ON, ...settings });
  }

  /** As the person would, in their own terminal. */
  outside(command: string): string {
    const { folder: cwd } = this.scratch;
    return execFileSync('bash', ['-c', command], { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Starts a server on the machine's loopback, and gives its port. */
  async serve(listener: RequestListener = (_, response) => response.end('served')): Promise<number> {
    const server = createServer(listener);
    this.servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  }

  /** The line that the agent is given to run. */
  async ask(command: string, fields: object = {}): Promise<{ line: string; told: string; payload: object }> {
    const payload = this.scratch.bash(command, { tool_use_id: randomUUID(), ...fields });
    const reply = (await this.window.call(payload as never))?.hookSpecificOutput;
    assert.match(reply?.updatedInput?.command ?? '', /countersign\/confine/, JSON.stringify(reply));
    return { line: reply.updatedInput.command, told: reply.additionalContext ?? '', payload };
  }

  /** In a process group of its own, as agents do. */
  spawn(line: string, cwd = this.scratch.folder): ChildProcessWithoutNullStreams {
    return spawn('bash', ['--norc', '-c', line], { cwd, env: this.env, detached: true });
  }

  async shell(line: string, input = '', cwd?: string): Promise<Omit<Ran, 'told'>> {
    const child = this.spawn(line, cwd);
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    child.stdin.on('error', () => undefined).end(input);
    const [status] = await once(child, 'close');
    return { status, ...output };
  }

  /** A whole call. A card, if it gets one, is the test's to answer. */
  async run(
    command: string,
    { input = '', ...fields }: { input?: string; cwd?: string; session_id?: string } = {},
  ): Promise<Ran> {
    const { line, told, payload } = await this.ask(command, fields);
    const ran = await this.shell(line, input, fields.cwd);
    const result =
      ran.status === 0
        ? { hook_event_name: 'PostToolUse', tool_response: { stdout: ran.stdout, stderr: ran.stderr } }
        : { hook_event_name: 'PostToolUseFailure', error: `Exit code ${ran.status}\n${ran.stderr}${ran.stdout}` };
    const after = await this.window.call({ ...payload, tool_input: { command: line }, ...result });
    return { ...ran, told: [told, after?.hookSpecificOutput?.additionalContext].filter(Boolean).join('\n') };
  }

  /** Runs text that the policy cannot see. `before` is for a part that it can see, such as one of git's. */
  script(text: string, before = ''): Promise<Ran> {
    const file = this.path(`../script-${randomUUID()}.sh`);
    this.write({ [file]: text });
    return this.run(`${before}bash ${file}`);
  }

  /** Runs each line by itself in one script, and gives those that succeeded. */
  async succeeding(lines: readonly string[], before?: string): Promise<string[]> {
    const { stdout, stderr } = await this.script(
      `${lines.map((line, index) => `(${line}) >/dev/null 2>&1 && echo ${index}`).join('\n')}\necho end`,
      before,
    );
    assert.match(stdout, /end\n$/, stderr);
    return stdout.split('\n').flatMap((index) => (/^\d+$/.test(index) ? lines[Number(index)] : []));
  }
}

/** Call it in a `describe`. Each test gets a new home folder, workspace folder and window. */
export function useSandbox(settings: object = {}): Confined {
  const confined = new Confined();
  beforeEach(() => confined.open(settings));
  afterEach(() => confined.close());
  return confined;
}
