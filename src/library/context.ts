import type { Context } from '../policy/context';
import { machineContext } from '../policy/machine';

/** The library rewrites no command, so nothing may be allowed on the ground that it is confined. */
export function libraryContext(given?: Partial<Context>): Context {
  return { ...machineContext(), ...given, cannotConfine: 'The library confines no command.' };
}
