// Codex's newer models call their tools from JavaScript, and the hook is not told a call's options.

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\$]|\\.|\$(?!\{))*`/gs;
/** A call whose options are all written out, once its strings are emptied. Quoted keys are unquoted first. */
const PLAIN_CALL =
  /\btools\.exec_command\(\s*\{(?:\s*(?!shell\b)[a-z_]+\s*:\s*(?:""|\d+|true|false)\s*(?:,|(?=\})))*\s*\}\s*\)/g;
/** All else that such a script may use, besides its own variables. */
const PLAIN_WORDS =
  /\b(?:await|const|let|text|JSON\.stringify|Promise\.all(?:Settled)?\(\s*\[)(?!\w)|\.(?:output|exit_code|value)\b|\b\d+\b/g;

/** Whether it is certain that no call names a shell. That program would run in the place of the confining line's. */
function usesUsualShell(source: string): boolean {
  const emptied = source
    .replace(/^\s*\/\/ @exec:[ -~]*\n/, '')
    .replace(STRING, (text, at: number, all: string) =>
      /^.[a-z_]+.$/.test(text) && /^\s*:/.test(all.slice(at + text.length)) ? text.slice(1, -1) : '""',
    );
  const declared = emptied.matchAll(/\b(?:const|let)\s+([a-z]\w*)/g);
  const variables = new Set(Array.from(declared, ([, name]) => name));
  // With no blocks, a variable hides the global of its name everywhere.
  const rest = emptied.replace(PLAIN_CALL, ' ').replace(PLAIN_WORDS, ' ');
  return /^[\s"(),;=+\]]*$/.test(rest.replace(/\w+/g, (word) => (variables.has(word) ? '' : word)));
}

/** What a script's text shows of its calls' options. */
export function optionsIn(source: string): object {
  return {
    tty: /\btty["']?\s*:(?!\s*false\b)/.test(source),
    names_shell: !usesUsualShell(source),
    ...(source.includes('require_escalated') && { sandbox_permissions: 'require_escalated' }),
  };
}
