import type { Witness } from '../../gate/record';
import type { Warning } from '../../views/panel';
import type { RiskFinder } from '../cards/risk';
import { command } from '../report';
import type { Services } from '../services';
import type { Feature } from './feature';

/** Long enough to stay out of the way of activation. */
const START_DELAY_MS = 500;

export interface Undo extends RiskFinder {
  readonly witness: Witness;
  readonly canUndo: (id: string) => Promise<boolean>;
  /** Previews, asks and restores. */
  readonly undo: (id: string) => Promise<void>;
}

export function registerUndo(services: Services, warn: (warnings: Warning[]) => void): Undo {
  let loaded: Promise<Feature> | undefined;
  const load = (): Promise<Feature> => (loaded ??= import('./feature').then(({ start }) => start(services, warn)));
  const undo = async (id: string): Promise<void> => (await load()).undo({ id });

  const timer = setTimeout(() => void load(), START_DELAY_MS);
  services.extension.subscriptions.push({ dispose: () => clearTimeout(timer) });
  command(services.extension, 'undo', async () => (await load()).pickAndUndo());
  services.panel.on('undo', ({ id }) => undo(id));
  services.panel.on('undoRun', async ({ run }) => (await load()).undo({ run }));

  return {
    witness: {
      before: async (step) => (await load()).witness.before(step),
      after: (id, reported) => void load().then(({ witness }) => witness.after(id, reported)),
    },
    riskOf: async (action, folder, signal) => (await load()).riskOf(action, folder, signal),
    rehearse: async (action, folder) => (await load()).rehearse(action, folder),
    canUndo: async (id) => (await load()).canUndo(id),
    undo,
  };
}
