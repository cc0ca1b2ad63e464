export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The result, or undefined if it throws. `onError` is then given the error. */
export function attempt<T>(work: () => T, onError?: (error: unknown) => unknown): T | undefined {
  try {
    return work();
  } catch (error) {
    onError?.(error);
    return undefined;
  }
}
