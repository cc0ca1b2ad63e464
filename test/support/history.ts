import { randomUUID } from 'node:crypto';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getOrSet } from '../../src/common/collections';
import type { ActionRecord } from '../../src/gate/record';
import type { ReplayPolicies } from '../../src/history/calls';
import type { LogEntry } from '../../src/history/entry';
import { LogReader } from '../../src/history/reader';
import { entryOf } from '../../src/history/redact';
import { LogWriter } from '../../src/history/writer';
import type { Action } from '../../src/policy/action';
import { decide } from '../../src/policy/decide';
import { machineContext } from '../../src/policy/machine';
import type { Policy } from '../../src/policy/policy';
import { policyFrom } from '../../src/settings/policy';

/** A folder that is removed when the process ends. */
export function scratch(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-history-')));
  if (made.push(folder) === 1) process.on('exit', () => made.forEach((each) => rmSync(each, { recursive: true })));
  return folder;
}
const made: string[] = [];

export const PARSED = { commandMatching: 'parsed', allowReadOnlyCommands: true };

const policies = new Map<string, Policy>();

/** One folder's settings, as a window on it has them. Policies are shared, since the first use of one is slow. */
export function rulesFor(folder: string, settings: Record<string, unknown> = PARSED): ReplayPolicies {
  const policy = getOrSet(policies, JSON.stringify([folder, settings]), () => policyFrom(settings, { folder }));
  return {
    policyOf: (other) => (other === folder ? policy : undefined),
    context: machineContext(join(folder, '..', 'home')),
  };
}

/** The record of an action under the real policy. A card gets `answer`. */
export function recordOf(
  what: string | Action,
  folder: string,
  { rules = rulesFor(folder), answer = 'allow' as 'allow' | 'deny' } = {},
): ActionRecord {
  const action: Action = typeof what === 'string' ? { kind: 'command', command: what, cwd: folder } : what;
  const verdict = decide(action, rules.policyOf(folder)!, rules.context);
  const end =
    verdict.decision === 'ask'
      ? ({ decision: answer, by: 'person', waitedMs: 2400 } as const)
      : ({ decision: verdict.decision, by: 'policy' } as const);
  const id = randomUUID();
  return { id, time: Date.now(), agent: 'Claude Code', session: 's1', run: 'r1', folder, action, verdict, ...end };
}

export const logged = (...args: Parameters<typeof recordOf>): LogEntry => entryOf(recordOf(...args));

/** Writes entries as if each had been written at its own time. */
export function writeLog(folder: string, entries: Iterable<LogEntry>): void {
  const writer = new LogWriter(folder, () => {});
  for (const entry of entries) writer.append(entry, entry.time);
}

export async function pagesOf<T>(reader: LogReader<T>) {
  const pages = [];
  for await (const page of reader.pages()) pages.push(page);
  return pages;
}

export async function readLog(folder: string) {
  const pages = await pagesOf(new LogReader(folder, (entries) => entries));
  const sum = (key: 'damaged' | 'newer') => pages.reduce((total, page) => total + page[key], 0);
  return { entries: pages.flatMap(({ value }) => value), damaged: sum('damaged'), newer: sum('newer') };
}

/** The same numbers from 0 to 1 for the same seed. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

const AGENTS = ['Claude Code', 'Claude Code', 'VS Code', 'Codex', 'Gemini CLI'];
const NOUNS = 'cart order user invoice session search token price stock route cache report'.split(' ');

/** Invented work of several agents over some weeks, oldest first. Most commands and paths occur only once. */
export function* busyHistory(folder: string, size: number, days: number): Generator<LogEntry> {
  const random = seeded(7);
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)];
  const name = () => `${pick(NOUNS)}-${Math.floor(random() * 400)}`;
  const file = () => `src/${pick(NOUNS)}/${name()}.ts`;
  const commands = [
    () => `grep -rn "${name()}" src | head -20`,
    () => `sed -n '1,${Math.ceil(random() * 300)}p' ${file()}`,
    () => `git diff --stat -- ${file()} && git status --short`,
    () => `cd ${folder} && pnpm test --run ${name()} 2>&1 | tail -30`,
    () => `pnpm build && pnpm lint ${file()}`,
    () => `git add ${file()} && git commit -m "Mend ${name()}"`,
    () => `cat > ${file()} <<'END'\nexport const limit = ${random()};\nEND`,
    () => `node -e "console.log(require('./${name()}.json').version)"`,
    () => `curl -s https://example.com/${name()} | jq .items`,
    () => (random() < 0.2 ? 'git reset --hard HEAD~1' : `rm -r build/${name()}`),
  ];
  const actions: (() => string | Action)[] = [
    ...Array(5).fill(() => pick(commands)()),
    ...Array(3).fill(() => ({ kind: 'read', tool: 'Read', paths: [join(folder, file())] })),
    () => ({ kind: 'replace', tool: 'Edit', paths: [join(folder, file())] }),
    () => (random() < 0.9 ? { kind: 'search', tool: 'Grep', paths: [join(folder, 'src')] } : { kind: 'child' }),
  ];
  const rules = rulesFor(folder);
  const now = Date.now();
  // Days differ in how busy they are.
  const ages = Array.from({ length: size }, () => random() * days)
    .map((age) => age + 0.3 * Math.sin(age * 2))
    .sort((a, b) => b - a);
  for (const [index, age] of ages.entries()) {
    const what = pick(actions)();
    const answer = typeof what === 'string' && /^(rm|curl)/.test(what) && random() < 0.5 ? 'deny' : 'allow';
    const session = Math.floor(index / 40);
    const who = { agent: AGENTS[session % AGENTS.length], session: `0198c2f4-7b1e-4a52-9d3c-${1e11 + session}` };
    yield entryOf({ ...recordOf(what, folder, { rules, answer }), ...who, time: Math.round(now - age * 86_400_000) });
  }
}
