import { WHY } from '../../table/effects';
import type { Cmdlet } from '../../table/parameters';
import type { Program } from '../../table/program';

const SET_VARIABLES =
  '-OutVariable|-ov -ErrorVariable|-ev -WarningVariable|-wv -InformationVariable|-iv -PipelineVariable|-pv';

/**
 * A cmdlet's row, with the parameters that all cmdlets have. The row lists the others under `flags` and `values`, and
 * leaves out any that could do more than it says. Of those that start alike, the one that PowerShell prefers is first.
 */
export function cmdlet(facts: Cmdlet, row: Program): Program {
  return {
    style: 'single-dash',
    operands: 'text',
    ...row,
    cmdlet: facts,
    flags: `${row.flags ?? ''} -Verbose|-vb`,
    values: `${row.values ?? ''} -ErrorAction|-ea -WarningAction|-wa -InformationAction|-infa -OutBuffer|-ob ${SET_VARIABLES}`,
    risky: { ...row.risky, [SET_VARIABLES]: WHY.SETS_VARIABLE },
  };
}
