import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { AGENT_IDS, AGENTS_OF_0_1_0 } from '../agents/constants';
import { parseFields } from '../bridge/json';
import { readRegularFile } from '../common/files';
import { connectionsFile, stateFolder } from '../common/state';
import { withFile, writePrivateFile } from '../common/writing';

/** What disconnecting needs to know to leave a file as it was. */
const connection = z.object({
  agent: z.enum(AGENT_IDS),
  empties: z.record(z.string(), z.string()),
  /** The whole file, if it was there and held only space. */
  blank: z.optional(z.string()),
  createdFile: z.boolean(),
  /** The topmost folder that had to be made. */
  createdFolder: z.optional(z.string()),
});

const connections = z.object({
  version: z.literal(1),
  /** For a CLI that starts outside the editor, in a folder that is open. */
  outside: z.enum(['cards', 'limits']),
  files: z.record(z.string(), connection),
  /** Release 0.1.0 skips this key. It would refuse the whole file for an agent in `files` that it does not know. */
  moreFiles: z.optional(z.record(z.string(), connection)),
});

export type Connection = z.infer<typeof connection>;
export type Connections = Omit<z.infer<typeof connections>, 'moreFiles'>;
export type Outside = Connections['outside'];

/** False on a machine where nothing was ever connected or disconnected, such as a container that was just rebuilt. */
export function hasConnectionsFile(home: string): boolean {
  return existsSync(connectionsFile(stateFolder(home)));
}

/** Throws for a newer or damaged file, so that it is not overwritten. */
export function readConnections(home: string): Connections {
  if (!hasConnectionsFile(home)) return { version: 1, outside: 'cards', files: {} };
  const file = connectionsFile(stateFolder(home));
  const fields = parseFields(withFile(file, 'read', () => readRegularFile(file).toString()));
  const { data } = connections.safeParse(fields);
  if (data) return { version: data.version, outside: data.outside, files: { ...data.files, ...data.moreFiles } };
  throw new Error(
    Number(fields?.version) > 1
      ? `${file} was written by a newer Countersign. Update this one.`
      : `${file} is damaged. Delete it and connect again.`,
  );
}

export function changeConnections(home: string, change: (now: Connections) => Partial<Connections>): void {
  const now = readConnections(home);
  const { files, ...rest } = { ...now, ...change(now) };
  const stored: z.infer<typeof connections> = { ...rest, files: {} };
  for (const [file, each] of Object.entries(files)) {
    (AGENTS_OF_0_1_0.includes(each.agent) ? stored.files : (stored.moreFiles ??= {}))[file] = each;
  }
  writePrivateFile(connectionsFile(stateFolder(home)), `${JSON.stringify(stored, null, 2)}\n`);
}
