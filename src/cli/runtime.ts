import { stateFolder } from '../common/state';
import { createRuntime, type Runtime } from '../runtime/runtime';
import { projectFolder } from '../settings/layers/without-editor';
import { terminalHost } from '../terminal/host';
import { installationFolder } from './installation';
import { warn } from './output';

/** The project that the command was started in. */
export function currentProject(): string | undefined {
  return projectFolder(process.cwd(), stateFolder());
}

/** Runs `work` on the runtime of one folder. It takes no calls, and ends once its answers are stored. */
export async function withRuntime<T>(folder: string | undefined, work: (runtime: Runtime) => Promise<T>): Promise<T> {
  const runtime = createRuntime(terminalHost({ folder, installation: installationFolder(), inform: warn }));
  try {
    return await work(runtime);
  } finally {
    await runtime.policies.consentStore.saved();
    runtime.dispose();
  }
}
