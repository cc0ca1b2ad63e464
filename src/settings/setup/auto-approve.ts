// VS Code's `chat.tools.terminal.autoApprove`, for where there is no editor to ask.
import { join } from 'node:path';
import { getNodeValue } from 'jsonc-parser';
import { memberOf, readJson } from '../../jsonc/read';
import { SETTINGS_FILE } from '../files/sources';
import type { SetupInput } from './proposal';

export const AUTO_APPROVE = 'chat.tools.terminal.autoApprove';

/** What VS Code 1.139 asks about by default. It has several expressions for `sed`, and one keeps the same rules out. */
const ALWAYS_ASKED = [
  String.raw`/^npm\s+ci\s+\S/`,
  String.raw`/^yarn\s+install\s+--frozen-lockfile\s+\S/`,
  String.raw`/^pnpm\s+install\s+--frozen-lockfile\s+\S/`,
  String.raw`/^column\b.*\s-c\s+[0-9]{4,}/`,
  String.raw`/^date\b.*\s(-s|--set)\b/`,
  String.raw`/^find\b.*\s-(delete|exec|execdir|fprint|fprintf|fls|ok|okdir)\b/`,
  String.raw`/^rg\b.*\s(--pre|--hostname-bin)\b/`,
  String.raw`/^sed\b.*s\/.*\/.*\/[ew]/`,
  String.raw`/^tree\b.*\s-o\b/`,
  ...'rm rmdir del Remove-Item ri rd erase dd kill ps top Stop-Process spps taskkill taskkill.exe'.split(' '),
  ...'curl wget Invoke-RestMethod Invoke-WebRequest irm iwr chmod chown Set-ItemProperty sp Set-Acl'.split(' '),
  ...'jq xargs eval Invoke-Expression iex'.split(' '),
];

/** The folder's own rules. The user's are in a profile that only the editor knows. */
export function autoApproveOnDisk(folder: string | undefined): SetupInput['autoApprove'] {
  const { root, broken } = folder === undefined ? {} : readJson(join(folder, SETTINGS_FILE));
  // The part of a broken file that can be read may lack the restrictions.
  const node = broken ? undefined : memberOf(root, AUTO_APPROVE);
  return {
    default: Object.fromEntries(ALWAYS_ASKED.map((key) => [key, false])),
    workspace: node && getNodeValue(node),
  };
}
