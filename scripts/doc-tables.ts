// Writes the manual's tables of settings and rules from the code's own: npm run manifest
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'prettier';
import { DANGER_RULES, RULES, type RuleRow } from '../src/policy/rules';
import { SETTINGS, type Declaration } from '../src/settings/schema/declarations';
import { PREFERENCES } from '../src/settings/schema/preferences';

const code = (text: string): string => `\`${text}\``;

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

function meaningOf({ description, shape }: Declaration<unknown>): string {
  const schema = shape.schema as { enum?: string[]; markdownEnumDescriptions?: string[] };
  const choices = (schema.enum ?? []).map((choice, at) => `${code(choice)}: ${schema.markdownEnumDescriptions?.[at]}.`);
  return [description, ...choices].join(' ');
}

function settingsTable(declarations: Readonly<Record<string, Declaration<unknown>>>): string {
  const rows = Object.entries(declarations).map(([name, setting]) => [
    code(name),
    code(JSON.stringify(setting.default)),
    meaningOf(setting),
  ]);
  return table(['Setting', 'Default', 'Meaning'], rows);
}

function rulesTable(belongs: (id: string, rule: RuleRow) => boolean): string {
  const rows = Object.entries<RuleRow>(RULES)
    .filter(([id, rule]) => belongs(id, rule))
    .map(([id, { decision, summary }]) => [code(id), decision.join('/'), summary]);
  return table(['Rule', 'Decision', 'When'], rows);
}

/** For each page, its tables by the name in their markers. */
export const DOC_TABLES: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'docs/settings.md': { policy: settingsTable(SETTINGS), preferences: settingsTable(PREFERENCES) },
  'docs/rules.md': {
    limits: rulesTable((id, { limit }) => limit && !(id in DANGER_RULES)),
    dangerous: table(
      ['Category', 'When'],
      Object.entries(DANGER_RULES).map(([id, { summary }]) => [code(id), summary]),
    ),
    others: rulesTable((_, { limit }) => !limit),
  },
};

/** The page with each table put between `<!-- generated:NAME -->` and `<!-- /generated -->`. */
export async function withTables(page: string, tables: Readonly<Record<string, string>>): Promise<string> {
  let text = page;
  for (const [name, markdown] of Object.entries(tables)) {
    const between = new RegExp(`(?<=<!-- generated:${name} -->).*?(?=<!-- /generated -->)`, 's');
    if (!between.test(text)) throw new Error(`The page has no markers for the table "${name}".`);
    const aligned = await format(markdown, { parser: 'markdown' });
    text = text.replace(between, () => `\n\n${aligned}\n`);
  }
  return text;
}

async function writeTables(): Promise<void> {
  for (const [page, tables] of Object.entries(DOC_TABLES)) {
    const file = join(__dirname, '..', page);
    writeFileSync(file, await withTables(readFileSync(file, 'utf8'), tables));
  }
}

if (require.main === module) void writeTables();
