import assert from 'node:assert/strict';
import fc from 'fast-check';
import { piecesOf, markHidden } from '../../../src/common/hidden-characters';

describe('text made visible', () => {
  const cases: [string, string, string][] = [
    ['a direction override', 'a\u202Eb', 'a[U+202E]b'],
    ['an isolate', '\u2066a\u2069', '[U+2066]a[U+2069]'],
    ['a carriage return', 'rm x\rls', 'rm x[U+000D]ls'],
    ['a terminal escape', '\x1b[2K', '[U+001B][2K'],
    ['a run of zero-width spaces', 'a\u200B\u200B\u200Bb', 'a[U+200B ×3]b'],
    ['a space that no shell splits at', 'rm\u00A0x', 'rm[U+00A0]x'],
    ['a line separator', 'a\u2028b', 'a[U+2028]b'],
    ['blank letters', '\u3164\u2800', '[U+3164][U+2800]'],
    ['tag characters', '\u{E0041}\u{E0041}', '[U+E0041 ×2]'],
    ['half a surrogate pair', 'a\uD83D', 'a[U+D83D]'],
    ['a selector after a digit', '1\uFE0F', '1[U+FE0F]'],
    ['a second selector after an emoji', '⚠\uFE0F\uFE0F', '⚠\uFE0F[U+FE0F]'],
    ['padding', `ls${' \t'.repeat(100)}; x`, 'ls[200 blanks]; x'],
    ['blank lines', `ls\n${' \n'.repeat(50)}  x`, 'ls\n[50 blank lines]\n  x'],
  ];
  for (const [name, text, shown] of cases) it(`marks ${name}`, () => assert.equal(markHidden(text), shown));

  it('leaves ordinary text as it is', () => {
    const text = 'if x:\n\n\n\t    naïve("日本語", "שלום") # ⚠\uFE0F 🎉';
    assert.deepEqual(piecesOf(text), [{ text, mark: false }]);
  });

  it('keeps a name short', () => assert.equal(markHidden('x'.repeat(1000)), `${'x'.repeat(300)}…`));

  it('takes millions of invisible characters', () => {
    assert.deepEqual(piecesOf(`${'\0'.repeat(8_000_000)}end`).at(-1), { text: 'end', mark: false });
  });

  it('loses no character that shows, and passes no control or format character', () => {
    const unit = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 3 }),
      fc.constantFrom('\n', '\r', '\u200F', ' '.repeat(30)),
    );
    const shown = (text: string) => text.match(/[\p{Lu}\p{Ll}\p{N}\p{P}]/gu);
    const property = fc.property(fc.array(unit), (units) => {
      const kept = piecesOf(units.join(''))
        .map(({ text, mark }) => (mark ? '' : text))
        .join('');
      assert.deepEqual(shown(kept), shown(units.join('')));
      assert.doesNotMatch(kept, /(?![\n\t])[\p{Cc}\p{Cf}]/u);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
