/** `r` reads a file, `w` writes one, `e` runs a command, and `?` is a script that could not be followed. */
export interface SedEffect {
  readonly command: 'r' | 'w' | 'e' | '?';
  readonly path?: string;
}

/** What a sed script does besides editing its input. */
export function sedEffects(script: string): SedEffect[] {
  const effects: SedEffect[] = [];
  const continuesLines = script.includes('\\\n');
  let at = 0;

  const take = (pattern: RegExp): string => {
    pattern.lastIndex = at;
    const text = pattern.exec(script)?.[0] ?? '';
    at += text.length;
    return text;
  };
  const restOfLine = (): string => take(/[^\n]*/y).replace(/^[ \t]+/, '');

  const passBrackets = (): boolean => {
    take(/\^?\]?/y);
    while (take(/\[:\w+:\]|\[([.=])[^\n]\1\]|\[(?![:.=])|[^[\]\n]+/y) !== '');
    return take(/\]/y) !== '';
  };

  /** Passes the closing delimiter. In a regular expression, brackets hide it. */
  const passDelimited = (delimiter: string, isRegex: boolean): boolean => {
    while (at < script.length) {
      const char = script[at++];
      if (char === delimiter) return true;
      if (char === '\n') return false;
      if (char === '\\') at++;
      else if (char === '[' && isRegex && !passBrackets()) return false;
    }
    return false;
  };

  const passCommand = (char: string): boolean => {
    if (char === '/' || char === '\\') {
      const closed = passDelimited(char === '/' ? char : script.charAt(at++), true);
      take(/[IM]*/y);
      return closed;
    }
    if (char === 's' || char === 'y') {
      const delimiter = script.charAt(at++);
      if (!passDelimited(delimiter, char === 's') || !passDelimited(delimiter, false)) return false;
      // A `w` flag is read next, as the command of the same name.
      if (take(/[gpiImMe\d \t]*/y).includes('e')) effects.push({ command: 'e' });
    } else if ('aic'.includes(char)) take(/(?:\\[^]|[^\n])*/y);
    else if (':btT'.includes(char)) {
      take(/[ \t]*[^\s;]*/y);
      // In BSD's sed a label runs to the end of its line, so the next line starts a command whatever this one ends in.
      return !continuesLines || script.charAt(at) === '\n' || at === script.length;
    } else if ('rRwW'.includes(char)) effects.push({ command: 'rR'.includes(char) ? 'r' : 'w', path: restOfLine() });
    else if (char === 'e' || char === '#') {
      if (char === 'e') effects.push({ command: 'e' });
      restOfLine();
    } else return 'pPdDnNgGhHxlqQzF='.includes(char);
    return true;
  };

  for (;;) {
    take(/[\s;{}!,$~+\d]*/y);
    if (at >= script.length) return effects.filter(({ path }) => path !== '/dev/stdout' && path !== '/dev/stderr');
    if (!passCommand(script.charAt(at++))) return [...effects, { command: '?' }];
  }
}
