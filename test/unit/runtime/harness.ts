// Plays VS Code's agent and the person against a runtime, with no editor and no hook process.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CardView } from '../../../src/views/card';
import type { PanelMessage } from '../../../src/views/messages';
import type { PanelState, SessionView } from '../../../src/views/panel';
import { type Files, writeFiles } from '../../rig/files';
import type { ToolCall } from '../../rig/script';
import { eventually, until } from '../../rig/wait';
import { Scratch, type TestWindow, type WindowOptions } from '../../support/window';

export interface Reply {
  /** Absent when the call is left to VS Code's own check. */
  readonly decision?: 'allow' | 'deny';
  /** All that the model is told. */
  readonly told: string;
  /** What runs in place of the agent's input. */
  readonly input?: Record<string, string>;
}

type Amendment = Pick<Extract<PanelMessage, { type: 'allow' }>, 'command' | 'skip' | 'note'>;

/** One session of the agent in one window. */
export class Harness {
  scratch!: Scratch;
  window!: TestWindow;

  get host() {
    return this.window.host;
  }

  get state(): PanelState {
    return this.window.runtime.panel.state;
  }

  /** Opens a window, which takes the place of the one before. */
  async open(options?: WindowOptions): Promise<void> {
    this.window = await this.scratch.openWindow(options);
    await this.window.send({ type: 'ready' });
  }

  async reload(): Promise<void> {
    this.window = await this.window.reload();
    await this.window.send({ type: 'ready' });
  }

  path(name: string): string {
    return resolve(this.scratch.folder, name);
  }

  write(files: Files): void {
    writeFiles(this.scratch.folder, files);
  }

  read(name: string): string | undefined {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : undefined;
  }

  git(...args: string[]): string {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    const { folder: cwd, env } = this.scratch;
    return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  }

  event(name: string, fields: object = {}, signal?: AbortSignal) {
    const payload = { hook_event_name: name, session_id: 'session', cwd: this.host.folders[0], ...fields };
    return this.window.call(payload, 'copilot', signal);
  }

  prompt(prompt: string): Promise<void> {
    return this.event('UserPromptSubmit', { prompt });
  }

  /** Asks about a call. Nothing runs. */
  async call(
    call: ToolCall,
    { signal, id = randomUUID() }: { signal?: AbortSignal; id?: string } = {},
  ): Promise<Reply> {
    const output = (await this.event('PreToolUse', this.fieldsOf(call, id), signal))?.hookSpecificOutput ?? {};
    const told = [output.permissionDecisionReason, output.additionalContext].filter(Boolean).join('\n');
    return { decision: output.permissionDecision, told, input: output.updatedInput };
  }

  /** Makes a call that needs no card, does `effect` in its place, and gives the action's id. */
  async run(call: ToolCall, effect: () => unknown): Promise<string> {
    const id = randomUUID();
    assert.notEqual((await this.call(call, { id })).decision, 'deny');
    await effect();
    await this.event('PostToolUse', this.fieldsOf(call, id));
    return this.window.records.at(-1)!.id;
  }

  /** What the gate does with each call. A card is denied. */
  async decisions(...calls: ToolCall[]): Promise<string[]> {
    const found = [];
    for (const call of calls) {
      let reply: Reply | undefined;
      const replied = this.call(call).then((each) => (reply = each));
      await until('a reply or a card', () => reply ?? this.window.gate.cards()[0]);
      found.push(reply ? (reply.decision ?? 'allow') : 'ask');
      if (!reply) await this.window.answer({ decision: 'deny' });
      await replied;
    }
    return found;
  }

  /** Waits for a card that has this text anywhere in it. */
  card(text = /./): Promise<CardView> {
    const { cards } = this.window.runtime;
    const waits = (card: CardView) => cards.shown(card) && text.test(JSON.stringify(card));
    return this.window.shows(`a card with ${text}`, (state) => state.cards.find(waits));
  }

  allow({ id, revision }: CardView, amendment?: Amendment): Promise<void> {
    return this.window.send({ type: 'allow', id, revision, ...amendment });
  }

  /** Allows a card with the rule at this place in its offer. */
  allowChoice({ id, revision, offer }: CardView, at: number, target: 'session' | 'user' | 'workspace'): Promise<void> {
    return this.window.send({ type: 'allowChoice', id, revision, choice: offer![at].id, target });
  }

  /** Tells the runtime what is typed or ticked on a card so far. */
  draft({ id, revision }: CardView, draft: Amendment): Promise<void> {
    return this.window.send({ type: 'draft', id, revision, ...draft });
  }

  /** Changes the right side of the diff editor. */
  typeInDiffEditor({ id }: CardView, change: (text: string) => string): void {
    const previews = this.window.runtime.cards.previews(id)!;
    const before = previews.files![0].result!;
    previews.type(0, before, change(before));
  }

  deny({ id, revision }: CardView, note?: string): Promise<void> {
    return this.window.send({ type: 'deny', id, revision, note });
  }

  /** The session as a panel that opens now shows it. */
  async session(): Promise<SessionView> {
    await this.window.send({ type: 'ready' });
    return this.state.sessions[0];
  }

  /** How the session's actions ended, newest first. */
  async results(): Promise<string[]> {
    return (await this.session()).recent.map(({ result }) => result);
  }

  /** Waits until a part of the panel's state is exactly this. */
  shows<T>(part: (state: PanelState) => T, expected: T): Promise<void> {
    return eventually(() => assert.deepEqual(part(this.state), expected));
  }

  private fieldsOf({ tool, input }: ToolCall, id: string): object {
    const paths = typeof input.filePath === 'string' && { filePath: this.path(input.filePath) };
    return { tool_name: tool, tool_input: { ...input, ...paths }, tool_use_id: id };
  }
}

/** Call it in a `describe`. Each test gets a new home folder, workspace folder and window. */
export function useRuntime(settings?: WindowOptions['settings']): Harness {
  const harness = new Harness();
  beforeEach(() => {
    harness.scratch = new Scratch();
    return harness.open({ settings });
  });
  afterEach(() => harness.scratch.remove());
  return harness;
}
