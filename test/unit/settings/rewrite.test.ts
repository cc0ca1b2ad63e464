import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseJson } from '../../../src/jsonc/read';
import { withoutPattern, withRecommendation, withValues } from '../../../src/settings/files/rewrite';
import { writtenIn } from '../../../src/settings/files/written';

const KEY = '"countersign.allowedCommands"';
const add = (text: string, path = 'settings.json') => withValues(path, text, { allowedCommands: ['new'] });

describe('saving a rule', () => {
  const cases: [string, string, string][] = [
    ['a new file', '', `{\n  ${KEY}: [\n    "new"\n  ]\n}\n`],
    ['a file of comments', '// a', `// a\n{\n  ${KEY}: [\n    "new"\n  ]\n}\n`],
    ['tabs and CRLF', '{\r\n\t"a": 1 // one\r\n}', `{\r\n\t"a": 1, // one\r\n\t${KEY}: [\r\n\t\t"new"\r\n\t]\r\n}`],
    ['a list on one line', `{${KEY}: ["a"]}`, `{${KEY}: ["a", "new"]}`],
    ['a trailing comma', `{${KEY}: [\n  "a", // why\n]}`, `{${KEY}: [\n  "a", // why\n  "new",\n]}`],
    ['a list of comments', `{${KEY}: [\n  // "a"\n]}`, `{${KEY}: [\n  // "a"\n  "new"\n]}`],
    ['a repeated key', `{${KEY}: ["a"], ${KEY}: ["b"]}`, `{${KEY}: ["a"], ${KEY}: ["b", "new"]}`],
    [
      'a nested object',
      '{"countersign": {"stepLimit": 1}}',
      '{"countersign": {"stepLimit": 1, "allowedCommands": ["new"]}}',
    ],
    ['a lone pattern', `{${KEY}: "a"}`, `{${KEY}: [\n  "a",\n  "new"\n]}`],
    ['a list that has it', `{${KEY}: [" new "]}`, `{${KEY}: [" new "]}`],
  ];
  for (const [form, before, after] of cases) it(`fits in with ${form}`, () => assert.equal(add(before), after));

  it("goes into a workspace file's settings", () => {
    assert.equal(add('{"folders": []}', 'a.code-workspace'), `{"folders": [], "settings": {${KEY}:["new"]}}`);
  });

  it('refuses a broken file or a wrong value, and names the line', () => {
    assert.throws(() => add('{\n=======\n}'), /Line 2 of settings.json must be fixed first: a merge conflict/);
    assert.throws(() => add(`{\n\n${KEY}: {"a": true}}`), /Line 3 of settings.json/);
  });

  it('sets a single value and adds a key', () => {
    const text = '{"countersign.commandMatching": "literal" /* was */, "countersign.toolPermissions": {"a": "ask"}}';
    assert.equal(
      withValues('settings.json', text, { commandMatching: 'parsed', toolPermissions: { b: 'deny' } }),
      text.replace('literal', 'parsed').replace('"ask"', '"ask", "b": "deny"'),
    );
  });

  it('is taken out again with its line, and no comment', () => {
    const remove = (list: string) =>
      withoutPattern('settings.json', `{${KEY}: ${list}}`, 'b').slice(KEY.length + 3, -1);
    assert.equal(remove('["a", "b", "c", "b"]'), '["a", "c"]');
    assert.equal(remove('[\n  "a", // one\n  "b"\n]'), '[\n  "a" // one\n]');
    assert.equal(remove('[\n  "b", // two\n  "c"\n]'), '[\n  // two\n  "c"\n]');
  });

  it('keeps every comment and every other entry, wherever they stand', () => {
    const gap = fc
      .array(fc.constantFrom(' ', '\n', '\r\n', '/* c, ] */', '// c ]\n'), { maxLength: 3 })
      .map((all) => all.join(''));
    const items = fc.uniqueArray(fc.tuple(gap, fc.constantFrom('a', 'b', 'c'), gap), { selector: ([, item]) => item });
    const property = fc.property(items, fc.boolean(), gap, (list, trailing, last) => {
      const body = list.map(([before, item, after]) => `${before}"${item}"${after}`).join(',');
      const text = `{${KEY}: [${body}${trailing && body ? ',' : ''}${last}]}`;
      const { values, file } = writtenIn('s', parseJson(withoutPattern('s', add(text), 'b')));
      assert.equal(file.broken, undefined);
      assert.deepEqual(values.allowedCommands, [...list.map(([, item]) => item).filter((item) => item !== 'b'), 'new']);
      assert.deepEqual(file.text.match(/\/[*/] c/g), text.match(/\/[*/] c/g));
    });
    fc.assert(property, { seed: 4, numRuns: 300 });
  });

  it('recommends the extension once', () => {
    const once = withRecommendation('extensions.json', '{"recommendations": ["a.b"]}', 'c.d');
    assert.equal(once, '{"recommendations": ["a.b", "c.d"]}');
    assert.equal(withRecommendation('extensions.json', once, 'c.d'), once);
    assert.deepEqual(JSON.parse(withRecommendation('a.code-workspace', '{}', 'c.d')), {
      extensions: { recommendations: ['c.d'] },
    });
  });
});
