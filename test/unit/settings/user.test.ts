import assert from 'node:assert/strict';
import { resolvePolicies, USER } from '../../../src/settings/layers/resolve';
import { ConsentStore } from '../../../src/settings/consent/store';
import { policiesWithoutWindow } from '../../../src/settings/layers/without-editor';
import { writtenByUser } from '../../../src/settings/files/sources';
import { writtenIn } from '../../../src/settings/files/written';
import { useScratch } from './scratch';

const SOUND = '{"countersign.deniedCommands": ["mkdir"]}';

describe("a mistake in the user's settings", () => {
  const scratch = useScratch();

  /** Saves the file, has a window take it in, and gives what the window and a hook with no window then have. */
  async function save(content: string | Buffer) {
    scratch.write({ 'settings.json': content });
    const [path, state] = [scratch.path('settings.json'), scratch.path('state')];
    const consentStore = new ConsentStore(state, () => undefined);
    const shared = [{ key: USER, layer: 'user', written: writtenByUser(writtenIn(path).raw, path) } as const];
    const { sources, policies } = resolvePolicies({ shared, folders: [], trusted: true }, (key) =>
      consentStore.recall(key),
    );
    if (!shared[0].written.file?.broken) consentStore.record(USER, { values: sources[0].values });
    await consentStore.saved();
    const both = [policies[0], policiesWithoutWindow([scratch.path()], state).own];
    const denied = both.map(({ deniedCommands }) => deniedCommands.flatMap(({ value }) => value).includes('mkdir'));
    return { ...sources[0], denied };
  }

  const mistakes: Record<string, string | Buffer> = {
    'a misspelt key': '{"countersign.deniedComands": ["mkdir"]}',
    'a key like no other': '{"countersign.blocklist": ["mkdir"]}',
    'a key in the wrong case': '{"countersign.deniedcommands": ["mkdir"]}',
    'a misspelt key beside the right one': '{"countersign.deniedCommands": [], "countersign.deniedComands": ["mkdir"]}',
    'a misspelt section': '{"countersgin.deniedCommands": ["mkdir"]}',
    'a section with a capital': '{"Countersign.deniedCommands": ["mkdir"]}',
    'a misspelt section and key': '{"cuntersign.deniedComands": ["mkdir"]}',
    'a misspelt section around the key': '{"countersing": {"deniedCommands": ["mkdir"]}}',
    'a missing dot': '{"countersigndeniedCommands": ["mkdir"]}',
    'a missing section': '{"deniedCommands": ["mkdir"]}',
    'a repeated key': '{"countersign.deniedCommands": ["mkdir"], "countersign.deniedCommands": ["rm"]}',
    'a section that replaces the key': '{"countersign.deniedCommands": ["mkdir"], "countersign": {"stepLimit": 5}}',
    'a section that is no object': '{"countersign": ["mkdir"]}',
    'a key in a language block': '{"[go]": {"countersign.deniedCommands": ["mkdir"]}}',
    'a key in another setting': '{"files.exclude": {"countersign.deniedCommands": ["mkdir"]}}',
    'a wrong value': '{"countersign.deniedCommands": {"mkdir": true}}',
    'a file that is cut short': '{"editor.tabSize": 2, "counters',
    'a file in UTF-16': Buffer.from(SOUND, 'utf16le'),
  };
  for (const [mistake, content] of Object.entries(mistakes)) {
    it(`keeps a denial through ${mistake}, until it is fixed`, async () => {
      await save(SOUND);
      await save(content);
      const { denied, keepsEarlier, written } = await save(content);
      assert.deepEqual(denied, [true, true]);
      assert.ok(written.file?.broken ?? (keepsEarlier && written.problems.length > 0));
      assert.deepEqual((await save('{}')).denied, [false, false]);
    });
  }

  it('keeps single values and lists of paths, and no permission', async () => {
    await save('{"countersign": {"stepLimit": 5, "writeScope": ["src"], "allowedCommands": ["make"]}}');
    const { values } = await save('{"countersign": {"stepLimt": 5, "writeScop": ["src"], "alowedCommands": ["make"]}}');
    assert.deepEqual(values, { stepLimit: 5, writeScope: ['src'] });
  });

  it('holds up no change to a setting that is spelt right', async () => {
    await save(SOUND);
    const text = '{"countersign": {"stepLimt": 5, "deniedCommands": ["rm"], "approvalMode": "autoEdits"}}';
    const { values, keepsEarlier } = await save(text);
    assert.deepEqual([values, keepsEarlier], [{ approvalMode: 'autoEdits', deniedCommands: ['rm'] }, false]);
  });

  it("is not seen in other extensions' keys", async () => {
    await save(SOUND);
    const others = { 'roo-cline.deniedCommands': [], 'extensions.allowed': { 'countersign.countersign': true } };
    const { denied, written } = await save(JSON.stringify(others));
    assert.deepEqual([denied, written.problems], [[false, false], []]);
  });
});
