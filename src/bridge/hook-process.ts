// The hook process's input, output and exit. It uses descriptors: `process.stdin` and `process.stdout` are slow to make.
import { read, writeSync } from 'node:fs';
import { AGENT_TIMEOUT_SECONDS, PARENTS_VARIABLE, SHORTCUT_VARIABLE, type HookReply } from './message';
import { isRunning } from './registry';
import { MAX_PAYLOAD_BYTES, TIMED_OUT } from './wire';

const CHUNK_BYTES = 64 * 1024;
/** As in src/shortcut.pl. */
const SHORTCUT_WAIT_MS = 200;
let reading = false;

/** The standard input, or nothing if it is over the limit. It is read to its end, so that the agent's write works. */
export function readInput(): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  reading = true;
  return new Promise((resolve, reject) => {
    const next = (): void =>
      read(0, Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, null, (error, count, buffer) => {
        if (error?.code === 'EAGAIN') return void setTimeout(next, 1);
        if (error) return reject(error);
        size += count;
        if (size <= MAX_PAYLOAD_BYTES) chunks.push(buffer.subarray(0, count));
        if (count > 0) return next();
        reading = false;
        resolve(size <= MAX_PAYLOAD_BYTES ? Buffer.concat(chunks) : undefined);
      });
    next();
  });
}

function print(descriptor: number, text: string): void {
  for (let rest = Buffer.from(text); rest.length > 0;) {
    try {
      rest = rest.subarray(writeSync(descriptor, rest));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    }
  }
}

/** PowerShell may pass a reply through the console's code page. */
const asciiJson = (json: string): string =>
  json.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

export function exitWith({ stdout, stderr, status }: Omit<HookReply, 'status'> & { status: number }): never {
  try {
    print(2, stderr);
  } finally {
    // An exit would wait for a read that may never end. The launcher replies for a hook that a signal ends.
    if (reading) process.kill(process.pid, 'SIGINT');
  }
  print(1, process.platform === 'win32' ? asciiJson(stdout) : stdout);
  process.exit(status);
}

export const DEADLINE_MS = (AGENT_TIMEOUT_SECONDS - 60 * 60) * 1000;

/** An event other than a tool call may take a second in all, but gets some time even after a slow start. */
export function notificationTimeLeft(): number {
  const spent = process.uptime() * 1000 + (process.env[SHORTCUT_VARIABLE]?.endsWith(TIMED_OUT) ? SHORTCUT_WAIT_MS : 0);
  return Math.max(250, 800 - spent);
}

/** A chat's Stop button kills the shell around the hook and sends the hook no signal, so the hook polls. */
export function whenOrphaned(listener: () => void): void {
  const parent = process.ppid;
  const parents = (process.env[PARENTS_VARIABLE] ?? '').split(' ').map(Number);
  setInterval(() => {
    if (process.ppid !== parent || parents.some((pid) => pid > 0 && !isRunning(pid))) listener();
  }, 250);
}
