// A terminal does not say when a key was pressed, whether it is held, or always whether it was pasted. So a key
// counts only if it stands alone: the page and the keyboard were still before it, and no other key follows at once.
const STILL_MS = 500;
/** Longer than the usual delays before a held key starts to repeat. */
const AFTER_ANSWER_MS = 800;
/** Longer than the usual time between the repeats of a held key. */
const ALONE_MS = 150;

/** Returns the function that cancels it. Keys that queued up while the process was busy are read before `work` runs. */
function after(delay: number, work: () => void): () => void {
  let immediate: NodeJS.Immediate | undefined;
  const timer = setTimeout(() => (immediate = setImmediate(work)), delay);
  return () => {
    clearTimeout(timer);
    clearImmediate(immediate);
  };
}

export class KeyGuard {
  /** The functions that end each wait early, by its length. */
  private readonly waits = new Map<number, () => void>();
  private cancelPending: (() => void) | undefined;

  constructor(private readonly onReady: () => void) {}

  /** A key that is pressed now can count. */
  get isReady(): boolean {
    return this.waits.size === 0 && !this.cancelPending;
  }

  /** The page has changed, or a key has come that does not count. Returns whether that cancelled an answer. */
  disturb(): boolean {
    const wasPending = this.cancelPending !== undefined;
    this.cancelPending?.();
    this.cancelPending = undefined;
    this.wait(STILL_MS);
    return wasPending;
  }

  /** A field has closed. If a pasted line break closed it, the rest of the paste follows at once. */
  leaveField(): void {
    this.wait(ALONE_MS);
  }

  /** Runs `answer` if the key turns out to stand alone. Returns false if it is already known not to. */
  press(answer: () => void): boolean {
    if (!this.isReady) {
      this.disturb();
      return false;
    }
    this.cancelPending = after(ALONE_MS, () => {
      this.cancelPending = undefined;
      this.wait(AFTER_ANSWER_MS);
      answer();
    });
    return true;
  }

  dispose(): void {
    this.cancelPending?.();
    for (const cancel of this.waits.values()) cancel();
  }

  private wait(delay: number): void {
    this.waits.get(delay)?.();
    const end = (): void => {
      this.waits.delete(delay);
      if (this.isReady) this.onReady();
    };
    this.waits.set(delay, after(delay, end));
  }
}
