import type { Event } from '../../common/events';
import { realPath } from '../../common/paths';
import { applyEdit } from '../../edits/apply';
import { looksSame } from '../../edits/diff';
import type { Edit } from '../../edits/edit';
import { statOf } from '../store/name';
import { readIfThere } from '../store/repository';

/** How long to wait for an edit that may never reach its buffer, since it seems to fail or to change nothing. */
const UNEXPECTED_MS = 3000;
/** When to give up on an edit that should have come. */
const LIMIT_MS = 25_000;

export interface EditorEvents {
  readonly onChange: Event<string>;
  readonly onSave: Event<string>;
  isUnsaved(path: string): boolean;
  unsavedText(path: string): string | undefined;
}

/** Whether the file still lacks an edit that would change it. */
function isStillToCome(edit: Edit, editor: EditorEvents): boolean {
  if (edit.type === 'inexact') return true;
  const text = editor.unsavedText(edit.path) ?? readIfThere(realPath(edit.path));
  const applied = applyEdit(edit, text);
  return 'after' in applied && applied.after !== undefined && !looksSame(applied.after, text);
}

/**
 * VS Code's agent reports an edit done before it has changed the buffer, let alone saved it. It also saves the
 * person's unsaved text first, and creates a file empty, so only a save that follows a change marks the end.
 * The returned function waits for that save of each path.
 */
export function followEdit(
  editor: EditorEvents,
  paths: readonly string[],
  edits: readonly Edit[],
): (reported: boolean) => Promise<void> {
  const awaited = new Set(paths.map(realPath));
  const changed = new Set<string>();
  let wake = (): void => undefined;
  const listeners = [
    editor.onChange((path) => changed.add(realPath(path))),
    editor.onSave((path) => {
      if (changed.has(realPath(path)) && awaited.delete(realPath(path))) wake();
    }),
  ];
  const untilSaved = (files: readonly string[], limit: number): Promise<void> =>
    new Promise((resolve) => {
      const timer = setTimeout(resolve, limit);
      wake = () => {
        if (files.some((path) => awaited.has(path))) return;
        clearTimeout(timer);
        resolve();
      };
      wake();
    });
  // A buffer that was only read again from the disk has changed too, and will not be saved.
  const dirty = (): string[] => [...awaited].filter((path) => changed.has(path) && editor.isUnsaved(path));

  return async (reported) => {
    try {
      const files = [...awaited].filter((path) => !statOf(path)?.isDirectory());
      await untilSaved(files, UNEXPECTED_MS);
      const expected = edits
        .filter((edit) => reported && awaited.has(realPath(edit.path)) && isStillToCome(edit, editor))
        .map(({ path }) => realPath(path));
      await untilSaved([...expected, ...dirty()], LIMIT_MS);
      if (dirty().length) throw new Error(`The editor did not save the edit in ${LIMIT_MS / 1000} s.`);
    } finally {
      for (const listener of listeners) listener.dispose();
    }
  };
}
