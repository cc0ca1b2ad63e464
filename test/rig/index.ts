import { Editor, type EditorOptions } from './editor';
import { START_PATIENCE } from './wait';
import { Window, type WindowOptions } from './window';

export { Editor, Window };
export * from './script';
export { eventually, shows, until } from './wait';

export type Options = EditorOptions & WindowOptions;

let shared: Window | undefined;

// Under mocha, this is a hook of the whole run. Benchmarks and scripts use the rig without it.
globalThis.after?.(() => shared?.editor.stop());

/** Starts an editor with one window, connected and with the panel showing. End it with `window.editor.stop()`. */
export async function openWindow(options: Options = {}): Promise<Window> {
  const window = new Window(new Editor(options), options);
  await start(window).catch(async (error) => {
    await window.editor.stop();
    throw error;
  });
  return window;
}

/**
 * Call it in a `describe`. Without options it gives the window that all such suites share, reset before each test.
 * With options the suite has an editor of its own, which is not reset.
 */
export function useWindow(options?: Options): Window {
  const window = options ? new Window(new Editor(options), options) : (shared ??= new Window(new Editor()));
  before(async function () {
    this.timeout(2 * START_PATIENCE);
    if (!window.editor.server) await start(window);
  });
  if (options) after(() => window.editor.stop());
  else beforeEach(() => pictured(window, 'reset', () => window.reset()));
  afterEach(async function () {
    const test = this.currentTest!;
    if (test.isFailed()) await window.screenshot(`failed/${test.fullTitle().replace(/\W+/g, '-').slice(0, 150)}`);
  });
  return window;
}

function start(window: Window): Promise<void> {
  return pictured(window, 'start', async () => {
    await window.editor.start();
    await window.open();
    await window.showPanel();
  });
}

async function pictured(window: Window, name: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (window.page) await window.screenshot(`failed/${name}`);
    throw error;
  }
}
