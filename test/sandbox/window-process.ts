// As a script: a whole window in a process of its own, for tests that kill it.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { TestWindow, type Scratch } from '../support/window';
import type { Confined } from './harness';

/** Without a payload, it asks how many cards there are. */
interface Request {
  readonly payload?: object;
}

export async function windowProcess(box: Confined, settings: object) {
  const { home, folder, state } = box.scratch;
  const child = fork(__filename, { execArgv: ['--import', 'tsx'], env: box.env, cwd: __dirname });
  const send = async (request: object) => {
    child.send(request);
    return (await once(child, 'message'))[0];
  };
  await send({ scratch: { home, folder, state }, settings });
  return {
    process: child,
    cards: (): Promise<number> => send({}),
    lineFor: async (command: string): Promise<string> =>
      (await send({ payload: box.scratch.bash(command) })).hookSpecificOutput.updatedInput.command,
  };
}

if (require.main === module) {
  process.on('disconnect', () => process.exit());
  process.once('message', async ({ scratch, settings }: { scratch: Scratch; settings: Record<string, unknown> }) => {
    const window = await new TestWindow(scratch, { settings }).open();
    process.on('message', async ({ payload }: Request) =>
      process.send!(payload ? await window.call(payload as never) : window.gate.cards().length),
    );
    process.send!('open');
  });
}
