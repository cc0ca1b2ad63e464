import type { Policy } from '../../policy/policy';
import type { ProposedValues } from './proposal';

/** The strictest first. Each includes the suggestions of those before it. */
export const START_IDS = ['ask', 'careful', 'recommended'] as const;
export type StartId = (typeof START_IDS)[number];

export interface StartingPoint {
  readonly id: StartId;
  readonly label: string;
  /** What it means, in one line. */
  readonly detail: string;
  readonly chosen: readonly ProposedValues[];
}

const ASK_FOR_EDITS: ProposedValues = {
  origin: 'Basics',
  label: 'Ask before each edit',
  values: { approvalMode: 'ask' },
  start: 'ask',
};

const ASK_FOR_READ_ONLY: ProposedValues = {
  origin: 'Basics',
  label: 'Ask before read-only commands too',
  values: { allowReadOnlyCommands: false },
  start: 'ask',
};

/** The recommended one first. `policy` is the one in force, which a stricter start has to turn back. */
export function startingPoints(
  suggestions: readonly ProposedValues[],
  policy: Policy,
  canConfine: boolean,
): [StartingPoint, ...StartingPoint[]] {
  const upTo = (id: StartId): ProposedValues[] =>
    suggestions.filter(({ start, caution }) => !caution && START_IDS.indexOf(start) <= START_IDS.indexOf(id));
  const { approvalMode, allowReadOnlyCommands } = policy;
  const editsAsk = approvalMode.value === 'autoEdits' || approvalMode.value === 'autoAll' ? [ASK_FOR_EDITS] : [];
  return [
    {
      id: 'recommended',
      label: 'Recommended',
      detail: canConfine
        ? 'Edits and sandboxed commands just run. A push or an unknown site asks.'
        : "Edits, commits and the project's tasks just run. The rest asks.",
      chosen: upTo('recommended'),
    },
    {
      id: 'careful',
      label: 'Careful',
      detail: "Read-only commands and the project's tasks just run. Edits ask.",
      chosen: [...editsAsk, ...upTo('careful')],
    },
    {
      id: 'ask',
      label: 'Ask about everything',
      detail: 'Agents may read files. Every edit, command and web page asks.',
      chosen: [
        // Where no layer has set the mode, it is written down, so that there is a policy to share.
        ...(approvalMode.layer === 'default' ? [ASK_FOR_EDITS] : editsAsk),
        ...(allowReadOnlyCommands.value ? [ASK_FOR_READ_ONLY] : []),
        ...upTo('ask'),
      ],
    },
  ];
}
