// One row for each program that runs the tasks that a project names.
import type { Folder } from './folder';
import { exactly, tasksNamed, type Task } from './task';

export type TaskRunner = (folder: Folder) => Task[];

/** The first group of each match. */
const namesIn = (text: string, expression: RegExp): string[] =>
  Array.from(text.matchAll(expression), ([, name = '']) => name);

function make(folder: Folder): Task[] {
  const file = folder.find('GNUmakefile', 'Makefile', 'makefile');
  if (!file) return [];
  const names = namesIn(folder.text(file), /^(\w[\w -]*):(?!:?=)/gm).flatMap((targets) => targets.split(' '));
  return tasksNamed(names, file, (name) => exactly(`make ${name}`));
}

export const TASK_RUNNERS: readonly TaskRunner[] = [make];
