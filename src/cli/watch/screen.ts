// The terminal itself: its alternate screen, raw keys and size. The library's index is not imported, as it brings much more.
import { setCapabilities } from '@earendil-works/pi-tui/dist/terminal-image.js';
import { ProcessTerminal } from '@earendil-works/pi-tui/dist/terminal.js';
import { TuiAltScreen } from '@earendil-works/pi-tui/dist/tui-alt-screen.js';
import { keyOf, type Key } from './keys';
import { withoutColour } from './text';

export interface Content {
  render(width: number, height: number): string[];
  press(key: Key): void;
}

export class Screen {
  private readonly terminal = new ProcessTerminal();
  // Without the mouse, the terminal's own selection works, and its wheel sends arrow keys.
  private readonly tui = new TuiAltScreen(this.terminal, false, undefined, { mouse: false });
  private isOpen = false;

  open(content: Content): void {
    // Or the library would run tmux to find them out.
    setCapabilities({ images: null, trueColor: false, hyperlinks: false });
    const hasColours = process.stdout.hasColors();
    const component = {
      capturesViewportInput: true,
      render: (columns: number) =>
        content.render(columns - 2, this.terminal.rows).map((row) => ` ${hasColours ? row : withoutColour(row)}`),
      handleInput: (data: string) => content.press(keyOf(data)),
      invalidate: () => undefined,
    };
    this.tui.addChild(component);
    this.tui.setFocus(component);
    this.tui.start();
    this.isOpen = true;
  }

  redraw(): void {
    if (this.isOpen) this.tui.requestRender();
  }

  ring(): void {
    this.terminal.write('\x07');
  }

  /** Leaves the terminal as it was found. */
  close(): void {
    if (this.isOpen) this.tui.stop({ preserveScreen: true });
    this.isOpen = false;
  }
}
