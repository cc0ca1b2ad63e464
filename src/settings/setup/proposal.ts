import type { Kind } from '../../policy/action';
import { machineContext } from '../../policy/machine';
import { PathResolver } from '../../policy/paths/resolver';
import type { Policy } from '../../policy/policy';
import { strictest } from '../../policy/verdict';
import { mergeLayers } from '../layers/merge';
import { entryFrom } from '../../policy/patterns/entry';
import { patternList, patternsCovering } from '../../policy/patterns/pattern';
import { isSingle, SETTING_NAMES, type Values } from '../schema/declarations';
import { entriesOf, fromEntries } from '../schema/entries';
import { importedRules } from './import/imported-rules';
import { withoutRestricted } from './import/restricted-suggestions';
import { ownSuggestions } from './own-suggestions';
import { NO_PROJECT, readProject } from './project/project';
import { startingPoints, type StartId, type StartingPoint } from './starting-points';

export interface ProposedValues {
  readonly origin: string;
  readonly label: string;
  readonly values: Values;
  /** The strictest starting point that includes it. */
  readonly start: StartId;
  /** A reason to think twice. With one, no starting point includes it. */
  readonly caution?: string;
}

export interface Proposal {
  readonly suggestions: readonly ProposedValues[];
  readonly starts: readonly [recommended: StartingPoint, ...StartingPoint[]];
  /** What was not read of the project. */
  readonly skipped: readonly string[];
  readonly notCarried: readonly {
    readonly origin: string;
    readonly text: string;
    readonly why: string;
    /** What it would have been, where that is known. */
    readonly values?: Values;
  }[];
}

export interface SetupInput {
  readonly target: 'user' | 'workspace';
  readonly folder: string | undefined;
  /** The values already in the target's settings. */
  readonly present: Values;
  /** The policy in force. Absent: only those values. */
  readonly policy?: Policy;
  /** `chat.tools.terminal.autoApprove` in each of the editor's layers. */
  readonly autoApprove: { readonly default?: unknown; readonly user?: unknown; readonly workspace?: unknown };
  /** Claude Code's folder in the user's home. */
  readonly claudeHome: string;
  /** Whether this machine can run the sandbox. */
  readonly canConfine?: boolean;
}

/** Merges several sets of values into one. */
export function combine(all: readonly Values[]): Values {
  const combined = SETTING_NAMES.filter((name) => all.some((values) => name in values)).map((name) => {
    if (isSingle(name)) return [name, all.findLast((values) => name in values)?.[name]];
    const entries = all.flatMap((values) => entriesOf(values, name));
    return [name, fromEntries(name, [...new Map(entries.map((entry) => [JSON.stringify(entry), entry])).values()])];
  });
  return Object.fromEntries(combined) as Values;
}

/** Whether `all` already says what `some` does: it has the same entries, or patterns that cover their commands. */
export function includes(all: Values, { allowedCommands = [], ...others }: Values): boolean {
  const { all: patterns, whole } = patternList(allowedCommands);
  const uncovered = [...patterns, ...whole]
    .filter(({ form, words }) => form === 'glob' || form === 'regex' || !isCovered(words, all))
    .map(({ form, text }) => entryFrom({ form, text }));
  const rest = uncovered.length > 0 ? { ...others, allowedCommands: uncovered } : others;
  return JSON.stringify(combine([all, rest])) === JSON.stringify(combine([all]));
}

const isCovered = (words: readonly string[], { allowedCommands = [] }: Values): boolean =>
  patternsCovering(allowedCommands, words).length > 0;

const KIND_OF_TOOL = new Map<string, Kind>([
  ['WebFetch', 'network'],
  ['WebSearch', 'network'],
  ['PowerShell', 'command'],
  ['Read', 'read'],
  ['Write', 'write'],
]);

/** In one layer a tool's name beats its kind, so a rule for a name could lift a restriction that is there. */
function liftedKind({ toolPermissions = {} }: Values, { toolPermissions: present = {} }: Values): string | undefined {
  for (const [key, decision] of Object.entries(toolPermissions)) {
    const kind = key.startsWith('mcp__') ? 'mcp' : KIND_OF_TOOL.get(key);
    const set = kind && present[kind];
    if (set && strictest(set, decision) !== decision)
      return `It overrides "${kind}": "${set}" in your toolPermissions.`;
  }
  return undefined;
}

/** A starting policy. An allow rule is not imported if it would allow more than it did. */
export function propose(input: SetupInput): Proposal {
  const { folder, target, present } = input;
  const rules = importedRules(input);
  const imported = rules.flatMap(({ origin, text: label, permits, values, caution }): ProposedValues[] => {
    const start = !permits ? 'ask' : values?.allowedEdits ? 'recommended' : 'careful';
    return values ? [{ origin, label, values, start, caution: liftedKind(values, present) ?? caution }] : [];
  });

  const { canConfine = false, policy = mergeLayers([{ layer: target, value: present }], folder) } = input;
  const project = folder === undefined ? NO_PROJECT : readProject(folder);
  const restricted = imported.flatMap(({ start, values: { toolPermissions: value } }) =>
    start === 'ask' && value ? { layer: target, value } : [],
  );
  const toolPermissions = [...policy.toolPermissions, ...restricted];
  const suggested = ownSuggestions({ project, canConfine, policy: { ...policy, toolPermissions } });
  const own = withoutRestricted(suggested, rules, new PathResolver(policy, machineContext()));
  const asIs = JSON.stringify(combine([present]));
  const suggestions = [...own, ...imported].filter(({ values }) => JSON.stringify(combine([present, values])) !== asIs);
  return {
    suggestions,
    starts: startingPoints(suggestions, policy, canConfine),
    skipped: project.skipped,
    notCarried: rules.flatMap(({ origin, text, whyNot, keptOut }) =>
      whyNot ? [{ origin, text, why: whyNot, values: keptOut }] : [],
    ),
  };
}
