// The built hook and command line, with paths as they are spelled on Windows.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { readRegistration } from '../../../src/bridge/registry';
import { realParentPath } from '../../../src/common/paths';
import { CHECKOUT, writeFiles } from '../../rig/files';
import { slashed, WINDOWS } from '../../support/platform';
import { decisionOf } from '../../support/replies';
import { Scratch } from '../../support/window';

/** As Notepad saves it. */
const SETTINGS = '\uFEFF{\r\n  // Private\r\n  "countersign.pathDeny": ["customers/"]\r\n}\r\n';

/** VS Code writes the drive in lower case, and most programs in upper case. */
const lowerDrive = (path: string) => path[0].toLowerCase() + path.slice(1);

(WINDOWS ? describe : describe.skip)('on Windows', () => {
  let scratch: Scratch;
  let list: string;
  beforeEach(() => {
    scratch = new Scratch('Jo Müller');
    list = join(scratch.folder, 'customers', 'list.csv');
    writeFiles(scratch.folder, { '.vscode/settings.json': SETTINGS, [list]: '', 'a.txt': 'one\r\ntwo\r\n' });
  });
  afterEach(() => scratch.remove());

  const payload = (tool_name: string, tool_input: object, fields = {}) =>
    scratch.bash('', { tool_name, tool_input, ...fields }) as { hook_event_name: string };

  it("a hook waits on a named pipe for the person's answer", async () => {
    const window = await scratch.openWindow();
    assert.match(readRegistration(scratch.state, window.id)!.socket, /^\\\\\.\\pipe\\/);
    for (const decision of ['allow', 'deny'] as const) {
      const { ended } = scratch.hook(`${JSON.stringify(scratch.bash('make'))}\r\n`);
      await window.answer({ decision });
      assert.equal(decisionOf(await ended), decision);
    }
  });

  it('a hook finds its window by a folder in another case', async () => {
    await scratch.openWindow({ folders: [lowerDrive(scratch.folder)], settings: { approvalMode: 'autoAll' } });
    const call = scratch.bash('make', { cwd: scratch.folder.toUpperCase() });
    assert.equal(decisionOf(await scratch.hook(call).ended), 'allow');
  });

  it('a hook with no window denies by the settings of a folder in another case', async () => {
    const call = payload('Read', { file_path: list }, { cwd: scratch.folder.toLowerCase() });
    assert.match((await scratch.hook(call).ended).stdout, /"deny".*customers.* is a denied path/);
  });

  it('a denied file is denied by each of its spellings', async () => {
    const window = await scratch.openWindow({
      folders: [lowerDrive(scratch.folder)],
      settings: { approvalMode: 'autoAll' },
    });
    const decide = async (tool: string, input: object, agent: 'claude' | 'copilot' = 'claude') =>
      (await window.call(payload(tool, input), agent))?.hookSpecificOutput?.permissionDecision;
    const spellings = [list, lowerDrive(list), list.toUpperCase(), slashed(list), `\\\\?\\${list}`, list.slice(2)];
    for (const file_path of [...spellings, 'Customers.\\list.csv', `${list}::$DATA`])
      assert.equal(await decide('Read', { file_path }), 'deny', file_path);
    const filePath = pathToFileURL(lowerDrive(list)).href.replace(/(\/\w):/, '$1%3A');
    assert.equal(await decide('read_file', { filePath }, 'copilot'), 'deny');
    // Git Bash, which is Claude Code's shell there, writes C:\ as /c/.
    for (const path of [`'${list}'`, slashed(list), `/${slashed(lowerDrive(list)).replace(':', '')}`])
      assert.equal(await decide('Bash', { command: `cat ${path}` }), 'deny', path);
    assert.equal(await decide('Bash', { command: `cat '${join(scratch.folder, 'A.TXT')}'` }), 'allow');
  });

  it('a removal is looked up by the name on the disk, since git tells case apart', () => {
    assert.equal(realParentPath(list.toUpperCase()), list);
    assert.equal(realParentPath(join(scratch.folder, 'CUSTOMERS', 'New')), join(scratch.folder, 'customers', 'New'));
  });

  it('the command line reads a batch and settings with CRLF', () => {
    const input = ['cat a.txt', 'cat CUSTOMERS/list.csv']
      .map((command) => `${JSON.stringify({ kind: 'command', command })}\r\n`)
      .join('');
    const options = { cwd: lowerDrive(scratch.folder), env: scratch.env, input, encoding: 'utf8' } as const;
    const { stdout } = spawnSync(process.execPath, [join(CHECKOUT, 'dist/cli.js'), 'check', '--batch', '-'], options);
    assert.deepEqual(stdout.match(/^(allow|ask|deny) .*/gm), ['ask    cat a.txt', 'deny   cat CUSTOMERS/list.csv']);
  });
});
