import { randomUUID } from 'node:crypto';
import type { Grant } from '../policy/context';
import { Children } from './children';
import type { PastRecord } from './record';

export const MAX_RECENT = 20;
const MAX_COUNTED = 256;
const MAX_TITLE = 80;

/** One conversation with an agent. */
export class Session {
  /** The start of the person's latest prompt. */
  title = '';
  cwd: string | undefined;
  run: string = randomUUID();
  runStarted = Date.now();
  /** How many calls count towards the step limit. */
  steps = 0;
  hold: 'paused' | 'stopped' | undefined;
  /** The agent is in the middle of a turn. */
  active = false;
  lastSeen = Date.now();
  planApproved = false;
  /** The approved plan's text, if it came on a card. */
  plan: string | undefined;
  grants: { readonly id: string; readonly grant: Grant }[] = [];
  children = new Children();
  /** The folders that the agent's persistent shell may be in, the likeliest first. `null` is an unknown folder. */
  shellFolders: (string | null)[] = [];
  /** The latest calls that were counted, so that one sent again after a reload counts once. */
  counted: string[] = [];
  /** Newest first. */
  recent: PastRecord[] = [];

  constructor(
    readonly id: string,
    readonly agent: string,
  ) {}

  /** Counts a call, or pauses the session if the call would pass the limit. */
  admit(callId: string, limit: number | null): boolean {
    if (this.counted.includes(callId)) return true;
    if (this.hold === 'paused' || this.isAt(limit)) {
      this.hold = 'paused';
      return false;
    }
    this.steps++;
    if (this.counted.push(callId) > MAX_COUNTED) this.counted.shift();
    return true;
  }

  isAt(limit: number | null): boolean {
    return limit !== null && this.steps >= limit;
  }

  startRun(prompt: string): void {
    this.title = prompt.trim().slice(0, MAX_TITLE).replace(/\s+/g, ' ');
    this.run = randomUUID();
    this.runStarted = Date.now();
    this.active = true;
    this.children.endTurn();
  }

  approvePlan(text?: string): void {
    this.planApproved = true;
    this.plan = text;
  }

  revokePlan(): void {
    this.planApproved = false;
    this.plan = undefined;
  }

  grant(grant: Grant): void {
    const same = JSON.stringify(grant);
    if (!this.grants.some((held) => JSON.stringify(held.grant) === same)) this.grants.push({ id: randomUUID(), grant });
  }

  remember(record: PastRecord): void {
    if (this.recent.unshift(record) > MAX_RECENT) this.recent.pop();
  }

  /** Adds records from before a reload, newest first. Only those of the current run get their run back. */
  restore(records: readonly Omit<PastRecord, 'run'>[]): void {
    const older = records
      .filter(({ id, session }) => session === this.id && !this.recent.some((each) => each.id === id))
      .map((record) => ({ ...record, run: record.time < this.runStarted ? '' : this.run }));
    this.recent = [...this.recent, ...older].slice(0, MAX_RECENT);
  }
}
