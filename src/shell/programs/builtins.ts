import { type Program, risk, type Table } from '../program';
import { isHarmlessAssignment, isPlainVariable } from '../variables';
import { SPLITS, UNKNOWN } from '../word';

const prints = (more?: Program): Program => ({ readOnly: true, operands: 'text', ...more });
const SETS_VARIABLE = 'sets a variable, which can change what later commands do';

/** The shell's own commands. */
export const BUILTINS: Table = {
  'echo true false : pwd exit break continue wait': prints({ style: 'none' }),
  'cd pushd popd': prints({ operands: 'name' }),
  printf: prints({ ordered: true, values: '-v', risky: { '-v': SETS_VARIABLE } }),
  'test|[': prints({
    style: 'none',
    inspect: ({ operands }, scene) => {
      // The subscript of a variable's name is arithmetic, which can run commands.
      const couldBeV = (word: string, index: number): boolean =>
        (word === '-v' || word.startsWith(UNKNOWN)) && (operands[index + 1]?.includes('[') ?? false);
      const computedName = operands.some((word, index) => word === '-v' && operands[index + 1]?.includes(UNKNOWN));
      if (operands.some(couldBeV) || computedName) risk(scene, 'test -v', 'can run a command');
      if (operands.some((word) => word.includes(SPLITS))) scene.part.readOnly = false;
    },
  }),
  read: prints({
    only: '-r -s',
    values: '-d -n -N -p -t -u',
    inspect: ({ operands }, scene) => {
      if (!operands.every(isPlainVariable)) risk(scene, 'read', SETS_VARIABLE);
    },
  }),
  set: prints({
    // Tracing would print the variables of later commands.
    only: '-e -u',
    values: '-o',
    readOnly: ({ flags, operands }) =>
      flags.length + operands.length > 0 &&
      operands.every((word) => /^\+[eux]+$/.test(word)) &&
      flags.every(({ value = 'errexit' }) => /^(?:errexit|nounset|pipefail)$/.test(value)),
  }),
  'export declare typeset local readonly': {
    inspect: ({ operands }, scene) => {
      const names = operands
        .filter((word) => word.includes('=') && !isHarmlessAssignment(word))
        .map((word) => word.split('=', 1).join());
      if (names.length > 0) risk(scene, `export ${names.join(' ')}`, SETS_VARIABLE);
    },
  },
};
