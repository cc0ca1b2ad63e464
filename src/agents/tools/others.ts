// Tools that neither open files nor run commands.
import type { MaybeText, Tool, ParsedCall } from './tool';

export function detailOf(input: unknown): string {
  return typeof input === 'string' ? input : JSON.stringify(input ?? {}, undefined, 2);
}

/** Touches only the agent's own state, such as its list of things to do. */
export const note: Tool = () => ({ action: { kind: 'note' } });
export const mcp: Tool = (input) => ({ action: { kind: 'mcp' }, detail: detailOf(input) });
export const other: Tool = (input) => ({ action: { kind: 'other' }, detail: detailOf(input) });
/** Reaches a service that the input does not name by its address. */
export const online: Tool = (input) => ({ action: { kind: 'network' }, detail: detailOf(input) });

export function presentsPlan(plan: MaybeText): ParsedCall {
  return { action: { kind: 'plan', ...(plan && { plan }) } };
}

/** An agent's name, unless it is one that comes with the product. */
export function customName(name: MaybeText, builtIn: readonly string[]): string | undefined {
  return name && !builtIn.includes(name) ? name : undefined;
}

export function startsChild(task: string, childName: string | undefined, marksChild: boolean): ParsedCall {
  return { action: { kind: 'child', task, ...(childName && { childName }) }, ...(marksChild && { marksChild }) };
}
