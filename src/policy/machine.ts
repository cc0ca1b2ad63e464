import { homedir } from 'node:os';
import type { Context } from './context';
import { disk } from './disk';
import { movesIn } from './moves';

export function machineContext(home: string = homedir()): Context {
  const moves = movesIn(process.env, ['.']);
  return { files: disk, home, platform: process.platform === 'win32' ? 'win32' : 'posix', moves };
}
