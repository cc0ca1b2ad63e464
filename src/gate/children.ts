import type { ChildAction } from '../policy/action';
import type { Call, EventSource } from './event';

export interface Child {
  readonly id: string;
  /** The key of the call that started it. */
  readonly key?: string;
  readonly task?: string;
  readonly depth: number;
  readonly parent?: string;
  /** The agent marks this child's events with an id. Unmarked events cannot be told from the parent's. */
  readonly marked: boolean;
  /** The named agents whose limits apply to it: its ancestors' names and its own. */
  names: string[];
  /** The id that the agent marks its events with, known from the first one. */
  childId?: string;
  /** An unmarked child has received its prompt, so from now on any call may come from it. */
  started?: boolean;
  /** When it last sent an event, or got a reply. An unmarked event counts for every unmarked child. */
  heard?: number;
  readonly allowedAt?: number;
}

type ChildMark = NonNullable<EventSource['child']>;

/** An agent reports nothing when the person interrupts a turn, so a turn counts as over after this long with no event. */
export const SILENCE_MS = 5 * 60 * 1000;

/** The running children of one session. */
export class Children {
  constructor(public running: Child[] = []) {}

  /** Takes a slot for a child that was just allowed. */
  add(id: string, source: EventSource, call: Call, action: ChildAction): void {
    const parent = this.senderOf(source);
    this.running.push({
      id,
      key: call.key,
      task: action.task,
      depth: action.depth ?? 1,
      parent: parent?.id,
      marked: call.marksChild === true,
      allowedAt: Date.now(),
      names: withName(parent?.names ?? [], action.childName),
    });
  }

  /** Notes an event from a marked child. Its first one claims the slot that `add` took, or else a new slot. */
  track(mark: ChildMark): void {
    let slot = this.byChildId(mark.id);
    if (!slot) {
      const waiting = this.running.filter((child) => child.marked && child.childId === undefined);
      slot = waiting.find((child) => child.names.at(-1) === mark.name) ?? waiting[0];
      if (!slot) this.running.push((slot = { id: mark.id, depth: 1, marked: true, names: [] }));
      slot.childId = mark.id;
      slot.names = withName(slot.names, mark.name);
    }
    slot.heard = Date.now();
  }

  /** Notes that the child which an event comes from is still at work. */
  hear({ child: mark }: EventSource): void {
    for (const child of this.running) if (mark ? child.childId === mark.id : !child.marked) child.heard = Date.now();
  }

  byChildId(id: string): Child | undefined {
    return this.running.find((child) => child.childId === id);
  }

  /** The child that an event comes from. For an unmarked event, the deepest child that could have sent it. */
  senderOf(source: EventSource): Child | undefined {
    if (source.child) return this.byChildId(source.child.id);
    const started = this.running.filter((child) => child.started);
    return started.sort((a, b) => b.depth - a.depth)[0];
  }

  /** The named agents whose limits apply to an event. While an unmarked child runs, its limits apply to every event. */
  agentNamesFor(source: EventSource): string[] {
    const own = source.child ? withName(this.byChildId(source.child.id)?.names ?? [], source.child.name) : [];
    for (const child of this.running) if (!child.marked) own.push(...child.names);
    return own;
  }

  /** Whether an unmarked prompt is a child's task, and so not the person's. */
  claimPrompt(text: string): boolean {
    const matches = this.running.filter((child) => !child.marked && child.task?.trim() === text.trim());
    const child = matches.find(({ started }) => !started) ?? matches[0];
    if (child) Object.assign(child, { started: true, heard: Date.now() });
    return child !== undefined;
  }

  endCall(key: string): void {
    this.running = this.running.filter((child) => child.marked || child.key !== key);
  }

  endMarked(childId: string): void {
    this.running = this.running.filter((child) => child.childId !== childId);
  }

  /** A child can outlive its parent's turn only if the agent marks its events and has sent one. */
  endTurn(): void {
    this.running = this.running.filter((child) => child.childId !== undefined);
  }

  /** Each child after its parent. */
  inOrder(): Child[] {
    const ids = new Set(this.running.map(({ id }) => id));
    const withDescendants = (child: Child): Child[] => [
      child,
      ...this.running.filter(({ parent }) => parent === child.id).flatMap(withDescendants),
    ];
    return this.running.filter(({ parent }) => parent === undefined || !ids.has(parent)).flatMap(withDescendants);
  }
}

function withName(names: readonly string[], name: string | undefined): string[] {
  return name === undefined || names.includes(name) ? [...names] : [...names, name];
}
