import assert from 'node:assert/strict';
import { tokensOf } from '../../../src/webview/panel/cards/markdown';

describe("a plan's Markdown", () => {
  it('is read for a long plan of the usual sort', () => {
    const tokens = tokensOf(`# Plan\n${'1. Change **one** thing in `some_file.ts`\n'.repeat(200)}`);
    assert.deepEqual(
      tokens?.map(({ type }) => type),
      ['heading', 'list'],
    );
  });

  for (const marker of ['_a*', '>', '1. ', '![']) {
    it(`is left as text when it is thousands of ${marker}`, () =>
      assert.equal(tokensOf(marker.repeat(5000)), undefined));
  }

  it('is left as text past 30,000 characters', () => assert.equal(tokensOf('a'.repeat(30_001)), undefined));
});
