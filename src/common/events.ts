export interface Disposable {
  dispose(): void;
}

/** Adds a listener, as VS Code's events do. */
export type Event<T = void> = (listener: (value: T) => unknown) => Disposable;

export class Emitter<T = void> {
  private readonly listeners = new Set<(value: T) => unknown>();

  readonly event: Event<T> = (listener) => {
    this.listeners.add(listener);
    return { dispose: () => this.listeners.delete(listener) };
  };

  fire(value: T): void {
    for (const listener of this.listeners) listener(value);
  }
}
