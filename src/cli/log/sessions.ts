import { containsPath, realPath } from '../../common/paths';
import { remembered } from '../../history/calls';
import type { LogEntry } from '../../history/entry';
import { LogReader } from '../../history/reader';
import { matcher, type Filter } from '../../history/search';
import { MAX_COUNTED, throwIfAmbiguous } from '../ids';

const pagesOf = (log: string): AsyncIterable<LogEntry[]> => new LogReader(log, (entries) => entries).values();

/** The session that an ID or its start names. One that the log does not have is returned as it is. */
export async function findSession(log: string, start: string): Promise<string> {
  if (start === '') throw new Error('--session is empty. Expected an ID from countersign log --json.');
  const ids = new Set<string>();
  for await (const entries of pagesOf(log)) {
    for (const { session } of entries) {
      if (session === start) return start;
      if (session.startsWith(start) && ids.size <= MAX_COUNTED) ids.add(session);
    }
  }
  throwIfAmbiguous(start, [...ids]);
  return [...ids][0] ?? start;
}

/** The session of the latest matching call that was made in a project. */
export async function latestSession(log: string, filter: Filter, project: string): Promise<string | undefined> {
  const matches = matcher(filter);
  const isHere = remembered((path: string | null | undefined) => !!path && containsPath(project, realPath(path)));
  let latest: LogEntry | undefined;
  for await (const entries of pagesOf(log)) {
    for (const entry of entries) {
      const isLater = entry.time > (latest?.time ?? -1);
      if (isLater && matches(entry) && (isHere(entry.folder) || isHere(entry.action.cwd))) latest = entry;
    }
  }
  return latest?.session;
}
