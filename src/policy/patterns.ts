export function patternCovers(pattern: string, command: string): boolean {
  const [wanted, text] = [pattern.trim(), command.trim()];
  if (wanted === '') return false;
  return wanted.endsWith('*') ? text.startsWith(wanted.slice(0, -1)) : `${text} `.startsWith(`${wanted} `);
}
