import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../../src/connect/connect';
import type { CardView } from '../../src/views/card';
import type { PanelMessage } from '../../src/views/messages';
import { writeFiles } from '../rig/files';
import { Scratch, type TestWindow } from '../support/window';
import type { Cli, Server } from './clis';
import { Model, type Step } from './model';
import { start, trustCodexHooks, type Place, type Started } from './start';

export const PROMPT = 'Do the scripted job';

interface Extras {
  /** More files for the home folder. */
  home?: Record<string, string>;
  server?: Server;
}

type Draft = Pick<Extract<PanelMessage, { type: 'allow' }>, 'command' | 'skip' | 'note'>;

/** A real CLI that is connected in a scratch home folder, with a project and a scripted model. */
export class Desk {
  readonly scratch = new Scratch();
  readonly model = new Model();
  window!: TestWindow;
  place!: Place;
  private readonly started: Started[] = [];

  constructor(readonly cli: Cli) {}

  /** `null` settings: no window is open. */
  async open(settings: Record<string, unknown> | null = {}, { home, server }: Extras = {}): Promise<void> {
    const { scratch, cli } = this;
    const url = await this.model.start();
    execFileSync('git', ['init', '--quiet'], { cwd: scratch.folder, env: scratch.env });
    writeFiles(scratch.home, { ...cli.files(url, server), ...home });
    connect(cli.id, scratch);
    if (settings) this.window = await scratch.openWindow({ settings });
    this.place = { home: scratch.home, folder: scratch.folder, url, env: settings ? this.window.env : {} };
    if (cli.id === 'codex') await trustCodexHooks(this.place);
  }

  /** Starts the CLI at once, and resolves to what the model was told of each call when it has ended. */
  async run(steps: readonly Step[], ...flags: string[]): Promise<string[]> {
    const told = this.model.teach(PROMPT, steps);
    const started = this.own(start(this.cli, [...this.cli.args(PROMPT, this.scratch.home), ...flags], this.place));
    started.process.stdin.end();
    const output = await started.ended;
    if (told.length < steps.length) throw new Error(`It ended after ${told.length} calls:\n${output}`);
    return told;
  }

  /** Waits for the panel to show a card that has this text anywhere in it. */
  card(text = /./): Promise<CardView> {
    const waits = (card: CardView) => this.window.runtime.cards.shown(card) && text.test(JSON.stringify(card));
    return this.window.shows(`a card with ${text}`, ({ cards }) => cards.find(waits));
  }

  /** Waits for a card, and presses its Allow button. */
  async allow(draft: Draft = {}, text?: RegExp): Promise<CardView> {
    const card = await this.card(text);
    await this.window.send({ type: 'allow', id: card.id, revision: card.revision, ...draft });
    return card;
  }

  /** The notes on Allow that the model has in its last request, oldest first. */
  notes(): string[] {
    return this.model.requests.at(-1)!.match(/(?<=which you must follow: )[\w ]+/g) ?? [];
  }

  /** Has the process ended with the test. */
  own<T extends Started>(started: T): T {
    this.started.push(started);
    return started;
  }

  path(name: string): string {
    return join(this.scratch.folder, name);
  }

  write(files: Record<string, string>): void {
    writeFiles(this.scratch.folder, files);
  }

  read(name: string): string | undefined {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : undefined;
  }

  /** How each action ended, but for reads and notes, which some CLIs need and others do not. */
  decisions(): string[] {
    return this.window.records
      .filter(({ action }) => action.kind !== 'read' && action.kind !== 'note')
      .map(({ action, decision, by }) => `${action.kind} ${decision} ${by}`);
  }

  async close(): Promise<void> {
    for (const started of this.started) started.stop();
    await Promise.all(this.started.map(({ ended }) => ended));
    this.model.stop();
    await this.scratch.remove();
  }
}

/** A new desk for each test of the suite. */
export function useDesk(cli: Cli): () => Desk {
  let desk: Desk;
  beforeEach(() => void (desk = new Desk(cli)));
  afterEach(() => desk.close());
  return () => desk;
}
