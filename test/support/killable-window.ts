// As a script: a window in a process of its own, for tests that kill or freeze it. It holds every request for ever.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { openBridge } from '../../src/bridge/server';
import { TYPESCRIPT } from './platform';

export interface KillableWindow {
  readonly process: ChildProcess;
  readonly hasRequest: Promise<unknown>;
  kill(): Promise<void>;
}

export async function killableWindow(state: string, id: string, folder: string): Promise<KillableWindow> {
  const child = fork(__filename, [state, id, folder], { execArgv: TYPESCRIPT });
  const exited = once(child, 'exit');
  const kill = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  await once(child, 'message');
  return { process: child, hasRequest: once(child, 'message'), kill };
}

if (require.main === module) {
  const [state, id, folder] = process.argv.slice(2);
  const handleHook = () => new Promise<never>(() => process.send!('request'));
  // Not SIGSTOP, as a shell's job control may hang up on a stopped process.
  process.on('message', () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120_000));
  process.on('disconnect', () => process.exit());
  void openBridge({ state, id, folders: () => [folder], handleHook, onError: console.error }).then(() =>
    process.send!('open'),
  );
}
