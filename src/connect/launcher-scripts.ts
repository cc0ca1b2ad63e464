// The launcher's text. It runs the first installation that is there, and turns every failure into a denial.
import { copilotDenial, GATED_EVENTS, PARENTS_VARIABLE, SHORTCUT_VARIABLE } from '../bridge/message';
import { quoteSh } from '../common/text';
import { ANY_MAC, aroundVersion, hookOf, spareRuntimes, type Installation, type Listed } from './installations';

/** PowerShell takes curly quotes for straight ones. */
const quotePowerShell = (text: string): string => `'${text.replace(/['‘’‚‛]/g, '$&$&')}'`;

const TITLE = "# Countersign's launcher. The extension and `countersign connect` write this file.";
const DAMAGED =
  'Countersign denied this call: its launcher is damaged. Ask the person to run "countersign connect" or to open the editor. Either repairs it.';
const NO_RUNTIME = 'the Node or the editor that runs its hook has moved or is gone';
const NO_PACKAGE = 'the package that holds its hook has moved or is gone';
const EMPTY = 'its hook, or the program that runs it, is an empty file';
const CRASHED = 'its hook failed';
/** Variables that could make the runtime load other code, or slow its start. */
const UNSET = ['NODE_OPTIONS', 'NODE_EXTRA_CA_CERTS', SHORTCUT_VARIABLE];
const UNSET_FOR_PERL = ['PERL5OPT', 'PERLIO', 'PERL_UNICODE'];
const PERL = '/usr/bin/perl';
/** A whole shortcut exits by itself. Run as the script, a damaged one could end in status 0: Perl skips null bytes. */
const SHORTCUT_OR_HOOK = quoteSh('do shift; exec @ARGV; exit 126');

/** The text of a denial, as the parts around its cause: for stderr, and for Copilot's stdout. */
function denialAround(launcher: string): { text: string[]; json: string[] } {
  const cause = '<cause>';
  const text = `Countersign denied this call: ${cause}. Tell the person. Running "countersign connect" or opening the editor repairs this; to disconnect instead, they can run "countersign disconnect" or delete ${launcher}`;
  return { text: text.split(cause), json: copilotDenial(text).split(cause) };
}

/** An extension that is gone was uninstalled, which denies nothing. */
const causeIfGone = ({ isPackage }: Listed): string => (isPackage ? NO_PACKAGE : '');

export function shScript(installations: readonly Listed[], launcher: string): string {
  const { text, json } = denialAround(launcher);
  const print = (parts: string[]): string => `printf '%s\\n' ${parts.map(quoteSh).join('"$1"')}`;
  const cutOff = `case $2 in ${GATED_EVENTS.join('|')}) echo ${quoteSh(DAMAGED)} >&2; exit 2 ;; esac; exit 0`;
  const locate = (path: string): string => `locate ${[path, ...(aroundVersion(path) ?? [])].map(quoteSh).join(' ')}`;
  const orSpare = (each: Listed): string[] =>
    spareRuntimes(each).map((path) => `; [ -x "$runtime" ] || runtime=${path}`);
  const start = (each: Listed): string => `  ${locate(each.runtime)}; runtime=$found${orSpare(each).join('')}
  ${locate(hookOf(each))}; hook=$found
  start ${quoteSh(each.machine)} ${quoteSh(causeIfGone(each))}`;
  // A script that is cut off would end in status 0. The trap denies instead: only a complete last block clears it.
  return `trap ${quoteSh(cutOff)} EXIT ${TITLE}
agent=$1
event=$2
problem=
fail() {
  case $event in ${GATED_EVENTS.join('|')}) ;; *) exit 0 ;; esac
  [ "$agent" = copilot ] && ${print(json)}
  ${print(text)} >&2
  exit 2
}
# The file, or else the latest that an update has put in its place.
locate() {
  found=$1
  [ -f "$found" ] || [ $# = 1 ] || for each in "$2"[0-9]*.*.*"$3"; do
    if [ ! -f "$found" ] || [ "$each" -nt "$found" ]; then found=$each; fi
  done
}
# Returns only if this installation cannot run.
start() {
  if [ ! -f "$hook" ] || [ ! -x "$runtime" ]; then
    # A home folder can be mounted on a machine that never had it.
    if [ "$(uname -s)" = Darwin ]; then machine=${ANY_MAC}; else machine=$(uname -n); fi && [ "$machine" != "$1" ] && return
    if [ -f "$hook" ]; then problem=${quoteSh(NO_RUNTIME)}; else problem=\${2:-$problem}; fi
  elif [ ! -s "$hook" ] || [ ! -s "$runtime" ]; then
    problem=${quoteSh(EMPTY)}
  else
    unset ${[...UNSET, ...UNSET_FOR_PERL].join(' ')}
    set -- "$runtime" "$hook" "$agent" "$event"
    shortcut=\${hook%hook.js}shortcut.pl
    if [ -x ${PERL} ] && [ -s ${PERL} ] && [ -s "$shortcut" ]; then set -- ${PERL} -f -e ${SHORTCUT_OR_HOOK} "$shortcut" "$@"; fi
    PERL_BADLANG=0 ELECTRON_RUN_AS_NODE=1 ${PARENTS_VARIABLE}="$$ $PPID" "$@"
    status=$?
    case $status in 0 | 2) exit $status ;; esac
    fail "${CRASHED} with status $status"
  fi
}
{
  trap - EXIT
${installations.map(start).join('\n')}
  [ -z "$problem" ] || fail "$problem"
}
`;
}

