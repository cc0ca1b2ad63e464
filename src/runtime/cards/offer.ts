import { resolve } from 'node:path';
import { commonFolder, containsPath, relativePath } from '../../common/paths';
import type { Card } from '../../gate/pending-call';
import { isEdit, type EditAction } from '../../policy/action';
import { grantsOf, idOfRule, withRule, type AllowRule } from '../../policy/allow-rule';
import { decide } from '../../policy/decide';
import { hostsOf } from '../../policy/host-rules';
import { namesOneTool, serverPrefix } from '../../policy/mcp-names';
import { offerPatterns } from '../../policy/patterns/offer';
import type { Choice } from '../../views/card';

type Candidate = Omit<Choice, 'id'>;

/** The rules that a card offers, the narrowest first, each checked to allow this call. None if a limit caused it. */
export function offerOf(card: Card): Choice[] | undefined {
  const { action, verdict, policy, context, analysis } = card;
  if (verdict.reasons.some(({ limit }) => limit)) return undefined;
  const coversAsGrant = (rule: AllowRule): boolean =>
    decide(action, policy, { ...context, grants: [...(context.grants ?? []), ...grantsOf(rule)] }).decision === 'allow';
  const coversIfSaved = (rule: AllowRule): boolean =>
    decide(action, withRule(policy, rule), context).decision === 'allow';
  const offered: Candidate[] =
    action.kind === 'command'
      ? offerPatterns(action, verdict, policy, context, analysis).map((names) => lasting({ kind: 'command', names }))
      : candidates(card)
          .filter(({ rule }) => coversAsGrant(rule))
          .map(({ rule, lasts }) => ({ rule, lasts: lasts && coversIfSaved(rule) }));
  return offered.length > 0 ? offered.map((each) => ({ ...each, id: idOfRule(each.rule) })) : undefined;
}

const lasting = (rule: AllowRule): Candidate => ({ rule, lasts: true });

function candidates({ action, policy }: Card): Candidate[] {
  if (isEdit(action)) return editCandidates(action, policy.folder);
  const { kind, tool } = action;
  const hosts = action.kind === 'network' ? hostsOf(action) : [];
  const found = hosts.length > 0 ? [lasting({ kind: 'host', names: hosts })] : [];
  if (tool === undefined || (kind !== 'network' && kind !== 'mcp' && kind !== 'other')) return found;
  // A saved name holds for every kind of call and every agent, and only an MCP tool's is sure to mean nothing else.
  found.push({ rule: { kind: 'tool', names: [tool] }, lasts: kind === 'mcp' && namesOneTool(tool) });
  const prefix = kind === 'mcp' ? serverPrefix(tool) : undefined;
  return prefix === undefined ? found : [...found, lasting({ kind: 'server', names: [prefix] })];
}

function editCandidates(action: EditAction, root: string | undefined): Candidate[] {
  const paths = action.paths.map((path) => resolve(action.cwd ?? root ?? '', path));
  const [first] = paths;
  if (first === undefined) return [];
  const inWorkspace = (kind: 'file' | 'folder', path: string): Candidate | undefined =>
    root !== undefined && containsPath(root, path)
      ? lasting({ kind, names: [relativePath(root, path)], root })
      : undefined;
  const file = inWorkspace('file', first) ?? { rule: { kind: 'file', names: [first] }, lasts: false };

  // A folder outside the workspace could be the whole home folder.
  const folder = inWorkspace('folder', commonFolder(paths));
  return folder ? [file, folder] : [file];
}
