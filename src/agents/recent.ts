const KEPT = 512;

/** What the relay remembers from one request for a later one, which may never come. The oldest is forgotten first. */
export class Recent<T> {
  private readonly entries: { key: string; value: T }[] = [];

  put(key: string, value: T): void {
    if (this.entries.push({ key, value }) > KEPT) this.entries.shift();
  }

  /** Gives each value once, the newest first. */
  take(key: string): T | undefined {
    const index = this.entries.findLastIndex((entry) => entry.key === key);
    return index < 0 ? undefined : this.entries.splice(index, 1)[0]?.value;
  }
}
