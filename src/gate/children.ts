import type { ChildAction } from '../policy/action';
import type { Call, EventSource } from './event';

export interface Child {
  readonly id: string;
  /** The key of the call that started it. */
  readonly key?: string;
  readonly task?: string;
  readonly depth: number;
  readonly parent?: string;
  /** The host says which events are this child's. */
  readonly marked: boolean;
  /** The named agents whose limits bind it: its parents' and its own. */
  names: string[];
  /** A marked child's id at the host, known from its first event. */
  hostId?: string;
  /** An unmarked child has had its prompt, so any call may be its own. */
  started?: boolean;
  /** When a marked child last sent an event. */
  heard?: number;
}

type Mark = NonNullable<EventSource['child']>;

/** The running children of one session. */
export class Children {
  constructor(public running: Child[] = []) {}

  /** Takes a slot for a child that was just allowed. */
  add(id: string, source: EventSource, call: Call, action: ChildAction): void {
    const parent = this.asker(source);
    this.running.push({
      id,
      key: call.key,
      task: action.task,
      depth: action.depth ?? 1,
      parent: parent?.id,
      marked: call.marksChild === true,
      names: withName(parent?.names ?? [], action.childName),
    });
  }

  /** Pairs a marked event with the slot that waits for it. A child that no call announced gets a slot of its own. */
  meet(mark: Mark): void {
    const known = this.byHostId(mark.id);
    if (known) {
      known.heard = Date.now();
      return;
    }
    const waiting = this.running.filter((child) => child.marked && child.hostId === undefined);
    const slot = waiting.find((child) => child.names.at(-1) === mark.name) ?? waiting[0];
    if (!slot) {
      this.running.push({
        id: mark.id,
        hostId: mark.id,
        depth: 1,
        marked: true,
        names: withName([], mark.name),
        heard: Date.now(),
      });
      return;
    }
    slot.hostId = mark.id;
    slot.heard = Date.now();
    slot.names = withName(slot.names, mark.name);
  }

  byHostId(id: string): Child | undefined {
    return this.running.find((child) => child.hostId === id);
  }

  /** The child that an event comes from. Where the host does not say, the deepest that it could be. */
  asker(source: EventSource): Child | undefined {
    if (source.child) return this.byHostId(source.child.id);
    return this.running
      .filter((child) => child.started)
      .sort((a, b) => b.depth - a.depth)
      .at(0);
  }

  /** The named agents whose limits bind an event. An unmarked child's bind the whole session. */
  namesOver(source: EventSource): string[] {
    const own = source.child ? withName(this.byHostId(source.child.id)?.names ?? [], source.child.name) : [];
    return [...new Set([...own, ...this.running.flatMap((child) => (child.marked ? [] : child.names))])];
  }

  /** Whether an unmarked prompt is a child's task, and so not the person's. */
  claimPrompt(text: string): boolean {
    const matches = this.running.filter((child) => !child.marked && child.task?.trim() === text.trim());
    const child = matches.find(({ started }) => !started) ?? matches[0];
    if (child) child.started = true;
    return child !== undefined;
  }

  endCall(key: string): void {
    this.running = this.running.filter((child) => child.marked || child.key !== key);
  }

  endMarked(hostId: string): void {
    this.running = this.running.filter((child) => child.hostId !== hostId);
  }

  /** Only a marked child that has shown itself can outlive its parent's turn. */
  endTurn(): void {
    this.running = this.running.filter((child) => child.hostId !== undefined);
  }

  /** Each child after its parent. */
  inOrder(): Child[] {
    const ids = new Set(this.running.map(({ id }) => id));
    const family = (child: Child): Child[] => [
      child,
      ...this.running.filter(({ parent }) => parent === child.id).flatMap(family),
    ];
    return this.running.filter(({ parent }) => parent === undefined || !ids.has(parent)).flatMap(family);
  }
}

function withName(names: readonly string[], name: string | undefined): string[] {
  return name === undefined || names.includes(name) ? [...names] : [...names, name];
}
