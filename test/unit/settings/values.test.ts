import assert from 'node:assert/strict';
import { parseJson } from '../../../src/jsonc/read';
import { policyFrom } from '../../../src/settings/policy';
import { readValues } from '../../../src/settings/schema/values';
import { lineOf, writtenIn } from '../../../src/settings/files/written';

describe('the values of settings', () => {
  const taken: [string, unknown, unknown][] = [
    ['stepLimit', '25', 25],
    ['stepLimit', '', null],
    ['stepLimit', 0, null],
    ['maxChildDepth', 0, 0],
    ['approvalMode', ' AutoEdits ', 'autoEdits'],
    ['allowAutoApprove', 'False', false],
    ['allowedCommands', [' pnpm test ', '', 'pnpm test', '.\\gradlew'], ['pnpm test', '.\\gradlew']],
    ['deniedCommands', 'npm publish', ['npm publish']],
    ['pathDeny', ['data\\raw\\**', '!data\\raw\\a'], ['data/raw/**', '!data/raw/a']],
    ['toolPermissions', { MCP: 'Deny', ' Web* ': 'ask' }, { mcp: 'deny', 'Web*': 'ask' }],
  ];
  for (const [name, raw, value] of taken) {
    it(`takes ${JSON.stringify(raw)} for ${name}`, () => {
      assert.deepEqual(readValues({ [name]: raw }), { values: { [name]: value }, problems: [] });
    });
  }

  const refused: [string, unknown, unknown, RegExp][] = [
    ['approvalMode', 'yolo', undefined, /^countersign.approvalMode is "yolo"; expected "ask", .* or "plan"\.$/],
    ['stepLimit', -1, undefined, /is -1; expected a whole number/],
    ['stepLimit', '1,000', undefined, /is "1,000"/],
    ['maxChildDepth', null, undefined, /is null/],
    ['allowReadOnlyCommands', 1, undefined, /expected true or false/],
    ['deniedCommands', ['a', 5, 'b'], ['a', 'b'], /^countersign.deniedCommands\[1\] is 5; expected a command pattern/],
    ['deniedCommands', { a: true }, undefined, /expected a list/],
    ['allowedCommands', ['x'.repeat(5000)], [], /xx…; expected .* at most 4096/],
    ['writeScope', ['src/**', '!src/gen'], ['src/**'], /only pathDeny has exceptions/],
    ['toolPermissions', { mcp: 'allow', mcp_x: 'denny' }, { mcp: 'allow', mcp_x: 'deny' }, /\["mcp_x"\] is "denny"/],
    ['dangerousCommands', { mkfs: 'allow' }, {}, /expected "ask" or "deny"/],
    ['deniedHosts', ['a.org', 'https://b.org/'], ['a.org'], /\[1\] is "https.*with no scheme or path/],
    ['sandboxVariables', ['NPM_TOKEN', 'A=1'], ['NPM_TOKEN'], /the name of a variable/],
    ['sandboxWritable', ['out', '~/*'], ['out'], /with no wildcard/],
    ['agentFolders', { a: ['x', null] }, { a: ['x'] }, /\["a"\]\[1\] is null/],
  ];
  for (const [name, raw, left, message] of refused) {
    it(`keeps only what is right of ${JSON.stringify(raw).slice(0, 50)} for ${name}`, () => {
      const { values, problems } = readValues({ [name]: raw });
      assert.deepEqual(values, left === undefined ? {} : { [name]: left });
      assert.equal(problems.length, 1);
      assert.match(problems[0].message, message);
    });
  }

  it('takes no more than 5,000 entries, and says so', () => {
    const { values, problems } = readValues({ askCommands: Array.from({ length: 5001 }, (_, index) => `c${index}`) });
    assert.equal(values.askCommands!.length, 5000);
    assert.match(problems[0].message, /5001 entries.*at most 5000/);
  });

  it('makes a policy from keys with or without the section, and ignores other extensions', () => {
    const values = { stepLimit: 3, 'countersign.askCommands': ['a'], countersign: { pathMode: 'strict' }, 'a.b': 1 };
    const policy = policyFrom(values, { layer: 'folder' });
    assert.deepEqual(
      [policy.stepLimit, policy.askCommands, policy.pathMode.value, policy.approvalMode],
      [
        { value: 3, layer: 'folder' },
        [{ value: ['a'], layer: 'folder' }],
        'strict',
        { value: 'ask', layer: 'default' },
      ],
    );
  });

  it('refuses to make a policy from a wrong value or a misspelt key', () => {
    assert.throws(() => policyFrom({ shellPolicy: 'off' }), /shellPolicy is "off"; expected/);
    assert.throws(() => policyFrom({ denyCommands: [] }), /Did you mean countersign.deniedCommands\?/);
  });
});

describe('a settings file', () => {
  const read = (text: string, name = 'settings.json') => writtenIn(name, parseJson(text));

  const forms: [string, string, object][] = [
    ['nothing but a comment', '// later\n', {}],
    ['a repeated key', '{"countersign.stepLimit": 1, "countersign.stepLimit": 2}', { stepLimit: 2 }],
    [
      'dotted keys after a nested object',
      '{"countersign": {"stepLimit": 1}, "countersign.pathMode": "strict"}',
      { stepLimit: 1, pathMode: 'strict' },
    ],
    [
      'a nested object after dotted keys',
      '{"countersign.pathMode": "strict", "countersign": {"stepLimit": 1}}',
      { stepLimit: 1 },
    ],
    [
      'a key that goes into an object',
      '{"countersign.toolPermissions.mcp": "deny"}',
      { toolPermissions: { mcp: 'deny' } },
    ],
    ['a block for one language', '{"[go]": {"countersign.approvalMode": "autoAll"}}', {}],
    ['a key named __proto__', '{"countersign.__proto__.approvalMode": "autoAll"}', {}],
  ];
  for (const [form, text, values] of forms) {
    it(`is read as VS Code reads ${form}`, () => assert.deepEqual(read(text).values, values));
  }

  it('is the settings object of a workspace file', () => {
    const text = '{"countersign.stepLimit": 1, "settings": {"countersign.stepLimit": 2}}';
    assert.deepEqual(read(text, 'a.code-workspace').values, { stepLimit: 2 });
  });

  it('knows the line of an entry', () => {
    const { file, problems } = read('{\r\n"countersign": {\r\n"pathDeny": [\r\n"a",\r\n5\r\n]}}');
    assert.equal(lineOf(file, problems[0].path), 5);
  });

  const broken: [string, RegExp][] = [
    ['{\n<<<<<<< HEAD\n}', /merge conflict/],
    ['{"a": 1 "b": 2}', /comma expected at `"b"`/],
    ['{"a": [', /at the end of the file/],
    ['[]', /must be an object/],
    ['['.repeat(1e6), /over 100 levels/],
  ];
  for (const [text, cause] of broken) {
    it(`names the cause in ${JSON.stringify(text.slice(0, 20))}`, () =>
      assert.match(read(text).file.broken!.message, cause));
  }
});
