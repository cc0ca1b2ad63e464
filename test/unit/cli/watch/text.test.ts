import assert from 'node:assert/strict';
import { stripVTControlCharacters as plain } from 'node:util';
import { Terminal } from '@xterm/headless';
import fc from 'fast-check';
import { bold, clip, quoted, styled, withoutColour, wrap } from '../../../../src/cli/watch/text';

describe('text in the terminal', () => {
  it('breaks prose at words, and a long word anywhere', () => {
    assert.deepEqual(wrap('one two three fourteen-letters', 11, { first: '• ' }), [
      '• one two',
      '  three',
      '  fourteen-',
      '  letters',
    ]);
  });

  it('keeps every space of code, and tells a new line from the rest of a long one', () => {
    assert.deepEqual(quoted('echo a   b c\nls', 10).map(plain), ['│ echo a  ', '┆  b c', '│ ls']);
  });

  it('spells out control and direction characters, and padding', () => {
    assert.deepEqual(wrap(`a\x1b[2J\r\x07\x9b\u202eb${' '.repeat(200)}c`, 80).map(plain), [
      'a[U+001B][2J[U+000D][U+0007][U+009B][U+202E]b[200 blanks]c',
    ]);
  });

  it('gives wide characters two columns', () => {
    assert.deepEqual(wrap('日本語日本', 6), ['日本語', '日本']);
  });

  it('says so when it clips, and keeps the right part', () => {
    assert.equal(plain(clip('abcdefghij', 10, 'end')), 'abcde… end');
    assert.equal(plain(clip('ls\nrm', 10)), 'ls…');
    assert.equal(plain(clip('ls', 10, 'end')), 'ls     end');
  });

  it('drops colour and keeps weight', () => {
    assert.equal(withoutColour(clip([styled('a', 'bold', 'red'), 'b'], 9)), clip([bold('a'), 'b'], 9));
  });

  it('never lets a row of any text run over in a real emulator', async () => {
    const hard = fc.constantFrom('👍🏽', '❤️', '🇩🇪', 'कि', 'e\u0301', '日', '\t', '\n', '\x1b', 'x', ' ');
    const texts = fc.oneof(fc.string({ unit: hard, maxLength: 60 }), fc.string({ unit: 'binary', maxLength: 60 }));
    const terminal = new Terminal({ cols: 20, rows: 200, allowProposedApi: true });
    await fc.assert(
      fc.asyncProperty(texts, async (text) => {
        const rows = quoted(text, 20);
        terminal.reset();
        await new Promise<void>((done) => terminal.write(rows.join('\r\n'), done));
        assert.equal(terminal.buffer.active.cursorY, rows.length - 1);
      }),
    );
  });
});
