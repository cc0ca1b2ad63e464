import * as z from 'zod/mini';
import { attempt } from '../common/errors';
import { EDIT_KINDS, SHELLS, type Action } from '../policy/action';
import type { SettingName } from '../policy/policy';
import { DECISIONS } from '../policy/verdict';

export const VERSION = 1;

/** Stands where the log leaves text out. */
export const GAP = '…';

const text = z.string();
const texts = z.readonly(z.array(text));
const flag = z.optional(z.literal(true));
const common = { tool: z.optional(text), cwd: z.optional(z.nullable(text)), agentName: z.optional(text) };

const action: z.ZodMiniType<Action> = z.discriminatedUnion('kind', [
  z.object({
    ...common,
    kind: z.literal('command'),
    command: text,
    shell: z.optional(z.enum(SHELLS)),
    otherShells: z.optional(z.array(z.enum(SHELLS))),
    outside: flag,
  }),
  z.object({ ...common, kind: z.enum(['read', 'search']), paths: texts }),
  z.object({ ...common, kind: z.enum(EDIT_KINDS), paths: texts, otherKinds: z.optional(z.array(z.enum(EDIT_KINDS))) }),
  z.object({
    ...common,
    kind: z.literal('child'),
    childName: z.optional(text),
    depth: z.optional(z.number()),
    runningChildren: z.optional(z.number()),
  }),
  z.object({
    ...common,
    kind: z.literal('network'),
    urls: z.optional(texts),
    connection: z.optional(z.object({ host: text, port: z.number() })),
  }),
  z.object({ ...common, kind: z.enum(['note', 'mcp', 'other']), editorCommand: z.optional(text) }),
  z.object({ ...common, kind: z.literal('plan'), plan: z.optional(text) }),
]);

const reason = z.object({
  rule: text,
  decision: z.enum(DECISIONS),
  message: text,
  limit: flag,
  setting: z.optional(z.custom<SettingName>((value) => typeof value === 'string')),
  layer: z.optional(z.enum(['default', 'user', 'workspace', 'folder'])),
  part: z.optional(text),
});

const entry = z.object({
  version: z.literal(VERSION),
  id: text,
  /** Milliseconds since 1970, no later than a Date can hold. */
  time: z.number().check(z.gte(0), z.lte(8.64e15)),
  agent: text,
  session: text,
  folder: z.optional(text),
  user: z.optional(text),
  machine: z.optional(text),
  /** What was checked out where the call was made, when it was logged. */
  branch: z.optional(text),
  action,
  verdict: z.object({ decision: z.enum(DECISIONS), reasons: z.array(reason) }),
  decision: z.enum(['allow', 'deny']),
  by: z.enum(['policy', 'person', 'nobody']),
  waitedMs: z.optional(z.number()),
  amended: z.optional(z.boolean()),
  /** The agent's own command, if the person corrected it. Without it, an amended entry has that command's verdict. */
  original: z.optional(action),
  byAutoEdits: z.optional(z.boolean()),
  /** The command ran confined. */
  sandboxed: flag,
  /** Text that a rule could have looked at was left out, so the action cannot be decided again. */
  shortened: z.optional(z.boolean()),
  /** For a shortened command that the person denied: the programs that asked, so that none is ever suggested. */
  programs: z.optional(texts),
  /** For an allowed call: how it ended. `null` unless its agent has said. */
  succeeded: z.optional(z.nullable(z.boolean())),
});

/** One line of the log. */
export type LogEntry = z.infer<typeof entry>;

/** A long log is read twice as fast. Not made at the start, since most runs never read one. */
let compiled: typeof entry | undefined;

export function parseEntry(line: string): LogEntry | 'damaged' | 'newer' {
  const value = attempt((): unknown => JSON.parse(line));
  const parsed = (compiled ??= z.compile(entry)).safeParse(value);
  if (parsed.success) return parsed.data;
  return z.object({ version: z.number().check(z.gt(VERSION)) }).safeParse(value).success ? 'newer' : 'damaged';
}
