import { isRegularFile, isSameVersion, type FileChange, type Version } from '../store/format';
import { blobId } from '../store/store';
import { mergeBytes } from './merge-bytes';

const MAX_MERGED_BYTES = 2 * 2 ** 20;

export interface Step extends FileChange {
  readonly isUndone: boolean;
}

/**
 * Takes a file's changes out of its present version, newest first, and keeps every other change. In a conflict the
 * earlier lines win. Undefined if it cannot be merged. `blobs` holds the versions' bytes, and gets those of each merge.
 */
export function revert(
  present: Version,
  steps: readonly Step[],
  blobs: Map<string, Buffer>,
): { version: Version; conflict: boolean } | undefined {
  let version = present;
  let conflict = false;
  for (const { before, after, isUndone } of steps.toReversed()) {
    if (isSameVersion(version, after) || isSameVersion(version, before)) {
      version = before;
      continue;
    }
    if (!isRegularFile(version) || !isRegularFile(before) || !isRegularFile(after)) return undefined;
    if (isUndone) continue;

    let { mode, oid } = version;
    if (before.mode !== after.mode) {
      conflict ||= mode !== after.mode && mode !== before.mode;
      mode = before.mode;
    }
    if (oid === after.oid) oid = before.oid;
    else if (before.oid !== after.oid && before.oid !== oid) {
      const [base, ours, theirs] = [after.oid, before.oid, oid]
        .map((each) => blobs.get(each))
        .map((bytes) => (bytes && bytes.length <= MAX_MERGED_BYTES ? bytes : undefined));
      const merged = base && ours && theirs && mergeBytes(base, ours, theirs);
      if (!merged) return undefined;
      conflict ||= merged.conflict;
      blobs.set((oid = blobId(merged.bytes)), merged.bytes);
    }
    version = { mode, oid };
  }
  return { version, conflict };
}
