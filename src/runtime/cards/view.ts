import { basename } from 'node:path';
import { withTilde } from '../../common/paths';
import type { Card } from '../../gate/pending-call';
import { subjectOf, type Action } from '../../policy/action';
import { requiresSandbox } from '../../policy/confined/required';
import { isPrivateHost } from '../../policy/hosts';
import type { Verdict } from '../../policy/verdict';
import type { CardBody, CardView, FileView } from '../../views/card';
import type { RuntimeHost } from '../host';
import { offerOf } from './offer';
import { canRewrite, rewritesOf, type FilePreview } from './file-preview';

const VERBS = { create: 'Create', modify: 'Edit', delete: 'Delete', folder: 'Create folder' } as const;

export function viewOf(card: Card, files: readonly FilePreview[] | undefined, host: RuntimeHost): CardView {
  const { id, revision, session, action, call, alert, correction } = card;
  const { verdict } = correction ?? card;
  const body = files ? editBody(files, host) : bodyOf({ ...card, verdict });
  const isLimitOrRisky =
    verdict.reasons.some(({ limit, rule }) => limit ?? rule === 'risky') || verdict.parts?.some(({ risky }) => risky);
  const amendable = call.amendable === true && (files ? canRewrite(files) : action.kind === 'command');
  const outdated = files && whyOutdated(card, files, amendable);
  const needsLook = outdated !== undefined || files?.some(({ draft, view }) => draft?.typed ?? view.overwrites);
  return {
    id,
    revision,
    who: whoAsks(card),
    sessionTitle: session.title,
    kind: action.kind,
    title: titleOf(card, body),
    reasons: verdict.reasons,
    body,
    alert: outdated === undefined ? alert : undefined,
    outdated,
    amendable,
    batchable: !isLimitOrRisky && !needsLook && action.kind !== 'plan' && !reachesMachine(action, verdict),
    ...(card.fromSandbox && { fromSandbox: body.type === 'connection' ? 'connection' : 'put-back' }),
    offer: outdated === undefined ? offerOf(card) : undefined,
  };
}

function sandboxOf({ sandboxed, reasons }: Verdict): 'confined' | 'outside' | undefined {
  if (sandboxed) return 'confined';
  return reasons.some(({ rule }) => rule === 'outside-sandbox') ? 'outside' : undefined;
}

/** It leaves the sandbox, or connects from there to this machine or a private network. */
function reachesMachine(action: Action, verdict: Verdict): boolean {
  if (action.kind === 'network' && action.connection) return isPrivateHost(action.connection.host);
  return sandboxOf(verdict) === 'outside';
}

function whyOutdated(
  { call, session, fromSandbox }: Card,
  files: readonly FilePreview[],
  amendable: boolean,
): string | undefined {
  // Putting back replaces nothing and merges nothing, and there is no agent to send it back to.
  if (fromSandbox) return undefined;
  const outdated = files.find((file) => file.outdated !== undefined)?.outdated;
  const merged = files.find(({ draft, result, asSent }) => !draft && result !== asSent);
  if (outdated !== undefined || !merged) return outdated;
  const name = basename(merged.edit.path);
  const rewrites = rewritesOf(files) ?? [];
  if (rewrites.every(({ before, after }) => before === after)) return `${name} already has this change.`;
  if (amendable && call.amendmentProblem?.({ rewrites }) === undefined) return undefined;
  return `${name} changed while this card waited, and ${session.agent}'s tool cannot take a merged edit.`;
}

function whoAsks({ session, source, action, depth }: Card): string {
  if (depth === 0 && !source.child && action.agentName === undefined) return session.agent;
  return `${session.agent} › ${action.agentName ?? 'child'}`;
}

function editBody(files: readonly FilePreview[], host: RuntimeHost): CardBody {
  const shorten = ({ view }: FilePreview): FileView => ({
    ...view,
    path: host.shortPath(view.path),
    moveTo: view.moveTo && host.shortPath(view.moveTo),
  });
  return { type: 'edit', files: files.map(shorten) };
}

function bodyOf({ action, verdict, call, policy, context, correction, fromSandbox }: Card): CardBody {
  if (action.kind === 'network' && action.connection) return { type: 'connection', from: call.detail ?? '' };
  const sandbox = sandboxOf(verdict);
  switch (action.kind) {
    case 'command':
      return {
        type: 'command',
        command: action.command,
        folder: action.cwd === null ? undefined : fromHome(action.cwd ?? policy.folder, context.home),
        parts: verdict.parts ?? [],
        correction: correction?.command,
        offerParsed: verdict.reasons.some(({ rule, layer }) => rule === 'literal-matching' && layer !== 'organisation'),
        ...(sandbox && { sandbox }),
        ...(sandbox === 'confined' && requiresSandbox(policy) && { staysConfined: true }),
      };
    case 'child':
      return { type: 'child', task: action.task ?? call.detail ?? '', name: action.childName };
    case 'plan':
      return { type: 'plan', plan: action.plan ?? call.detail ?? '' };
    default:
      return { type: 'tool', subject: fromSandbox ? '' : subjectOf(action), detail: call.detail };
  }
}

function fromHome(folder: string | undefined, home: string): string | undefined {
  return folder && withTilde(home, folder);
}

function titleOf({ action, fromSandbox }: Card, body: CardBody): string {
  if (body.type === 'connection') return `Connect to ${subjectOf(action)}`;
  if (fromSandbox) return body.type === 'edit' ? putBackTitle(body.files) : subjectOf(action);
  if (body.type === 'command' && body.sandbox) return SANDBOX_TITLES[body.sandbox];
  return body.type === 'edit' ? editTitle(body.files) : TITLES[action.kind];
}

function putBackTitle(files: readonly FileView[]): string {
  return `Put back ${files.length === 1 ? files[0]?.path : `${files.length} files`}`;
}

function editTitle(files: readonly FileView[]): string {
  const [file] = files;
  if (!file || files.length > 1) return `Change ${files.length} files`;
  return file.moveTo === undefined ? `${VERBS[file.change]} ${file.path}` : `Move ${file.path} to ${file.moveTo}`;
}

const SANDBOX_TITLES = { confined: 'Run a command in the sandbox', outside: 'Run a command outside the sandbox' };

const TITLES: Record<Action['kind'], string> = {
  read: 'Read a file',
  search: 'Search files',
  note: 'Use a tool',
  write: 'Write a file',
  replace: 'Edit a file',
  delete: 'Delete a file',
  command: 'Run a command',
  child: 'Start a child session',
  network: 'Use the network',
  mcp: 'Use an MCP tool',
  other: 'Use a tool',
  plan: 'Approve a plan',
};
