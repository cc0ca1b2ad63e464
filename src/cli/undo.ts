import { relativePath } from '../common/paths';
import { count } from '../common/text';
import type { Runtime } from '../runtime/runtime';
import { StoredSnapshots } from '../runtime/stored-snapshots';
import { effectOf, isCertain, itemsToAsk, subjectOf, warningsOf, whyNothing } from '../undo/restore/confirmation';
import type { UndoItem, UndoPlan, UndoTarget } from '../undo/restore/plan';
import { MAX_DIFFS, shownText } from '../undo/restore/shown';
import type { Version } from '../undo/store/format';
import { pathOf } from '../undo/store/name';
import { choose } from './choose';
import { shortener } from './ids';
import { parseOptions } from './options';
import { print, warn } from './output';
import { askOne, confirm, declined } from './prompt';
import { currentProject, withRuntime } from './runtime';
import { printDiff, say, sayList } from './text';
import { findAction } from './undo/find';
import { printAsJson, printList } from './undo/list';

export const usage = `countersign undo (--list [--json] | ID [--yes] | --run [ID] [--yes])

Restores the files that an agent changed. It shows the diff and asks first, and
the undo can itself be undone. It does not see unsaved text in an editor.

  ID      an ID from --list or from log --json, or a unique start of one
  --list  the actions that changed files here, the newest last
  --json  with --list, print JSON Lines
  --run   the latest run here, or with an ID that action's whole run
  --yes   restore without asking, but no file that may hold other work

Exit status: 0 if restored or there is nothing to undo, 1 if declined or a file
was left, 2 for wrong usage, a wrong ID, or no terminal and no --yes.`;

const flag = { type: 'boolean' } as const;
const OPTIONS = { list: flag, json: flag, run: flag, yes: flag };
const MAX_DIFF_LINES = 200;

function nameOf({ store, name }: UndoItem): string {
  return relativePath(process.cwd(), pathOf(store.folder, name)) || '.';
}

async function preview({ host }: Runtime, { notes, running }: UndoPlan, items: readonly UndoItem[]): Promise<void> {
  for (const [index, item] of items.entries()) {
    const textOf = async (version: Version): Promise<string> =>
      version?.oid ? shownText(item, version.oid, (bytes) => host.documents.decode(bytes, nameOf(item))) : '';
    if (index <= MAX_DIFFS) print('');
    if (index === MAX_DIFFS) say(`Only the first ${MAX_DIFFS} files have their diff shown.`);
    say(`${nameOf(item)}: ${effectOf(item)}`, '', 'bold');
    if (!isCertain(item)) say(`Uncertain: ${warningsOf(item)}`, '! ', 'yellow');
    if (index < MAX_DIFFS) printDiff(await textOf(item.current), await textOf(item.wanted), MAX_DIFF_LINES);
  }
  print('');
  if (running.length > 0) say('It may still be running. What it changes from now on stays.', '', 'yellow');
  for (const note of notes) say(note, '', 'yellow');
  say('Text that is unsaved in an editor is not seen here. Save it first.');
}

/** Undefined if the person declines. */
async function ask(items: readonly UndoItem[]): Promise<readonly UndoItem[] | undefined> {
  const certain = items.filter(isCertain);
  const which =
    certain.length < items.length ? `the ${count(certain.length, 'certain file')}` : count(items.length, 'file');
  const answer =
    certain.length > 0
      ? await askOne(`Restore ${which}?`, ['yes', 'no', 'choose files'], 'no')
      : await askOne('No file is certain.', ['choose files', 'no'], 'no');
  if (answer !== 'choose files') return answer === 'yes' ? certain : undefined;
  const choices = items.map((value) => ({
    value,
    label: `${nameOf(value)}: ${effectOf(value)}`,
    warning: warningsOf(value),
  }));
  const chosen = await choose('What to restore', choices, certain);
  if (!chosen?.length) return undefined;
  const { length } = chosen.filter((item) => !isCertain(item));
  if (length === 0) return chosen;
  say('What the files hold now is saved first, so this can be undone too.');
  return (await confirm(`Restore ${count(length, 'uncertain file')}?`)) ? chosen : undefined;
}

