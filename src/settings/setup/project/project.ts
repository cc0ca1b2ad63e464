// What a project's files say of it. Nothing is run.
import { count } from '../../../common/text';
import { ECOSYSTEMS, type Ecosystem } from './ecosystems';
import { Folder } from './folder';
import { mcpServers, type McpServer } from './mcp-servers';
import { MAX_FOLDERS, packageFolders } from './packages';
import type { Task } from './task';
import { TASK_RUNNERS } from './task-runners';

export interface ProjectTask extends Task {
  /** The file that it was first found in. */
  readonly origin: string;
}

export interface Project {
  readonly tasks: readonly ProjectTask[];
  /** Globs for the files that say what those tasks run. */
  readonly taskFiles: readonly string[];
  readonly ecosystems: readonly Ecosystem[];
  readonly servers: readonly McpServer[];
  /** What was left out, each with its cause. */
  readonly skipped: readonly string[];
}

export const NO_PROJECT: Project = { tasks: [], taskFiles: [], ecosystems: [], servers: [], skipped: [] };

/** More would be a list that nobody reads. */
const MAX_TASKS = 60;

function tasksIn(folder: Folder, ecosystems: Set<Ecosystem>): ProjectTask[] {
  const found = (task: Task, marker = ''): ProjectTask => ({
    ...task,
    origin: folder.pathOf(task.definedIn ?? marker),
  });
  const ofLanguages = ECOSYSTEMS.flatMap((ecosystem) => {
    const marker = ecosystem.marker(folder);
    if (!marker) return [];
    ecosystems.add(ecosystem);
    return ecosystem.tasks(folder, marker).map((task) => found(task, marker));
  });
  return [...ofLanguages, ...TASK_RUNNERS.flatMap((runner) => runner(folder)).map((task) => found(task))];
}

export function readProject(path: string): Project {
  const root = new Folder(path);
  const { folders, isWhole } = packageFolders(root);
  const ecosystems = new Set<Ecosystem>();
  const all = [root, ...folders].flatMap((folder) => tasksIn(folder, ecosystems));
  // A pattern holds in every folder, so one covers all the packages that have a task of that name.
  const byLabel = new Map<string, ProjectTask>();
  for (const task of all) if (!byLabel.has(task.label)) byLabel.set(task.label, task);
  const inPackages = new Set(all.flatMap(({ definedIn, origin }) => (origin === definedIn ? [] : (definedIn ?? []))));
  const taskFiles = all.flatMap(({ definedIn }) => definedIn ?? []).map((f) => (inPackages.has(f) ? `**/${f}` : f));
  const servers = mcpServers(root);
  const skipped = [
    ...Array.from(root.unread, ([file, cause]) => `${file} — ${cause}`),
    ...(isWhole ? [] : [`Packages beyond the nearest ${MAX_FOLDERS} folders`]),
    ...(byLabel.size > MAX_TASKS ? [`${count(byLabel.size - MAX_TASKS, 'task')} after the first ${MAX_TASKS}`] : []),
  ];
  const tasks = [...byLabel.values()].slice(0, MAX_TASKS);
  return { tasks, taskFiles: [...new Set(taskFiles)], ecosystems: [...ecosystems], servers, skipped };
}
