import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { terminal } from '../../rig/script';
import { KEYS } from '../../rig/terminal';
import { useRuntime } from '../runtime/harness';
import { useCli } from './built';

describe('countersign accept', () => {
  const h = useRuntime();
  const cli = useCli(h);
  const allow = (...allowedCommands: string[]) => h.host.setFolderSettings({ allowedCommands });
  const inWindow = (...commands: string[]) => {
    h.window.runtime.policies.refresh();
    return h.decisions(...commands.map((each) => terminal(each)));
  };
  const statuses = async (args = 'accept --json') =>
    JSON.parse((await cli.run(args)).stdout).sources.flatMap(({ changes }: { changes: { status: string }[] }) =>
      changes.map(({ status }) => status),
    );

  it('has nothing to do where nothing would loosen', async () => {
    h.host.setFolderSettings({ deniedCommands: ['make deploy'] });
    const { status, stdout } = await cli.run('accept');
    assert.deepEqual([status, stdout], [0, 'Nothing is waiting for your consent.\n']);
    assert.deepEqual(await statuses(), []);
  });

  it("shows the card's words, warnings and estimate, and accepts nothing without a terminal", async () => {
    assert.deepEqual(await inWindow('make a'), ['ask']);
    allow('make a', 'bash', 'echo \x1b[2J');
    const { status, said } = await cli.run('accept');
    assert.equal(status, 2);
    const [first, second] = h.state.consents[0].changes;
    for (const words of [first.text, second.text, second.warning!]) assert.ok(said.includes(words), said);
    assert.match(said, /last 1 action: .* 1 denied call would now run: - make a/);
    assert.ok(!said.includes('\x1b'));
    assert.deepEqual(await statuses(), ['waiting', 'waiting', 'waiting']);
  });

  it('shares what --yes accepts with a window', async () => {
    allow('make a');
    assert.deepEqual(await statuses('accept --yes --json'), ['accepted']);
    assert.deepEqual(await inWindow('make a'), ['allow']);
    assert.deepEqual(h.state.consents, []);
  });

  it('leaves what was declined in the editor, until --again', async () => {
    allow('make a');
    await h.window.send({ type: 'consent', ids: [h.state.consents[0].changes[0].id], accept: false });
    await h.window.runtime.policies.consentStore.saved();
    assert.equal((await cli.run('accept --yes')).status, 0);
    assert.deepEqual(await statuses(), ['declined']);
    assert.equal((await cli.run('accept --yes --again')).status, 0);
    assert.deepEqual(await inWindow('make a'), ['allow']);
  });

  it('takes an answer for each change, and asks again about a declined one', async () => {
    allow('make a', 'make b', 'make c');
    const screen = await cli.open('accept');
    await screen.shows('Accept all 3?');
    screen.type('e\r');
    for (const [name, key] of Object.entries({ a: 'y', b: 'n', c: '' })) {
      await screen.shows(new RegExp(`make ${name}.*\nAccept\\? .*:$`));
      screen.type(`${key}\r`);
    }
    assert.equal(await screen.exited, 1);
    assert.deepEqual(await inWindow('make a', 'make b', 'make c'), ['allow', 'ask', 'ask']);
    assert.deepEqual(await statuses(), ['waiting', 'declined']);

    const again = await cli.open('accept');
    await again.shows('You declined this before.', 'Accept all 2?');
    again.type('y\r');
    assert.equal(await again.exited, 0);
    assert.deepEqual(await inWindow('make b', 'make c'), ['allow', 'allow']);
  });

  it('records nothing after Ctrl+C', async () => {
    allow('make a');
    const screen = await cli.open('accept');
    await screen.shows('Accept?');
    screen.type(KEYS.ctrlC);
    assert.equal(await screen.exited, 1);
    assert.deepEqual(await statuses(), ['waiting']);
  });

  it('accepts only what it showed and the file still has', async () => {
    allow('make a', 'make gone');
    const screen = await cli.open('accept');
    await screen.shows('Accept all 2?');
    allow('make a', 'make new');
    screen.type('y\r');
    assert.equal(await screen.exited, 1);
    assert.match(screen.text, /Accepted 1 change.*Still waiting: 1 change/s);
    allow('make a', 'make new', 'make gone');
    assert.deepEqual(await inWindow('make a', 'make new', 'make gone'), ['allow', 'ask', 'ask']);
  });

  it('names a broken settings file, and a damaged file of answers', async () => {
    h.write({ '.vscode/settings.json': '{\n"countersign.allowedCommands": ["make a"\n' });
    const broken = await cli.run('accept --yes');
    assert.equal(broken.status, 2);
    assert.match(broken.stderr, /settings\.json:3: /);

    allow('make a');
    const { consentStore } = h.window.runtime.policies;
    await cli.run('accept --yes');
    const answers = consentStore.fileOf(h.path('.vscode/settings.json'));
    writeFileSync(answers, 'garbage');
    const damaged = await cli.run('accept --yes');
    assert.equal(damaged.status, 2);
    assert.ok(damaged.stderr.includes(`${answers} is damaged`));
    assert.equal(h.read(answers), 'garbage');
  });
});
