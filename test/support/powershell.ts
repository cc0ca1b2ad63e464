// Starts PowerShell 7 as an agent starts it for a hook.
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { onPath } from '../rig/cache';
import { fromConda } from '../rig/install';
import { Unavailable, WINE } from './platform';
import type { Ended } from './window';

export const QUIET_POWERSHELL = {
  POWERSHELL_TELEMETRY_OPTOUT: '1',
  POWERSHELL_UPDATECHECK: 'Off',
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
};

/** Goes before a command, to run it as a company's policy would. */
export const CONSTRAINED = `$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'; `;

/** The command line, but for the script at its end. */
export async function powerShell(): Promise<string[]> {
  if (WINE) throw new Unavailable('no PowerShell runs under Wine');
  const program =
    onPath('pwsh') ?? join(await fromConda('powershell-7', 'powershell=7', ', or put `pwsh` on the PATH'), 'bin/pwsh');
  return [program, '-NoProfile', '-NonInteractive', '-Command'];
}

/** Takes off the colours and the function's name that Write-Error adds. */
export function withPlainErrors(ended: Ended): Ended {
  return { ...ended, stderr: stripVTControlCharacters(ended.stderr).replace(/^Fail: /, '') };
}
