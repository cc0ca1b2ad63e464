// Cards answered as the panel answers them, and what each CLI then does and tells its model.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { tool } from '../rig/script';
import { CLIS, stamper } from './clis';
import { useDesk } from './desk';

const FILE = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join('');
/** The text with some lines changed, each to a mark and its number. */
const changed = (text: string, mark: string, ...numbers: number[]) =>
  numbers.reduce((each, number) => each.replace(`line ${number}\n`, `${mark} ${number}\n`), text);
const CHANGED = /changed while this card waited/;

for (const cli of Object.values(CLIS)) {
  describe(`${cli.name} and the panel`, () => {
    const current = useDesk(cli);
    const changes = (name: string, ...numbers: number[]) =>
      cli.replace(current().path(name), FILE, changed(FILE, 'agent', ...numbers));

    it('takes a hunk and a corrected command, and passes on each note on Allow once', async () => {
      const desk = current();
      await desk.open({}, { server: stamper(join(desk.scratch.root, 'stamps')) });
      desk.write({ 'whole.txt': FILE, 'part.txt': FILE });
      desk.model.teach('Scout the folder', cli.childEnd);
      // Claude Code finds this mistake before it runs the hook.
      const failingEdit = cli.id === 'claude' ? [] : [{ note: 'Note on a failing edit' }];
      const run = desk.run([
        cli.command('touch plain.txt'),
        cli.command('touch original.txt'),
        cli.command('touch no/folder.txt'),
        cli.create(desk.path('new.txt'), 'hello\n'),
        ...failingEdit.map(() => cli.create(desk.path('new.txt/below.txt'), 'no\n')),
        ...changes('whole.txt', 2, 18),
        ...changes('part.txt', 2, 18),
        tool(cli.stamp, { text: 'stamp' }),
        ...cli.child('Scout the folder'),
      ]);
      const answers = [
        { note: 'Note on a command' },
        { note: 'Note on a corrected command', command: 'touch corrected.txt' },
        { note: 'Note on a failing command' },
        { note: 'Note on a new file' },
        ...failingEdit,
        { note: 'Note on an edit' },
        { note: 'Note on a hunk', skip: [[0, 1]] as [number, number][] },
        { note: 'Note on an MCP tool' },
        { note: 'Note on a child' },
      ];
      for (const answer of answers) await desk.allow(answer);
      await run;

      assert.deepEqual(
        ['plain.txt', 'original.txt', 'corrected.txt', 'new.txt', 'whole.txt', 'part.txt'].map((name) =>
          desk.read(name),
        ),
        ['', undefined, '', 'hello\n', changed(FILE, 'agent', 2, 18), changed(FILE, 'agent', 2)],
      );
      assert.deepEqual(
        desk.notes(),
        answers.map(({ note }) => note),
      );
      assert.match(desk.model.requests.at(-1)!, /This ran instead: touch corrected\.txt/);
      assert.match(desk.model.requests.at(-1)!, /changed your edit[^"]*part\.txt/);
    });

    it("keeps the person's edit under a waiting card, by a merge or by having the file read again", async () => {
      const desk = current();
      await desk.open();
      const names = ['between.txt', 'apart.txt', 'same.txt', 'whole.txt'];
      desk.write(Object.fromEntries(names.map((name) => [name, FILE])));
      const short = FILE.slice(0, FILE.indexOf('line 6'));
      const run = desk.run([
        ...changes('between.txt', 2, 4),
        ...cli.replace(desk.path('apart.txt'), short, changed(short, 'agent', 2)),
        ...changes('same.txt', 2, 4),
        ...changes('whole.txt', 2).slice(0, -1),
        cli.create(desk.path('whole.txt'), changed(FILE, 'agent', 2)),
      ]);
      for (const [index, line] of [3, 18, 4, 18].entries()) {
        await desk.card();
        desk.write({ [names[index]]: changed(FILE, 'mine', line) });
        await desk.allow({}, CHANGED);
      }
      const told = await run;

      const isMerged = cli.overwriting === undefined;
      assert.deepEqual(
        names.map((name) => desk.read(name)),
        [
          changed(changed(FILE, 'mine', 3), 'agent', 2, 4),
          changed(changed(FILE, 'mine', 18), 'agent', 2),
          changed(FILE, 'mine', 4),
          changed(changed(FILE, 'mine', 18), 'agent', ...(isMerged ? [2] : [])),
        ],
      );
      assert.deepEqual(
        told.flatMap((text) => /(\w+\.txt) changed while this card waited.*Read the file again/.exec(text)?.[1] ?? []),
        isMerged ? ['same.txt'] : ['same.txt', 'whole.txt'],
      );
    });
  });
}
