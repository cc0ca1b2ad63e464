import { messageOf } from '../../common/errors';
import type { Runtime } from '../../runtime/runtime';

const EVERY_MS = 2000;

/** `countersign undo` runs in another terminal, so this looks for what it has undone. */
export function watchUndos({ host, panel, snapshots, subscriptions }: Runtime): void {
  let isLooking = false;
  const look = (): void => {
    const { sessions, undo } = panel.state;
    if (isLooking || !sessions.some(({ recent }) => recent.some(({ id }) => undo[id]))) return;
    isLooking = true;
    snapshots()
      .then((service) => service.list())
      .catch((error: unknown) => host.output.error(messageOf(error)))
      .finally(() => (isLooking = false));
  };
  const timer = setInterval(look, EVERY_MS);
  subscriptions.push({ dispose: () => clearInterval(timer) });
}
