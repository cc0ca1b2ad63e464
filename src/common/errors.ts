export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The result, or undefined if it throws. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
