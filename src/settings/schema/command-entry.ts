// The shape of an entry of a command list: a pattern as plain text, or an object that names its form.
import { isObject } from '../../common/collections';
import { type CommandEntry, entryFrom, type Form, FORMS } from '../../policy/patterns/entry';
import { regexProblem } from '../../policy/patterns/regex';
import { entry, MAX_ENTRY_LENGTH, oneOf, pick, type Report, type Shape } from './shapes';

const MAX_WHY_LENGTH = 300;

const MEANINGS: Readonly<Record<Form, string>> = {
  pattern: 'A command that starts with these words. A final `*` stands for any text.',
  exact: 'This command, with no more arguments.',
  glob: 'A whole command, in which each `*` stands for any text.',
  regex: 'A regular expression, in RE2 syntax, that is found in the command. Start it with `^`.',
};

const text = (markdownDescription: string): object => ({ type: 'string', markdownDescription });
const pattern = entry('a command pattern in quotes', (written) => written);

function readText(form: Form, raw: unknown, report: Report): string | undefined {
  if (typeof raw !== 'string' || raw.trim() === '' || raw.length > MAX_ENTRY_LENGTH) {
    report([], raw, `a text in quotes, of 1 to ${MAX_ENTRY_LENGTH} characters`);
    return undefined;
  }
  // A space at the end of an expression counts.
  if (form !== 'regex') return raw.trim();
  const problem = regexProblem(raw);
  if (problem !== undefined) report([], raw, `a regular expression in RE2 syntax (${problem})`);
  return problem === undefined ? raw : undefined;
}

function readWhy(raw: unknown, report: Report): string | undefined {
  if (typeof raw === 'string' && raw.length <= MAX_WHY_LENGTH) return raw.replace(/\s+/g, ' ').trim();
  report([], raw, `a text in quotes, of at most ${MAX_WHY_LENGTH} characters`);
  return undefined;
}

/** A wrong `why` or an unknown key is reported, and the entry still counts. */
function readObject(raw: Readonly<Record<string, unknown>>, report: Report): CommandEntry | undefined {
  const keys = Object.keys(raw).map((key) => ({ key, name: pick([...FORMS, 'why' as const], key) }));
  const forms = keys.flatMap(({ key, name }) => (name && name !== 'why' ? [{ key, form: name }] : []));
  const [only] = forms;
  if (!only || forms.length > 1) {
    report([], raw, `exactly one of the keys ${oneOf(FORMS)}`);
    return undefined;
  }
  const reportAt =
    (key: string): Report =>
    (_, ...rest) =>
      report([key], ...rest);
  let why: string | undefined;
  for (const { key, name } of keys) {
    if (name === 'why') why = readWhy(raw[key], reportAt(key));
    else if (!name) report([key], key, `no key but "why" beside "${only.form}"`);
  }
  const read = readText(only.form, raw[only.key], reportAt(only.key));
  return read === undefined ? undefined : entryFrom({ form: only.form, text: read, why });
}

export const commandEntry: Shape<CommandEntry> = {
  schema: {
    type: ['string', 'object'],
    properties: {
      ...Object.fromEntries(FORMS.map((form) => [form, text(MEANINGS[form])])),
      why: text('A sentence for the card and for the agent, such as what to use instead.'),
    },
    additionalProperties: false,
    defaultSnippets: FORMS.map((form) => ({
      label: form,
      markdownDescription: MEANINGS[form],
      body: form === 'pattern' ? { pattern: '$1', why: '$2' } : { [form]: '$1' },
    })),
  },
  read: (raw, report) => (isObject(raw) ? readObject(raw, report) : pattern.read(raw, report)),
};
