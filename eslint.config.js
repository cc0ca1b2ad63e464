const js = require('@eslint/js');
const { defineConfig } = require('eslint/config');
const globals = require('globals');
const ts = require('typescript-eslint');

// What each folder of src/ may import besides common/ and the data in agents/constants.ts.
// `types` is for type imports only.
const layout = {
  common: {},
  jsonc: {},
  shell: {},
  edits: {},
  bridge: {},
  policy: { code: ['shell'] },
  settings: { code: ['shell', 'policy', 'jsonc'] },
  gate: { code: ['policy', 'edits'] },
  library: { code: ['shell', 'policy', 'settings', 'gate'] },
  agents: { code: ['policy', 'edits', 'bridge', 'jsonc'], types: ['gate'] },
  // The policy takes its tables from the descriptors, so they cannot use its code.
  'agents/*': { code: ['edits', 'bridge', 'jsonc'], types: ['policy', 'gate'] },
  connect: { code: ['agents', 'bridge', 'jsonc'] },
  undo: { code: ['shell', 'policy', 'edits'], types: ['gate', 'views'] },
  history: { code: ['shell', 'policy'], types: ['gate'] },
  sandbox: { code: ['shell', 'policy', 'settings', 'history'] },
  runtime: {
    code: ['policy', 'settings', 'gate', 'agents', 'edits', 'undo', 'history', 'sandbox', 'jsonc'],
    types: ['bridge', 'views'],
  },
  terminal: { code: ['settings', 'runtime', 'bridge'] },
  cli: {
    code: [
      'shell',
      'policy',
      'settings',
      'history',
      'sandbox',
      'bridge',
      'connect',
      'jsonc',
      'edits',
      'undo',
      'runtime',
      'terminal',
      'views',
    ],
    types: ['agents', 'gate'],
  },
  views: { types: ['policy', 'edits', 'gate', 'history'] },
  webview: { code: ['views'], types: ['policy', 'edits', 'gate', 'history'] },
};
const folders = [...Object.keys(layout).filter((folder) => !folder.includes('/')), 'editor'];

const boundaries = Object.entries(layout).map(([folder, { code = [], types = [] }]) => ({
  files: [`src/${folder}/**/*.{ts,tsx}`],
  rules: {
    '@typescript-eslint/no-restricted-imports': [
      'error',
      {
        paths: ['vscode'],
        patterns: folders
          .filter((other) => other !== folder && other !== 'common' && !code.includes(other))
          .map((other) => ({
            regex: `^(\\.\\./)+${other}/(?!constants$|paths/overrides$)`,
            allowTypeImports: types.includes(other),
            message: `${folder}/ may not import ${other}/.`,
          })),
      },
    ],
  },
}));

module.exports = defineConfig(
  { ignores: ['dist', 'test-output', 'test/fixtures'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.ts'], ignores: ['src/**'], extends: [ts.configs.recommended] },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  boundaries,
);