/**
 * For Windows PowerShell 5.1 too. It neither waits for a windowed program nor pipes bytes unchanged, so .NET does.
 * Constrained Language Mode refuses .NET. There a pipeline makes it wait, and the hook's reply is plain ASCII.
 */
export function powerShellScript(installations: readonly Listed[], launcher: string): string {
  const quote = quotePowerShell;
  const { text, json } = denialAround(launcher);
  const around = (parts: string[]): string => parts.map(quote).join(' + $cause + ');
  const locate = (path: string): string => `(Locate ${[path, ...(aroundVersion(path) ?? [])].map(quote).join(' ')})`;
  const start = (each: Listed): string =>
    `  $problems += @(Launch ${locate(each.runtime)} ${locate(hookOf(each))} ${quote(causeIfGone(each))})`;
  return `${TITLE}
param($agent, $name)
$ErrorActionPreference = 'Stop'
$constrained = $ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage'
function Fail($cause) {
  if (@(${GATED_EVENTS.map(quote).join(', ')}) -notcontains $name) { exit 0 }
  if ($agent -eq 'copilot') { Write-Host (${around(json)}) }
  $text = ${around(text)}
  if ($constrained) { Write-Error $text -ErrorAction Continue } else { [Console]::Error.WriteLine($text) }
  exit 2
}
function IsFile($path) { Test-Path -LiteralPath $path -PathType Leaf }
# The file, or else the latest that an update has put in its place.
function Locate($path, $before, $after) {
  if (IsFile $path) { return $path }
  if (-not $before) { return '' }
  [string](Get-ChildItem -LiteralPath (Split-Path ($before + '0')) -Force -ErrorAction SilentlyContinue |
    Where-Object { $_.FullName -match ('^' + [regex]::Escape($before) + '\\d+\\.\\d+\\.\\d') -and (IsFile ($_.FullName + $after)) } |
    ForEach-Object { $_.FullName + $after } | Sort-Object { (Get-Item -LiteralPath $_ -Force).LastWriteTimeUtc } | Select-Object -Last 1)
}
# Returns only if this installation cannot run, with any cause to deny.
function Launch($runtime, $hook, $causeIfGone) {
  if (-not $hook) { return $causeIfGone }
  if (-not $runtime) { return ${quote(NO_RUNTIME)} }
  if ((Get-Item -LiteralPath $hook -Force).Length -eq 0) { return ${quote(EMPTY)} }
  ${UNSET.map((name) => `$env:${name} = $null`).join('; ')}
  $env:ELECTRON_RUN_AS_NODE = '1'
  $env:${PARENTS_VARIABLE} = $PID
  if ($constrained) {
    $global:LASTEXITCODE = 1
    & $runtime $hook $agent $name | Write-Host
    $status = $global:LASTEXITCODE
  } else {
    $start = [Diagnostics.ProcessStartInfo]::new($runtime, ('"{0}" {1} {2}' -f $hook.Replace('"', '\\"'), $agent, $name))
    $start.UseShellExecute = $false
    # With one stream redirected, the other two are handed on as they are.
    $start.RedirectStandardError = $true
    $process = [Diagnostics.Process]::Start($start)
    $process.StandardError.BaseStream.CopyTo([Console]::OpenStandardError())
    $process.WaitForExit()
    $status = $process.ExitCode
  }
  if (@(0, 2) -contains $status) { exit $status }
  Fail "${CRASHED} with status $status"
}
try {
  $problems = @()
${installations.map(start).join('\n')}
  foreach ($problem in $problems) { if ($problem) { Fail $problem } }
  exit 0
} catch {
  Fail "${CRASHED} with $($_.CategoryInfo.Reason)"
}
`;
}

/** For an administrator. It runs one installation, and denies where that is gone. */
export function managedScript(installation: Installation): string {
  const hook = quoteSh(hookOf(installation));
  const denial = `Countersign denied this call: the organisation's hook is missing or failed. Tell the person to ask an administrator.`;
  return `# The launcher that agents' managed settings run. \`countersign connect --managed\` wrote it.
unset ${UNSET.join(' ')}
if [ -s ${hook} ]; then
  ${PARENTS_VARIABLE}="$$ $PPID" ${quoteSh(installation.runtime)} ${hook} "$1" "$2" managed
  status=$?
  case $status in 0 | 2) exit $status ;; esac
fi
case $2 in ${GATED_EVENTS.join('|')}) ;; *) exit 0 ;; esac
[ "$1" = copilot ] && echo ${quoteSh(copilotDenial(denial))}
echo ${quoteSh(denial)} >&2
exit 2
`;
}
