// A window without the editor: the real launcher, hook, bridge and runtime, in a scratch home folder.
import { spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentId } from '../../src/agents/constants';
import { WINDOW_VARIABLE, type HookHandler } from '../../src/bridge/message';
import { openBridge, type Bridge } from '../../src/bridge/server';
import { stateFolder } from '../../src/common/state';
import { hookCommand } from '../../src/connect/hook-command';
import { writeLauncher } from '../../src/connect/launcher';
import type { Gate } from '../../src/gate/gate';
import type { Card } from '../../src/gate/pending-call';
import type { ActionRecord } from '../../src/gate/record';
import { createRuntime, type Runtime } from '../../src/runtime/runtime';
import type { PanelMessage } from '../../src/views/messages';
import type { PanelState } from '../../src/views/panel';
import { eventually, until } from '../rig/wait';
import { TestHost } from './host';
import { homeAt, WINDOWS, WINE } from './platform';

/** This checkout. Its dist/ must be built. */
export const INSTALLATION = { runtime: process.execPath, extension: join(__dirname, '..', '..') };

export interface Ended {
  readonly stdout: string;
  readonly stderr: string;
  readonly status: number | null;
}

export interface RunningHook {
  /** The shell that the agent starts. */
  readonly process: ChildProcess;
  readonly ended: Promise<Ended>;
}

type Payload = { readonly hook_event_name: string } & Record<string, unknown>;

export interface HookOptions {
  readonly agent?: AgentId;
  readonly event?: string;
  /** Added to the environment: a window's `env` makes it the one that started the agent. */
  readonly env?: Record<string, string>;
  readonly cwd?: string;
  /** In place of the entry's own command line. */
  readonly command?: readonly string[];
}

export interface WindowOptions {
  readonly id?: string;
  /** The default is the scratch's one folder. */
  readonly folders?: readonly string[];
  /** The user's settings. Snapshots are off unless they say otherwise. */
  readonly settings?: Record<string, unknown>;
  /** The host of the window before a reload. */
  readonly host?: TestHost;
  /** In place of the real one. */
  readonly handleHook?: HookHandler;
}

/** How an agent runs its hook entry. No PowerShell runs under Wine, so there the hook starts without the launcher. */
function entryCommand(agent: AgentId, event: string): string[] {
  if (WINE) return [INSTALLATION.runtime, join(INSTALLATION.extension, 'dist/hook.js'), agent, event];
  if (WINDOWS) return ['powershell.exe', '-NoProfile', '-NonInteractive', '-Command', hookCommand('ps1', agent, event)];
  return ['/bin/sh', '-c', hookCommand('sh', agent, event)];
}

/** A home folder with the launcher installed, and a workspace folder. `connect(agent, scratch)` adds hook entries. */
export class Scratch {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'cs-')));
  readonly folder = join(this.root, 'project');
  readonly home: string;
  readonly state: string;
  /** Built from nothing. */
  readonly env: Record<string, string>;
  private readonly windows: TestWindow[] = [];
  private readonly hooks = new Set<ChildProcess>();

  constructor(homeName = 'home') {
    this.home = join(this.root, homeName);
    this.state = stateFolder(this.home);
    this.env = { ...homeAt(this.home), PATH: WINDOWS ? process.env.PATH! : '/usr/bin:/bin' };
    mkdirSync(this.folder);
    writeLauncher(this.home, INSTALLATION);
  }

  async openWindow(options: WindowOptions = {}): Promise<TestWindow> {
    const window = new TestWindow(this, options);
    this.windows.push(window);
    // Two windows that open in the same millisecond would both be the one used last.
    await sleep(2);
    return window.open();
  }

  /** Runs a hook entry as an agent does. Text and bytes are sent as they are; `undefined` leaves the input open. */
  hook(
    payload: unknown,
    { agent = 'claude', event = 'PreToolUse', env, cwd = this.root, command }: HookOptions = {},
  ): RunningHook {
    const [program, ...args] = command ?? entryCommand(agent, event);
    const child = spawn(program, args, { cwd, env: { ...this.env, ...env } });
    this.hooks.add(child);
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    // A launcher that has nothing to run does not read its input.
    child.stdin.on('error', () => undefined);
    const raw = typeof payload === 'string' || Buffer.isBuffer(payload);
    if (payload !== undefined) child.stdin.end(raw ? payload : JSON.stringify(payload));
    const ended = new Promise<Ended>((resolve) =>
      child.on('close', (status) => {
        this.hooks.delete(child);
        resolve({ ...output, status });
      }),
    );
    return { process: child, ended };
  }

  /** Claude Code's payload for a command in the folder. */
  bash(command: string, fields: object = {}): object {
    const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: randomUUID() };
    return { hook_event_name: 'PreToolUse', session_id: 'session', cwd: this.folder, ...call, ...fields };
  }

  async remove(): Promise<void> {
    for (const hook of this.hooks) hook.kill('SIGKILL');
    // A trial of the sandbox writes to the home folder.
    await Promise.all(this.windows.map(({ runtime }) => runtime.sandbox['trial']));
    for (const window of this.windows) window.close();
    // A write that is under way would make its folder again.
    await Promise.all([...this.windows].map(({ runtime }) => runtime.policies.consentStore.saved()));
    // Other work that is under way can still add a file, or on Windows hold one.
    await eventually(() => rm(this.root, { recursive: true, force: true }));
  }
}

