// Runs a program in a real pseudo-terminal, types keys, and reads the screen through VS Code's terminal emulator.
import assert from 'node:assert/strict';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync } from 'node:fs';
import { Terminal as Emulator } from '@xterm/headless';
import { Unavailable, WINDOWS } from '../support/platform';
import { onPath } from './cache';
import { needPrograms } from './install';
import { eventually } from './wait';

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  end: '\x1b[F',
  pageDown: '\x1b[6~',
  ctrlC: '\x03',
  ctrlD: '\x04',
} as const;

export interface TerminalOptions {
  readonly cwd: string;
  /** The whole environment, but for TERM. It must have a scratch HOME. */
  readonly env: { readonly HOME: string } & Record<string, string>;
  readonly columns?: number;
  readonly rows?: number;
}

/** Python has pseudo-terminals built in, where Node needs a compiled module. The status is as a shell gives it. */
const RELAY = `import os, pty, sys
os.set_inheritable(3, True)
status = os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:]))
sys.exit(status if status >= 0 else 128 - status)`;
const START = 'stty cols "$1" rows "$2"; shift 2; echo $$ "$(tty)" >&3; exec env -i "$@" 3>&-';

export class Terminal {
  /** Everything that the program has written, escape sequences included. */
  output = '';
  bells = 0;
  /** The exit status, once the screen has all of the output. */
  readonly exited: Promise<number>;
  readonly emulator: Emulator;
  pid = 0;
  private device = '';

  private constructor(
    private readonly relay: ChildProcess,
    cols: number,
    rows: number,
  ) {
    this.emulator = new Emulator({ cols, rows, allowProposedApi: true });
    this.emulator.onBell(() => this.bells++);
    this.emulator.onData((reply) => this.type(reply));
    relay.stdin!.on('error', () => undefined);
    relay.stdout!.setEncoding('utf8').on('data', (text: string) => {
      this.output += text;
      this.emulator.write(text);
    });
    this.exited = once(relay, 'close').then(
      ([status]) => new Promise((resolve) => this.emulator.write('', () => resolve(status ?? 129))),
    );
  }

  /** End it with `close`, unless it has exited. */
  static async open(command: readonly string[], options: TerminalOptions): Promise<Terminal> {
    const { cwd, env, columns = 80, rows = 24 } = options;
    if (WINDOWS) throw new Unavailable("Python's pseudo-terminals do not exist on Windows");
    await needPrograms({ python3: 'python3' });
    const variables = Object.entries({ TERM: 'xterm-256color', ...env }).map((entry) => entry.join('='));
    const start = ['sh', '-c', START, 'sh', String(columns), String(rows), ...variables, ...command];
    const relay = spawn(onPath('python3')!, ['-I', '-c', RELAY, ...start], {
      cwd,
      stdio: ['pipe', 'pipe', 'inherit', 'pipe'],
    });
    const terminal = new Terminal(relay, columns, rows);
    const [started] = await Promise.race([once(relay.stdio[3]!, 'data'), terminal.exited.then(() => [])]);
    assert.ok(started, `No pseudo-terminal was opened for ${command[0]}.`);
    const [pid, device] = String(started).trim().split(' ');
    return Object.assign(terminal, { pid: Number(pid), device });
  }

  /** The rows in view, without the spaces at their ends. */
  get screen(): string {
    return this.rowsFrom(this.emulator.buffer.active.baseY, false);
  }

  /** Also what has scrolled away. A line that the terminal wrapped is one line. */
  get text(): string {
    return this.rowsFrom(0, true);
  }

  type(keys: string): void {
    this.relay.stdin!.write(keys);
  }

  paste(text: string): void {
    this.type(this.emulator.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text);
  }

  /** Waits until `text` has each of these. A failure shows the screen. */
  async shows(...wanted: (string | RegExp)[]): Promise<void> {
    await this.onWholeFrame(() => {
      for (const each of wanted) assert.ok(this.has(each), `Expected ${each} on the screen:\n${this.text}`);
    });
  }

  async hides(unwanted: string | RegExp): Promise<void> {
    await this.onWholeFrame(() =>
      assert.ok(!this.has(unwanted), `Expected no ${unwanted} on the screen:\n${this.text}`),
    );
  }

  resize(columns: number, rows: number): void {
    this.emulator.resize(columns, rows);
    const device = openSync(this.device, constants.O_RDWR | constants.O_NOCTTY);
    execFileSync('stty', ['cols', String(columns), 'rows', String(rows)], { stdio: [device] });
    closeSync(device);
  }

  /** Signals the program itself. */
  kill(signal: NodeJS.Signals): void {
    process.kill(this.pid, signal);
  }

  /** Hangs up, as closing a terminal's window does. The program may outlive this by a moment. */
  async close(): Promise<void> {
    this.relay.kill('SIGKILL');
    await this.exited;
  }

  /** A frame arrives in pieces. Until its end, a new card can stand above the last one's mark that keys count. */
  private onWholeFrame(check: () => void): Promise<void> {
    return eventually(() => {
      check();
      assert.ok(!this.emulator.modes.synchronizedOutputMode, 'The program never finished its frame.');
    });
  }

  private has(wanted: string | RegExp): boolean {
    return typeof wanted === 'string' ? this.text.includes(wanted) : wanted.test(this.text);
  }

  private rowsFrom(first: number, unwrap: boolean): string {
    const buffer = this.emulator.buffer.active;
    let text = '';
    for (let row = first; row < buffer.length; row++) {
      const line = buffer.getLine(row)!;
      text += (row === first || (unwrap && line.isWrapped) ? '' : '\n') + line.translateToString(true);
    }
    return text.replace(/ +$/gm, '').trimEnd();
  }
}
