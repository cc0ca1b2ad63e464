import { attempt, messageOf } from '../common/errors';
import { count } from '../common/text';
import type { Runtime } from '../runtime/runtime';
import {
  choicesFrom,
  compareStarts,
  describeSaved,
  draftSetup,
  NOTHING_TO_ADD,
  proposeSetup,
  recommend,
  saveSetup,
} from '../runtime/settings/setup';
import type { Draft, Setup } from '../runtime/settings/setup';
import { rewriteOnDisk, textOnDisk } from '../settings/files/disk';
import { withValues } from '../settings/files/rewrite';
import { autoApproveOnDisk } from '../settings/setup/import/auto-approve';
import type { ProposedValues } from '../settings/setup/proposal';
import { START_IDS, type StartId, type StartingPoint } from '../settings/setup/starting-points';
import { choose, chooseOne, optionRows } from './choose';
import { parseOptions } from './options';
import { print } from './output';
import { askOne, declined, hasTerminal } from './prompt';
import { currentProject, withRuntime } from './runtime';
import { throwIfBroken } from './settings';
import { printDiff, say, sayList } from './text';

export const usage = `countersign init [--user] [--start NAME] [--yes]

Offers three starting points for a first policy, made from the project's tasks
and from the rules of Claude Code and VS Code. It shows the diff and asks, and
you can choose what to include. What it saves is in force at once.

  --user        for you, in ~/.countersign/settings.json
                (default: for the team, in the project's .vscode/settings.json)
  --start NAME  recommended, careful or ask
  --yes         save without asking (default: the recommended one)

Exit status: 0 if saved or nothing is new, 1 if declined or partly failed,
2 for wrong usage, a broken settings file, or no terminal and no --yes.`;

const OPTIONS = { user: { type: 'boolean' }, start: { type: 'string' }, yes: { type: 'boolean' } } as const;

const fileOf = ({ source }: Setup): string => source.written.file?.path ?? source.key;

function show({ host }: Runtime, setup: Setup, draft: Draft, chosen: readonly ProposedValues[]): void {
  const showChange = (path: string, change: (text: string) => string): void => {
    const before = textOnDisk(path);
    const after = change(before);
    if (after === before) return;
    say(host.shortPath(path), '', 'bold');
    printDiff(before, after);
    print('');
  };
  const { recommendations } = setup;
  showChange(fileOf(setup), (text) => withValues(fileOf(setup), text, draft.values));
  if (recommendations && chosen.length > 0) {
    attempt(
      () => showChange(recommendations, (text) => recommend(recommendations, text)),
      (error) => say(`Countersign cannot be recommended to the team: ${messageOf(error)}`, '', 'yellow'),
    );
  }
  for (const { text, items } of draft.notes) sayList(text, items);
}

function ask(chosen: readonly ProposedValues[]): Promise<string | undefined> {
  return chosen.length > 0
    ? askOne('Save this policy?', ['yes', 'no', 'choose what to include'], 'no')
    : askOne('There is nothing to add, unless you choose it.', ['choose', 'no'], 'no');
}

function chooseAmong(setup: Setup, chosen: readonly ProposedValues[]): Promise<ProposedValues[] | undefined> {
  const choices = choicesFrom(setup, chosen).map((value) => ({
    value,
    label: `${value.label} (${value.origin})`,
    warning: value.caution,
  }));
  return choose('What to include', choices, chosen);
}

async function save(runtime: Runtime, setup: Setup, draft: Draft): Promise<number> {
  const problems = await saveSetup(runtime, setup, draft, rewriteOnDisk);
  say(describeSaved(setup, draft, runtime.host.shortPath(fileOf(setup)), problems));
  for (const problem of problems) say(problem, '', 'yellow');
  const { length } = runtime.policies.resolved.sources.flatMap(({ waiting }) => waiting);
  if (length > 0) say(`Still waiting for your consent: ${count(length, 'other change')}. See countersign accept.`);
  return problems.length > 0 ? 1 : 0;
}

/** With no `id`, the person chooses. */
async function pickStart(runtime: Runtime, setup: Setup, id: StartId | undefined): Promise<StartingPoint | undefined> {
  const options = (await compareStarts(runtime, setup)).map((value) => {
    const { label, detail, asked } = value;
    return { value, label: asked ? `${label} (${asked})` : label, detail };
  });
  if (!id) return chooseOne('Starting point', options);
  say('Starting point', '', 'bold');
  for (const option of options) print(optionRows(option, option.value.id === id));
  return setup.starts.find((start) => start.id === id);
}

async function propose(runtime: Runtime, setup: Setup, id: StartId | undefined, yes: boolean): Promise<number> {
  throwIfBroken(setup.source);
  let chosen = (await pickStart(runtime, setup, id ?? (yes || !hasTerminal() ? 'recommended' : undefined)))?.chosen;
  while (chosen) {
    print('');
    const draft = await draftSetup(runtime, setup, chosen);
    show(runtime, setup, draft, chosen);
    if (draft.notes.length > 0) print('');
    const canChoose = !yes && hasTerminal() && setup.suggestions.length > 0;
    if (chosen.length === 0 && !canChoose) {
      say(NOTHING_TO_ADD);
      return 0;
    }
    const answer: string | undefined = yes ? 'yes' : await ask(chosen);
    if (answer === 'yes') return save(runtime, setup, draft);
    chosen = answer?.startsWith('choose') ? await chooseAmong(setup, chosen) : undefined;
  }
  return declined();
}

export function run(args: string[]): Promise<number> {
  const { user, start, yes = false } = parseOptions({ args, options: OPTIONS }).values;
  const id = START_IDS.find((each) => each === start);
  if (start !== undefined && !id) throw new Error(`--start takes recommended, careful or ask, not "${start}".`);
  const folder = currentProject();
  if (folder === undefined && !user)
    throw new Error('This folder is not in a project. Run it in one, or add --user for a policy of your own.');
  return withRuntime(folder, async (runtime) => {
    const target = user ? 'user' : 'workspace';
    const setup = await proposeSetup(runtime, { target, folder, autoApprove: autoApproveOnDisk(folder) });
    return propose(runtime, setup, id, yes);
  });
}
