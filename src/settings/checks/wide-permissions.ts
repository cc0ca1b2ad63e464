import { parseHostEntry } from '../../policy/hosts';
import { entryRunsAnything, entryWarning } from '../../policy/patterns/entry-width';
import type { SettingName } from '../../policy/policy';
import type { Scalar } from '../consent/loosening';
import { listItemOf } from '../schema/entries';

function hostWarning(entry: string): string | undefined {
  const { host = '', port, subdomains } = parseHostEntry(entry) ?? {};
  if (host === 'localhost' && port === undefined) return 'This opens every port of this machine. Name the port.';
  return subdomains && !host.includes('.') ? `This covers every host that ends in .${host}.` : undefined;
}

/** Why a permission is wider than it looks. */
export function warningFor(setting: SettingName, value: Scalar | undefined, key?: string): string | undefined {
  const command = listItemOf({ key, value: String(value) });
  if (setting === 'allowedCommands') return entryWarning(command);
  if (setting === 'unsandboxedCommands' && entryRunsAnything(command)) {
    return 'Through this, an agent can run any program outside the sandbox.';
  }
  if (setting === 'sandboxWritable' && /^(?:~\/*|\/+)$/.test(String(value))) {
    return 'This lets a confined command change programs and settings that later run outside the sandbox.';
  }
  if (setting === 'allowedHosts') return hostWarning(String(value));
  if (setting === 'pathDeny' && /^![*/.~]+$/.test(String(value))) {
    return 'This lifts the built-in entries wholesale, so agents could read keys and passwords.';
  }
  if (setting === 'toolPermissions' && value === 'allow' && /^(command|other|\*+)$/.test(key ?? '')) {
    return 'This lets agents run any program without a card.';
  }
  if (setting === 'toolPermissions' && value === 'allow' && /^mcp(?:_*\*+)+$/.test(key ?? '')) {
    return 'This covers every tool of every MCP server, also of one that is added later.';
  }
  return undefined;
}
