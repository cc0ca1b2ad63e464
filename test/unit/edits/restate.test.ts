import assert from 'node:assert/strict';
import fc from 'fast-check';
import { applyEdit } from '../../../src/edits/apply';
import { parsePatch } from '../../../src/edits/patch';
import { asPatch, asReplacement } from '../../../src/edits/restate';

const lines = fc.array(fc.constantFrom('a', 'b', ' a', '', '}', '+x', '@@', '$&'), { minLength: 1, maxLength: 12 });
const rewrites = fc
  .tuple(lines, lines, fc.constantFrom('\n', '\r\n'), fc.constantFrom('', '\uFEFF'))
  .map(([before, after, end, bom]) => {
    const textOf = (some: string[]) => bom + some.map((line) => line + end).join('');
    return { path: '/a', before: textOf(before), after: textOf(after) };
  })
  .filter(({ before, after }) => before !== after);
const options = { seed: 6, numRuns: 500 };

describe('restating a rewrite', () => {
  it('gives a replacement with exactly the wanted result', () => {
    const property = fc.property(rewrites, (rewrite) => {
      const applied = applyEdit(
        { type: 'replace', path: '/a', replacements: [asReplacement(rewrite)] },
        rewrite.before,
      );
      assert.deepEqual(applied, { after: rewrite.after });
    });
    fc.assert(property, options);
  });

  it('gives a patch with exactly the wanted result', () => {
    const property = fc.property(rewrites, (rewrite) => {
      assert.deepEqual(applyEdit(parsePatch(asPatch([rewrite]))[0], rewrite.before), { after: rewrite.after });
    });
    fc.assert(property, options);
  });

  it('leaves out what is far from the change', () => {
    const rewrite = { path: '/a', before: '1\n2\n3\n4\n5\n', after: '1\n2\nx\n4\n5\n' };
    assert.deepEqual(asReplacement(rewrite), { oldText: '2\n3\n4\n', newText: '2\nx\n4\n' });
    assert.equal(asPatch([rewrite]), '*** Begin Patch\n*** Update File: /a\n@@\n 2\n-3\n+x\n 4\n*** End Patch');
  });
});
