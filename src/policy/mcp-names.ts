// How one MCP tool, or all those of its server, are named in `toolPermissions`.

/** As a key, any other name would be a glob or a whole server. */
export function namesOneTool(tool: string): boolean {
  return /^[\w.-]+$/.test(tool) && (!/^mcp__/i.test(tool) || serverPrefix(tool) !== undefined);
}

/** What the names of all the tools of this tool's server start with, as far as its name shows. */
export function serverPrefix(tool: string): string | undefined {
  // Claude Code and Codex write mcp__SERVER__TOOL, Gemini CLI and VS Code mcp_SERVER_TOOL, and Copilot SERVER-TOOL.
  const form = /^mcp__/i.test(tool) ? /^mcp__[^_].*?__(?=.)/ : /^(?:mcp_[^_]+_|.+-)(?=.)/;
  return /^[\w.-]+$/.test(tool) ? form.exec(tool)?.[0] : undefined;
}

export function serverKey(prefix: string): string {
  return prefix.startsWith('mcp__') ? prefix.slice(0, -2) : `${prefix}*`;
}
