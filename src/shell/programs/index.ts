import type { Dialect } from '../part';
import { lookUp, type Program, type Table } from '../table/program';
import { ACK } from './search/ack-ag';
import { BINARIES } from './files/binutils';
import { BUILTINS } from './system/builtins';
import { CMD, POWERSHELL, WINDOWS } from './system/windows';
import { CONTAINERS } from './development/containers';
import { DATABASES } from './development/databases';
import { FD } from './search/fd';
import { FILES } from './files/writers';
import { FIND } from './search/find';
import { GH } from './git/gh';
import { GIT } from './git/git';
import { INTERPRETERS } from './languages/interpreters';
import { JQ } from './languages/jq';
import { MACHINE } from './system/administration';
import { NETWORK } from './system/network';
import { PACKAGES } from './development/package-managers';
import { READING } from './files/readers';
import { RIPGREP } from './search/ripgrep';
import { SCRIPTS } from './languages/sed-awk';
import { SEARCH } from './search/grep-diff';
import { SHELLS } from './languages/shells';
import { SYNC } from './files/sync';
import { SYSTEM } from './system/utilities';
import { TOOLCHAINS } from './development/toolchains';
import { VERSIONS } from './versions';
import { WRAPPERS } from './system/wrappers';

export const PROGRAMS: Table = {
  ...BUILTINS,
  ...READING,
  ...BINARIES,
  ...SEARCH,
  ...RIPGREP,
  ...ACK,
  ...SCRIPTS,
  ...JQ,
  ...FIND,
  'fd|fdfind': FD,
  ...FILES,
  ...SYSTEM,
  ...MACHINE,
  ...WRAPPERS,
  ...SHELLS,
  ...INTERPRETERS,
  ...SYNC,
  ...DATABASES,
  ...GIT,
  ...GH,
  ...NETWORK,
  ...PACKAGES,
  ...TOOLCHAINS,
  ...VERSIONS,
  ...CONTAINERS,
};

const OWN_COMMANDS: Record<Dialect, readonly Table[]> = {
  bash: [],
  powershell: [POWERSHELL, WINDOWS],
  cmd: [CMD, WINDOWS],
};

/** A shell's own commands hide programs of the same name. */
export function findProgram(name: string, dialect: Dialect): { name: string; program: Program } | undefined {
  for (const table of OWN_COMMANDS[dialect]) {
    const own = lookUp(table, name);
    if (own) return own;
  }
  return lookUp(PROGRAMS, name);
}
