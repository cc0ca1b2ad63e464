import type { Socket } from 'node:net';

/** Joins two connections. Either may finish sending while the other goes on. */
export function splice(one: Socket, other: Socket): void {
  for (const [from, to] of [[one, other] as const, [other, one] as const]) {
    from.allowHalfOpen = true;
    from.setNoDelay();
    from.on('error', () => to.destroy()).on('close', () => to.end(() => to.destroy()));
    from.pipe(to);
  }
}
