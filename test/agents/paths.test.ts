// Places that each CLI chooses for itself: a moved home folder, and the files that hold long tool results.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../rig/files';
import { tool } from '../rig/script';
import { CLIS } from './clis';
import { useDesk } from './desk';

const { claude, copilot, gemini } = CLIS;

for (const [cli, variable, usual, file] of [
  [claude, 'CLAUDE_CONFIG_DIR', '.claude', 'hooks/a'],
  [copilot, 'COPILOT_HOME', '.copilot', 'skills/a'],
] as const) {
  describe(`${cli.name} in a moved home`, () => {
    const current = useDesk(cli);

    it('has that home protected, though the window knows nothing of it', async () => {
      const desk = current();
      await desk.open({ approvalMode: 'autoAll' });
      const moved = join(desk.scratch.root, 'moved');
      cpSync(join(desk.scratch.home, usual), moved, { recursive: true });
      desk.place = { ...desk.place, env: { ...desk.place.env, [variable]: moved } };
      const run = desk.run([cli.command(`mkdir -p ${join(moved, file)}`)]);
      const { verdict } = await desk.window.answer({ decision: 'deny' });
      await run;
      assert.equal(verdict.reasons[0].rule, 'protected-path');
    });
  });
}

for (const [cli, read] of [
  [claude, (file_path: string) => tool('Read', { file_path, limit: 5 })],
  [gemini, (file_path: string) => tool('read_file', { file_path, end_line: 5 })],
] as const) {
  describe(`A named child of ${cli.name}`, () => {
    const current = useDesk(cli);

    it('reads the file that holds its long result', async () => {
      const desk = current();
      await desk.open({ approvalMode: 'autoAll' }, { home: cli.named('scout') });
      writeFiles(desk.scratch.folder, { 'long.txt': `First line\n${'Another line of text\n'.repeat(20_000)}` });
      const saved = (told: string) => /\/[\w./-]+\/tool-(?:results|outputs)\/[\w./-]+\.txt/.exec(told)![0];
      const steps = [cli.command('cat long.txt'), (told: string) => read(saved(told)), ...cli.childEnd];
      const childTold = desk.model.teach('Scout the folder', steps);
      await desk.run(cli.child('Scout the folder', 'scout'));
      assert.match(childTold[1], /Another line/);
    });
  });
}
