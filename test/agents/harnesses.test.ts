// VS Code's chat can run these CLIs. It needs a sign-in for that, so each is started here as VS Code would start it.
import assert from 'node:assert/strict';
import { changeConnections } from '../../src/connect/connections';
import { CLIS } from './clis';
import { useDesk } from './desk';

for (const cli of [CLIS.copilot, CLIS.claude, CLIS.codex]) {
  describe(`${cli.name} as a harness of VS Code`, () => {
    const current = useDesk(cli);

    it('is judged by the window, though CLIs outside the editor get only the limits', async () => {
      const desk = current();
      await desk.open({ allowedCommands: ['touch'] });
      changeConnections(desk.scratch.home, () => ({ outside: 'limits' }));
      desk.place = { ...desk.place, env: { AI_AGENT: 'github_copilot_vscode_agent' } };
      await desk.run([cli.command('touch a'), cli.command('touch b')]);
      assert.deepEqual(desk.decisions(), ['command allow policy', 'command allow policy']);
    });
  });
}
