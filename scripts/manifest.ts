// Writes the settings' declarations into package.json: npm run manifest
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KINDS, SHELLS } from '../src/policy/action';
import { DECISIONS } from '../src/policy/verdict';
import { SECTION, SETTINGS, type Declaration } from '../src/settings/schema/declarations';
import { PREFERENCES } from '../src/settings/schema/preferences';

const text = (description: string): object => ({ type: 'string', description });

const EXAMPLES = {
  type: 'array',
  default: [],
  markdownDescription:
    'Tests of this policy: actions, each with the decision to `expect`. One that fails is marked here, and fails `countersign test`.',
  examples: [[{ kind: 'command', command: 'npm publish', expect: 'deny' }]],
  items: {
    type: 'object',
    required: ['kind', 'expect'],
    defaultSnippets: [
      { label: 'A command', body: { kind: 'command', command: '$1', expect: '${2|allow,ask,deny|}' } },
      { label: 'A file', body: { kind: '${1|read,write,delete|}', path: '$2', expect: '${3|allow,ask,deny|}' } },
    ],
    properties: {
      kind: { ...text('The kind of action.'), enum: KINDS },
      expect: { ...text('The decision that the policy must give.'), enum: DECISIONS },
      command: text('The command line. It is never run.'),
      path: text('The file, from the workspace folder.'),
      url: text('The address that a network tool fetches.'),
      tool: text("The tool's name."),
      cwd: text('The folder that the command runs in.'),
      shell: { ...text('The language of the command.'), enum: SHELLS },
      agentName: text('The named agent that asks.'),
      depth: { type: 'integer', minimum: 1, description: "A child's own depth." },
      runningChildren: { type: 'integer', minimum: 0, description: 'How many other children are running.' },
    },
  },
};

function contribute(declarations: Readonly<Record<string, Declaration<unknown>>>): [string, object][] {
  return Object.entries(declarations).map(([name, { shape, default: fallback, description, examples }]) => [
    name,
    { ...shape.schema, default: fallback, markdownDescription: description, examples },
  ]);
}

function section(title: string, scope: string, settings: [string, object][]): object {
  const properties = settings.map(([name, schema], order) => [`${SECTION}.${name}`, { ...schema, scope, order }]);
  return { title, properties: Object.fromEntries(properties) };
}

/** What package.json holds as `contributes.configuration`. */
export const CONFIGURATION = [
  section('Policy', 'resource', [...contribute(SETTINGS), ['examples', EXAMPLES]]),
  section('Preferences', 'application', contribute(PREFERENCES)),
];

if (require.main === module) {
  const file = join(__dirname, '../package.json');
  const manifest = JSON.parse(readFileSync(file, 'utf8'));
  manifest.contributes.configuration = CONFIGURATION;
  writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
}
