import type { Dialect, Part } from '../../shell/part';
import { byProgram, findPattern } from '../patterns/list-matching';
import type { Policy } from '../policy';
import { inLayer, reasonFor } from '../reason';
import type { PathResolver } from '../paths/resolver';
import type { Reason } from '../verdict';

const SETTINGS = ['deniedCommands', 'askCommands'] as const;

/** The limits of `deniedCommands` and `askCommands` on a part. One that only may run, or may match, asks. */
export function listLimits(
  part: Part,
  dialect: Dialect,
  policy: Policy,
  resolver: PathResolver,
  runs = true,
): Reason[] {
  const reasons: Reason[] = [];
  for (const setting of SETTINGS) {
    for (const { value, layer } of policy[setting]) {
      const match = findPattern(value, part, dialect, resolver);
      if (!match) continue;
      const { text } = match.pattern;
      const isCertain = runs && match.certain;
      const verb = isCertain ? 'matches' : 'may amount to';
      const denied = `It ${verb} the denied command "${text}".`;
      const exception = `Remove "${text}" from countersign.${setting}${inLayer(layer)}.`;
      if (setting === 'askCommands') {
        reasons.push(reasonFor('ask-command', `It ${verb} "${text}", which always asks.`, { setting, layer }));
      } else if (isCertain) reasons.push(reasonFor('denied-command', denied, { setting, layer, exception }));
      else reasons.push(reasonFor('denied-command', denied, { setting, layer, decision: 'ask' }));
    }
  }
  return reasons;
}

/** The programs and scripts that the two lists name. */
export function listedPrograms(policy: Policy, dialect: Dialect): string[] {
  return SETTINGS.flatMap((setting) => policy[setting].flatMap(({ value }) => [...byProgram(value, dialect).keys()]));
}