export class TestWindow {
  readonly id: string;
  /** What the editor adds to the environment of an agent that this window starts. */
  readonly env: Record<string, string>;
  readonly host: TestHost;
  readonly runtime: Runtime;
  readonly gate: Gate;
  /** How each action ended, in order. */
  readonly records: ActionRecord[] = [];
  readonly seen = new Set<AgentId>();
  readonly errors: unknown[] = [];
  private bridge?: Bridge;

  constructor(
    private readonly scratch: Scratch,
    private readonly options: WindowOptions,
  ) {
    this.id = options.id ?? randomUUID();
    this.env = { [WINDOW_VARIABLE]: this.id };
    this.host = options.host ?? new TestHost(scratch.home, options.folders ?? [scratch.folder], options.settings);
    this.host.windowId = this.id;
    this.runtime = createRuntime(this.host);
    this.gate = this.runtime.gate;
    this.runtime.onRecord((record) => this.records.push(record));
    this.runtime.onAgentSeen((agent) => this.seen.add(agent));
  }

  async open(): Promise<this> {
    await this.runtime.policies.consentStore.saved();
    this.bridge = await openBridge({
      state: this.scratch.state,
      id: this.id,
      folders: () => this.host.folders,
      handleHook: this.options.handleHook ?? this.runtime.handleHook,
      onError: (error) => this.errors.push(error),
    });
    return this;
  }

  /** Replaces the user's settings. */
  setSettings(settings: Record<string, unknown>): void {
    this.host.setUserSettings(settings);
  }

  /** Gives a hook's payload straight to the runtime, with no process. Resolves to what the hook would print. */
  async call(payload: Payload, agent: AgentId = 'claude', signal = new AbortController().signal) {
    const request = { id: randomUUID(), agent, event: payload.hook_event_name, payload } as const;
    const { stdout } = await this.runtime.handleHook(request, signal);
    return stdout ? JSON.parse(stdout) : undefined;
  }

  /** Waits until the panel's state has something, and gives that. */
  shows<T>(what: string, find: (state: PanelState) => T) {
    return until(what, () => find(this.runtime.panel.state));
  }

  /** Does what a click in the panel does. */
  send(message: PanelMessage): Promise<void> {
    return this.runtime.panel.send(message);
  }

  /** Waits for a card, and gives the oldest. */
  card(): Promise<Card> {
    return until('a card', () => this.gate.cards()[0]);
  }

  /** Waits for a card and answers it. */
  async answer(answer: Parameters<Gate['answer']>[2] = { decision: 'allow' }): Promise<Card> {
    const card = await this.card();
    if (!this.gate.answer(card.id, card.revision, answer)) throw new Error('The gate refused the answer.');
    return card;
  }

  focus(): void {
    this.bridge?.touch();
  }

  close(): void {
    this.bridge?.close();
    this.bridge = undefined;
    this.runtime.dispose();
  }

  /** Closes it, and opens the window that it is after a reload. */
  reload(): Promise<TestWindow> {
    this.close();
    return this.scratch.openWindow({ ...this.options, id: this.id, host: this.host });
  }
}
