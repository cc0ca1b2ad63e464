// Asks the real PowerShell about its own syntax and cmdlets, in one process.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { powerShell, QUIET_POWERSHELL } from './powershell';

export interface Questions {
  /** Text to parse. None is run. */
  commands?: string[];
  parameters?: [cmdlet: string, written: string][];
  /** Lists of arguments to hand to `printf`. */
  arguments?: string[][];
}

/** What PowerShell's parser finds in one command. A value that is not a constant is null. */
export interface Parsed {
  errors: number;
  commands: [text: string, ...words: (string | null)[]][];
  redirects: [target: string, path: string | null][];
  calls: [text: string, method: string][];
  assigned: string[];
  types: string[];
}

export interface Answers {
  parsed: Parsed[];
  bound: { name?: string; isSwitch?: boolean }[];
  aliases: Record<string, string>;
  received: string[];
}

export async function askPowerShell(questions: Questions): Promise<Answers> {
  const [pwsh] = await powerShell();
  const home = mkdtempSync(join(tmpdir(), 'pwsh-'));
  const files = ['questions.json', 'answers.json'].map((name) => join(home, name));
  try {
    writeFileSync(files[0], JSON.stringify(questions));
    const script = join(__dirname, '../fixtures/powershell/answer.ps1');
    const { status, stderr } = spawnSync(pwsh, ['-NoProfile', '-NonInteractive', '-File', script, ...files], {
      cwd: home,
      env: { HOME: home, PATH: '/usr/bin:/bin', ...QUIET_POWERSHELL },
      encoding: 'utf8',
    });
    if (status !== 0) throw new Error(`PowerShell failed: ${stderr}`);
    return JSON.parse(readFileSync(files[1], 'utf8'));
  } finally {
    rmSync(home, { recursive: true });
  }
}
