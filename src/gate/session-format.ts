import * as z from 'zod/mini';
import { Children } from './children';
import { Session } from './session';

const text = z.string();
const maybeText = z.optional(text);

const grant = z.union([
  z.object({ type: z.literal('command'), pattern: text }),
  z.object({ type: z.literal('path'), path: text }),
  z.object({ type: z.literal('tool'), tool: text }),
  z.object({ type: z.literal('server'), prefix: text }),
  z.object({ type: z.literal('host'), host: text }),
]);

const child = z.object({
  id: text,
  key: maybeText,
  task: maybeText,
  depth: z.int(),
  parent: maybeText,
  marked: z.boolean(),
  names: z.array(text),
  /** Version 1's name for `childId`. */
  hostId: maybeText,
  started: z.optional(z.boolean()),
  heard: z.optional(z.number()),
  allowedAt: z.optional(z.number()),
});

const session = z.object({
  id: text,
  agent: text,
  title: text,
  cwd: maybeText,
  run: text,
  runStarted: z.number(),
  steps: z.int(),
  hold: z.optional(z.enum(['paused', 'stopped'])),
  lastSeen: z.number(),
  planApproved: z.boolean(),
  plan: maybeText,
  grants: z.array(z.object({ id: text, grant })),
  children: z.array(child),
  shellFolders: z.array(z.nullable(text)),
  counted: z.array(text),
});

const saved = z.object({ version: z.literal(1), sessions: z.array(session) });

export const KEPT_MS = 24 * 60 * 60 * 1000;

/** The part of the sessions that is kept across a reload, and handed to another window. */
export function saveSessions(sessions: readonly Session[]): object {
  const childrenOf = ({ children }: Session): object[] =>
    children.running.map((each) => ({ ...each, hostId: each.childId }));
  return {
    version: 1,
    sessions: sessions.map((each) => session.parse(Object.assign({}, each, { children: childrenOf(each) }))),
  };
}

/** Leaves out sessions with no event for a day. Returns none for a value that `saveSessions` did not make. */
export function restoreSessions(state: unknown): Session[] {
  if (state === undefined) return [];
  const childrenOf = ({ children }: z.output<typeof session>): Children =>
    new Children(children.map(({ hostId, ...each }) => ({ ...each, childId: hostId })));
  return (saved.safeParse(state).data?.sessions ?? [])
    .filter(({ lastSeen }) => Date.now() - lastSeen < KEPT_MS)
    .map((each) => Object.assign(new Session(each.id, each.agent), each, { children: childrenOf(each) }));
}
