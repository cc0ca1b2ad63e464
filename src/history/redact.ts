import type { ActionRecord } from '../gate/record';
import { subjectOf, type Action, type CommandAction, type Shell } from '../policy/action';
import type { Reason, Verdict } from '../policy/verdict';
import { MAX_COMMAND_BYTES } from '../shell/analyze';
import { remembered } from './calls';
import { withoutContents } from './file-contents';
import { reasonMaskOf, valueMaskOf, type ReasonMask } from './reason-mask';
import { GAP, VERSION, type LogEntry } from './entry';
import { valuesIn } from './secrets/by-context';
import { withoutSecrets, type Masked } from './secrets/mask';

// These keep an entry much smaller than a segment, and quick to make.
const MAX_READ = 16_000;
const MAX_COMMAND = 4000;
const MAX_TEXT = 1000;
const MAX_PLAN_TITLE = 120;
const MAX_PATHS = 50;
const MAX_REASONS = 20;

/** Secrets are looked for beyond the cut too, so that half a secret is never kept. */
function keep(text: string, dialect: Shell | 'prose' = 'prose', length = MAX_TEXT): Masked {
  const masked = withoutSecrets(text.slice(0, length * 2), dialect);
  const fits = text.length <= length * 2 && masked.text.length <= length;
  return fits ? masked : { ...masked, text: masked.text.slice(0, length) + GAP, exact: false };
}

function keepCommand({ command, shell = 'bash' }: CommandAction): Masked {
  const bare = withoutContents(command.slice(0, MAX_READ), command.length > MAX_READ);
  const masked = keep(bare.text, shell, MAX_COMMAND);
  if (bare.exact && bare.text.length <= MAX_COMMAND) return masked;
  // The policy read what is left out here, so its secrets and its variables can turn up in a reason.
  const values = valuesIn(command.slice(0, MAX_COMMAND_BYTES), shell);
  return { text: masked.text, exact: bare.exact && masked.exact, secrets: masked.secrets.concat(values) };
}

function keepAll(texts: readonly string[]): { texts: string[]; exact: boolean; secrets: string[] } {
  // A data: address is a file in itself.
  const masked = texts.slice(0, MAX_PATHS).map((text) => keep(text.replace(/^(data:[^,]*,)[^]*/i, `$1${GAP}`)));
  const kept = masked.map(({ text }) => text);
  return {
    texts: texts.length > MAX_PATHS ? [...kept, GAP] : kept,
    exact: texts.every((text, index) => text === kept[index]),
    secrets: masked.flatMap(({ secrets }) => secrets),
  };
}

type LoggedReason = LogEntry['verdict']['reasons'][number];

interface KeptAction {
  readonly action: Action;
  readonly exact: boolean;
  readonly secrets?: readonly string[];
}

/** Each field is named, so that one added to an action later is not stored unseen. */
function keepAction(action: Action): KeptAction {
  const common = { tool: action.tool?.slice(0, MAX_TEXT), cwd: action.cwd, agentName: action.agentName };
  switch (action.kind) {
    case 'command': {
      const { text, exact, secrets } = keepCommand(action);
      const { kind, shell, otherShells, outside } = action;
      return {
        action: { kind, ...common, command: text, shell, ...(otherShells && { otherShells }), outside },
        exact,
        secrets,
      };
    }
    case 'read':
    case 'search':
    case 'write':
    case 'replace':
    case 'delete': {
      const { texts, exact, secrets } = keepAll(action.paths);
      const kinds = 'otherKinds' in action && { otherKinds: action.otherKinds };
      // How a search goes through folders is not kept.
      const isWhole = exact && !('scan' in action);
      return { action: { kind: action.kind, ...common, paths: texts, ...kinds }, exact: isWhole, secrets };
    }
    case 'network': {
      const urls = action.urls && keepAll(action.urls);
      const connection = action.connection && { host: keep(action.connection.host).text, port: action.connection.port };
      const exact = connection?.host === action.connection?.host;
      return { action: { kind: action.kind, ...common, urls: urls?.texts, connection }, exact, secrets: urls?.secrets };
    }
    case 'child': {
      const { kind, childName, depth, runningChildren } = action;
      return { action: { kind, ...common, childName, depth, runningChildren }, exact: true };
    }
    case 'plan': {
      const plan = action.plan && keep(subjectOf(action), 'prose', MAX_PLAN_TITLE).text;
      return { action: { kind: action.kind, ...common, plan }, exact: true };
    }
    case 'note':
    case 'mcp':
    case 'other': {
      const editorCommand = action.editorCommand?.match(/[\w.-]{1,200}/)?.[0];
      const exact = !/countersign/i.test(action.editorCommand ?? '');
      return { action: { kind: action.kind, ...common, editorCommand }, exact };
    }
  }
}

