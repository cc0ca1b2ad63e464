// With a scripted model the classifier is not available, so a command that needs it does not run.
import assert from 'node:assert/strict';
import { CLIS } from './clis';
import { useDesk } from './desk';

describe("Claude Code's auto mode", () => {
  const current = useDesk(CLIS.claude);
  const run = () => current().run([CLIS.claude.command('sh -c "touch made"')], '--permission-mode', 'auto');

  it('needs its classifier for a command when the hook replies nothing', async () => {
    await current().open(null);
    const [told] = await run();
    assert.match(told, /auto mode|classifier/i);
    assert.equal(current().read('made'), undefined);
  });

  it('runs a command that the hook allows without its classifier', async () => {
    await current().open({ approvalMode: 'autoAll' });
    await run();
    assert.equal(current().read('made'), '');
  });
});
