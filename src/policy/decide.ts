import type { Analysis } from '../shell/part';
import { isStream } from '../shell/word';
import {
  type Action,
  type CommandAction,
  type EditAction,
  isEdit,
  type NetworkAction,
  type ReadAction,
} from './action';
import { decideCommand } from './commands/decide';
import type { Context } from './context';
import { hostLimits, hostPermissions } from './host-rules';
import { hostEntry, isPrivateHost } from './hosts';
import { editPermission, autoAll, planLimit } from './mode';
import { type PathAccess, pathLimits, unresolvedLimits } from './paths/limits';
import type { Policy } from './policy';
import { shorten, withHowToLift, reasonFor, settingOf, verdictOf } from './reason';
import { scanLimits } from './search/limits';
import { PathResolver } from './paths/resolver';
import { toolPermissionReason } from './tool-permissions';
import type { Reason, Verdict } from './verdict';

type PathlessAction = Exclude<Action, ReadAction | EditAction | CommandAction>;
type Found = (Reason | undefined)[];

/** No system opens a longer path, not even Windows. */
const LONGEST_PATH = 32_768;

const NEEDS_APPROVAL = {
  child: 'Starting a child needs your approval in this mode.',
  network: 'Network access needs your approval in this mode.',
  mcp: 'MCP tools need your approval in this mode.',
  other: 'Countersign does not know what this tool does.',
};

/** The verdict of one policy's limits and permissions together. `analysis` saves parsing a command again. */
export function decide(action: Action, policy: Policy, context: Context, analysis?: Analysis): Verdict {
  return decideWith(action, new PathResolver(policy, context, action.agentName), true, analysis);
}

/** The verdict of the limits alone: `allow`, with no reasons, if none applies. */
export function decideLimits(action: Action, policy: Policy, context: Context, analysis?: Analysis): Verdict {
  return decideWith(action, new PathResolver(policy, context, action.agentName), false, analysis);
}

export function decideWith(
  action: Action,
  resolver: PathResolver,
  withPermissions: boolean,
  analysis?: Analysis,
): Verdict {
  const { broken } = resolver.policy;
  if (broken !== undefined) return verdictOf([reasonFor('broken-policy', broken)]);
  if (action.kind === 'command') return decideCommand(action, resolver, withPermissions, analysis);
  const found = 'paths' in action ? fileReasons(action, resolver) : toolReasons(action, resolver);
  return verdictOf(found.filter((reason): reason is Reason => !!reason && (withPermissions || !!reason.limit)));
}

function onlyLimit(reason: Reason | undefined): Reason | undefined {
  return reason?.limit && reason;
}

function fileReasons(action: ReadAction | EditAction, resolver: PathResolver): Found {
  const { policy, context } = resolver;
  const edits = isEdit(action) ? [action.kind, ...(action.otherKinds ?? [])] : [];
  const access: PathAccess = edits.length === 0 ? 'read' : edits.includes('delete') ? 'remove' : 'write';
  const cwd = resolver.start(action.cwd);
  const policies = new Set([policy]);
  const found: Found = [];
  if (!isEdit(action)) found.push(reasonFor('read-only-kind'));
  else if (action.paths.length === 0) found.push(reasonFor('unresolved-path', 'The edit names no file.'));

  // A search in a window with no folder has nothing to look in.
  const implied = isEdit(action) || (cwd === null && action.cwd === undefined) ? [] : ['.'];
  for (const path of action.paths.length > 0 ? action.paths : implied) {
    if (path.length > LONGEST_PATH || path.includes('\0')) {
      found.push(reasonFor('bad-path', `${shorten(path)} is not a path that a file can have.`));
    } else if (isStream(path, resolver.windows)) {
      found.push(reasonFor('read-only-kind', `${path} is not a file.`));
    } else {
      const forms = resolver.writtenAndReal(resolver.expandHome(path), cwd);
      if (forms.length === 0) {
        const message = `The folder that ${shorten(path)} is relative to is unknown.`;
        found.push(reasonFor('unresolved-path', message), ...unresolvedLimits(path, cwd, access, resolver));
        continue;
      }
      for (const { owner } of forms) policies.add(owner?.policy ?? policy);
      found.push(...pathLimits(forms, access, resolver));
      found.push(...edits.map((kind) => editPermission(forms, kind, action.tool, resolver)));
    }
  }
  if (!isEdit(action) && action.scan) found.push(...scanLimits(action.scan, cwd, resolver));
  for (const each of policies) {
    for (const kind of isEdit(action) ? edits : [action.kind])
      found.push(onlyLimit(toolPermissionReason(each, kind, action.tool)));
    if (isEdit(action)) found.push(planLimit(each, context));
  }
  return found;
}

