// Snapshots leave out ignored files and .git, so the sandbox does not make up for a command that destroys things.
import { isWrite, type Part, type Risk } from '../../shell/part';
import { WHY } from '../../shell/table/effects';
import { isComputed, SOMEWHERE, SPLITS } from '../../shell/word';
import type { PathResolver } from '../paths/resolver';
import { isScratch, realFolder, targetOf } from './places';

/** The risks that are no greater than that of any script. Each other one counts as losing work. */
const CONTAINED: ReadonlySet<string> = new Set([
  WHY.RUNS,
  WHY.WRITES,
  WHY.CONNECTS,
  WHY.READS_ANYTHING,
  WHY.READS_LISTED,
  WHY.IN_PLACE,
  WHY.RUNS_SCRIPT_FILE,
  WHY.UNREADABLE,
  WHY.SHOWS_ENVIRONMENT,
  WHY.SETS_VARIABLE,
  WHY.GIT_RUNS,
  WHY.LOADS_CODE,
  WHY.ARGUMENTS_FROM_FILE,
  WHY.UNKNOWN_FLAG,
  WHY.SCRIPT_SHOWS_ENVIRONMENT,
  WHY.READS_VARIABLES,
]);

/** The risks that end at the files which the part is known to write. */
const TO_NAMED_FILES: ReadonlySet<string> = new Set([WHY.REMOVES_TREES, WHY.REMOVES_FOUND]);

const isInWorkingTree = ({ id, why }: Risk): boolean => why === WHY.DISCARDS || id.startsWith('git clean');

/** Any number of files that it does not name, as in `find -exec rm`, `xargs rm` and `rm $(ls)`. */
function removesUnnamed({ files, invocations, parent }: Part): boolean {
  const isFed = parent !== undefined || invocations.length > 1;
  const isMany = (path: string): boolean =>
    path.includes(SOMEWHERE) || (isComputed(path) && (isFed || path.includes(SPLITS)));
  return files.some(({ how, moved, path }) => how === 'remove' && !moved && isMany(path));
}

export function canLoseWork(part: Part, resolver: PathResolver): boolean {
  const risks = part.risks.filter(({ why }) => !CONTAINED.has(why));
  if (risks.length === 0 && !removesUnnamed(part)) return false;
  const targets = part.files.filter((file) => isWrite(file) && !file.redirect).map((file) => targetOf(file, resolver));
  const folders = (part.folders.length > 0 ? part.folders : [part.cwd]).map((each) => realFolder(each, resolver));
  const inScratch = (forms: typeof targets): boolean => forms.every((form) => form && isScratch(form, resolver));
  if (!inScratch(targets)) return true;
  return !risks.every((risk) =>
    TO_NAMED_FILES.has(risk.why) ? targets.length > 0 : isInWorkingTree(risk) && inScratch(folders),
  );
}
