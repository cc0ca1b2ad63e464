import assert from 'node:assert/strict';
import { reasonFor } from '../../../src/policy/reason';

describe('a reason from the table of rules', () => {
  it("has its rule's usual decision and sentence, and says that it is a limit", () => {
    assert.deepEqual(reasonFor('mkfs'), {
      rule: 'mkfs',
      decision: 'deny',
      message: 'This formats a disk.',
      limit: true,
    });
  });

  it("takes the caller's sentence, decision and setting", () => {
    const options = { decision: 'ask', setting: 'deniedCommands', layer: 'user' } as const;
    assert.deepEqual(reasonFor('denied-command', 'Maybe.', options), {
      rule: 'denied-command',
      message: 'Maybe.',
      limit: true,
      ...options,
    });
  });

  it('is no limit when it allows, when its rule is none, or when the caller says so', () => {
    const reasons = [
      reasonFor('mcp-policy', { decision: 'allow' }),
      reasonFor('mode'),
      reasonFor('unresolved-path', { limit: false }),
    ];
    assert.deepEqual(
      reasons.filter((reason) => 'limit' in reason),
      [],
    );
  });
});
