import type { ActionRecord } from '../gate/record';
import { subjectOf, type Action } from '../policy/action';
import type { Reason, Verdict } from '../policy/verdict';
import { withoutContents, type Kept } from './contents';
import { copiesOf, type Copies } from './copies';
import { GAP, VERSION, type Entry } from './entry';
import { withoutSecrets } from './secrets';

// Together these keep an entry well within one segment, and the time to make it short.
const LONGEST_READ = 16_000;
const LONGEST_COMMAND = 4000;
const LONGEST_TEXT = 1000;
const MOST_PATHS = 50;
const MOST_REASONS = 20;

/** Secrets are looked for beyond the cut too, so that none is kept by half. */
function keep(text: string, length = LONGEST_TEXT): Kept {
  const masked = withoutSecrets(text.slice(0, length * 2));
  const fits = text.length <= length * 2 && masked.text.length <= length;
  return fits ? masked : { text: masked.text.slice(0, length) + GAP, exact: false };
}

function keepCommand(command: string): Kept {
  const bare = withoutContents(command.slice(0, LONGEST_READ), command.length > LONGEST_READ);
  const masked = keep(bare.text, LONGEST_COMMAND);
  return { text: masked.text, exact: bare.exact && masked.exact };
}

function keepAll(texts: readonly string[]): { texts: string[]; exact: boolean } {
  // A data: address is a file in itself.
  const kept = texts.slice(0, MOST_PATHS).map((text) => keep(text.replace(/^(data:[^,]*,)[^]*/i, `$1${GAP}`)).text);
  const exact = texts.every((text, index) => text === kept[index]);
  return { texts: texts.length > MOST_PATHS ? [...kept, GAP] : kept, exact };
}

/** Each field is named, so that one added to an action later is not stored unseen. */
function keepAction(action: Action): { action: Action; exact: boolean } {
  const common = { tool: action.tool?.slice(0, LONGEST_TEXT), cwd: action.cwd, agentName: action.agentName };
  switch (action.kind) {
    case 'command': {
      const { text, exact } = keepCommand(action.command);
      return { action: { kind: action.kind, ...common, command: text, shell: action.shell }, exact };
    }
    case 'read':
    case 'search':
    case 'write':
    case 'replace':
    case 'delete': {
      const { texts, exact } = keepAll(action.paths);
      const kinds = 'otherKinds' in action && { otherKinds: action.otherKinds };
      return { action: { kind: action.kind, ...common, paths: texts, ...kinds }, exact };
    }
    case 'network':
      return { action: { kind: action.kind, ...common, urls: action.urls && keepAll(action.urls).texts }, exact: true };
    case 'child': {
      const { kind, childName, depth, runningChildren } = action;
      return { action: { kind, ...common, childName, depth, runningChildren }, exact: true };
    }
    case 'plan':
      return { action: { kind: action.kind, ...common }, exact: true };
    case 'note':
    case 'mcp':
    case 'other': {
      const editorCommand = action.editorCommand?.match(/[\w.-]{1,200}/)?.[0];
      const exact = !/countersign/i.test(action.editorCommand ?? '');
      return { action: { kind: action.kind, ...common, editorCommand }, exact };
    }
  }
}

function keepReason(reason: Reason, copies: Copies | undefined): Reason {
  const { rule, decision, limit, setting, layer } = reason;
  const message = keep(copies?.message(reason.message) ?? reason.message).text;
  const part = reason.part && keep(copies?.part(reason.part) ?? reason.part).text;
  return { rule, decision, message, limit, setting, layer, part };
}

function askingPrograms({ parts = [] }: Verdict): string[] {
  const names = new Set(parts.flatMap(({ decision, words }) => (decision === 'ask' ? words.slice(0, 1) : [])));
  return keepAll([...names].filter((name) => /^[\w./-]{1,60}$/.test(name))).texts;
}

/** What the log keeps of a record: no file contents, no secrets, no plan and no child's task. */
export function entryOf(record: ActionRecord): Entry {
  const { id, time, agent, session, folder, verdict, decision, by, waitedMs, amended } = record;
  const { action, exact } = keepAction(record.action);
  const [whole, kept] = [subjectOf(record.action), subjectOf(action)];
  const copies = action.kind !== 'child' && whole !== kept ? copiesOf(whole, kept) : undefined;
  const reasons = verdict.reasons.slice(0, MOST_REASONS).map((reason) => keepReason(reason, copies));
  return {
    version: VERSION,
    id,
    time,
    agent,
    session: session.slice(0, LONGEST_TEXT),
    folder,
    action,
    verdict: { decision: verdict.decision, reasons },
    decision,
    by,
    waitedMs,
    amended,
    shortened: exact ? undefined : true,
    programs: !exact && by === 'person' && decision === 'deny' ? askingPrograms(verdict) : undefined,
  };
}
