// Finds the MCP tools, servers, hosts and folders for edits that the person keeps allowing.
import { relative, resolve, sep } from 'node:path';
import { groupBy } from '../common/collections';
import { commonFolder, containsPath, relativePath } from '../common/paths';
import { isEdit } from '../policy/action';
import type { AllowRule } from '../policy/allow-rule';
import { hostsOf } from '../policy/host-rules';
import { isPrivateHost, parseHostEntry } from '../policy/hosts';
import { namesOneTool, serverPrefix } from '../policy/mcp-names';
import { setOf } from '../shell/word';
import type { PastCall } from './calls';

/** A rule, and the allowed cards that it is meant to save. */
export interface Habit {
  readonly rule: AllowRule;
  readonly calls: readonly PastCall[];
}

/** A tool with one of these words in its name changes, sends or runs something. */
const CHANGING_WORDS =
  setOf(`add apply approve buy call cancel charge close commit create delete deploy destroy drop edit
  eval evaluate exec execute insert install invoke kill merge migrate move pay post publish purge push put query refund
  remove rename reply reset restart run send set shell sql stop submit transfer update upload upsert write`);
/** With fewer of its tools in use, each is suggested by itself. */
const TOOLS_FOR_SERVER = 3;

const toolOf = ({ action }: PastCall): string => (action.kind === 'mcp' && action.tool) || '';

function soundsChanging(tool: string): boolean {
  const own = tool.startsWith('mcp__') ? tool.slice(serverPrefix(tool)?.length) : tool;
  return own.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).some((word) => CHANGING_WORDS.has(word.toLowerCase()));
}

function toolHabits(allowed: readonly PastCall[], denied: readonly PastCall[]): Habit[] {
  const refused = [...new Set(denied.map((call) => toolOf(call).toLowerCase()))];
  const isFit = (tool: string): boolean => !soundsChanging(tool) && !refused.includes(tool.toLowerCase());
  const calls = allowed.filter((call) => namesOneTool(toolOf(call)));
  return [...groupBy(calls, (call) => serverPrefix(toolOf(call)))].flatMap(([prefix, ofServer]): Habit[] => {
    const byTool = groupBy(ofServer, toolOf);
    const tools = [...byTool.keys()];
    const isTrusted = (start: string): boolean =>
      tools.length >= TOOLS_FOR_SERVER && tools.every(isFit) && !refused.some((tool) => tool.startsWith(start));
    if (prefix !== undefined && isTrusted(prefix.toLowerCase()))
      return [{ rule: { kind: 'server', names: [prefix] }, calls: ofServer }];
    return tools
      .filter(isFit)
      .map((tool) => ({ rule: { kind: 'tool', names: [tool] }, calls: byTool.get(tool) ?? [] }));
  });
}

const hostsIn = ({ action }: PastCall): string[] => (action.kind === 'network' ? hostsOf(action) : []);

function hostHabits(allowed: readonly PastCall[], denied: readonly PastCall[]): Habit[] {
  // An entry without a port covers every port.
  const nameOf = (entry: string): string => parseHostEntry(entry)?.host ?? '';
  const refused = new Set(denied.flatMap(hostsIn).map(nameOf));
  const calls = allowed.filter((call) => hostsIn(call).length === 1);
  return [...groupBy(calls, (call) => hostsIn(call).join())]
    .filter(([host]) => !refused.has(nameOf(host)) && !isPrivateHost(nameOf(host)))
    .map(([host, ofHost]) => ({ rule: { kind: 'host', names: [host] }, calls: ofHost }));
}

function editedBy({ action, folder }: PastCall): string[] {
  return isEdit(action) ? action.paths.map((path) => resolve(action.cwd ?? folder ?? '', path)) : [];
}

/** For each folder in `above`, the deepest one that holds all its edits. One with a denied edit is split further. */
function foldersIn(above: string, root: string, calls: readonly PastCall[], refused: readonly string[]): Habit[] {
  const nameOf = (call: PastCall): string => relative(above, commonFolder(editedBy(call))).split(sep)[0] ?? '';
  return [...groupBy(calls, nameOf)].flatMap(([name, inside]): Habit[] => {
    // Folders such as .github hold what other programs run.
    if (name === '' || name.startsWith('.')) return [];
    const folder = commonFolder(inside.flatMap(editedBy));
    if (!containsPath(root, folder)) return [];
    if (refused.some((path) => containsPath(folder, path))) return foldersIn(folder, root, inside, refused);
    return [{ rule: { kind: 'folder', names: [relativePath(root, folder)], root }, calls: inside }];
  });
}

function folderHabits(allowed: readonly PastCall[], denied: readonly PastCall[]): Habit[] {
  const refused = denied.flatMap(editedBy);
  const edits = allowed.filter(({ action }) => isEdit(action));
  return [...groupBy(edits, ({ folder }) => folder)].flatMap(([root, calls]) =>
    root === undefined ? [] : foldersIn(root, root, calls, refused),
  );
}

/** The rules that would cover allowed cards, and no call that was denied. No card is in two of them. */
export function habitsIn(allowed: readonly PastCall[], denied: readonly PastCall[]): Habit[] {
  return [toolHabits, hostHabits, folderHabits].flatMap((find) => find(allowed, denied));
}
