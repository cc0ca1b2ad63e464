// A made-up state with every sort of card, row and warning, for checks of the panel's looks.
import { idOfRule, type AllowRule } from '../../src/policy/allow-rule';
import type { Reason } from '../../src/policy/verdict';
import type { CardView, Choice } from '../../src/views/card';
import type { DecisionView, PanelState } from '../../src/views/panel';

const asks = (message: string, more?: Partial<Reason>): Reason => ({
  rule: 'mode',
  decision: 'ask',
  message,
  setting: 'approvalMode',
  layer: 'user',
  ...more,
});
const noPattern = asks('No pattern covers this.', { rule: 'no-pattern', setting: 'allowedCommands' });
const risky = asks('git clean -f deletes untracked files.', { rule: 'risky', setting: 'allowedCommands' });
const leaves: Reason = {
  rule: 'outside-sandbox',
  decision: 'ask',
  limit: true,
  message: 'It will run outside the sandbox, because "git push" needs your credentials.',
};
const listed: Reason = {
  rule: 'pattern',
  decision: 'allow',
  message: 'The pattern "npm test" covers this.',
  setting: 'allowedCommands',
  layer: 'workspace',
};
const estimate = { entries: 1240, cardsSaved: 37, deniedCount: 1, denied: ['npm run deploy'], unsure: 0 };

export function choice(kind: AllowRule['kind'], names: string[], lasts = true): Choice {
  return { id: idOfRule({ kind, names }), rule: { kind, names }, lasts };
}
const build = [choice('command', ['npm run build -- --watch']), choice('command', ['npm run build'])];
const wiki = [choice('tool', ['mcp__wiki__search']), choice('server', ['mcp__wiki__'])];
const edits = [choice('file', ['src/cart.ts']), choice('folder', ['src'])];
const docs = [choice('host', ['docs.example.com']), choice('tool', ['WebFetch'], false)];
const saving = (cardsSaved: number) => ({ ...estimate, cardsSaved, deniedCount: 0, denied: [] });

export const sampleCard = (
  id: string,
  card: Partial<CardView> & Pick<CardView, 'kind' | 'title' | 'body'>,
): CardView => ({
  id,
  revision: 1,
  who: 'Claude Code',
  sessionTitle: 'Round the totals in the cart to whole cents',
  reasons: [asks('The mode asks before every change.')],
  amendable: true,
  batchable: true,
  ...card,
});

const commandBody = (command: string, reason: Reason, sandbox: 'confined' | 'outside'): CardView['body'] => ({
  type: 'command',
  command,
  sandbox,
  folder: '~/shop',
  offerParsed: false,
  parts: [{ text: command, words: command.split(' '), decision: 'ask', reasons: [reason] }],
});

const PLAN = `## Round totals
1. Add \`roundCents\` to **money.ts**
2. Use it in the cart, as in [the guide](https://example.invalid/guide)

- [x] Read the code
- [ ] Run the tests

| File | Change |
|---|---|
| cart.ts | rounding |

\`\`\`sh
npm test
\`\`\``;

