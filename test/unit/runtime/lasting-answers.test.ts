import assert from 'node:assert/strict';
import { logFolder } from '../../../src/history/segments';
import { ruleText } from '../../../src/views/offer';
import { create, terminal, tool } from '../../rig/script';
import { logged, writeLog } from '../../support/history';
import { slashed } from '../../support/platform';
import { useRuntime } from './harness';

const TEAM = '.vscode/settings.json';

describe('a lasting answer', () => {
  const app = useRuntime();
  const savedIn = (file: string, setting: string) => JSON.parse(app.read(file) ?? '{}')[`countersign.${setting}`];
  const offered = async () =>
    (await app.card()).offer?.map(
      ({ rule, lasts }) => Object.values(ruleText(rule)).join('') + (lasts ? '' : ', session only'),
    );

  /** Claude Code's reply to a call of a tool. */
  async function claude(tool_name: string) {
    const payload = { hook_event_name: 'PreToolUse', session_id: 'c', cwd: app.scratch.folder, tool_input: {} };
    return (await app.window.call({ ...payload, tool_name }, 'claude')).hookSpecificOutput.permissionDecision;
  }

  it('shows what the narrow and the broad pattern would have saved, until the card has gone', async () => {
    const past = ['cargo test cart', 'cargo test tax', 'cargo test', 'cargo build'];
    writeLog(
      logFolder(app.scratch.state),
      past.map((command) => logged(command, app.scratch.folder)),
    );
    void app.call(terminal('cargo test cart'));
    const card = await app.card();
    await app.window.send({ type: 'openOffer', id: card.id });
    await app.shows(({ estimates }) => card.offer!.map(({ id }) => estimates[id]?.cardsSaved), [1, 3]);
    await app.allowChoice(card, 1, 'user');
    assert.deepEqual(savedIn(app.host.userFile, 'allowedCommands'), ['cargo test']);
    assert.deepEqual([app.state.estimates, (await app.session()).grants], [{}, []]);
  });

  it("saves a folder for the person by its whole path, and for the team from the workspace's", async () => {
    void app.call(create('src/a.ts', ''));
    assert.deepEqual(await offered(), ['Edits to src/a.ts', 'Edits in src/']);
    await app.allowChoice(await app.card(), 1, 'user');
    void app.call(create('docs/a.md', ''));
    await app.allowChoice(await app.card(/docs/), 1, 'workspace');
    assert.deepEqual(savedIn(app.host.userFile, 'allowedEdits'), [`${slashed(app.path('src'))}/**`]);
    assert.deepEqual([savedIn(TEAM, 'allowedEdits'), app.state.consents], [['docs/**'], []]);
    const edits = ['src/deep/b.ts', 'docs/b.md', 'srcs/a.ts', 'src/.env'].map((path) => create(path, ''));
    assert.deepEqual(await app.decisions(...edits), ['allow', 'allow', 'ask', 'deny']);
    assert.deepEqual([app.state.policyWarnings, (await app.session()).grants], [[], []]);
  });

  const LOOKALIKES = {
    'app/[id]': 'app/i',
    'a*': 'ab',
    'a?': 'ab',
    '@(a|b)': 'a',
    '!a': 'b',
    '~': 'a',
    ' a ': 'a',
    '{{name}}': 'name',
  };
  for (const [folder, other] of Object.entries(LOOKALIKES)) {
    it(`saves the folder "${folder}" so that it matches only itself`, async () => {
      void app.call(create(`${folder}/a.ts`, ''));
      await app.allowChoice(await app.card(), 1, 'workspace');
      assert.equal(savedIn(TEAM, 'allowedEdits').length, 1);
      const edits = [folder, other].map((each) => create(`${each}/b.ts`, ''));
      assert.deepEqual(await app.decisions(...edits), ['allow', 'ask']);
    });
  }

  it('saves one file, and only for the session one that no glob can name or that is outside', async () => {
    void app.call(create('pages/[id].ts', ''));
    await app.allowChoice(await app.card(), 0, 'user');
    assert.deepEqual(await app.decisions(create('pages/[id].ts', 'a'), create('pages/d.ts', '')), ['allow', 'ask']);
    void app.call(create('{a,b}/c.ts', ''));
    assert.deepEqual(await offered(), ['Edits to {a,b}/c.ts, session only', 'Edits in {a,b}/, session only']);
    await app.deny(await app.card());
    void app.call(create('../out.txt', ''));
    assert.deepEqual(await offered(), [`Edits to ${app.path('../out.txt')}, session only`]);
  });

  it('saves one MCP tool for the person', async () => {
    const reply = claude('mcp__wiki__search');
    assert.deepEqual(await offered(), ['Every call of mcp__wiki__search', 'Every tool of the server wiki']);
    await app.allowChoice(await app.card(), 0, 'user');
    assert.deepEqual(savedIn(app.host.userFile, 'toolPermissions'), { mcp__wiki__search: 'allow' });
    assert.deepEqual([await reply, await claude('mcp__wiki__search')], ['allow', 'allow']);
    void claude('mcp__wiki__search_all');
    await app.card(/search_all/);
  });

  for (const target of ['session', 'workspace'] as const) {
    it(`allows one server for the ${target}, also after a reload, and not one with a longer name`, async () => {
      void claude('mcp__wiki__search');
      await app.allowChoice(await app.card(), 1, target);
      assert.deepEqual(savedIn(TEAM, 'toolPermissions'), target === 'session' ? undefined : { mcp__wiki: 'allow' });
      await app.window.runtime.flush();
      await app.reload();
      assert.deepEqual([await claude('mcp__wiki__get_page'), app.state.consents], ['allow', []]);
      void claude('mcp__wiki_admin__search');
      await app.card(/wiki_admin/);
    });
  }

  it("leaves a tool's denial in force when its server is saved", async () => {
    app.window.setSettings({ toolPermissions: { mcp__wiki__purge: 'deny' } });
    void claude('mcp__wiki__search');
    await app.allowChoice(await app.card(), 1, 'user');
    assert.equal(await claude('mcp__wiki__purge'), 'deny');
  });

  it('says what it covers where a name does not show the end of the server', async () => {
    void app.call(tool('mcp_wiki_search', {}));
    assert.equal((await offered())![1], 'Every tool that starts with mcp_wiki_');
    await app.allowChoice(await app.card(), 1, 'user');
    assert.deepEqual(await app.decisions(tool('mcp_wiki_get', {}), tool('mcp_wikis_get', {})), ['allow', 'ask']);
  });

  for (const name of ['mcp__wiki__*', 'mcp__wiki', 'command']) {
    it(`does not save the tool ${name}, whose name would cover others`, async () => {
      void claude(name);
      assert.deepEqual(await offered(), [`Every call of ${name}, session only`]);
      const card = await app.card();
      await app.allowChoice(card, 0, 'user');
      assert.ok(app.window.gate.card(card.id));
      assert.equal(savedIn(app.host.userFile, 'toolPermissions'), undefined);
    });
  }
});
