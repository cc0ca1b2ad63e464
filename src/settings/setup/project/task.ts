// Which of a project's tasks setup proposes. Only a task's name says what it does.
import type { ValueOf } from '../../schema/declarations';

/** A command that checks, builds or formats the project. */
export interface Task {
  readonly label: string;
  readonly entry: ValueOf<'allowedCommands'>[number];
  /** It rewrites source files, so it is proposed only where edits need no card. */
  readonly edits?: boolean;
  /** The file that says what it runs, if the project wrote that itself. */
  readonly definedIn?: string;
}

const CHECKS =
  /^(tests?|spec|lint|build|check|compile|type-?check|vet|clippy|rubocop|(format|fmt)[:_-]check)([:_-][\w:-]+)?$/;
const FORMATS = /^(format|fmt)$/;
const DOES_MORE = /watch|deploy|publish|release|push|upload|serve|install|migrate|\b(reset|drop|seed|destroy|purge)\b/i;

/** The command with any further arguments. */
export const command = (label: string): Task => ({ label, entry: label });

export const formatter = (label: string): Task => ({ ...command(label), edits: true });

/** For a program that takes a further argument for a further task, as in `make test deploy`. */
export const exactly = (label: string): Task => ({ label, entry: { exact: label } });

/** It is one plain word, and does not speak of more than checking and building. */
export const isHarmlessName = (name: string): boolean => /^\w[\w:-]*$/.test(name) && !DOES_MORE.test(name);

/** The first group of each match. */
export const namesIn = (text: string, expression: RegExp): string[] =>
  Array.from(text.matchAll(expression), ([, name = '']) => name);

/** Of the tasks that a file defines, those such as `test`, `lint:css` and `build-docs`. */
export function tasksNamed(names: readonly string[], definedIn: string, taskOf: (name: string) => Task): Task[] {
  return names
    .filter((name) => (CHECKS.test(name) || FORMATS.test(name)) && isHarmlessName(name))
    .map((name) => ({ ...taskOf(name), definedIn, edits: FORMATS.test(name) || /[:_-](fix|write)\b/.test(name) }));
}