const cards = [
  sampleCard('edit', {
    kind: 'replace',
    title: 'Edit src/cart.ts',
    offer: edits,
    body: {
      type: 'edit',
      files: [
        {
          path: 'src/cart.ts',
          change: 'modify',
          added: 3,
          removed: 2,
          hunks: [
            {
              oldStart: 1,
              newStart: 1,
              lines: [
                { type: 'removed', text: "import { sum } from './money';" },
                { type: 'added', text: "import { roundCents, sum } from './money';", marks: [[9, 21]] },
                { type: 'same', text: '' },
              ],
            },
            {
              oldStart: 41,
              newStart: 41,
              lines: [
                { type: 'same', text: 'export function total(items) {' },
                { type: 'removed', text: '  return sum(items);', marks: [[9, 12]] },
                { type: 'added', text: '  // Prices are floats.' },
                { type: 'added', text: '  return roundCents(sum(items));', marks: [[9, 23]] },
                { type: 'same', text: '}' },
              ],
            },
          ],
        },
      ],
    },
  }),
  sampleCard('risky', {
    kind: 'command',
    title: 'Run a command',
    who: 'VS Code',
    batchable: false,
    reasons: [risky],
    alert: 'The policy changed while this card waited.',
    body: {
      type: 'command',
      command: 'git clean -fd && npm test',
      folder: '~/shop',
      offerParsed: false,
      parts: [
        { text: 'git clean -fd', words: ['git', 'clean', '-fd'], decision: 'ask', risky: true, reasons: [risky] },
        { text: 'npm test', words: ['npm', 'test'], decision: 'allow', reasons: [listed] },
      ],
    },
    risk: {
      more: 0,
      notes: ['Undo can bring back 1 of these files.'],
      files: [
        { path: 'notes/ideas.md', state: 'untracked', undoable: true },
        { path: 'data/dump.sql', state: 'untracked', undoable: false },
      ],
    },
  }),
  sampleCard('command', {
    kind: 'command',
    title: 'Run a command',
    reasons: [noPattern],
    offer: build,
    body: {
      type: 'command',
      command: 'npm run build \u202e# tset',
      folder: '~/shop/web',
      offerParsed: true,
      parts: [{ text: 'npm run build', words: ['npm', 'run', 'build'], decision: 'ask', reasons: [noPattern] }],
    },
  }),
  sampleCard('confined', {
    kind: 'command',
    title: 'Run a command in the sandbox',
    reasons: [noPattern],
    offer: [choice('command', ['npm install'])],
    body: commandBody('npm install', noPattern, 'confined'),
  }),
  sampleCard('outside', {
    kind: 'command',
    title: 'Run a command outside the sandbox',
    batchable: false,
    reasons: [leaves],
    body: commandBody('git push', leaves, 'outside'),
  }),
  sampleCard('connection', {
    kind: 'network',
    title: 'Connect to registry.example.com',
    fromSandbox: 'connection',
    reasons: [asks('registry.example.com is not an allowed host.', { rule: 'unlisted-host', setting: 'allowedHosts' })],
    offer: [choice('host', ['registry.example.com'])],
    body: { type: 'connection', from: 'npm install' },
  }),
  sampleCard('fetch', {
    kind: 'network',
    title: 'Use the network',
    offer: docs,
    body: { type: 'tool', subject: 'https://docs.example.com/rounding' },
  }),
  sampleCard('mcp', {
    kind: 'mcp',
    title: 'Use an MCP tool',
    offer: wiki,
    body: { type: 'tool', subject: 'mcp__wiki__search', detail: '{ "text": "rounding" }' },
  }),
  sampleCard('child', {
    kind: 'child',
    title: 'Start a child',
    body: { type: 'child', name: 'reviewer', task: 'Find every place that adds up prices, and list them.' },
  }),
  sampleCard('plan', { kind: 'plan', title: 'Approve a plan', batchable: false, body: { type: 'plan', plan: PLAN } }),
  sampleCard('tool', {
    kind: 'mcp',
    title: 'Use an MCP tool',
    who: 'Codex › reviewer',
    body: { type: 'tool', subject: 'mcp_tracker_create_issue', detail: '{\n  "title": "Rounding"\n}' },
  }),
  sampleCard('binary', {
    kind: 'delete',
    title: 'Delete logo.png',
    body: {
      type: 'edit',
      files: [
        { path: 'logo.png', change: 'delete', added: 0, removed: 0, hunks: [], summary: 'A binary file of 12 KB.' },
      ],
    },
  }),
];

const decided = (
  id: string,
  kind: DecisionView['kind'],
  subject: string,
  result: DecisionView['result'],
  reasons = [listed],
): DecisionView => ({ id, run: 'run', time: Date.now() - 120_000, kind, subject, result, amended: false, reasons });

const session = {
  steps: 7,
  stepLimit: 25,
  run: 'run',
  awaitsPlan: false,
  children: [],
  queued: [],
  grants: [],
  recent: [],
};

