import assert from 'node:assert/strict';
import { SECRET_COMMANDS } from '../history/secret-commands';
import { eachFixture, treeOf, type UndoFixture } from './fixture';

const SECRET = 'Zq7xW2vK9jQ4zX';

describe("a snapshot's label and notes", () => {
  let fixture: UndoFixture;
  eachFixture((next) => (fixture = next));
  const assertNowhere = () => assert.doesNotMatch(JSON.stringify(treeOf(fixture.host.stores)), /Zq7x|Q4zX/);

  for (const [kind, commands] of Object.entries(SECRET_COMMANDS)) {
    it(`hold no secret of ${kind}`, async () => {
      // The first line makes each one a command that gets a snapshot. None is run.
      const all = commands.slice(0, 3).map((command) => `touch a\n${command}`);
      for (const command of all) await fixture.begin({ kind: 'command', command: command.replaceAll('§', SECRET) });
      const { entries } = await fixture.store.entries();
      assert.deepEqual(
        entries.map(({ subject }) => subject).sort(),
        all.map((each) => each.replaceAll('§', '…')).sort(),
      );
      assertNowhere();
    });
  }

  it('stay masked when the command has ended, and it can be undone', async () => {
    const id = await fixture.run(`TOKEN=${SECRET}; touch a.txt; rm -f ../x$TOKEN`);
    const { entries, notes } = await fixture.plan(id);
    assert.equal(entries[0].subject, 'TOKEN=…; touch a.txt; rm -f ../x$TOKEN');
    assert.match(notes.join(), /outside.*\/x…/);
    await fixture.undo(id);
    assert.equal(fixture.read('a.txt'), undefined);
    assertNowhere();
  });

  it('hold no half of a secret that lies across the end of the label', async () => {
    await fixture.run(`touch a.txt; : ${'a '.repeat(85)}https://me:${SECRET}@example.com`);
    assertNowhere();
  });
});
