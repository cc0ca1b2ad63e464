// VS Code's `chat.tools.terminal.autoApprove`, for where there is no editor to ask.
import { join } from 'node:path';
import { getNodeValue } from 'jsonc-parser';
import { memberOf, readJson } from '../../../jsonc/read';
import { SETTINGS_FILE } from '../../files/sources';
import type { SetupInput } from '../proposal';

export const AUTO_APPROVE = 'chat.tools.terminal.autoApprove';

/** Defaults of VS Code about flags that are risky here, and so ask whatever allows the program. */
export const RISKY_HERE = [
  String.raw`/^git(\s+(-(?-i:C)\s+\S+|--no-pager))*\s+log\b.*\s--output(=|\s|$)/`,
  String.raw`/^git(\s+(-(?-i:C)\s+\S+|--no-pager))*\s+show\b.*\s--output(=|\s|$)/`,
  String.raw`/^git(\s+(-(?-i:C)\s+\S+|--no-pager))*\s+grep\b.*\s(?-i:-[aIivwhHEGPFnlLqzco]*[^\w\s]*O\S*)(\s|$)/`,
  String.raw`/^git(\s+(-(?-i:C)\s+\S+|--no-pager))*\s+grep\b.*\s(?-i:--[^\w\s]*o[^\w\s]*p\S*)(\s|$)/`,
  String.raw`/^find\b.*\s-(delete|exec|execdir|fprint|fprintf|fls|ok|okdir)\b/`,
  String.raw`/^rg\b.*\s(--pre|--hostname-bin)\b/`,
  String.raw`/^tree\b.*\s-o\b/`,
];

/** What else VS Code 1.139 asks about by default. Of its expressions for `sed`, one is enough to keep `sed` out. */
const ALWAYS_ASKED = [
  String.raw`/^git(\s+(-(?-i:C)\s+\S+|--no-pager))*\s+branch\b.*\s-(d|D|m|M|-delete|-force)\b/`,
  String.raw`/^npm\s+ci\s+\S/`,
  String.raw`/^yarn\s+install\s+--frozen-lockfile\s+\S/`,
  String.raw`/^pnpm\s+install\s+--frozen-lockfile\s+\S/`,
  String.raw`/^column\b.*\s-c\s+[0-9]{4,}/`,
  String.raw`/^date\b.*\s(-s|--set)\b/`,
  String.raw`/^sort\b.*\s-(o|S)\b/`,
  String.raw`/^sort\b.*\s(?:\$?['"]|\\)*-(?:\$?['"]|\\)*-(?:\$?['"]|\\)*c(?:\$?['"]|\\)*o/`,
  String.raw`/^sed\b(?:\s+(?:(?:-l|--line-length)\s+\S+|--line-length=\S+|-\S+))*\s+(['"])\s*(?:(?:\d+|\$|\/(?:\\.|[^\/])*\/)(?:\s*,\s*(?:\d+|\$|\/(?:\\.|[^\/])*\/))?)?\s*!?\s*[erRwW](?:\s|\1)/`,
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
