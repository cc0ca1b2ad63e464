import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { decide } from '../../../src/policy/decide';
import { useWorkspace } from '../../support/workspace';

const CASES = path.join(__dirname, '../../fixtures/cases');

describe('the example cases', () => {
  const { policy, context } = useWorkspace();
  for (const file of fs.readdirSync(CASES)) {
    for (const line of fs.readFileSync(path.join(CASES, file), 'utf8').trim().split('\n')) {
      const { settings, action, expect } = JSON.parse(line);
      it(`${expect}: ${JSON.stringify(action)} under ${Object.keys(settings).join(', ') || 'the defaults'}`, () => {
        const full = {
          ...action,
          ...(action.path && { paths: [action.path] }),
          ...(action.url && { urls: [action.url] }),
        };
        const { decision } = decide(full, policy(settings, 'workspace'), context);
        assert.ok([expect].flat().includes(decision), `got ${decision}`);
      });
    }
  }
});
