import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { withCall } from '../../../src/policy/context';
import { cases, command, useWorkspace } from '../../support/workspace';
import { HandlerHarness, type Dialect } from './harness';

describe("a named agent and its session's saved tool results", () => {
  const { verdict, context, root } = useWorkspace(['../home/projects/p/s/tool-results/a.txt']);
  const transcripts = { claude: 'projects/p/s.jsonl', gemini: 'g/chats/a.jsonl', local: 'v/transcripts/s.jsonl' };
  const calls = new HandlerHarness();

  async function hear(dialect: Dialect & keyof typeof transcripts, fields = {}) {
    await calls.call(dialect, 'any', {}, { transcript_path: join(context.home, transcripts[dialect]), ...fields });
    return withCall(context, calls.calls.at(-1)!.context);
  }

  const contexts: Record<string, object> = {};
  before(async () => {
    for (const dialect of ['claude', 'gemini', 'local'] as const) contexts[dialect] = await hear(dialect);
    symlinkSync(join(root, 'outside/notes.txt'), join(context.home, 'projects/p/s/tool-results/out'));
    symlinkSync('missing/../../../a', join(context.home, 'projects/p/s/tool-results/dangling'));
  });

  cases(
    'reads those, and nothing more',
    (text) => {
      const [dialect, ...words] = text.split(' ');
      const agentName = 'scout';
      const action =
        words[0] === 'read'
          ? ({ kind: 'read', paths: [words[1]], agentName } as const)
          : command(words.join(' '), { agentName });
      return verdict(action, { approvalMode: 'autoAll' }, contexts[dialect]);
    },
    `
    allow claude read ~/projects/p/s/tool-results/a.txt
    allow claude grep x ~/projects/p/s/tool-results/a.txt
    allow claude read /scratch/p/s/tasks/a.output
    deny:agent-folders claude touch ~/projects/p/s/tool-results/a.txt
    deny claude read ~/projects/p/other/tool-results/a.txt
    deny claude read /scratch/p/other/tasks/a.output
    deny claude read ~/projects/p/s.jsonl
    deny claude read ~/projects/p/s/tool-results/../subagents/a.jsonl
    deny claude read ~/projects/p/s/tool-results/out
    deny claude read ~/projects/p/s/tool-results/dangling
    deny:path-deny claude read ~/projects/p/s/tool-results/.env
    allow gemini read ~/g/tool-outputs/session-s/a.txt
    deny gemini read ~/g/tool-outputs/session-other/a.txt
    allow local read ~/v/chat-session-resources/s/call/content.txt
    deny local read ~/v/chat-session-resources/other/call/content.txt
  `,
  );

  it('takes no session id for a path', async () => {
    const { isOwnOutput } = await hear('local', { session_id: '..' });
    assert.equal(isOwnOutput!(join(context.home, 'v/transcripts/s.jsonl')), false);
  });
});
