import { attempt, messageOf } from '../common/errors';
import { count } from '../common/text';
import type { Runtime } from '../runtime/runtime';
import { draftSetup, NOTHING_TO_PROPOSE, proposeSetup, recommend, saveSetup } from '../runtime/settings/setup';
import type { Draft, Setup } from '../runtime/settings/setup';
import { rewriteOnDisk, textOnDisk } from '../settings/files/disk';
import { withValues } from '../settings/files/rewrite';
import { autoApproveOnDisk } from '../settings/setup/auto-approve';
import { isTicked, type ProposedValues } from '../settings/setup/proposal';
import { choose } from './choose';
import { parseOptions, throwIfBroken } from './options';
import { print } from './output';
import { askOne, declined, hasTerminal } from './prompt';
import { currentProject, withRuntime } from './runtime';
import { printDiff, say, sayList } from './text';

export const usage = `countersign init [--user] [--yes]

Proposes a first policy from the project's tasks and from the rules of Claude
Code and VS Code. It shows the diff and asks, and you can choose what to
include. What it saves is in force at once.

  --user  for you, in ~/.countersign/settings.json
          (default: for the team, in the project's .vscode/settings.json)
  --yes   save without asking, leaving out whatever has a caution

Exit status: 0 if saved or nothing is new, 1 if declined or partly failed,
2 for a wrong call, a broken settings file, or no terminal and no --yes.`;

const OPTIONS = { user: { type: 'boolean' }, yes: { type: 'boolean' } } as const;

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
  const { recommendations, suggestions } = setup;
  showChange(fileOf(setup), (text) => withValues(fileOf(setup), text, draft.values));
  if (recommendations && chosen.length > 0) {
    attempt(
      () => showChange(recommendations, (text) => recommend(recommendations, text)),
      (error) => say(`Countersign cannot be recommended to the team: ${messageOf(error)}`, '', 'yellow'),
    );
  }
  for (const { text, items } of draft.notes) sayList(text, items);
  const left = suggestions.filter((each) => !chosen.includes(each));
  const labels = left.map(({ label, caution }) => (caution ? `${label} — ${caution}` : label));
  if (left.length > 0) sayList('Left out, unless you choose them:', labels);
}

function ask(chosen: readonly ProposedValues[]): Promise<string | undefined> {
  return chosen.length > 0
    ? askOne('Save this policy?', ['yes', 'no', 'choose what to include'], 'no')
    : askOne('There is nothing to add, unless you choose it.', ['choose', 'no'], 'no');
}

function chooseAmong({ suggestions }: Setup, chosen: readonly ProposedValues[]): Promise<ProposedValues[] | undefined> {
  const choices = suggestions.map((value) => ({
    value,
    label: `${value.label} (${value.origin})`,
    warning: value.caution,
  }));
  return choose('What to include', choices, chosen);
}

async function save(runtime: Runtime, setup: Setup, draft: Draft): Promise<number> {
  const problems = await saveSetup(runtime, setup, draft, rewriteOnDisk);
  const inForce = problems.length === 0 ? ' and in force' : '';
  say(`The policy is saved in ${runtime.host.shortPath(fileOf(setup))}${inForce}.`);
  if (setup.target === 'workspace') say('Commit it to share it.');
  for (const problem of problems) say(problem, '', 'yellow');
  const { length } = runtime.policies.resolved.sources.flatMap(({ waiting }) => waiting);
  if (length > 0) say(`Still waiting for your consent: ${count(length, 'other change')}. See countersign accept.`);
  return problems.length > 0 ? 1 : 0;
}

async function propose(runtime: Runtime, setup: Setup, yes: boolean): Promise<number> {
  throwIfBroken(setup.source);
  if (setup.suggestions.length + setup.notCarried.length === 0) {
    say(NOTHING_TO_PROPOSE);
    return 0;
  }
  let chosen: ProposedValues[] | undefined = setup.suggestions.filter(isTicked);
  while (chosen) {
    const draft = await draftSetup(runtime, setup, chosen);
    show(runtime, setup, draft, chosen);
    print('');
    const canChoose = !yes && hasTerminal() && setup.suggestions.length > 0;
    if (chosen.length === 0 && !canChoose) {
      say('There is nothing to add.');
      return 0;
    }
    const answer: string | undefined = yes ? 'yes' : await ask(chosen);
    if (answer === 'yes') return save(runtime, setup, draft);
    chosen = answer?.startsWith('choose') ? await chooseAmong(setup, chosen) : undefined;
    if (chosen) print('');
  }
  return declined();
}

export function run(args: string[]): Promise<number> {
  const { user, yes = false } = parseOptions({ args, options: OPTIONS }).values;
  const folder = currentProject();
  if (folder === undefined && !user)
    throw new Error('This folder is not in a project. Run it in one, or add --user for a policy of your own.');
  return withRuntime(folder, async (runtime) => {
    const target = user ? 'user' : 'workspace';
    const setup = await proposeSetup(runtime, { target, folder, autoApprove: autoApproveOnDisk(folder) });
    return propose(runtime, setup, yes);
  });
}
