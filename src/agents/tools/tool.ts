// What a row of an adapter's tool table is, and the parts that rows are made of.
import * as z from 'zod/mini';
import { isObject } from '../../common/objects';
import type { Amendment, Call } from '../../gate/event';
import type { Shell } from '../../policy/action';

export const text = z.string();
/** Models send `null` for what they leave out. */
export const maybeText = z.nullish(text);
export const path = text.check(z.minLength(1));
export const texts = z.union([
  z.array(text),
  z.pipe(
    text,
    z.transform((one) => [one]),
  ),
]);

/** The value, or an error that names the field at fault. */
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
  readonly shell: Shell;
  readonly normalizePath?: (written: string, cwd: string | undefined) => string;
}

/** What a tool's input means. */
export interface ToolUse extends Pick<
  Call,
  'action' | 'edits' | 'detail' | 'keepsShell' | 'mayGetOwnShell' | 'marksChild' | 'needsPerson'
> {
  /** The host's own approval of this command is known not to take it out of the host's sandbox. */
  readonly staysInSandbox?: boolean;
  /** The host will send it once more, as a call of another tool. */
  readonly repeatsAsOtherTool?: boolean;
  /** The input that carries an amendment. Absent where none can. */
  readonly amend?: (amendment: Amendment, input: unknown) => unknown;
}

/** One row of an adapter's table. It throws on input of the wrong shape. */
export type Tool = (input: unknown, context: ToolContext) => ToolUse;

export function tool<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
  read: (input: z.output<z.ZodMiniObject<Shape>>, context: ToolContext) => ToolUse,
): Tool {
  const schema = z.object(shape);
  return (input, context) => read(validate(schema, input), context);
}

/** A tool that needs only the one field of its input that is named. */
export function withField<T>(
  name: string,
  schema: z.ZodMiniType<T>,
  read: (value: T, context: ToolContext) => ToolUse,
): Tool {
  return tool({ [name]: schema }, (input, context) => read(input[name] as T, context));
}

export function detailOf(input: unknown): string {
  return typeof input === 'string' ? input : JSON.stringify(input ?? {}, undefined, 2);
}

export const note: Tool = () => ({ action: { kind: 'note' } });
export const mcp: Tool = (input) => ({ action: { kind: 'mcp' }, detail: detailOf(input) });
export const other: Tool = (input) => ({ action: { kind: 'other' }, detail: detailOf(input) });
/** Reaches a service that the input does not name by its address. */
export const online: Tool = (input) => ({ action: { kind: 'network' }, detail: detailOf(input) });
/** Looks through the working folder. */
export const searchesWorkspace: Tool = () => ({ action: { kind: 'search', paths: [] } });

export function presentsPlan(plan: string | null | undefined): ToolUse {
  return { action: { kind: 'plan', ...(plan && { plan }) } };
}

/** An agent's name, unless it is one of the host's stock helpers. */
export function customName(name: string | null | undefined, stock: readonly string[]): string | undefined {
  return name && !stock.includes(name) ? name : undefined;
}

export function startsChild(task: string, childName: string | undefined, marksChild: boolean): ToolUse {
  return { action: { kind: 'child', task, ...(childName && { childName }) }, ...(marksChild && { marksChild }) };
}

/** A command that the input holds as `command`, so that a corrected one can take its place. */
export function runsCommand(command: string, where: { shell?: Shell; cwd?: string | null } = {}): ToolUse {
  return {
    action: { kind: 'command', command, ...where },
    amend: (amendment, input) =>
      'command' in amendment ? mergeFields(input, { command: amendment.command }) : undefined,
  };
}

export const LEAVES_SANDBOX = "It asks to run outside the agent's sandbox.";

/** An `allow` also answers the host's question about its sandbox, so a call that sets one of these needs a person. */
export function sandboxed(read: Tool, ...flags: string[]): Tool {
  return (input, context) => {
    const leaves = isObject(input) && flags.some((flag) => Boolean(input[flag]));
    return { ...read(input, context), ...(leaves && { needsPerson: LEAVES_SANDBOX }) };
  };
}

export function runsIn(shell: Shell, sandboxFlag: string): Tool {
  return sandboxed(
    withField('command', text, (command) => runsCommand(command, { shell })),
    sandboxFlag,
  );
}

/** Text typed into a program that is already running, in a folder that the payload does not show. */
export function typesText(command: string, shell?: Shell): ToolUse {
  return { action: { kind: 'command', command, cwd: null, ...(shell && { shell }) } };
}
