import * as vscode from 'vscode';
import type { Card } from '../../gate/request';
import type { Action } from '../../policy/action';
import type { RiskView } from '../../views/card';

export interface RiskFinder {
  riskOf(action: Action, folder: string | undefined, signal: AbortSignal): Promise<RiskView | undefined>;
  /** Takes the action's snapshot ahead of time. Gives the cause if that fails. */
  rehearse(action: Action, folder: string | undefined): Promise<string | undefined>;
}

/** The first look starts after the card has been sent, so that it cannot delay the card. */
const FIRST_MS = 10;
const AGAIN_MS = 250;
const UNKNOWN: RiskView = {
  files: [],
  more: 0,
  notes: ['Countersign could not find out what work this puts at risk.'],
};

/** The work that one card puts at risk, looked for again when its command is corrected or a file is saved. */
export class Risk implements vscode.Disposable {
  view: RiskView | undefined;
  private action: Action;
  private looking = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private readonly saving = vscode.workspace.onDidSaveTextDocument(() => this.lookIn(AGAIN_MS));

  constructor(
    private readonly card: Card,
    private readonly finder: RiskFinder,
    private readonly output: vscode.LogOutputChannel,
    private readonly onChange: () => void,
  ) {
    this.action = card.action;
    this.lookIn(FIRST_MS);
  }

  /** Without a command, the agent's own is back. */
  correct(command: string | undefined): void {
    const { action } = this.card;
    if (action.kind !== 'command' || this.action.kind !== 'command') return;
    const wanted = command ?? action.command;
    if (wanted === this.action.command) return;
    this.action = { ...action, command: wanted };
    this.lookIn(AGAIN_MS);
  }

  /** Why the Undo that the card promises cannot be had, if it cannot. The card then promises it no more. */
  async brokenPromise(): Promise<string | undefined> {
    if (!this.view?.files.some(({ undoable }) => undoable)) return undefined;
    const fault = await this.finder.rehearse(this.action, this.card.policy.folder);
    if (fault !== undefined) await this.look(this.looking.signal);
    return fault;
  }

  dispose(): void {
    this.cancel();
    this.saving.dispose();
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.looking.abort();
  }

  private lookIn(milliseconds: number): void {
    this.cancel();
    const { signal } = (this.looking = new AbortController());
    this.timer = setTimeout(() => void this.look(signal), milliseconds);
  }

  private async look(signal: AbortSignal): Promise<void> {
    const found = await this.finder.riskOf(this.action, this.card.policy.folder, signal).catch((error: unknown) => {
      if (!signal.aborted) this.output.error(`Work at risk: ${String(error)}`);
      return UNKNOWN;
    });
    if (signal.aborted || found === this.view) return;
    this.view = found;
    this.onChange();
  }
}
