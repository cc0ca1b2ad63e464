import assert from 'node:assert/strict';
import { logFolder } from '../../../src/history/segments';
import { ruleText } from '../../../src/views/offer';
import { terminal, tool } from '../../rig/script';
import { logged, writeLog } from '../../support/history';
import { useRuntime } from './harness';

const TEAM = '.vscode/settings.json';

describe('a lasting answer', () => {
  const app = useRuntime();
  const savedIn = (file: string, setting: string) => JSON.parse(app.read(file) ?? '{}')[`countersign.${setting}`];
  const offered = async () =>
    (await app.card()).offer?.map(
      ({ rule, lasts }) => Object.values(ruleText(rule)).join('') + (lasts ? '' : ', once'),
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
      assert.deepEqual(await offered(), [`Every call of ${name}, once`]);
      const card = await app.card();
      await app.allowChoice(card, 0, 'user');
      assert.ok(app.window.gate.card(card.id));
      assert.equal(savedIn(app.host.userFile, 'toolPermissions'), undefined);
    });
  }
});
