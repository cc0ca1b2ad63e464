import { execFile, spawn, type SpawnOptionsWithoutStdio } from 'node:child_process';
import { dirname } from 'node:path';
import type { RelativePath } from './name';

const TIMEOUT_MINUTES = 5;

export interface GitOptions {
  readonly input?: Uint8Array;
  /** The index file to use. */
  readonly index?: string;
  /** Exit status 1 means that nothing matched. */
  readonly mayFindNothing?: boolean;
  readonly signal?: AbortSignal;
  /** Lets git read the user's configuration from this home folder. */
  readonly home?: string;
}

/** Built from nothing: with no HOME and none of the user's GIT_ variables, git sees none of their configuration. */
function environment({ index, home }: GitOptions): NodeJS.ProcessEnv {
  const { XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM } = process.env;
  return {
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
    LC_ALL: 'C',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_ATTR_NOSYSTEM: '1',
    GIT_OPTIONAL_LOCKS: '0',
    // A partial clone would otherwise fetch what it lacks, through programs that it configures.
    GIT_ALLOW_PROTOCOL: '',
    GIT_FLUSH: '0',
    GIT_INDEX_FILE: index,
    ...(home !== undefined && { HOME: home, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM }),
  };
}

function processOptions(options: GitOptions): SpawnOptionsWithoutStdio & { cwd: string; shell?: undefined } {
  return {
    // Windows looks for a program in the working folder first, so that must not be the workspace.
    cwd: dirname(process.execPath),
    env: environment(options),
    timeout: TIMEOUT_MINUTES * 60_000,
    signal: options.signal,
    windowsHide: true,
  };
}

export function git(args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const child = execFile(
      'git',
      args,
      {
        ...processOptions(options),
        encoding: 'buffer',
        maxBuffer: Infinity,
      },
      (error, stdout, stderr) => {
        if (!error || (error.code === 1 && options.mayFindNothing)) resolve(stdout);
        else if (error.code === 'ENOENT') reject(new Error('Git was not found. Install it and put it on the PATH.'));
        else if (error.killed) reject(new Error(`Git did not finish in ${TIMEOUT_MINUTES} minutes.`));
        else reject(new Error(`Git failed: ${stderr.toString().trim().slice(-300) || error.message}`));
      },
    );
    // When git stops reading early, its exit status says why.
    child.stdin?.on('error', () => undefined).end(options.input);
  });
}

/** Git's output as it comes. A failure only cuts it short, so the reader must know how much to expect. */
export async function* gitStream(args: readonly string[], input: Uint8Array): AsyncGenerator<Buffer, undefined> {
  const child = spawn('git', args, { ...processOptions({}), stdio: ['pipe', 'pipe', 'ignore'] });
  child.on('error', () => undefined);
  child.stdin.on('error', () => undefined).end(input);
  try {
    yield* child.stdout as AsyncIterable<Buffer>;
  } finally {
    child.kill();
  }
}

/** The fields of what git prints with `-z`. */
export function fields(output: Buffer): RelativePath[] {
  return output.toString('latin1').split('\0').slice(0, -1);
}

/** What git reads with `-z`. */
export function asInput(names: readonly RelativePath[]): Buffer {
  return Buffer.from(names.map((name) => `${name}\0`).join(''), 'latin1');
}

/** The pairs of `--raw -z` output: the words of each header, and its name. */
export function rawDiff(output: Buffer): { header: string[]; name: RelativePath }[] {
  const all = fields(output);
  return all.flatMap((name, at) => (at % 2 ? [{ header: (all[at - 1] ?? '').slice(1).split(' '), name }] : []));
}