export const SAMPLE_STATE: PanelState = {
  cards,
  pauses: [
    { session: 'paused', who: 'Gemini CLI', sessionTitle: 'Update the docs', limit: 25, held: ['docs/cart.md'] },
  ],
  consents: [
    {
      source: 'shop',
      estimate,
      changes: [
        {
          id: 'mode',
          text: 'Edits in the workspace would run without a card.',
          setting: 'approvalMode',
          layer: 'workspace',
        },
        {
          id: 'npm',
          text: '"npm *" would run without a card.',
          setting: 'allowedCommands',
          layer: 'workspace',
          warning: 'It covers every npm command.',
        },
      ],
    },
  ],
  sessions: [
    {
      ...session,
      id: 'waiting',
      agent: 'Claude Code',
      title: 'Round the totals in the cart to whole cents',
      status: 'waiting',
      children: [
        { id: 'a', label: 'reviewer', depth: 1 },
        { id: 'b', label: 'Search the tests', depth: 2 },
      ],
      queued: [{ id: 'c', label: 'Check the tax tables' }],
      grants: [{ id: 'grant', label: 'npm run lint' }],
      recent: [
        decided('1', 'replace', 'src/money.ts', 'allowed'),
        decided('2', 'read', '.env', 'blocked', [
          {
            rule: 'path-deny',
            decision: 'deny',
            limit: true,
            message: '.env is a denied path.',
            setting: 'pathDeny',
            exception: '"countersign.pathDeny": ["!.env"]',
          },
        ]),
        { ...decided('3', 'command', 'npm test -- --reporter dot test/cart.test.ts', 'automatic'), sandboxed: true },
        decided('4', 'write', 'src/tax.ts', 'passed'),
        decided('5', 'command', 'npm publish', 'denied'),
        decided('6', 'search', 'src', 'withdrawn'),
      ],
    },
    { ...session, id: 'paused', agent: 'Gemini CLI', title: 'Update the docs', status: 'paused', steps: 25 },
    {
      ...session,
      id: 'planning',
      agent: 'VS Code',
      title: 'Plan the release',
      status: 'running',
      stepLimit: null,
      awaitsPlan: true,
    },
  ],
  undo: { 1: { status: 'ready' }, 3: { status: 'failed', message: 'The disk is full.' }, 4: { status: 'undone' } },
  mode: 'ask',
  autoApprove: true,
  sandbox: {
    status: 'unavailable',
    problem: 'The sandbox needs bubblewrap, which is not installed.',
    fix: "Install it with your system's package manager, such as `sudo apt install bubblewrap`.",
  },
  agents: [
    { name: 'VS Code and Copilot CLI', status: 'connected', lastSeen: Date.now() - 300_000 },
    { name: 'Claude Code', status: 'broken', detail: 'Its settings file cannot be parsed.' },
    { name: 'Codex', status: 'disconnected' },
  ],
  agentWarnings: [
    { id: 'hooks', message: 'Hooks are switched off, so VS Code’s agent is not gated.', fix: 'Turn hooks on' },
  ],
  policyWarnings: [],
  storageWarnings: [],
  patterns: [
    { pattern: 'npm test', layer: 'workspace' },
    { pattern: 'git *', layer: 'user', warning: 'It covers every git command that is not risky.' },
  ],
  suggestions: [
    { ...choice('command', ['npm run lint']), cardsSaved: 14 },
    { ...wiki[1], cardsSaved: 11 },
    { ...choice('command', ['git add', 'git commit']), cardsSaved: 9 },
  ],
  hasTeam: true,
  preview: null,
  estimates: {
    [build[0].id]: saving(0),
    [build[1].id]: saving(37),
    [wiki[0].id]: saving(4),
    [wiki[1].id]: saving(11),
    [edits[0].id]: saving(1),
    [edits[1].id]: saving(52),
    [docs[0].id]: { ...estimate, cardsSaved: 6, denied: ['https://docs.example.com/admin'] },
  },
  focusCards: false,
  chime: 0,
  reveal: 0,
};
