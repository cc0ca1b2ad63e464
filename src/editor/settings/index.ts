import { join } from 'node:path';
import type { Context } from '../../policy/context';
import { disk } from '../../policy/disk';
import { machineContext } from '../../policy/machine';
import { policyAt } from '../../settings/folders';
import type { Estimator, Policies, Services } from '../services';
import { registerCommands } from './commands';
import { registerConsents } from './consents';
import { registerHelp } from './help';
import { reveal } from './reveal';
import { userFiles, userFolder } from './sources';
import { PolicyState } from './state';
import { registerWarnings } from './warnings';

export function registerPolicies(services: Omit<Services, 'policies'> & { estimate: Estimator }): Policies {
  const { extension, panel, output } = services;
  const report = (error: unknown): void => output.error(error instanceof Error ? error : String(error));
  const state = new PolicyState(extension);
  registerConsents(state, services, report);
  registerWarnings(state, panel);
  registerCommands(state, services.estimate);

  const protectedPaths = [
    ...Object.values(userFiles(extension)),
    ...['profiles', 'keybindings.json', 'tasks.json', 'mcp.json', 'prompts'].map((name) =>
      join(userFolder(extension), name),
    ),
    extension.extensionPath,
  ];

  // Made anew each time, since an agent can be connected in a moved home while the window is open.
  const context = (): Context => ({ ...machineContext(), protectedPaths, policies: state.resolved.policies });
  registerHelp(state, context, report);

  // One save at a time, so that each starts from what the last one wrote.
  let saving: Promise<unknown> = Promise.resolve();
  const save = (write: (module: typeof import('./save')) => Promise<void>): Promise<void> => {
    const done = saving.then(() => import('./save')).then(write);
    saving = done.catch(report);
    return done;
  };

  return {
    at: (path) => policyAt(state.resolved.policies, path, disk),
    context,
    hasTeamPolicy: () => state.hasTeamPolicy(),
    onChange: state.onChange,
    addPatterns: (allowedCommands, target, folder) =>
      save(({ addValues, sourceFor }) => addValues(state, sourceFor(state, target, folder), { allowedCommands })),
    removePattern: (pattern, layer) => save(({ removePattern }) => removePattern(state, pattern, layer)),
    useParsed: (folder) => save(({ useParsed }) => useParsed(state, folder)),
    reveal: (setting, layer) => reveal(state, setting, layer),
  };
}
