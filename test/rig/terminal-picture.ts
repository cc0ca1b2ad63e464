// Draws a terminal's screen as a picture, cell by cell.
import type { IBufferCell } from '@xterm/headless';
import type { Page } from 'playwright-core';
import type { Terminal } from './terminal';

const [INK, PAPER] = ['#d4d4d4', '#181818'];
const PALETTE = ['#000000', '#f14c4c', '#23d18b', '#e5c453', '#3b8eea', '#d670d6', '#29b8db', '#e5e5e5'];

function cellHtml(cell: IBufferCell): string {
  const colour = cell.isFgPalette() ? PALETTE[cell.getFgColor() % PALETTE.length] : INK;
  const style = [
    `width:${cell.getWidth() * 9}px`,
    cell.isInverse() ? `color:${PAPER};background:${colour}` : `color:${colour}`,
    cell.isBold() && 'font-weight:bold',
    cell.isDim() && 'opacity:.6',
  ];
  const text = Array.from(cell.getChars() || ' ', (character) => `&#${character.codePointAt(0)};`).join('');
  return `<span style="display:inline-block;${style.filter(Boolean).join(';')}">${text}</span>`;
}

export async function takePicture({ emulator }: Terminal, page: Page, path: string): Promise<void> {
  const buffer = emulator.buffer.active;
  const rows = Array.from({ length: emulator.rows }, (_, row) => {
    const line = buffer.getLine(buffer.baseY + row)!;
    return Array.from({ length: emulator.cols }, (_, column) => cellHtml(line.getCell(column)!)).join('');
  });
  const style = `display:inline-block;margin:0;padding:12px;background:${PAPER};font:15px/18px 'DejaVu Sans Mono',Menlo,monospace`;
  await page.setContent(`<pre style="${style}">${rows.join('\n')}</pre>`);
  await page.locator('pre').screenshot({ path });
}
