import assert from 'node:assert/strict';
import fc from 'fast-check';
import { hunksBetween, visibleLines } from '../../../src/edits/diff';
import { mergeThreeWay, withHunks } from '../../../src/edits/merge';

const numbered = (count, end = '\n') => Array.from({ length: count }, (_, n) => `line ${n + 1}${end}`).join('');
const signs = { same: ' ', removed: '-', added: '+' };
const plain = (hunks) =>
  hunks.map(({ oldStart, newStart, lines }) => [
    oldStart,
    newStart,
    ...lines.map(({ type, text }) => signs[type] + text),
  ]);

describe('hunks', () => {
  it('keeps three lines around a change and folds the rest', () => {
    const after = numbered(20).replace('line 2\n', '').replace('line 19', 'nineteen');
    assert.deepEqual(plain(hunksBetween(numbered(20), after)), [
      [1, 1, ' line 1', '-line 2', ' line 3', ' line 4', ' line 5'],
      [16, 15, ' line 16', ' line 17', ' line 18', '-line 19', '+nineteen', ' line 20'],
    ]);
  });

  it('marks the words that changed', () => {
    assert.deepEqual(hunksBetween('const a = 1;', 'const total = 1;')[0].lines, [
      { type: 'removed', text: 'const a = 1;', marks: [[6, 7]] },
      { type: 'added', text: 'const total = 1;', marks: [[6, 11]] },
    ]);
  });

  it('shows neither line ends nor a BOM as changes', () => {
    assert.deepEqual(hunksBetween(`\uFEFF${numbered(3, '\r\n')}`, numbered(3)), []);
  });

  it('stays exact when every other one of 10,000 lines changes', () => {
    const lines = hunksBetween(numbered(10_000), numbered(10_000).replace(/([02468])\n/g, '$1!\n')).flatMap(
      (hunk) => hunk.lines,
    );
    assert.equal(lines.filter(({ type }) => type === 'same').length, 5000);
  });

  it('shows a file as replaced when its lines are shuffled beyond the search', () => {
    const after = `${visibleLines(numbered(4000)).reverse().join('\n')}\n`;
    assert.equal(withHunks(numbered(4000), after, hunksBetween(numbered(4000), after)), after);
  });
});

describe('some hunks only', () => {
  it('applies the second of two, keeping the BOM and CRLF', () => {
    const before = `\uFEFF${numbered(20, '\r\n')}`;
    const after = numbered(20).replace('line 1\n', 'one\n').replace('line 19', 'nineteen\nand more');
    const [, second] = hunksBetween(before, after);
    assert.equal(withHunks(before, after, [second]), before.replace('line 19', 'nineteen\r\nand more'));
  });

  it('adds after a last line that has no end', () => {
    assert.equal(withHunks('a', 'a\nb', hunksBetween('a', 'a\nb')), 'a\nb');
  });

  const text = fc
    .tuple(
      fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c', 'd', 'e', ''), fc.constantFrom('\n', '\r\n')), {
        maxLength: 40,
      }),
      fc.constantFrom('', 'z'),
    )
    .map(([lines, tail]) => lines.flat().join('') + tail);

  it('gives the new lines with all hunks, and the old bytes with none', () => {
    const property = fc.property(text, text, (before, after) => {
      assert.deepEqual(visibleLines(withHunks(before, after, hunksBetween(before, after))), visibleLines(after));
      assert.equal(withHunks(before, after, []), before);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe('a three-way merge', () => {
  const lines = (text) => text.replace(/./g, '$&\n');

  for (const [what, base, ours, theirs, text, conflict] of [
    ['changes far apart', 'abcdef', 'Abcdef', 'abcdeF', 'AbcdeF', false],
    ['a change between two of ours', 'abcde', 'aBcDe', 'abCde', 'aBCDe', false],
    ['an insertion beside a change', 'abc', 'aBc', 'axbyc', 'axByc', false],
    ['a removal beside a change', 'abc', 'ac', 'abC', 'aC', false],
    ['the same change on both sides', 'abc', 'aXc', 'aXcd', 'aXcd', false],
    ['two changes to one line', 'abcd', 'aXcd', 'aYcD', 'aXcD', true],
    ['two insertions at one place', 'ab', 'axb', 'ayb', 'axb', true],
    ['an insertion into lines that we remove', 'abcd', 'ad', 'abxcd', 'ad', true],
  ] as const) {
    it(`${conflict ? 'reports' : 'joins'} ${what}`, () => {
      assert.deepEqual(mergeThreeWay(lines(base), lines(ours), lines(theirs)), { text: lines(text), conflict });
    });
  }

  it('keeps their BOM, line ends and missing last line end', () => {
    assert.equal(mergeThreeWay('a\nb\nc\n', 'A\nb\nc\n', '\uFEFFa\r\nb\r\nC').text, '\uFEFFA\r\nb\r\nC');
  });
});
