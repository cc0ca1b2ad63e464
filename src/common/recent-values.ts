const MAX_ENTRIES = 512;

/** Values kept from one request for a later one, which may never come. The oldest is dropped first. */
export class RecentValues<T> {
  private readonly entries: { key: string; value: T }[] = [];

  put(key: string, value: T): void {
    if (this.entries.push({ key, value }) > MAX_ENTRIES) this.entries.shift();
  }

  /** Gives each value once, the newest first. */
  take(key: string): T | undefined {
    const index = this.entries.findLastIndex((entry) => entry.key === key);
    return index < 0 ? undefined : this.entries.splice(index, 1)[0]?.value;
  }

  /** Oldest first. */
  takeAll(key: string): T[] {
    const value = this.take(key);
    return value === undefined ? [] : [...this.takeAll(key), value];
  }
}
