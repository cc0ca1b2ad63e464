import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { HOOKED_EVENTS } from '../../../src/agents/constants';
import { hookEntry } from '../../../src/connect/agents';
import { addEntries, entriesState, removeEntries } from '../../../src/connect/entries';

const add = (text: string) => addEntries(text, 'gemini');
const read = (text: string) => parse(text.replace(/^\uFEFF/, ''), [], { allowTrailingComma: true });
const isSubsequence = (part: string, whole: string) =>
  [...whole].reduce((at, character) => (part.startsWith(character, at) ? at + character.length : at), 0) ===
  part.length;

/** Settings as people save them: any spacing, comments, trailing commas, CRLF and a BOM. */
function settings(): fc.Arbitrary<string> {
  const gap = fc.constantFrom('', '', ' ', '\n', '\n  ', '\n\t', ' // a, [note]\n', ' /* b, } */ ', '\n\n');
  const list = (open: string, close: string, items: fc.Arbitrary<string[]>) =>
    fc.tuple(items, fc.array(gap, { minLength: 12, maxLength: 12 }), fc.boolean()).map(([all, gaps, trailing]) => {
      const body = all.map((item, index) => gaps[index * 2] + item + gaps[index * 2 + 1]).join(',');
      return open + body + (trailing && all.length > 0 ? ',' : '') + gaps[11] + close;
    });
  const object = (properties: Record<string, fc.Arbitrary<string>>) =>
    list(
      '{',
      '}',
      fc
        .shuffledSubarray(Object.keys(properties))
        .chain((keys) => fc.tuple(...keys.map((key) => properties[key].map((value) => `"${key}": ${value}`)))),
    );
  const group = fc.constantFrom('{"hooks": [{"type": "command", "command": "lint // all"}]}', '{"hooks": []}');
  const groups = list('[', ']', fc.array(group, { maxLength: 2 }));
  const hooks = object({ BeforeTool: groups, AfterAgent: groups, Notification: groups });
  const root = object({ hooks, theme: fc.constant('"dark 🙂"'), big: fc.constant('1.0e400') });
  return fc
    .tuple(fc.constantFrom('', '\uFEFF'), gap, root, gap, fc.constantFrom('\n', '\r\n'))
    .map(([bom, before, body, after, eol]) => (bom + before + body + after).replaceAll('\n', eol));
}

describe('hook entries in a settings file', () => {
  it('only add to it, go last, and come out again to the byte', () => {
    fc.assert(
      fc.property(settings(), (original) => {
        const { text, empties } = add(original);
        const expected = structuredClone(read(original));
        expected.hooks ??= {};
        for (const event of HOOKED_EVENTS.gemini) (expected.hooks[event] ??= []).push(hookEntry('gemini', event));
        assert.deepEqual(read(text), expected);
        assert.ok(isSubsequence(original, text));
        assert.deepEqual([entriesState(original, 'gemini'), entriesState(text, 'gemini')], ['none', 'current']);
        assert.equal(removeEntries(text, empties), original);
      }),
      { seed: 1, numRuns: 600 },
    );
  });

  it('take the indentation and line ends of the file', () => {
    for (const indent of ['\t', '  ', '    ']) {
      const format = (value: unknown) => `${JSON.stringify(value, null, indent)}\n`.replaceAll('\n', '\r\n');
      const { text } = add(format({ theme: 'dark', hooks: { BeforeTool: [{ hooks: [] }], AfterTool: [] } }));
      assert.equal(text, format(JSON.parse(text)));
    }
  });

  it('leave a comment beside what it is about', () => {
    assert.match(add('{\n  "theme": "dark" // for the eyes\n}').text, /^{\n {2}"theme": "dark", \/\/ for the eyes\n/);
  });

  it('go into the one of two equal keys that the agent reads', () => {
    assert.equal(JSON.parse(add('{"hooks": {}, "hooks": {}}').text).hooks.BeforeTool.length, 1);
  });

  it('leave what the person added since, even inside their group', () => {
    const connected = JSON.parse(add('{}').text);
    const mine = { type: 'command', command: 'lint' };
    connected.hooks.BeforeTool[0].hooks.push(mine);
    connected.hooks.AfterTool.push({ hooks: [mine] });
    const left = JSON.parse(removeEntries(JSON.stringify({ ...connected, theme: 'dark' }), {}));
    assert.deepEqual(left, {
      hooks: { BeforeTool: [{ hooks: [mine] }], AfterTool: [{ hooks: [mine] }] },
      theme: 'dark',
    });
  });

  it('count as changed when one is missing, doubled, narrowed or given a shorter timeout', () => {
    const changes: ((hooks: Record<string, Record<string, unknown>[]>) => unknown)[] = [
      (hooks) => delete hooks.BeforeTool,
      (hooks) => hooks.BeforeTool.push(hooks.BeforeTool[0]),
      (hooks) => (hooks.BeforeTool[0].matcher = 'read_file'),
      (hooks) => Object.assign((hooks.BeforeTool[0].hooks as object[])[0], { timeout: 1 }),
    ];
    for (const change of changes) {
      const connected = JSON.parse(add('{}').text);
      change(connected.hooks);
      assert.equal(entriesState(JSON.stringify(connected), 'gemini'), 'changed', String(change));
    }
  });
});