/** A correction can add or remove what marks a secret, so each version of a command also loses the other's secrets. */
function withoutSecretsOf(other: KeptAction, kept: KeptAction): KeptAction {
  const { action } = kept;
  if (action.kind !== 'command') return kept;
  const own = new Set(kept.secrets);
  const secrets = other.secrets?.filter((secret) => !own.has(secret) || action.command.includes(secret)) ?? [];
  const command = valueMaskOf(secrets, subjectOf(other.action))(action.command).replace(/…+/g, GAP);
  return { ...kept, action: { ...action, command }, exact: kept.exact && command === action.command };
}

function keepVersions(action: Action, original: Action | undefined): [KeptAction] | [KeptAction, KeptAction] {
  if (!original) return [keepAction(action)];
  const [corrected, proposed] = [keepAction(action), keepAction(original)];
  return [withoutSecretsOf(proposed, corrected), withoutSecretsOf(corrected, proposed)];
}

/** What may be stored of an action, and of text that repeats pieces of it. */
export interface Redacted extends ReasonMask {
  readonly action: Action;
  readonly original: Action | undefined;
  readonly exact: boolean;
}

/** `original` is the agent's command, if `action` is the person's correction of it. */
export function redacted(action: Action, original?: Action): Redacted {
  const versions = keepVersions(action, original);
  const whole = (original ? [action, original] : [action]).map(subjectOf).join('\n');
  const kept = versions.map((version) => subjectOf(version.action)).join('\n');
  const values = versions.flatMap(({ secrets = [] }) => secrets);
  const mask = action.kind !== 'child' && whole !== kept ? reasonMaskOf(whole, kept, values) : undefined;
  const message = remembered((text: string) => keep(mask?.message(text) ?? text).text);
  const part = (text: string): string => {
    const copy = mask?.part(text) ?? text;
    // A piece of the kept command has been searched for secrets already.
    return copy.length <= MAX_TEXT && kept.includes(copy) ? copy : keep(copy).text;
  };
  const isSecret = (word: string): boolean => mask?.isSecret(word) ?? false;
  const [ran, proposed] = versions;
  return { action: ran.action, original: proposed?.action, exact: ran.exact, message, part, isSecret };
}

function keepReason({ rule, decision, message, limit, setting, layer, part }: Reason, mask: ReasonMask): LoggedReason {
  // Release 0.1.0 would take an entry with this layer for a damaged one. A restriction's message names it.
  const source = layer !== 'organisation' && { setting, layer };
  return { rule, decision, message: mask.message(message), limit, ...source, part: part && mask.part(part) };
}

function askingPrograms({ parts = [] }: Verdict, mask: ReasonMask): string[] {
  const names = new Set(parts.flatMap(({ decision, words }) => (decision === 'ask' ? words.slice(0, 1) : [])));
  return keepAll([...names].filter((name) => /^[\w./-]{1,60}$/.test(name) && !mask.isSecret(name))).texts;
}

/** What the log keeps of a record: no file contents, no secrets, no child's task, and of a plan one line. */
export function entryOf(record: ActionRecord): LogEntry {
  const { id, time, agent, session, folder, verdict, decision, by, waitedMs, amended, byAutoEdits } = record;
  const { action, original, exact, ...mask } = redacted(record.action, record.original);
  const reasons = verdict.reasons.slice(0, MAX_REASONS).map((reason) => keepReason(reason, mask));
  return {
    version: VERSION,
    id,
    time,
    agent,
    session: session.slice(0, MAX_TEXT),
    folder,
    action,
    verdict: { decision: verdict.decision, reasons },
    decision,
    by,
    waitedMs,
    amended,
    original,
    byAutoEdits,
    sandboxed: record.sandboxed,
    shortened: exact ? undefined : true,
    programs: !exact && by === 'person' && decision === 'deny' ? askingPrograms(verdict, mask) : undefined,
  };
}
