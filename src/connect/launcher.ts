// Agents' settings name the launcher, whose path never changes. The launcher names the editor's runtime and this
// version of the extension, which do change, and turns every failure of theirs into a denial.
import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { AgentId } from '../agents/constants';
import { parseFields, readText } from '../bridge/json';
import { copilotDenial, GATED_EVENTS, PARENTS_VARIABLE } from '../bridge/message';
import { stateFolder } from '../common/state';
import { quoteSh } from '../common/text';
import { withFile, writePrivateFile } from '../common/writing';

export type ScriptType = 'sh' | 'ps1';

export interface Installation {
  /** Node, or the editor's own binary. */
  readonly runtime: string;
  /** The folder that holds dist/hook.js. */
  readonly extension: string;
}

export const NATIVE_SCRIPT: ScriptType = process.platform === 'win32' ? 'ps1' : 'sh';

/** Our hook entries are recognized by this text. */
export const LAUNCHER_MARK = '~/.countersign/hook.';

export function launcherFile(home: string, type: ScriptType = NATIVE_SCRIPT): string {
  return join(stateFolder(home), `hook.${type}`);
}

/**
 * What an agent runs. `~` needs no quoting, and is right on every machine that shares the agent's settings. `exec`
 * leaves no shell in between to hide that the agent has stopped.
 */
export function hookCommand(type: ScriptType, agent: AgentId, event: string): string {
  const file = LAUNCHER_MARK + type;
  return type === 'sh'
    ? `test ! -f ${file} || exec /bin/sh ${file} ${agent} ${event}`
    : `if (Test-Path -LiteralPath ${file}) { & ([scriptblock]::Create((Get-Content -Raw -Encoding UTF8 -LiteralPath ${file}))) ${agent} ${event} }`;
}

/** PowerShell takes curly quotes for straight ones. */
const quotePowerShell = (text: string): string => `'${text.replace(/['‘’‚‛]/g, '$&$&')}'`;

const TITLE = "# Countersign's launcher. The extension writes this file each time it starts.";
const DAMAGED =
  'Countersign denied this call: its launcher is damaged. Ask the person to open the editor, which repairs it.';
const MISSING = 'the editor that runs its hook has moved or is gone';
const EMPTY = 'its hook, or the editor that runs it, is an empty file';
const CRASHED = 'its hook failed';
/** Variables that could make the runtime load other code, or slow its start. */
const UNSET = ['NODE_OPTIONS', 'NODE_EXTRA_CA_CERTS'];

/** The text of a denial, as the parts around its cause: for stderr, and for Copilot's stdout. */
function denialAround(launcher: string): { text: string[]; json: string[] } {
  const cause = '<cause>';
  const text = `Countersign denied this call: ${cause}. Tell the person. Opening the editor repairs this; to disconnect without it, they can run "countersign disconnect" or delete ${launcher}`;
  return { text: text.split(cause), json: copilotDenial(text).split(cause) };
}

/** An update puts the extension beside the old one, in a folder whose name differs only in the version. */
const withoutVersion = (extension: string): string => basename(extension).replace(/(?<=-)\d+\.\d+\.\d+.*$/, '');

function shScript({ runtime, extension }: Installation, launcher: string): string {
  const { text, json } = denialAround(launcher);
  const print = (parts: string[]): string => `printf '%s\\n' ${parts.map(quoteSh).join('"$1"')}`;
  const cutOff = `case $2 in ${GATED_EVENTS.join('|')}) echo "${DAMAGED}" >&2; exit 2 ;; esac; exit 0`;
  // A script that is cut off would end in status 0. The trap denies instead: only a complete last block clears it.
  return `trap ${quoteSh(cutOff)} EXIT ${TITLE}
runtime=${quoteSh(runtime)}
hook=${quoteSh(join(extension, 'dist', 'hook.js'))}
agent=$1
event=$2
fail() {
  case $event in ${GATED_EVENTS.join('|')}) ;; *) exit 0 ;; esac
  [ "$agent" = copilot ] && ${print(json)}
  ${print(text)} >&2
  exit 2
}
{
  trap - EXIT
  if [ ! -f "$hook" ]; then
    # The extension was updated, or else uninstalled.
    for hook in ${quoteSh(join(dirname(extension), withoutVersion(extension)))}*/dist/hook.js; do :; done
    [ -f "$hook" ] || exit 0
  fi
  if [ ! -x "$runtime" ]; then
    # A home folder can be mounted on a machine that never had the editor.
    machine=$(uname -n) && [ "$machine" != ${quoteSh(hostname())} ] && exit 0
    fail ${quoteSh(MISSING)}
  fi
  [ -s "$hook" ] && [ -s "$runtime" ] || fail ${quoteSh(EMPTY)}
  unset ${UNSET.join(' ')}
  ELECTRON_RUN_AS_NODE=1 ${PARENTS_VARIABLE}="$$ $PPID" "$runtime" "$hook" "$@"
  status=$?
  case $status in 0 | 2) exit $status ;; esac
  fail "${CRASHED} with status $status"
}
`;
}

