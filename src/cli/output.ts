import { once } from 'node:events';
import { escapeControls } from '../common/text';

export function print(line: string): void {
  process.stdout.write(`${line}\n`);
}

/** For output of any length: it waits for a slow reader, where `print` would queue it all. */
export async function printInTurn(line: string): Promise<void> {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
}

export function warn(message: string): void {
  process.stderr.write(`${escapeControls(message)}\n`);
}

/** "2026-03-09 14:05:00", in this machine's time zone. */
export function localTime(time: number): string {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

/** Widens the columns so that this row fits. The last column is never padded or cut. */
export function widthsWith(widths: readonly number[], row: readonly string[]): number[] {
  return row.slice(0, -1).map((cell, column) => Math.max(widths[column] ?? 0, escapeControls(cell).length));
}

export function aligned(row: readonly string[], widths: readonly number[]): string {
  return row.map((cell, column) => escapeControls(cell).padEnd(widths[column] ?? 0)).join('  ');
}

/** Lines with the columns aligned. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths = rows.reduce<number[]>(widthsWith, []);
  return rows.map((row) => aligned(row, widths));
}

/** JSON that is safe to print. `JSON.stringify` escapes only some of the characters that a terminal acts on. */
export function escapedJson(value: unknown): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[^ -~]/gu, (character) =>
    escapeControls(character) === character ? character : character.split('').map(escape).join(''),
  );
}
