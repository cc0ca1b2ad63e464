// How soon a card is painted, how long activation takes, and how large the package is, in the real editor.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { openWindow, until, type Window } from '../rig';
import { VSIX } from '../rig/files';
import { Caller } from '../support/caller';

const CARDS = 15;
const ACTIVATIONS = 5;

/** From the request reaching the socket to the end of the first frame that holds its card. */
async function paintTime(window: Window, agent: Caller, ask: () => Promise<unknown>): Promise<number> {
  const watch = await window.panel.locator('main').evaluateHandle((main) => ({
    painted: new Promise<number>((resolve) => {
      new MutationObserver((_, observer) => {
        if (!main.querySelector('.card')) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
      }).observe(main, { subtree: true, childList: true });
    }),
  }));
  const reply = ask();
  const time = (await watch.evaluate(({ painted }) => painted)) - agent.reachedAt;
  await window.answer('', 'Deny');
  await reply;
  return time;
}

/** VS Code's own figure, from Show Running Extensions: loading the code, and the call of `activate`. */
async function activationTime(window: Window): Promise<number> {
  await window.reload();
  await window.execute('workbench.action.showRuntimeExtensions');
  const time = window.page
    .locator('.runtime-extensions-editor .extension', { hasText: 'Countersign' })
    .locator('.activation-time');
  const [, ms] = await until('the activation time', async () => /(\d+)ms/.exec((await time.textContent()) ?? ''));
  await window.execute('workbench.action.closeAllEditors');
  return Number(ms);
}

/** From the call of `activate` until all is loaded, as the latest activation logged it. */
function readyTime(window: Window): number {
  const logs = join(window.editor.profile.root, 'data/logs');
  const lines = readdirSync(logs, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('Countersign.log'))
    .flatMap((name) => readFileSync(join(logs, name), 'utf8').match(/.*Ready after \d+/g) ?? []);
  return Number(/\d+$/.exec(lines.sort().at(-1)!)![0]);
}

async function row(times: number, target: number | undefined, measure: () => Promise<number>) {
  const samples = [];
  while (samples.length < times) samples.push(await measure());
  const sorted = samples.toSorted((a, b) => a - b);
  return {
    'first ms': samples[0],
    'median ms': sorted[times >> 1],
    'worst ms': sorted.at(-1),
    'target ms': target ?? '',
  };
}

async function main(): Promise<void> {
  const file = (changed: (line: number) => boolean) =>
    Array.from(
      { length: 10_000 },
      (_, line) => `const value${line} = ${changed(line) ? 'after' : 'before'}(${line});\n`,
    ).join('');
  // VS Code's figure for an extension includes the loading of any other that it activates at the same moment.
  const without = ['github-authentication', 'git'];
  const window = await openWindow({ without, files: { 'small.ts': 'one\ntwo\n', 'large.ts': file(() => false) } });
  try {
    const agent = await Caller.open(window, 'Measure the panel');
    const card = (target: number | undefined, ask: () => Promise<unknown>) =>
      row(CARDS, target, () => paintTime(window, agent, ask));
    const [some, all] = [file((line) => line % 100 === 0), file(() => true)];
    console.table({
      'card for a command': await card(100, () => agent.bash('npm run build && npm test')),
      'card for a small edit': await card(100, () => agent.write('small.ts', 'one\nthree\n')),
      'card for a new file of 10,000 lines': await card(undefined, () => agent.write('new.ts', all)),
      'card for 10,000 lines, 100 changed': await card(undefined, () => agent.write('large.ts', some)),
      'card for 10,000 lines, all changed': await card(undefined, () => agent.write('large.ts', all)),
      activation: await row(ACTIVATIONS, 50, () => activationTime(window)),
      'then, until all is loaded': await row(ACTIVATIONS, undefined, () =>
        activationTime(window).then(() => readyTime(window)),
      ),
    });
    console.log(`The .vsix is ${Math.round(statSync(VSIX).size / 1000)} kB (target: under 1,500 kB).`);
  } finally {
    await window.editor.stop();
  }
}

void main();
