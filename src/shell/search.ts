/** A program's way through folders. */
export interface Search {
  readonly roots: readonly string[];
  readonly cwd: string | null;
}
