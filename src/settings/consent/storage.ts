import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { readRegularFile } from '../../common/files';
import { writePrivateFile } from '../../common/writing';
import { SETTING_NAMES } from '../schema/declarations';
import type { StoredSource } from '../layers/resolve';
import { readValues } from '../schema/values';

const VERSION = 1;
export const NOTHING_STORED: StoredSource = { values: {}, answers: [] };

const scalar = z.optional(z.union([z.string(), z.number(), z.boolean(), z.null()]));
const format = z.object({
  version: z.literal(VERSION),
  values: z.record(z.string(), z.unknown()),
  answers: z.array(
    z.object({
      setting: z.enum(SETTING_NAMES),
      type: z.enum(['set', 'add', 'drop']),
      key: z.optional(z.string()),
      value: scalar,
      from: scalar,
      accepted: z.boolean(),
    }),
  ),
  workspaceFile: z.optional(z.string()),
  protectedPaths: z.optional(z.array(z.string())),
});

/** Each source has a file of its own, which all windows share. */
export function storedSourceFile(stateFolder: string, key: string): string {
  const name = /^[a-z]+$/.test(key) ? key : createHash('sha256').update(key).digest('hex').slice(0, 32);
  return join(stateFolder, 'policies', `${name}.json`);
}

/** Throws for a file that is damaged or from a newer version. */
export function readStoredSource(stateFolder: string, key: string): StoredSource {
  const file = storedSourceFile(stateFolder, key);
  let json: unknown;
  try {
    json = JSON.parse(readRegularFile(file).toString());
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return NOTHING_STORED;
    throw new Error(code ? `${file} cannot be read (${code}).` : `${file} is damaged.`, { cause: error });
  }
  if (z.object({ version: z.number().check(z.gt(VERSION)) }).safeParse(json).success) {
    throw new Error(`${file} is from a newer version of Countersign.`);
  }
  const { data } = format.safeParse(json);
  const { values, problems } = readValues(data?.values ?? {});
  if (!data || problems.length > 0) throw new Error(`${file} is damaged.`);
  const { answers, workspaceFile, protectedPaths } = data;
  return { values, answers, ...(workspaceFile && { workspaceFile }), ...(protectedPaths && { protectedPaths }) };
}

/** Changes the file's current content, under a lock. Rejects instead of replacing one that it cannot read. */
export async function updateStoredSource(
  stateFolder: string,
  key: string,
  change: (old: StoredSource) => StoredSource,
): Promise<void> {
  const { default: lockfile } = await import('proper-lockfile');
  const file = storedSourceFile(stateFolder, key);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const release = await lockfile.lock(file, {
    realpath: false,
    stale: 5000,
    retries: { retries: 60, minTimeout: 10, maxTimeout: 200 },
    // The default handler throws where nothing can catch it. With this one, `release` rejects instead.
    onCompromised: () => undefined,
  });
  try {
    const stored = change(readStoredSource(stateFolder, key));
    writePrivateFile(file, `${JSON.stringify({ version: VERSION, source: key, ...stored }, null, 2)}\n`);
  } finally {
    await release();
  }
}
