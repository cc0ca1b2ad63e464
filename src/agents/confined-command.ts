// The command line that an agent runs in place of a confined command. The ticket names the command; the quoted text is
// only for reading.

const WRAPPER = '~/.countersign/confine';
/** Is read by the agent's own shell, so that a `cd` can last. */
const FOLDER_WRAPPER = '. ~/.countersign/confine-cd';

const QUOTED = String.raw`(?:'[^']*'|\\['\\])+`;
const CONFINED = new RegExp(
  String.raw`^\s*(?:~/\.countersign/confine|\. ~/\.countersign/confine-cd) [0-9a-f]{12} (${QUOTED})\s*$`,
);

/** A terminal would act on a control character, and a tab would complete a word. */
function visible(text: string): string {
  return text
    .replaceAll('\t', '    ')
    .replace(/(?!\n)\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** One word that means the same in bash, zsh, sh and fish. In fish, `\'` and `\\` are escapes inside quotes too. */
function quoted(text: string): string {
  const escaped = text.replace(/(?:'|\\(?=['\\]|$))+/g, (run) => `'${run.replace(/./g, '\\$&')}'`);
  // At a terminal, bash expands a line that starts with `^` from its history, even inside quotes.
  return `'${escaped.replaceAll('\n^', "\n''^")}'`;
}

/** `ticket` is 12 hex digits. With `cdPersists`, a `cd` in the command lasts in the agent's shell. */
export function confinedCommand(ticket: string, command: string, cdPersists: boolean): string {
  return `${cdPersists ? FOLDER_WRAPPER : WRAPPER} ${ticket} ${quoted(visible(command))}`;
}

/** The quoted text of a line that has exactly the form that `confinedCommand` gives. */
export function commandInside(line: string): string | undefined {
  return CONFINED.exec(line)?.[1]?.replace(/'([^']*)'|\\(.)/g, '$1$2');
}