async function undo(runtime: Runtime, snapshots: StoredSnapshots, target: UndoTarget, yes: boolean): Promise<number> {
  const plan = await snapshots.plan(target);
  const items = itemsToAsk(plan);
  if (items.length === 0) {
    say(whyNothing(plan));
    return 0;
  }
  say(subjectOf(plan, target), '', 'bold');
  await preview(runtime, plan, items);
  const chosen = yes ? items.filter(isCertain) : await ask(items);
  if (!chosen) return declined();

  const { id, done, skipped } = await snapshots.restore(target, plan, chosen);
  const taken = new Set(chosen);
  const left = items.filter((item) => !taken.has(item) || skipped.has(item));
  const why = (item: UndoItem): string => skipped.get(item) ?? (warningsOf(item) || 'not chosen');
  print('');
  say(`Restored ${left.length > 0 ? `${items.length - left.length} of ` : ''}${count(items.length, 'file')}.`);
  if (left.length > 0)
    sayList(
      'Left as they are:',
      left.map((item) => `${nameOf(item)}: ${why(item)}`),
    );
  if (yes && chosen.length < items.length) say('To restore an uncertain file, run this in a terminal without --yes.');
  const short = shortener([id, ...snapshots.undoables.map((each) => each.id)]);
  if (done.length > 0) say(`To undo this undo: countersign undo ${short(id)}`);
  return left.length > 0 ? 1 : 0;
}

export function run(args: string[]): Promise<number> {
  const { values, positionals } = parseOptions({ args, options: OPTIONS, allowPositionals: true });
  const { list, json, run: wholeRun, yes = false } = values;
  const [id, ...others] = positionals;
  if (others.length > 0) throw new Error('Give one ID at a time.');
  if (list && (id !== undefined || wholeRun || yes)) throw new Error('--list takes no ID, --run or --yes.');
  if (json && !list) throw new Error('--json goes with --list.');
  if (id === '' || (!list && !wholeRun && id === undefined))
    throw new Error('Say what to undo, with an ID or --run. countersign undo --list shows the IDs.');
  const project = currentProject();
  if (wholeRun && id === undefined && project === undefined)
    throw new Error('This folder is not in a project. Run it in one, or give an ID.');

  return withRuntime(project, async (runtime) => {
    const { policies } = runtime;
    const snapshots = await StoredSnapshots.open(runtime);
    for (const problem of snapshots.problems) warn(problem);
    if (id !== undefined) {
      const action = await findAction(snapshots, policies.stateFolder, id);
      if (!wholeRun) return undo(runtime, snapshots, { id: action.id }, yes);
      if (action.run === undefined)
        throw new Error(`"${id}" has no snapshot, so its run is not known. Take an ID from countersign undo --list.`);
      return undo(runtime, snapshots, { run: action.run }, yes);
    }
    const latest = wholeRun ? snapshots.latestRun() : undefined;
    if (latest !== undefined) return undo(runtime, snapshots, { run: latest }, yes);
    const here = snapshots.undoables.filter((each) => snapshots.isHere(each));
    if (json) printAsJson(here);
    else if (list && here.length > 0) printList(here, shortener(snapshots.undoables.map((each) => each.id)));
    else say(`There is nothing to undo. ${whyNone(runtime)}`);
    return 0;
  });
}

function whyNone({ policies }: Runtime): string {
  if (!policies.preference('snapshots')) return 'The setting countersign.snapshots is off.';
  if (policies.preference('withoutWindow') === 'policy') return 'No agent has changed a file here lately.';
  return 'Snapshots are taken while the editor or countersign watch has this folder open, or if countersign.withoutWindow is "policy".';
}
