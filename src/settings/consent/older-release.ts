// Release 0.1.0 shares the stored policies, and takes one with a setting that it does not know for damaged. Its hook
// then denies every call. So what it cannot read is stored under `later`, a key that it ignores.
import { isObject } from '../../common/collections';
import type { StoredSource } from '../layers/resolve';

const SETTINGS_OF_0_1_0: readonly string[] = [
  ...['approvalMode', 'allowAutoApprove', 'stepLimit', 'maxChildDepth', 'maxConcurrentChildren', 'agentFolders'],
  ...['allowedCommands', 'askCommands', 'deniedCommands', 'commandMatching', 'allowReadOnlyCommands'],
  ...['dangerousCommands', 'shellPolicy', 'networkPolicy', 'mcpPolicy', 'toolPermissions'],
  ...['writeScope', 'pathAllow', 'pathMode', 'pathDeny', 'alwaysAskPaths'],
];

const isOld = (setting: string): boolean => SETTINGS_OF_0_1_0.includes(setting);

/** What to write. */
export function splitForOlderRelease(stored: StoredSource): object {
  const values: Record<string, unknown> = {};
  const laterValues: Record<string, unknown> = {};
  for (const [name, value] of Object.entries<unknown>(stored.values)) {
    // Its lists hold only strings.
    const hasObjects = Array.isArray(value) && value.some(isObject);
    if (isOld(name)) values[name] = hasObjects ? value.filter((item) => !isObject(item)) : value;
    if (!isOld(name) || hasObjects) laterValues[name] = value;
  }
  const answers = stored.answers.filter(({ setting }) => isOld(setting));
  const later = { values: laterValues, answers: stored.answers.filter(({ setting }) => !isOld(setting)) };
  const hasLater = Object.keys(laterValues).length + later.answers.length > 0;
  return { ...stored, values, answers, ...(hasLater && { later }) };
}

interface Part<Answer> {
  readonly values: Record<string, unknown>;
  readonly answers: readonly Answer[];
}

/** The values and answers that were split. */
export function joined<Answer>({ values, answers, later }: Part<Answer> & { later?: Part<Answer> }): Part<Answer> {
  return { values: { ...values, ...later?.values }, answers: [...answers, ...(later?.answers ?? [])] };
}
