// An entry of a command list, such as `allowedCommands`.

export const FORMS = ['pattern', 'exact', 'glob', 'regex'] as const;
export type Form = (typeof FORMS)[number];

/** Plain text is a pattern. `why` is told to the person and to the agent. */
export type CommandEntry =
  | string
  | { readonly pattern: string; readonly why?: string }
  | { readonly exact: string; readonly why?: string }
  | { readonly glob: string; readonly why?: string }
  | { readonly regex: string; readonly why?: string };

/** An entry, in the same shape for every form. */
export interface EntryFields {
  readonly form: Form;
  readonly text: string;
  readonly why?: string;
}

export const FORM_NAMES: Readonly<Record<Form, string>> = {
  pattern: 'pattern',
  exact: 'exact command',
  glob: 'glob',
  regex: 'regular expression',
};

export function fieldsOf(entry: CommandEntry): EntryFields {
  if (typeof entry === 'string') return { form: 'pattern', text: entry };
  const texts: Partial<Record<Form, string>> = entry;
  const form = FORMS.find((each) => each in entry) ?? 'pattern';
  return { form, text: texts[form] ?? '', ...(entry.why && { why: entry.why }) };
}

/** The shortest way to write an entry. */
export function entryFrom({ form, text, why }: EntryFields): CommandEntry {
  return form === 'pattern' && !why ? text : ({ [form]: text, ...(why && { why }) } as CommandEntry);
}

/** Whether two entries match the same commands because they are written alike. `why` does not count. */
export function isSameEntry(a: CommandEntry, b: CommandEntry): boolean {
  const [one, other] = [fieldsOf(a), fieldsOf(b)];
  return one.form === other.form && one.text === other.text;
}
