import { realPath } from '../common/paths';
import { stateFolder } from '../common/state';
import { pastCalls, remembered, type ReplayPolicies } from '../history/calls';
import { LogReader } from '../history/reader';
import { MAX_DENIED, replay, type Replayed } from '../history/replay';
import { logFolder } from '../history/segments';
import { describeSkipped, type Skipped } from '../history/spans';
import { subjectOf } from '../policy/action';
import { parseOptions } from './options';
import { escapedJson, localTime, print, table, warn } from './output';
import { hasWrongValue, loadSettings, SETTINGS_OPTIONS, warnOfProblems, type Loaded } from './settings';

export const usage = `countersign replay (--settings FILE)... [--workspace DIR] [--json]

Estimates what FILE, as your only settings, would have changed in your decision
log: how many cards it saves, and which denied calls it would let run. It runs
nothing.

  --settings FILE  a settings.json; each further one is a layer over it
  --workspace DIR  only the entries of this folder or .code-workspace file
                   (default: all)
  --json           print one JSON object

Exit status: 0, or 2 for wrong usage or broken settings.`;

const OPTIONS = { ...SETTINGS_OPTIONS, json: { type: 'boolean' } } as const;
const MAX_LISTED = 50;

/** Applies the settings in whichever folder each call was made. */
function replayPolicies({ policies, context }: Loaded, onlyTheirFolders: boolean): ReplayPolicies {
  const folders = policies.flatMap(({ folder }) => (folder === undefined ? [] : realPath(folder)));
  const policyOf = remembered((folder: string | undefined) =>
    !onlyTheirFolders || (folder !== undefined && folders.includes(realPath(folder)))
      ? { ...policies[0], folder }
      : undefined,
  );
  return { policyOf, context: { ...context, policies: undefined } };
}

function report({ entries, cards, cardsSaved, denied, deniedCount, unsure }: Replayed): string[] {
  if (entries === 0) return ['The decision log has no entries to replay.'];
  const figures = table([
    ['Entries:', `${entries}`],
    ['Cards saved:', `${cardsSaved} of ${cards}`],
    ['Denied calls that would now run:', `${deniedCount}`],
    ...(unsure > 0 ? [['Shortened in the log, so not counted:', `${unsure}`]] : []),
  ]);
  const rows = denied
    .slice(0, MAX_LISTED)
    .map(({ time, result, action }) => [localTime(time), result, action.kind, subjectOf(action)]);
  const inJson = deniedCount > MAX_DENIED ? `the latest ${MAX_DENIED}` : 'them all';
  const more = deniedCount > MAX_LISTED ? [`and ${deniedCount - MAX_LISTED} more; --json lists ${inJson}`] : [];
  return [
    ...figures,
    ...(rows.length > 0 ? ['', ...table(rows), ...more] : []),
    '',
    'This is an estimate. Paths are judged as they are today, and an agent that got other answers would have done other things.',
  ];
}

export async function run(args: string[]): Promise<number> {
  const { settings, workspace, json } = parseOptions({ args, options: OPTIONS }).values;
  if (settings === undefined) throw new Error('Say which settings to replay, with --settings FILE.');
  const loaded = loadSettings({ workspace, settings });
  warnOfProblems(loaded);
  if (hasWrongValue(loaded)) return 2;
  const [{ broken }] = loaded.policies;
  if (broken !== undefined) throw new Error(broken);
  const pages: Skipped[] = [];
  const history = new LogReader(logFolder(stateFolder()), pastCalls).values((page) => pages.push(page));
  const replayed = await replay(history, { after: replayPolicies(loaded, workspace !== undefined) });
  const deniedCount = replayed.deniedCount > MAX_DENIED ? replayed.deniedCount : undefined;
  print(json ? escapedJson({ estimate: true, ...replayed, deniedCount }) : report(replayed).join('\n'));
  const skipped = describeSkipped(pages);
  if (skipped) warn(skipped);
  return 0;
}
