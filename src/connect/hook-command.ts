// The command line in an agent's hook entry. `~` needs no quoting, and is right on every machine that shares the entry.
import { release } from 'node:os';
import type { AgentId } from '../agents/constants';
import type { EntryForm } from '../agents/descriptor';
import { GATED_EVENTS } from '../bridge/message';
import type { ScriptType } from './launcher';

/** Our hook entries are recognized by this text. */
export const LAUNCHER_MARK = '~/.countersign/hook.';
const [SH, PS1] = [`${LAUNCHER_MARK}sh`, `${LAUNCHER_MARK}ps1`];
const PS1_TEXT = `(Get-Content -Raw -Encoding UTF8 -LiteralPath ${PS1})`;
/** It has no double quote or `$`, since sh reads it inside double quotes. */
const PS1_DENIAL =
  "Write-Error 'Countersign denied this call: its launcher is damaged. Ask the person to run countersign connect.'; exit 2";

const onWindows = process.platform === 'win32';

/** WSL and the containers on a Windows machine run Microsoft's kernel, and may share a settings file with Windows. */
export const OWN_FORM: EntryForm = onWindows || /microsoft/i.test(release()) ? 'portable' : 'plain';

/** The forms that run the launcher on this machine. */
export const WORKING_FORMS: readonly EntryForm[] = onWindows ? ['portable', 'first'] : ['portable', 'plain', 'first'];

/**
 * For one shell. `exec` leaves no shell in between to hide that the agent has stopped. PowerShell is given the launcher
 * as text, which no execution policy refuses, in a way that Constrained Language Mode allows.
 */
export function hookCommand(type: ScriptType, agent: AgentId, event: string): string {
  if (type === 'sh') return `test ! -f ${SH} || exec /bin/sh ${SH} ${agent} ${event}`;
  const run = `Invoke-Expression ('& {' + ${PS1_TEXT} + '} ${agent} ${event}')`;
  // A whole launcher always exits. One that is cut off returns, or does not parse.
  const otherwise = GATED_EVENTS.includes(event) ? PS1_DENIAL : 'exit 0';
  return `if (Test-Path -LiteralPath ${PS1}) { try { ${run} } catch {}; ${otherwise} }`;
}

/**
 * For sh and PowerShell alike. They end the first string at different quotes, and each then takes the other's half for
 * a comment. Git Bash, which sets OS, starts PowerShell.
 */
function portableCommand(agent: AgentId, event: string): string {
  const powerShell = hookCommand('ps1', agent, event);
  const fromGitBash = `test "$OS" != Windows_NT || exec powershell.exe -NoProfile -NonInteractive -Command "${powerShell}"`;
  return `echo "\\" >$null <# " >/dev/null; ${fromGitBash}; ${hookCommand('sh', agent, event)}; exit 0 #>; ${powerShell}`;
}

/** Without a script type, for whichever shell the agent uses. */
export function commandInForm(form: EntryForm, agent: AgentId, event: string, type?: ScriptType): string {
  if (form === 'first' && (type === 'ps1' || (type === undefined && onWindows)))
    return `if (Test-Path -LiteralPath ${PS1}) { & ([scriptblock]::Create(${PS1_TEXT})) ${agent} ${event} }`;
  if (form === 'portable' && type === undefined) return portableCommand(agent, event);
  return hookCommand(type ?? 'sh', agent, event);
}
