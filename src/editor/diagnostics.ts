import * as vscode from 'vscode';

const { Error: ERROR, Warning: WARNING, Information: INFORMATION } = vscode.DiagnosticSeverity;

/** A message about a range of a file's text. */
export interface RangeMessage {
  readonly offset: number;
  readonly length: number;
  readonly severity: 'error' | 'warning' | 'information';
  readonly message: string;
}

export function diagnosticsOf(text: string, notes: readonly RangeMessage[]): vscode.Diagnostic[] {
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  const position = (offset: number): vscode.Position => {
    const line = starts.findLastIndex((start) => start <= offset);
    return new vscode.Position(line, offset - (starts[line] ?? 0));
  };
  return notes.map(({ offset, length, severity, message }) => {
    const range = new vscode.Range(position(offset), position(offset + length));
    const level = { error: ERROR, warning: WARNING, information: INFORMATION }[severity];
    return Object.assign(new vscode.Diagnostic(range, message, level), { source: 'Countersign' });
  });
}
