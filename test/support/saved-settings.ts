/** One policy, in the forms in which people save it. In each, `customers/` is denied and `touch` may run. */
const plain = '{\n  "countersign.pathDeny": ["customers/"],\n  "countersign.allowedCommands": ["touch"]\n}\n';

export const SAVED_FORMS: Record<string, string> = {
  'a byte order mark and CRLF': `\uFEFF${plain.replaceAll('\n', '\r\n')}`,
  'no-break spaces from a web page': plain.replaceAll(' ', '\u00A0'),
  'comments and trailing commas': `// The team's policy
{
  /* "countersign.approvalMode": "autoAll", */
  "countersign.pathDeny": [
    "customers/", // real names
  ],
  "countersign.allowedCommands": ["touch",],
}`,
  'a nested object and a repeated key': `{
  "countersign.pathDeny": ["public.txt"],
  "countersign": { "pathDeny": ["customers\\\\"] },
  "countersign.allowedCommands": ["mkdir"],
  "countersign.allowedCommands": " touch "
}`,
};
