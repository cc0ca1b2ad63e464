// macOS cannot keep a session's processes together. They are found by a mark in their arguments or environment, and by
// their parents. One that sheds both stays confined, but is neither watched nor killed.
import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';

const VARIABLE = 'COUNTERSIGN_SANDBOX';
const LIST_EVERY_MS = 1000;

/** Answers each line with the processes' ids, and kills them when its input ends, as it does if the window is killed. */
const WATCHER = `trap '' PIPE
list() {
  ps axeww -o pid= -o ppid= -o command= | awk -v id="$1" '
    { parent[$1] = $2 }
    index($0, "${VARIABLE}=" id) { found[$1] = 1 }
    END {
      do {
        more = 0
        for (pid in parent) if (!(pid in found) && (parent[pid] in found)) found[pid] = more = 1
      } while (more)
      for (pid in found) printf "%s ", pid
      if (NR == 0) printf "unknown"
    }'
}
while read -r line; do echo "$(list "$1")"; done
for round in 1 2 3 4 5 6 7 8 9 10; do
  pids=$(list "$1")
  [ -n "$pids" ] || break
  kill -KILL $pids
done`;

export class Processes {
  private readonly id = randomBytes(12).toString('hex');
  /** For a command's environment, and for the arguments of the shell around it. */
  readonly mark = `${VARIABLE}=${this.id}`;
  /** Resolves once they have been killed. */
  readonly ended: Promise<void>;
  private readonly watcher = this.startWatcher();
  private commands = 0;
  private mayBeRunning = false;
  /** The list that is awaited. It is final if no command has run since it was asked for. */
  private awaited: { isFinal: boolean } | undefined;
  private listedAt = -Infinity;
  private isOver = false;

  constructor() {
    createInterface(this.watcher.stdout).on('line', (pids) => {
      if (pids === '' && this.awaited?.isFinal) this.mayBeRunning = false;
      this.awaited = undefined;
    });
    this.ended = wasKilled(this.watcher).then(async (killed) => {
      if (killed) {
        const second = this.startWatcher();
        second.stdin.end();
        await wasKilled(second);
      }
      this.isOver = true;
    });
  }

  /** Returns what to call when the command has ended. */
  beginCommand(): () => void {
    this.commands++;
    this.mayBeRunning = true;
    if (this.awaited) this.awaited.isFinal = false;
    return () => this.commands--;
  }

  /** True until a list that was made after the last command is empty. */
  exist(): boolean {
    return this.mayBeRunning && !this.isOver;
  }

  /** Asks for a list, and does not wait for it: `ps` is slow. */
  refresh(): void {
    if (!this.exist() || this.commands > 0 || this.awaited || performance.now() - this.listedAt < LIST_EVERY_MS) return;
    this.listedAt = performance.now();
    this.awaited = { isFinal: true };
    this.watcher.stdin.write('\n');
  }

  kill(): void {
    this.watcher.stdin.end();
  }

  private startWatcher(): ChildProcessByStdio<Writable, Readable, null> {
    const watcher = spawn('/bin/sh', ['-c', WATCHER, 'countersign', this.id], {
      cwd: '/',
      env: { PATH: '/usr/bin:/bin', LC_ALL: 'C' },
      stdio: ['pipe', 'pipe', 'ignore'],
      // Ctrl+C in the terminal of `countersign run` is not for the watcher.
      detached: true,
    });
    watcher.stdin.on('error', () => undefined);
    return watcher;
  }
}

function wasKilled(watcher: Processes['watcher']): Promise<boolean> {
  return new Promise((resolve) =>
    watcher.on('exit', (_, signal) => resolve(signal !== null)).on('error', () => resolve(false)),
  );
}
