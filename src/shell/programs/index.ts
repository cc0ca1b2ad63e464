import type { Dialect } from '../part';
import { lookUp, type Row, type Table, type Traits } from '../table/program';
import { CONTAINERS } from './development/containers';
import { DATABASES } from './development/databases';
import { PACKAGE_MANAGERS } from './development/package-managers';
import { TOOLCHAINS } from './development/toolchains';
import { BINUTILS } from './files/binutils';
import { READERS } from './files/readers';
import { SYNC } from './files/sync';
import { WRITERS } from './files/writers';
import { GH } from './git/gh';
import { GIT } from './git/git';
import { AWK } from './languages/awk';
import { INTERPRETERS } from './languages/interpreters';
import { JQ } from './languages/jq';
import { SED } from './languages/sed';
import { SHELL_PROGRAMS } from './languages/shells';
import { ACK } from './search/ack-ag';
import { FD } from './search/fd';
import { FIND } from './search/find';
import { GREP_AND_DIFF } from './search/grep-diff';
import { RIPGREP } from './search/ripgrep';
import { ADMINISTRATION } from './system/administration';
import { BUILTINS } from './system/builtins';
import { CREDENTIAL_PROGRAMS } from './system/credentials';
import { NETWORK } from './system/network';
import { UTILITIES } from './system/utilities';
import { WRAPPERS } from './system/wrappers';
import { CMD, WINDOWS } from './windows/cmd';
import { FILE_CMDLETS } from './windows/file-cmdlets';
import { PIPELINE_CMDLETS } from './windows/pipeline-cmdlets';
import { SYSTEM_CMDLETS } from './windows/system-cmdlets';

/** The tables that hold in every shell, with a line for each folder. */
export const COMMON_TABLES: readonly Table[] = [
  [CONTAINERS, DATABASES, PACKAGE_MANAGERS, TOOLCHAINS],
  [BINUTILS, READERS, SYNC, WRITERS],
  [GH, GIT],
  [AWK, INTERPRETERS, JQ, SED, SHELL_PROGRAMS],
  [ACK, FD, FIND, GREP_AND_DIFF, RIPGREP],
  [ADMINISTRATION, BUILTINS, CREDENTIAL_PROGRAMS, NETWORK, UTILITIES, WRAPPERS],
].flat();
export const POWERSHELL: Table = { ...FILE_CMDLETS, ...PIPELINE_CMDLETS, ...SYSTEM_CMDLETS };
export const WINDOWS_TABLES: readonly Table[] = [POWERSHELL, CMD, WINDOWS];

const COMMON: Table = Object.fromEntries(COMMON_TABLES.flatMap((table) => Object.entries(table)));

/** A shell's own commands come first, as they hide programs of the same name. */
const TABLES: Record<Dialect, readonly Table[]> = {
  bash: [COMMON],
  powershell: [POWERSHELL, WINDOWS, COMMON],
  cmd: [CMD, WINDOWS, COMMON],
};

/** The row that says how to analyze a program's arguments. */
export function findProgram(name: string, dialect: Dialect): Row | undefined {
  return findIn(TABLES[dialect], name);
}

export const findCmdlet = (name: string): Row | undefined => findIn([POWERSHELL], name);

/** The program on the disk, even where PowerShell has an alias of that name. */
export const findExecutable = (name: string): Row | undefined => findIn([WINDOWS, COMMON], name);

function findIn(tables: readonly Table[], name: string): Row | undefined {
  for (const table of tables) {
    const row = lookUp(table, name);
    if (row) return row.describesArguments ? row : undefined;
  }
  return undefined;
}

/** A program's traits in any shell. Windows' aliases do not count, since `copy` or `start` may be anything elsewhere. */
export function traitsOf(name: string): Traits {
  const common = lookUp(COMMON, name);
  if (common) return common.program;
  return WINDOWS_TABLES.map((table) => lookUp(table, name)).find((row) => row?.name === name)?.program ?? {};
}
