// Whether a registration that cannot be read is that of an open window, or only something that a dead one left.
import { isListening } from './exchange';
import { readText } from './json';
import { isRunning, isStale, readAddress, readRegistration, registrationFile } from './registry';

export async function isOpenButDamaged(state: string, id: string): Promise<boolean> {
  if (readRegistration(state, id)) return false;
  const socket = readAddress(state, id);
  if (socket !== undefined) return isListening(socket);
  // With no address to try, go by the file's age and by what is left of it.
  const pid = /"pid":\s*(\d+)\s*[,}]/.exec(readText(registrationFile(state, id)) ?? '')?.[1];
  return !isStale(state, id) && (pid === undefined || isRunning(Number(pid)));
}
