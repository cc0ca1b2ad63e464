// What the scripted model can do: calls of the built-in agent's real tools.

export interface ToolCall {
  readonly tool: string;
  /** A relative `filePath` starts at the window's folder. */
  readonly input: Record<string, unknown>;
  /** What the child that it starts will do. */
  readonly childSteps?: readonly Step[];
}

/** One turn of the model: a call, several at once, or (last) its closing words. */
export type Step = ToolCall | readonly ToolCall[] | string;

export const tool = (name: string, input: Record<string, unknown>): ToolCall => ({ tool: name, input });

export const read = (filePath: string) => tool('read_file', { filePath, startLine: 1, endLine: 200 });

export const create = (filePath: string, content: string) => tool('create_file', { filePath, content });

export const replace = (filePath: string, oldString: string, newString: string) =>
  tool('replace_string_in_file', { filePath, oldString, newString });

export const terminal = (command: string, explanation = 'Run a command') =>
  tool('run_in_terminal', { command, explanation, goal: explanation, mode: 'sync' });

export const child = (prompt: string, childSteps: readonly Step[] = [], description = 'A side task'): ToolCall => ({
  ...tool('runSubagent', { prompt, description }),
  childSteps,
});
