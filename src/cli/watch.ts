import { statSync } from 'node:fs';
import { constants, homedir } from 'node:os';
import { resolve } from 'node:path';
import { containsPath, realPath, withTilde } from '../common/paths';
import { count } from '../common/text';
import type { Runtime } from '../runtime/runtime';
import { openWindow } from '../terminal/window';
import { installationFolder } from './installation';
import { parseOptions } from './options';
import { hasTerminal } from './prompt';
import { currentProject } from './runtime';
import { say } from './text';
import { watchAgents } from './watch/agents';
import { FrontEnd } from './watch/front-end';
import { Screen } from './watch/screen';
import { watchUndos } from './watch/undos';

export const usage = `countersign watch [--workspace DIR]

Shows the cards of this project in the terminal, until you press q.
Leave it open, and run your agent from another terminal.

  --workspace DIR   watch this folder instead

  y, n          Allow or deny      m     Add a note for the agent
  a             Stop asking        e     Correct the command
  Up, Down      Scroll             s     Stop a session
  Left, Right   Other cards        Tab   Sessions and warnings

Exit status: 0 when you quit, 2 for wrong usage, no terminal, or a folder that
another watch has.`;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Marking a window as used writes a file, so not every key does. */
const TOUCH_EVERY_MS = 2000;

function folderToWatch(given: string | undefined): string {
  if (given !== undefined) {
    const stats = statSync(given, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) throw new Error(`${resolve(given)} ${stats ? 'is not a folder' : 'does not exist'}.`);
  }
  const folder = given === undefined ? currentProject() : realPath(resolve(given));
  if (folder === undefined || containsPath(folder, realPath(homedir())))
    throw new Error(
      'Your home folder, or one above it, is not a project. Run this in one, or name it with --workspace.',
    );
  return folder;
}

function fromHome(folder: string): string {
  return withTilde(realPath(homedir()), folder);
}

/** What becomes of the sessions that called here, if any did. */
function afterQuitting({ panel, policies }: Runtime): string | undefined {
  const { sessions, cards } = panel.state;
  if (sessions.length === 0) return undefined;
  const unanswered = cards.length > 0 ? `You left ${count(cards.length, 'card')} unanswered. ` : '';
  const then =
    policies.preference('withoutWindow') === 'policy'
      ? "the policy still applies, and new calls that would get a card go to the agent's own prompt"
      : 'a session that is still running has its calls denied';
  return `${unanswered}Until "countersign watch" or an editor has this folder again, ${then}.`;
}

export async function run(args: string[]): Promise<number> {
  const { values } = parseOptions({ args, options: { workspace: { type: 'string' } } });
  const folder = folderToWatch(values.workspace);
  if (!hasTerminal()) throw new Error('watch needs a terminal for its input and output, since you answer cards in it.');
  if (process.env.TERM === 'dumb')
    throw new Error('watch needs a terminal that can move its cursor, and TERM is "dumb".');

  let end: (status: number) => void;
  const ended = new Promise<number>((resolve) => (end = resolve));
  // Not `once`: the lock files' library kills the process if it finds that no other listener is left.
  for (const signal of SIGNALS) process.on(signal, () => end(128 + constants.signals[signal]));
  // A terminal that is closed may fail before its signal comes.
  for (const event of ['end', 'error']) process.stdin.on(event, () => end(128 + constants.signals.SIGHUP));

  const screen = new Screen();
  const frontEnd = new FrontEnd({
    get panel() {
      return window.runtime.panel;
    },
    folder: fromHome(folder),
    redraw: () => screen.redraw(),
    announce: () => window.runtime.policies.preference('playSound') && screen.ring(),
    quit: () => end(0),
  });
  const inform = (message: string): void => frontEnd.inform(message);
  const window = await openWindow({
    folder,
    installation: installationFolder(),
    inform,
    output: { warn: inform, error: inform },
    confirm: (question, detail, button) => frontEnd.confirm({ question, detail, button }),
  });
  const { runtime } = window;
  const close = (): void => window.close();
  // Also after a fault, or output that fails.
  process.once('exit', close);
  let parting: string | undefined;
  try {
    watchAgents(runtime, folder);
    watchUndos(runtime);
    runtime.subscriptions.push(runtime.panel.onChange(() => frontEnd.update()));
    await runtime.panel.send({ type: 'ready' });
    let touchedAt = 0;
    screen.open({
      render: (width, height) => frontEnd.render(width, height),
      press(key) {
        if (Date.now() - touchedAt > TOUCH_EVERY_MS) {
          touchedAt = Date.now();
          window.touch();
        }
        frontEnd.press(key);
      },
    });
    const status = await ended;
    // After a signal the terminal may be gone.
    if (status === 0) parting = afterQuitting(runtime);
    return status;
  } finally {
    frontEnd.dispose();
    process.off('exit', close);
    close();
    screen.close();
    if (parting !== undefined) say(parting);
    await runtime.policies.consentStore.saved();
  }
}
