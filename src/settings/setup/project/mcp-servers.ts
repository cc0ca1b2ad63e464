import { objectAt } from '../../../common/collections';
import type { Folder } from './folder';

export const MCP_FILE = '.mcp.json';

export interface McpServer {
  readonly name: string;
  /** It is a known server whose tools only look up public documentation. */
  readonly servesDocumentation: boolean;
}

const DOCUMENTATION_URLS = ['https://mcp.context7.com/mcp', 'https://learn.microsoft.com/api/mcp'];
const DOCUMENTATION_COMMAND = /^(npx|bunx) (-y )?@upstash\/context7-mcp(@(latest|[\d.]+))?( --api-key \S+)?$/;

/** A server is known by its address or its package, since a project can give it any name. */
export function mcpServers(folder: Folder): McpServer[] {
  const servers = Object.entries(objectAt(folder.json(MCP_FILE), 'mcpServers'));
  // Any other name would be a glob, or would not show where it ends in the names of its tools.
  return servers
    .filter(([name]) => /^[a-z\d]+([_-][a-z\d]+)*$/i.test(name))
    .map(([name, server]) => {
      const { url, command, args = [] } = objectAt(server);
      const words = [command, args].flat();
      const servesDocumentation =
        command === undefined
          ? DOCUMENTATION_URLS.some((each) => each === url)
          : url === undefined &&
            words.every((word) => typeof word === 'string') &&
            DOCUMENTATION_COMMAND.test(words.join(' '));
      return { name, servesDocumentation };
    });
}