/** For Windows PowerShell 5.1 too. It neither waits for a windowed program nor pipes bytes unchanged, so .NET does. */
function powerShellScript({ runtime, extension }: Installation, launcher: string): string {
  const quote = quotePowerShell;
  const { text, json } = denialAround(launcher);
  const around = (parts: string[]): string => parts.map(quote).join(' + $cause + ');
  return `${TITLE}
param($agent, $name)
$ErrorActionPreference = 'Stop'
$runtime = ${quote(runtime)}
$hook = ${quote(join(extension, 'dist', 'hook.js'))}
function Fail($cause) {
  if (@(${GATED_EVENTS.map(quote).join(', ')}) -notcontains $name) { exit 0 }
  if ($agent -eq 'copilot') { [Console]::Out.WriteLine(${around(json)}) }
  [Console]::Error.WriteLine(${around(text)})
  exit 2
}
try {
  if (-not [IO.File]::Exists($hook)) {
    # The extension was updated, or else uninstalled.
    $hook = Get-ChildItem -LiteralPath ${quote(dirname(extension))} -Filter ${quote(`${withoutVersion(extension)}*`)} -ErrorAction SilentlyContinue |
      ForEach-Object { [IO.Path]::Combine($_.FullName, 'dist', 'hook.js') } |
      Where-Object { [IO.File]::Exists($_) } | Select-Object -Last 1
    if (-not $hook) { exit 0 }
  }
  if (-not [IO.File]::Exists($runtime)) { Fail ${quote(MISSING)} }
  if ([IO.FileInfo]::new($hook).Length -eq 0) { Fail ${quote(EMPTY)} }
  ${UNSET.map((name) => `$env:${name} = $null`).join('; ')}
  $env:ELECTRON_RUN_AS_NODE = '1'
  $env:${PARENTS_VARIABLE} = $PID
  $start = [Diagnostics.ProcessStartInfo]::new($runtime, ('"{0}" {1} {2}' -f $hook.Replace('"', '\\"'), $agent, $name))
  $start.UseShellExecute = $false
  # With one stream redirected, the other two are handed on as they are.
  $start.RedirectStandardError = $true
  $process = [Diagnostics.Process]::Start($start)
  $process.StandardError.BaseStream.CopyTo([Console]::OpenStandardError())
  $process.WaitForExit()
  if (@(0, 2) -contains $process.ExitCode) { exit $process.ExitCode }
  Fail "${CRASHED} with status $($process.ExitCode)"
} catch {
  Fail "${CRASHED} with $($_.Exception.GetType().Name)"
}
`;
}

const sumOf = (script: string): string => createHash('sha256').update(script).digest('hex');

/** The second line says what the script runs, for a reader that is not a shell, and has the checksum of the others. */
function withHeader(script: string, { runtime, extension }: Installation): string {
  const header = JSON.stringify({ version: 1, runtime, extension, sha256: sumOf(script) });
  return script.replace('\n', () => `\n# ${header}\n`);
}

export function writeLauncher(home: string, installation: Installation, type: ScriptType = NATIVE_SCRIPT): void {
  const file = launcherFile(home, type);
  const script = withHeader((type === 'sh' ? shScript : powerShellScript)(installation, file), installation);
  if (readText(file) !== script) writePrivateFile(file, script);
}

/** The launchers of release 0.1.0 have no checksum, and end like this. */
const ENDING_OF_0_1_0 = /(\nfail "its hook failed with status \$status"|\.Name\)"\n\})\n$/;

/** What is wrong with the launcher, as the end of a sentence. One that another editor wrote is as good as our own. */
export function launcherFault(home: string, type: ScriptType = NATIVE_SCRIPT): string | undefined {
  const file = launcherFile(home, type);
  const text = readText(file);
  if (text === undefined) return existsSync(file) ? 'cannot be read' : 'is missing';
  if (text === '') return 'is empty';
  const [first, header = '', ...rest] = text.split('\n');
  const { runtime, extension, sha256 } = parseFields(header.slice(1)) ?? {};
  const whole = sha256 === undefined ? ENDING_OF_0_1_0.test(text) : sha256 === sumOf([first, ...rest].join('\n'));
  if (!whole || typeof runtime !== 'string' || typeof extension !== 'string') return 'is damaged';
  const runs = existsSync(runtime) && existsSync(join(extension, 'dist', 'hook.js'));
  return runs ? undefined : 'names an editor or an extension that is gone';
}

export const launcherWorks = (home: string): boolean => launcherFault(home) === undefined;

/** Agents that are running have read their hooks already. Without the launcher those do nothing. */
export function removeLauncher(home: string): void {
  const file = launcherFile(home);
  withFile(file, 'removed', () => rmSync(file, { force: true }));
}
