// The programs that run the tasks that a project names. Makefiles, justfiles and Rakefiles are programs themselves, so
// only the lines that declare a task by a plain name are read.
import { posix } from 'node:path';
import { objectAt } from '../../../common/collections';
import type { Folder } from './folder';
import { exactly, isHarmlessName, namesIn, tasksNamed, type Task } from './task';

const MAX_INCLUDES = 50;

/** An include that is computed, remote or outside the folder is not followed. */
const isPlainPath = (path: unknown): path is string =>
  typeof path === 'string' && /^[\w.][\w./-]*$/.test(path) && !path.split('/').includes('..');

function make(folder: Folder): Task[] {
  const file = folder.find('GNUmakefile', 'Makefile', 'makefile');
  if (!file) return [];
  const names = namesIn(folder.text(file), /^(\w[\w -]*):(?!:?=)/gm).flatMap((targets) => targets.split(' '));
  return tasksNamed(names, file, (name) => exactly(`make ${name}`));
}

/** A recipe whose parameters all have defaults or are `*optional`, so that it runs with no arguments. */
const RECIPE = /^@?([a-z][\w-]*)(?: +(?:\*\$?[\w-]+|\+?\$?[\w-]+(?==))(?:=(?:"[^"\n]*"|'[^'\n]*'|[\w-]+))?)* *:(?!=)/gm;

function just(folder: Folder): Task[] {
  const main = folder.files().find((name) => /^\.?justfile$/i.test(name));
  if (!main) return [];
  const imports = namesIn(folder.text(main), /^import\?? +['"]([^'"\n]+)['"]/gm).filter(isPlainPath);
  return [main, ...imports.slice(0, MAX_INCLUDES)].flatMap((file) =>
    tasksNamed(namesIn(folder.text(file), RECIPE), posix.normalize(file), (name) => exactly(`just ${name}`)),
  );
}

const TASKFILES = ['yml', 'yaml', 'dist.yml', 'dist.yaml'].flatMap((end) => [`Taskfile.${end}`, `taskfile.${end}`]);

function task(folder: Folder): Task[] {
  const main = folder.find(...TASKFILES);
  if (!main) return [];
  const publicTasks = (file: string, prefix: string): Task[] => {
    const tasks = Object.entries(objectAt(folder.yaml(file), 'tasks'));
    const names = tasks.flatMap(([name, definition]) => (objectAt(definition).internal ? [] : name));
    return tasksNamed(names, posix.normalize(file), (name) => exactly(`task ${prefix}${name}`));
  };
  const includes = Object.entries(objectAt(folder.yaml(main), 'includes')).slice(0, MAX_INCLUDES);
  const included = includes.flatMap(([namespace, include]) => {
    const { taskfile: path = include, flatten, internal } = objectAt(include);
    if (internal || !isPlainPath(path) || !isHarmlessName(namespace)) return [];
    const file = /\.ya?ml$/.test(path) ? path : folder.find(...TASKFILES.map((name) => `${path}/${name}`));
    return file ? publicTasks(file, flatten ? '' : `${namespace}:`) : [];
  });
  return [...publicTasks(main, ''), ...included];
}

const MISE_FILES = ['mise', '.mise', 'mise/config', '.mise/config', '.config/mise', '.config/mise/config'];
const MISE_SCRIPTS = ['mise-tasks', '.mise-tasks', 'mise/tasks', '.mise/tasks', '.config/mise/tasks'];

function mise(folder: Folder): Task[] {
  const run = (name: string): Task => exactly(`mise run ${name}`);
  const inFiles = MISE_FILES.map((name) => `${name}.toml`).flatMap((file) =>
    tasksNamed(Object.keys(objectAt(folder.toml(file), 'tasks')), file, run),
  );
  // The script `test/unit.sh` is the task `test:unit`, and `test/_default` is `test`.
  const inScripts = MISE_SCRIPTS.flatMap((place) => {
    const scripts = folder.subfolder(place);
    const nested = scripts
      .subfolders()
      .slice(0, MAX_INCLUDES)
      .flatMap((each) => each.files().map((name) => `${posix.basename(each.path)}/${name}`));
    const names = [...scripts.files(), ...nested].map((file) =>
      file.replace(/\/_default$|\.\w+$/, '').replace('/', ':'),
    );
    return tasksNamed(names, place, run);
  });
  return [...inFiles, ...inScripts];
}

/** The tasks that libraries define, by the class that a Rakefile calls on. */
const RAKE_CLASSES = { TestTask: 'test', 'RSpec::Core::RakeTask': 'spec', 'RuboCop::RakeTask': 'rubocop' };

function rake(folder: Folder): Task[] {
  const file = folder.find('Rakefile', 'rakefile', 'Rakefile.rb');
  if (!file) return [];
  const text = folder.text(file);
  // An indented task may be in a namespace, which changes its name.
  const declared = namesIn(text, /^task[ (] *:?['"]?(\w+(?::\w+)*)/gm);
  const ofLibraries = Object.entries(RAKE_CLASSES).flatMap(([owner, usual]) =>
    namesIn(text, new RegExp(`^[\\w:]*${owner}\\.(?:new|create)(?:[ (]+[:'"](\\w+))?`, 'gm')).map(
      (name) => name || usual,
    ),
  );
  const program = folder.inherits('Gemfile') ? 'bundle exec rake' : 'rake';
  return tasksNamed([...declared, ...ofLibraries], file, (name) => exactly(`${program} ${name}`));
}

export const TASK_RUNNERS: readonly ((folder: Folder) => Task[])[] = [make, just, task, mise, rake];
