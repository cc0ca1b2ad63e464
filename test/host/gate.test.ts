// The installed hook, started from the extension host as the built-in agent starts it, and answered by commands.
import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { until } from '../rig/wait';

interface Reply {
  permissionDecision?: string;
  permissionDecisionReason?: string;
}

describe('the gate in a window', () => {
  const cwd = vscode.workspace.workspaceFolders![0].uri.fsPath;
  const windows = process.platform === 'win32';
  const changed = new Set<string>();
  let session_id: string;

  function call(tool_name: string, tool_input: object): Promise<Reply> {
    const [entry] = JSON.parse(readFileSync(join(homedir(), '.copilot/hooks/countersign.json'), 'utf8')).hooks
      .preToolUse;
    const payload = {
      hook_event_name: 'PreToolUse',
      session_id,
      cwd,
      tool_name,
      tool_input,
      tool_use_id: randomUUID(),
    };
    return new Promise((resolve, reject) => {
      const hook = exec(
        windows ? entry.powershell : entry.bash,
        { cwd, shell: windows ? 'powershell' : '/bin/sh' },
        (error, stdout) => (error ? reject(error) : resolve(stdout ? JSON.parse(stdout).hookSpecificOutput : {})),
      );
      hook.stdin!.end(JSON.stringify(payload));
    });
  }

  const command = (text: string) => call('run_in_terminal', { command: text });
  const decision = async (reply: Promise<Reply>) => (await reply).permissionDecision;

  /** Runs the command until the reply comes, because only the panel shows when a card is there. */
  async function answered(id: string, reply: Promise<Reply>): Promise<Reply> {
    let settled = false;
    reply.finally(() => (settled = true)).catch(() => undefined);
    await until('the reply', async () => settled || void (await vscode.commands.executeCommand(`countersign.${id}`)));
    return reply;
  }

  async function set(name: string, value: unknown, target = vscode.ConfigurationTarget.Global): Promise<void> {
    changed.add(name);
    await vscode.workspace.getConfiguration('countersign').update(name, value, target);
  }

  before(async () => {
    await vscode.extensions.getExtension('countersign.countersign')!.activate();
    await until('the launcher', () => existsSync(join(homedir(), '.countersign', windows ? 'hook.ps1' : 'hook.sh')));
  });
  beforeEach(() => (session_id = randomUUID()));
  afterEach(async () => {
    await vscode.commands.executeCommand('countersign.autoApproveOff');
    for (const name of changed) await set(name, undefined);
    changed.clear();
  });

  it('holds a command for Allow', async () => {
    assert.equal(await decision(answered('allow', command('make'))), 'allow');
  });

  it('holds an edit for Deny', async () => {
    const reply = await answered('deny', call('create_file', { filePath: join(cwd, 'b.txt'), content: 'b' }));
    assert.equal(reply.permissionDecision, 'deny');
    assert.match(reply.permissionDecisionReason!, /The person denied/);
  });

  it('leaves a read to the editor, and denies one of a secret', async () => {
    assert.deepEqual(await call('read_file', { filePath: join(cwd, 'a.txt') }), {});
    assert.equal(await decision(call('read_file', { filePath: join(cwd, '.env') })), 'deny');
  });

  it('applies a setting as soon as it changes', async () => {
    await set('allowedCommands', ['make']);
    assert.equal(await decision(command('make')), 'allow');
    await set('deniedCommands', ['make']);
    assert.equal(await decision(command('make')), 'deny');
  });

  it('allows under the switch, but not past a limit', async () => {
    await set('deniedCommands', ['make deploy']);
    await vscode.commands.executeCommand('countersign.autoApproveOn');
    assert.equal(await decision(command('make')), 'allow');
    assert.equal(await decision(command('make deploy')), 'deny');
  });

  it('lets a held call go on at Resume', async () => {
    await set('stepLimit', 1);
    await set('approvalMode', 'autoAll');
    assert.equal(await decision(command('make one')), 'allow');
    let resumed = false;
    const held = command('make two').then((reply) => (assert.ok(resumed, 'The call was not held.'), reply));
    // Another session's calls make the same trip, so by their end the first has arrived.
    for (const text of ['make a', 'make b']) {
      session_id = randomUUID();
      await command(text);
    }
    resumed = true;
    assert.equal(await decision(answered('resume', held)), 'allow');
  });

  it("does not take a workspace's looser mode unasked", async () => {
    await set('approvalMode', 'autoAll', vscode.ConfigurationTarget.Workspace);
    assert.equal(await decision(answered('deny', command('make'))), 'deny');
    await set('approvalMode', undefined, vscode.ConfigurationTarget.Workspace);
  });
});
