import { join, relative } from 'node:path';
import { containsPath } from '../../common/paths';
import type { Card } from '../../gate/pending-call';
import { subjectOf, type Action } from '../../policy/action';
import type { CardBody, CardView, FileView } from '../../views/card';
import type { RuntimeHost } from '../host';
import { offerOf } from './offer';
import { canRewrite, type FilePreview } from './file-preview';

const VERBS = { create: 'Create', modify: 'Edit', delete: 'Delete', folder: 'Create folder' } as const;

export function viewOf(card: Card, files: readonly FilePreview[] | undefined, host: RuntimeHost): CardView {
  const { id, revision, session, action, verdict, call, alert } = card;
  const body = files ? editBody(files, host) : bodyOf(card);
  const isLimitOrRisky = verdict.reasons.some(({ limit, rule }) => limit ?? rule === 'risky');
  return {
    id,
    revision,
    who: whoAsks(card),
    sessionTitle: session.title,
    kind: action.kind,
    title: body.type === 'edit' ? editTitle(body.files) : TITLES[action.kind],
    reasons: verdict.reasons,
    body,
    alert,
    amendable: call.amendable === true && (files ? canRewrite(files) : action.kind === 'command'),
    batchable: !isLimitOrRisky && action.kind !== 'plan' && !verdict.parts?.some(({ risky }) => risky),
    offer: offerOf(card),
  };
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

function bodyOf({ action, verdict, call, policy, context }: Card): CardBody {
  switch (action.kind) {
    case 'command':
      return {
        type: 'command',
        command: action.command,
        folder: action.cwd === null ? undefined : fromHome(action.cwd ?? policy.folder, context.home),
        parts: verdict.parts ?? [],
        offerParsed: verdict.reasons.some(({ rule }) => rule === 'literal-matching'),
      };
    case 'child':
      return { type: 'child', task: action.task ?? call.detail ?? '', name: action.childName };
    case 'plan':
      return { type: 'plan', plan: action.plan ?? call.detail ?? '' };
    default:
      return { type: 'tool', subject: subjectOf(action), detail: call.detail };
  }
}

function fromHome(folder: string | undefined, home: string): string | undefined {
  return folder !== undefined && containsPath(home, folder) ? join('~', relative(home, folder)) : folder;
}

function editTitle(files: readonly FileView[]): string {
  const [file] = files;
  if (!file || files.length > 1) return `Change ${files.length} files`;
  return file.moveTo === undefined ? `${VERBS[file.change]} ${file.path}` : `Move ${file.path} to ${file.moveTo}`;
}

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
