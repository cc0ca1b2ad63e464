// Follows git's changes of branch through a command, as `cd` is followed.
import type { Part } from '../../part';
import type { ProgramContext } from '../../table/program';
import { UNKNOWN } from '../../word';

/** After more switches than this the branch counts as unknown. */
const MAX_SWITCHES = 64;

export interface BranchSwitch {
  readonly part: Part;
  readonly branch: string;
  /** The folder of the checkout. */
  readonly repository: string | undefined;
}

export function switchTo(branch: string, { part, position: { analysis }, cwd }: ProgramContext): void {
  const isPrevious = branch === '-' || branch.startsWith('@{');
  const repository = analysis.machine.repositoryAt(cwd);
  analysis.branchSwitches.push({ part, branch: isPrevious ? UNKNOWN : branch, repository });
}

/** The branch that is checked out. After a switch that may fail there are several, each marked as not certain. */
export function currentBranches({ position: { analysis }, state: { switched }, cwd }: ProgramContext): string[] {
  if (analysis.branchSwitches.length > MAX_SWITCHES) return [UNKNOWN];
  const repository = analysis.machine.repositoryAt(cwd);
  const here = analysis.branchSwitches.filter((each) => each.repository === repository);
  const certain = here.findIndex((each) => each === switched);
  const last = here[certain]?.branch ?? analysis.machine.branchAt(cwd);
  const distinct = [...new Set([last, ...here.slice(certain + 1).map(({ branch }) => branch)])];
  return distinct.filter((name) => name !== undefined).map((name) => (distinct.length > 1 ? name + UNKNOWN : name));
}
