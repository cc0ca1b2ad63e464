import type { Dialect } from '../part';
import { lookUp, type Program, type Table } from '../table/program';
import { ACK } from './ack';
import { BINARIES } from './binaries';
import { BUILTINS } from './builtins';
import { CMD, POWERSHELL, WINDOWS } from './cmdlets';
import { CONTAINERS } from './containers';
import { DATABASES } from './databases';
import { FD } from './fd';
import { FILES } from './files';
import { FIND } from './find';
import { GH } from './gh';
import { GIT } from './git';
import { INTERPRETERS } from './interpreters';
import { JQ } from './jq';
import { MACHINE } from './machine';
import { NETWORK } from './network';
import { PACKAGES } from './packages';
import { READING } from './reading';
import { RIPGREP } from './ripgrep';
import { SCRIPTS } from './scripts';
import { SEARCH } from './search';
import { SHELLS } from './shells';
import { SYNC } from './sync';
import { SYSTEM } from './system';
import { TOOLCHAINS } from './toolchains';
import { VERSIONS } from './versions';
import { WRAPPERS } from './wrappers';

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
