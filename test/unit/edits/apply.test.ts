import assert from 'node:assert/strict';
import { applyEdit } from '../../../src/edits/apply';
import type { Edit } from '../../../src/edits/edit';
import { parsePatch } from '../../../src/edits/patch';

const path = '/a';
const create = (content: string): Edit => ({ type: 'create', path, content });
const replace = (oldText: string, newText: string, all?: boolean): Edit => ({
  type: 'replace',
  path,
  replacements: [{ oldText, newText, all }],
});
const insert = (line: number, text: string): Edit => ({ type: 'insert', path, line, text });
const patch = (...lines: string[]) => parsePatch(['*** Update File: /a', ...lines].join('\n'))[0];

const RESULTS: [string, Edit, string | undefined, string | undefined][] = [
  ['a new file', create('a\r\nb\n'), undefined, 'a\r\nb\n'],
  ['a whole file, which keeps its BOM and line ends', create('x\ny\n'), '\uFEFFa\r\n', '\uFEFFx\r\ny\r\n'],
  ['a whole file over mixed line ends', create('a\r\nx\n'), 'a\r\nb\n', 'a\r\nx\n'],
  ['a replacement', replace('b', '$& $1'), 'a b c', 'a $& $1 c'],
  ['every occurrence', replace('a', 'aa', true), 'a\r\na\r\n', 'aa\r\naa\r\n'],
  ['LF text in a CRLF file', replace('b\nc', '2\n3'), 'a\r\nb\r\nc\r\nd', 'a\r\n2\r\n3\r\nd'],
  ['a replacement between mixed line ends', replace('c', '3'), 'a\r\nb\nc\r\nd\n', 'a\r\nb\n3\r\nd\n'],
  ['empty text to replace, in a new file', replace('', 'x'), undefined, 'x'],
  ['an insertion', insert(1, 'x\ny'), 'a\r\nb\r\n', 'a\r\nx\r\ny\r\nb\r\n'],
  ['an insertion after an open last line', insert(1, 'x'), 'a', 'a\nx'],
  ['a patch', patch('@@', ' a', '-b', '+2'), '\uFEFFa\r\nb\r\nc\r\n', '\uFEFFa\r\n2\r\nc\r\n'],
  ['a patch after its anchors', patch('@@ g', '@@ h', '-x', '+y'), 'h\nx\ng\nx\nh\nx\n', 'h\nx\ng\nx\nh\ny\n'],
  ['chunks in order', patch('@@', '-x', '+1', '@@', '-x', '+2'), 'x\nx\nx\n', '1\n2\nx\n'],
  ['a patch at the end', patch('@@', '-x', '+y', '*** End of File'), 'x\nx\n', 'x\ny\n'],
  ['a patch with other indentation', patch('@@', '-x', '+y'), 'a\n  x \n', 'a\ny\n'],
  ['an exact match before a loose one', patch('@@', '-x', '+y'), ' x\nx\n', ' x\ny\n'],
  ['a patch that only adds', patch('@@', '+z'), 'a\n', 'a\nz\n'],
  ['a deletion', { type: 'delete', path }, 'a', undefined],
];

const PROBLEMS: [Edit, string | undefined, RegExp][] = [
  [replace('a', 'b'), undefined, /does not exist/],
  [replace('x', 'b'), 'a', /not in the file/],
  [replace('a', 'b'), 'a a', /2 times/],
  [replace('', 'b'), 'a', /is empty/],
  [insert(3, 'x'), 'a\n', /no line 3/],
  [patch('@@', '-x'), 'ax\n', /starting with "x"/],
  [patch('@@ nowhere', '-a'), 'a\n', /starting with "nowhere"/],
  [{ type: 'inexact', path, text: '' }, 'a', /cannot be shown/],
];

describe('applyEdit', () => {
  for (const [name, edit, before, after] of RESULTS) {
    it(`applies ${name}`, () => assert.deepEqual(applyEdit(edit, before), { after }));
  }
  for (const [edit, before, problem] of PROBLEMS) {
    it(`names the problem: ${problem.source}`, () => {
      assert.match((applyEdit(edit, before) as { problem: string }).problem, problem);
    });
  }
});
