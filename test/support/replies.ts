import assert from 'node:assert/strict';
import type { Ended } from './window';

export const SILENT: Ended = { stdout: '', stderr: '', status: 0 };

/** What Claude Code would make of a hook that ended well. */
export function decisionOf({ stdout, stderr, status }: Ended): string {
  assert.deepEqual({ stderr, status }, { stderr: '', status: 0 });
  return stdout === '' ? 'nothing' : JSON.parse(stdout).hookSpecificOutput.permissionDecision;
}

/** A fault: exit status 2, the cause on stderr, and nothing that an agent could take for a decision. */
export function assertRefused({ stdout, stderr, status }: Ended, cause: RegExp): void {
  assert.deepEqual({ stdout, status }, { stdout: '', status: 2 }, stderr);
  assert.match(stderr, cause);
}
