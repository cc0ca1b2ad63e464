// A row of an adapter's tool table, and the schemas that check a tool's input.
import * as z from 'zod/mini';
import { isObject } from '../../common/collections';
import type { Amendment, Call } from '../../gate/event';
import type { ShellChoice } from '../../policy/action';

export const text = z.string();
/** Models send `null` for what they leave out. */
export const maybeText = z.nullish(text);
export type MaybeText = z.output<typeof maybeText>;
export const path = text.check(z.minLength(1));
const asList = z.transform((one: string) => [one]);
export const texts = z.union([z.array(text), z.pipe(text, asList)]);
/** Also for a flag, since agents differ in what they take for true. */
export const anything = z.optional(z.unknown());

/** Throws an error that names the field at fault. */
export function validate<T>(schema: z.ZodMiniType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 3).map((issue) => {
    const field = issue.path.length > 0 ? `"${issue.path.join('.')}"` : 'it';
    if (issue.code === 'invalid_type') return `${field} must be of type ${issue.expected}`;
    return issue.code === 'too_small' ? `${field} is empty` : `${field} has a value that is not known`;
  });
  throw new Error(faults.join(', '));
}

export function mergeFields(input: unknown, fields: object | undefined): unknown {
  return fields && isObject(input) ? { ...input, ...fields } : input;
}

/** Where a tool is called. */
export interface ToolContext {
  readonly cwd: string | undefined;
  /** The shell of the editor's terminal. */
  readonly shell: ShellChoice;
  /** For an agent that accepts more than plain paths, such as URIs: the path that it will open. */
  readonly normalizePath?: (written: string, cwd: string | undefined) => string;
}

/** What a tool's input means. */
export interface ParsedCall extends Pick<
  Call,
  'action' | 'edits' | 'detail' | 'hasHiddenCwd' | 'cdPersists' | 'mayGetOwnShell' | 'marksChild' | 'needsPerson'
> {
  /** The agent's own approval of this command is known not to take it out of the agent's sandbox. */
  readonly staysInSandbox?: boolean;
  /** A sentence that says why this tool's command cannot be confined. */
  readonly cannotConfine?: string;
  /** The agent will send it once more, as a call of another tool. */
  readonly repeatsAsOtherTool?: boolean;
  /** Gives the input with an amendment applied. Absent if the tool cannot take one. */
  readonly amend?: (amendment: Amendment, input: unknown) => unknown;
}

/** One row of an adapter's table. It throws on input of the wrong shape. */
export type Tool = (input: unknown, context: ToolContext) => ParsedCall;

/** Rows for several tools that mean the same. */
export function alike(row: Tool, ...names: string[]): Record<string, Tool> {
  return Object.fromEntries(names.map((name) => [name, row]));
}

export function tool<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
  read: (input: z.output<z.ZodMiniObject<Shape>>, context: ToolContext) => ParsedCall,
): Tool {
  const schema = z.object(shape);
  return (input, context) => read(validate(schema, input), context);
}

/** A tool that reads only one field of its input. */
export function withField<T>(
  name: string,
  schema: z.ZodMiniType<T>,
  read: (value: T, context: ToolContext) => ParsedCall,
): Tool {
  return tool({ [name]: schema }, (input, context) => read(input[name] as T, context));
}
