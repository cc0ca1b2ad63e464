// What Countersign itself suggests for a project, besides the rules that it imports.
import type { Kind } from '../../policy/action';
import type { Policy } from '../../policy/policy';
import { toolPermissionReason } from '../../policy/tool-permissions';
import type { Values } from '../schema/declarations';
import { MCP_FILE } from './project/mcp-servers';
import type { Project } from './project/project';
import type { ProposedValues } from './proposal';

export interface Situation {
  readonly project: Project;
  readonly canConfine: boolean;
  /** The policy in force, with the restrictions that are imported. */
  readonly policy: Policy;
}

/** Their forms that can lose work are risky, so these patterns do not cover them. */
const LOCAL_GIT = ['add', 'commit', 'switch', 'checkout -b', 'branch', 'stash', 'restore --staged', 'mv'];

/** The query goes to the agent's own search service, and not to a host that the model chooses. */
const SEARCH_TOOLS = ['WebSearch', 'websearch', 'web_search', 'google_web_search'];

const careful = (origin: string, label: string, values: Values): ProposedValues => ({
  origin,
  label,
  values,
  start: 'careful',
});

const recommended = (origin: string, label: string, values: Values): ProposedValues => ({
  ...careful(origin, label, values),
  start: 'recommended',
});

/** Nothing if the policy restricts one of them, since an allow could replace or overrule that. */
function allowTools(policy: Policy, kind: Kind, keys: string[], origin: string, label: string): ProposedValues[] {
  if (keys.some((key) => toolPermissionReason(policy, kind, key === kind ? undefined : key)?.limit)) return [];
  return [recommended(origin, label, { toolPermissions: Object.fromEntries(keys.map((key) => [key, 'allow'])) })];
}

function basics({ policy }: Situation): ProposedValues[] {
  const caution = policy.approvalMode.value === 'plan' ? 'It replaces the mode Plan first.' : undefined;
  return [
    careful('Basics', 'Judge each part of a pipeline or list', { commandMatching: 'parsed' }),
    careful('Basics', 'Run read-only commands without asking', { allowReadOnlyCommands: true }),
    { ...recommended('Basics', 'Edit files in the project without asking', { approvalMode: 'autoEdits' }), caution },
    recommended('Basics', 'Make folders and empty files in the project', { allowedCommands: ['mkdir', 'touch'] }),
    recommended('Basics', 'Stage, commit, branch and stash with git', {
      allowedCommands: LOCAL_GIT.map((each) => `git ${each}`),
    }),
    ...allowTools(policy, 'child', ['child'], 'Basics', 'Start subagents, whose own calls are still gated'),
  ];
}

function sandbox({ canConfine, project: { taskFiles } }: Situation): ProposedValues[] {
  if (canConfine) {
    const unasked = 'Run commands in the sandbox without asking, while edits need no card';
    return [
      careful('Sandbox', 'Run commands in the sandbox', { sandbox: true }),
      careful('Sandbox', unasked, { sandbox: true, allowSandboxedCommands: true }),
    ];
  }
  // Otherwise one edit with no card would turn an allowed task into any other command.
  const label = 'Ask before a change to the files that define the tasks';
  return taskFiles.length > 0 ? [recommended('Basics', label, { alwaysAskPaths: taskFiles })] : [];
}

function network({ project, policy }: Situation): ProposedValues[] {
  return [
    ...project.ecosystems.flatMap(({ name, registries, documentation }) => [
      recommended('Network', `Reach the package registry for ${name}`, { allowedHosts: registries }),
      recommended('Network', `Read the documentation of ${name}`, { allowedHosts: documentation }),
    ]),
    ...allowTools(policy, 'network', SEARCH_TOOLS, 'Network', 'Search the web'),
  ];
}

function servers({ project, policy }: Situation): ProposedValues[] {
  return project.servers.flatMap(({ name, servesDocumentation }) => {
    const caution = servesDocumentation ? undefined : 'Countersign does not know what its tools do.';
    const label = `Use the MCP server ${name}`;
    return allowTools(policy, 'mcp', [`mcp__${name}__*`], MCP_FILE, label).map((each) => ({ ...each, caution }));
  });
}

function tasks({ project }: Situation): ProposedValues[] {
  return project.tasks.map(({ origin, label, entry, edits }) =>
    (edits ? recommended : careful)(origin, label, { allowedCommands: [entry] }),
  );
}

export function ownSuggestions(situation: Situation): ProposedValues[] {
  return [basics, sandbox, tasks, network, servers].flatMap((group) => group(situation));
}
