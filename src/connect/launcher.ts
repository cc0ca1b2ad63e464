// Agents' settings name the launcher, whose path never changes. The launcher names the installations, which do.
import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { parseFields, readText, type Fields } from '../bridge/json';
import { stateFolder } from '../common/state';
import { withFile, writePrivateFile } from '../common/writing';
import { areVersionsOfOne, located, machineName, merged, type Installation, type Listed } from './installations';
import { powerShellScript, shScript } from './launcher-scripts';

export type ScriptType = 'sh' | 'ps1';

const NATIVE_SCRIPT: ScriptType = process.platform === 'win32' ? 'ps1' : 'sh';

export function launcherFile(home: string, type: ScriptType = NATIVE_SCRIPT): string {
  return join(stateFolder(home), `hook.${type}`);
}

const listed = z.object({
  runtime: z.string(),
  extension: z.string(),
  isPackage: z.optional(z.boolean()),
  release: z._default(z.string(), ''),
  machine: z._default(z.string(), machineName),
});

/** The second line says what the script runs, for a reader that is not a shell, and has the checksum of the others. */
const headerOf = (text: string | undefined): Fields => parseFields(text?.split('\n')[1]?.slice(1) ?? '') ?? {};

/** The header of release 0.1.0 is itself its one installation. */
function listedIn(text: string | undefined): Listed[] {
  const header = headerOf(text);
  return z.array(listed).safeParse(header.installations ?? [header]).data ?? [];
}

const sumOf = (script: string): string => createHash('sha256').update(script).digest('hex');

function write(home: string, installations: readonly Listed[], type: ScriptType): void {
  const file = launcherFile(home, type);
  const script = (type === 'sh' ? shScript : powerShellScript)(installations, file);
  // Release 0.1.0 would replace a launcher that lacks these two.
  const { runtime, extension } = installations[0] ?? {};
  const header = JSON.stringify({ version: 2, runtime, extension, installations, sha256: sumOf(script) });
  const text = script.replace('\n', () => `\n# ${header}\n`);
  if (readText(file) !== text) writePrivateFile(file, text);
}

/** Adds an installation to those that the launcher has. */
export function writeLauncher(home: string, own: Installation, type: ScriptType = NATIVE_SCRIPT): void {
  write(home, merged(listedIn(readText(launcherFile(home, type))), own), type);
}

/** Those of the launcher's installations that are still there. It runs the first. */
export function installationsOf(home: string, type: ScriptType = NATIVE_SCRIPT): Listed[] {
  return listedIn(readText(launcherFile(home, type))).flatMap((each) => located(each) ?? []);
}

/** Leaves the launcher to the other installations. False if there are none. */
export function handOverLauncher(home: string, leaving: Installation): boolean {
  const others = installationsOf(home).filter((each) => !areVersionsOfOne(each, leaving));
  if (others.length > 0) write(home, others, NATIVE_SCRIPT);
  return others.length > 0;
}

/** The launchers of release 0.1.0 have no checksum, and end like this. */
const ENDING_OF_0_1_0 = /(\nfail "its hook failed with status \$status"|\.Name\)"\n\})\n$/;

/** What is wrong with the launcher, as the end of a sentence. One that another wrote is as good as our own. */
export function launcherFault(home: string, type: ScriptType = NATIVE_SCRIPT): string | undefined {
  const file = launcherFile(home, type);
  const text = readText(file);
  if (text === undefined) return existsSync(file) ? 'cannot be read' : 'is missing';
  if (text === '') return 'is empty';
  const { sha256 } = headerOf(text);
  const script = text.split('\n').toSpliced(1, 1).join('\n');
  const whole = sha256 === undefined ? ENDING_OF_0_1_0.test(text) : sha256 === sumOf(script);
  const installations = listedIn(text);
  if (!whole || installations.length === 0) return 'is damaged';
  return installations.some(located) ? undefined : 'names only installations that have moved or are gone';
}

export const launcherWorks = (home: string): boolean => launcherFault(home) === undefined;

/** Agents that are running have read their hooks already. Without the launcher those do nothing. */
export function removeLauncher(home: string): void {
  const file = launcherFile(home);
  withFile(file, 'removed', () => rmSync(file, { force: true }));
}
