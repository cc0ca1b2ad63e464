import { cases, useWorkspace } from '../../support/workspace';

describe('a tool permission that names an MCP server', () => {
  const { verdict } = useWorkspace();
  const mcp =
    (toolPermissions: object, more = {}) =>
    (tool: string) =>
      verdict({ kind: 'mcp', tool }, { toolPermissions, ...more });
  cases(
    'an MCP server that is restricted',
    mcp({ mcp__db: 'deny', mcp_mail: 'ask', mcp_git_push: 'deny', 'mcp__my-files': 'deny' }, { mcpPolicy: 'open' }),
    `
    deny mcp__db__query
    deny mcp__DB__admin__drop
    deny mcp_db_query
    deny db-query
    deny mcp__my_files__read
    ask mcp_mail_send
    ask mcp__mail__send
    allow mcp__db2__query
    allow mcp__db_copy__query
    allow mcp_git_push_status
  `,
  );
  cases(
    'an MCP server that is allowed',
    mcp({ mcp__docs: 'allow', mcp__docs__delete: 'ask', mcp__git__log: 'allow' }),
    `
    allow mcp__docs__search
    ask mcp__docs__delete
    ask mcp__docs_admin__search
    ask mcp_docs_admin_search
    ask mcp__git__log__clear
  `,
  );
});