function toolReasons(action: PathlessAction, resolver: PathResolver): Found {
  const permission = toolPermissionReason(resolver.policy, action.kind, action.tool);
  const limits = [...toolLimits(action, resolver), onlyLimit(permission)];
  if (action.kind !== 'network') return [...limits, generalPermission(action, permission, resolver)];
  const byHost = hostPermissions(action, resolver.policy, resolver.context);
  return [
    ...limits,
    ...hostLimits(action, resolver.policy),
    ...(byHost ?? [networkPermission(action, permission, resolver)]),
  ];
}

/** For hosts that are not allowed by name. Nothing else lets a confined command reach a private one. */
function networkPermission(action: NetworkAction, rule: Reason | undefined, resolver: PathResolver): Reason {
  const general = generalPermission(action, rule, resolver);
  if (!action.connection) return general;
  const { host, port } = action.connection;
  const isPrivate = isPrivateHost(host);
  if (general.decision === 'allow' && !isPrivate) return general;
  const what = isPrivate ? 'is on this machine or a private network, and is not' : 'is not';
  return reasonFor('unlisted-host', `${shorten(hostEntry(host, port))} ${what} an allowed host.`, {
    setting: 'allowedHosts',
  });
}

function toolLimits(action: PathlessAction, { policy, context }: PathResolver): Found {
  const found: Found = [];
  if (action.kind === 'child') {
    const { depth = 1, runningChildren = 0 } = action;
    if (depth > policy.maxChildDepth.value) {
      const message = `This child would be at depth ${depth}, and the limit is ${policy.maxChildDepth.value}.`;
      found.push(reasonFor('child-depth', message, withHowToLift(policy, 'maxChildDepth', depth)));
    }
    const count = runningChildren + 1;
    if (count > policy.maxConcurrentChildren.value) {
      const message = `This would be running child ${count}, and the limit is ${policy.maxConcurrentChildren.value}.`;
      found.push(reasonFor('child-count', message, withHowToLift(policy, 'maxConcurrentChildren', count)));
    }
  }
  if (action.kind === 'network' && policy.networkPolicy.value === 'denied') {
    found.push(reasonFor('network-policy', withHowToLift(policy, 'networkPolicy', 'gated')));
  }
  if (action.kind === 'mcp' && policy.mcpPolicy.value === 'denied') {
    found.push(reasonFor('mcp-policy', withHowToLift(policy, 'mcpPolicy', 'gated')));
  }
  if (action.kind === 'mcp' || action.kind === 'other') found.push(planLimit(policy, context));
  if ('editorCommand' in action && namesOwnCommand(action.editorCommand ?? '')) {
    found.push(reasonFor('own-command', "An agent may not run Countersign's own commands."));
  }
  return found;
}

/** A command's id can also arrive in a `command:` link or in JSON, so their escapes are read too. */
function namesOwnCommand(text: string): boolean {
  const plain = text.replace(/(?:%|\\+u00)([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return /countersign\.\w/i.test(plain);
}

function generalPermission(
  { kind, tool }: PathlessAction,
  rule: Reason | undefined,
  { policy, context }: PathResolver,
): Reason {
  if (kind === 'note') return reasonFor('read-only-kind', 'A note needs no permission.');
  if (kind === 'plan') return reasonFor('plan');
  if (rule) return rule;
  if (kind === 'network' && policy.networkPolicy.value === 'open') {
    return reasonFor('network-policy', 'The network is open.', {
      ...settingOf(policy, 'networkPolicy'),
      decision: 'allow',
    });
  }
  if (kind === 'mcp' && policy.mcpPolicy.value === 'open') {
    return reasonFor('mcp-policy', 'MCP tools are open.', { ...settingOf(policy, 'mcpPolicy'), decision: 'allow' });
  }
  if (kind !== 'child' && context.grants?.some((grant) => grant.type === 'tool' && grant.tool === tool)) {
    return reasonFor('grant', 'This tool is allowed for this session.');
  }
  if (kind === 'mcp' && context.grants?.some((grant) => grant.type === 'server' && tool?.startsWith(grant.prefix))) {
    return reasonFor('grant', "This server's tools are allowed for this session.");
  }
  return autoAll(policy, context) ?? reasonFor('mode', NEEDS_APPROVAL[kind], settingOf(policy, 'approvalMode'));
}
