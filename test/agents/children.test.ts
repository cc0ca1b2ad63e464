import assert from 'node:assert/strict';
import type { ToolCall } from '../rig/script';
import { CLIS } from './clis';
import { useDesk } from './desk';
import type { Step } from './model';

const NAMES = ['one', 'two'];
/** These start no call of a turn until they have every reply. */
const BATCHING = ['copilot', 'gemini'];

for (const cli of Object.values(CLIS)) {
  describe(`${cli.name}, with one place for a child`, () => {
    const current = useDesk(cli);
    const waits = !BATCHING.includes(cli.id);

    /** The first child cannot end before its card is answered. */
    async function start(steps: (first: ToolCall, second: ToolCall) => Step[]) {
      const desk = current();
      await desk.open({ approvalMode: 'autoAll', askCommands: ['touch'], maxConcurrentChildren: 1 });
      for (const name of NAMES) desk.model.teach(`Make file ${name}`, [cli.command(`touch ${name}`), ...cli.childEnd]);
      const [[first], [second, ...awaitsSecond]] = NAMES.map((name) => cli.child(`Make file ${name}`));
      const run = desk.run([...steps(first as ToolCall, second as ToolCall), ...awaitsSecond]);
      await desk.card(/touch/);
      return { desk, run, queued: () => desk.window.shows('a queue', ({ sessions }) => sessions[0]?.queued[0]) };
    }

    it(`has the second of two that start together ${waits ? 'wait for the first' : 'denied at once'}`, async () => {
      const { desk, run, queued } = await start((first, second) => [[first, second]]);
      if (waits) await queued();
      for (let left = waits ? 2 : 1; left > 0; left--) await desk.allow({}, /touch/);
      await run;
      const first = ['child allow policy', 'command allow person'];
      assert.deepEqual(desk.decisions(), waits ? [...first, ...first] : first.toSpliced(1, 0, 'child deny policy'));
    });

    if (cli.id !== 'copilot') return;
    it('has a child wait for one that runs in the background', async () => {
      const { desk, run, queued } = await start((first, second) => [
        { ...first, input: { ...first.input, mode: 'background' } },
        cli.command('until [ -e go ]; do sleep 0.1; done'),
        second,
      ]);
      desk.write({ go: '' });
      await queued();
      for (const name of NAMES) await desk.allow({}, new RegExp(`touch ${name}`));
      await run;
      assert.deepEqual(
        NAMES.map((name) => desk.read(name)),
        ['', ''],
      );
    });
  });
}
