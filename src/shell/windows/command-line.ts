// On Windows a program gets one line of text, and splits it into arguments itself.

/**
 * The lines that PowerShell makes of these arguments when it does not escape their quotes: that of version 5.1, and
 * that of version 7, which does so before 7.3, and for cmd and batch files since.
 */
export function commandLines(args: readonly string[]): string[] {
  const line = (isSeven: boolean): string =>
    args
      .map((word) => {
        const pieces = word.split(isSeven ? /(?<!\\)"/ : '"');
        if (!pieces.some((piece, at) => at % 2 === 0 && /\s/.test(piece))) return word;
        return `"${isSeven ? word.replace(/(?<!\\)\\+$/, '$&$&') : word}"`;
      })
      .join(' ');
  return [...new Set([line(false), line(true)])];
}

/** As the C runtime splits it: a backslash is special only before a quote. */
export function splitCommandLine(line: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let inQuotes = false;
  const pieces = /(\\*)"|\\+|[ \t]|[^\\" \t]+/y;
  for (let match = pieces.exec(line); match; match = pieces.exec(line)) {
    const [piece, backslashes] = match;
    if (backslashes !== undefined) {
      word = (word ?? '') + backslashes.slice(0, Math.floor(backslashes.length / 2));
      const isDoubled = backslashes.length % 2 === 0 && inQuotes && line[pieces.lastIndex] === '"';
      if (isDoubled) pieces.lastIndex++;
      if (isDoubled || backslashes.length % 2 === 1) word += '"';
      else inQuotes = !inQuotes;
    } else if (inQuotes || !/^[ \t]/.test(piece)) word = (word ?? '') + piece;
    else {
      if (word !== undefined) words.push(word);
      word = undefined;
    }
  }
  return word === undefined ? words : [...words, word];
}

/**
 * What cmd runs, given its whole command line. It knows no escaped quote, and drops the first and the last quote,
 * unless they are the only two and stand around the name of a program.
 */
export function scriptOfCmd(line: string, isFile: (path: string) => boolean): string | undefined {
  const script = /\/[ckr](.*)/is.exec(line)?.[1]?.trim();
  if (!script?.startsWith('"')) return script;
  const program = /^"([^"&<>()@^|]+)"[^"]*$/.exec(script)?.[1];
  return program !== undefined && isFile(program) ? script : script.slice(1).replace(/"(?=[^"]*$)/, '');
}
