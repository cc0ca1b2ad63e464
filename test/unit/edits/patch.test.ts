import assert from 'node:assert/strict';
import { parsePatch } from '../../../src/edits/patch';

const framed = (...lines: string[]) => ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');

describe('parsePatch', () => {
  it('reads each file, and both ends of a move', () => {
    const text = framed(
      ...['*** Add File: new file.txt', '+one', '+', '*** Delete File: old.txt'],
      ...['*** Update File: a.txt', '*** Move to: b.txt', '@@ start', ' same', '', '-old', '+new', '*** End of File'],
    );
    const chunk = { anchors: ['start'], oldLines: ['same', '', 'old'], newLines: ['same', '', 'new'], atEnd: true };
    const edits = [
      { type: 'create', path: 'new file.txt', content: 'one\n\n' },
      { type: 'delete', path: 'old.txt' },
      { type: 'patch', path: 'a.txt', moveTo: 'b.txt', chunks: [chunk] },
    ];
    assert.deepEqual(parsePatch(text), edits);
    assert.deepEqual(parsePatch(text.replaceAll('\n', '\r\n')), edits);
  });

  it('takes a header in added text as text', () => {
    assert.deepEqual(parsePatch(framed('*** Add File: a', '+*** Delete File: b')), [
      { type: 'create', path: 'a', content: '*** Delete File: b\n' },
    ]);
  });

  it('sees a file that comes after the end', () => {
    const paths = parsePatch(`${framed('*** Delete File: a')}*** Delete File: b`).map(({ path }) => path);
    assert.deepEqual(paths, ['a', 'b']);
  });

  for (const [text, cause] of [
    ['--- a\n+++ b', /names no file/],
    [framed('*** Add File: '), /without a path/],
    [framed('*** Add File: a', '+x', '  *** Add File: .env', '+y'), /indented header/],
    [framed('*** Add File: a', '+x', '\u0085*** Add File: .env'), /stray line/],
    [framed('*** Delete File: a', '\u0085*** Delete File: .env'), /stray line/],
    [framed('*** Update File: a', '@@', '-x', '*** Move to: .env'), /stray line/],
    [framed('*** Update File: a', '@@', '-x', '*** Rename File: b'), /stray line/],
    [framed('*** Environment ID: remote', '*** Delete File: a'), /stray line/],
  ] as const) {
    it(`refuses ${JSON.stringify(text)}`, () => assert.throws(() => parsePatch(text), cause));
  }
});
