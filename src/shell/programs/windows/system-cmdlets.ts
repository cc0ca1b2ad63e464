// PowerShell's cmdlets for processes, the network and the system.
import { computedArgument, mention, risk, runScript, WHY } from '../../table/effects';
import { type Arguments, valuesOf } from '../../table/flags';
import type { Cmdlet } from '../../table/parameters';
import type { Program, ProgramContext, Table } from '../../table/program';
import { online, runsNothing } from '../../table/rows';
import { splitCommandLine } from '../../windows/command-line';
import { isComputed } from '../../word';
import { cmdlet } from './cmdlet';
import { usePath } from './paths';

const shows = (positional: string, output: Cmdlet['output'], row: Program): Program =>
  cmdlet({ positional, output }, { readOnly: true, ...row });

const dangerous = (dangers: Program['dangers']): Program => ({ ...runsNothing, dangers });

/** In lower case, with their aliases. */
export const SYSTEM_CMDLETS: Table = {
  'get-location|gl|pwd': cmdlet(
    { positional: '', output: 'data', gives: ({ cwd }) => cwd ?? undefined },
    { readOnly: true },
  ),
  'get-date': shows('-Date', 'data', { flags: '-AsUTC', values: '-Date -Format -UFormat' }),
  'get-command|gcm': shows('-Name', 'revealing', {
    flags: '-All -Syntax',
    values: '-Name -CommandType|-Type -Module|-PSSnapin',
    inspect: ({ operands }, context) => {
      for (const path of operands) if (/[/\\]/.test(path) || isComputed(path)) usePath(context, path, 'name');
    },
  }),
  'get-process|gps|ps': shows('-Name', 'revealing', { values: '-Name|-ProcessName -Id|-PID' }),
  'start-sleep|sleep': shows('-Seconds', 'text', { values: '-Seconds -Milliseconds|-ms' }),
  'clear-host|cls|clear': { readOnly: ({ words }) => words.length === 0 },
  'invoke-webrequest|iwr invoke-restmethod|irm': cmdlet(
    { positional: '-Uri', input: 'values', output: 'data' },
    {
      network: true,
      flags: '-UseBasicParsing',
      values: '-Uri -OutFile -InFile -Method -Body -Headers -ContentType',
      inspect(args, context) {
        for (const path of valuesOf(args, '-OutFile')) usePath(context, path, 'overwrite');
        for (const path of valuesOf(args, '-InFile')) usePath(context, path, 'read');
        mention(context, args.operands);
      },
    },
  ),
  'test-connection test-netconnection resolve-dnsname install-module enter-pssession send-mailmessage': online,
  'start-bitstransfer': online,
  'invoke-expression|iex': cmdlet(
    { positional: '-Command', input: 'values' },
    { values: '-Command', inspect: invokeExpression, runsAnything: true },
  ),
  'start-process|saps|start': cmdlet(
    { positional: '-FilePath -ArgumentList' },
    {
      flags: '-Wait -NoNewWindow|-nnw -PassThru -WhatIf|-wi',
      values: '-FilePath|-PSPath|-Path -ArgumentList|-Args -WindowStyle -Verb',
      chdir: '-WorkingDirectory',
      reads: '-RedirectStandardInput|-RSI',
      writes: '-RedirectStandardOutput|-RSO -RedirectStandardError|-RSE',
      inspect: startProcess,
      runsAnything: true,
    },
  ),
  'invoke-command|icm start-job|sajb new-object add-type invoke-item|ii': { runsAnything: true },
  'set-alias|sal new-alias|nal': { runsAnything: true },
  'set-variable|sv|set new-variable|nv': {
    inspect: (_, context) => risk(context, 'Set-Variable', WHY.SETS_VARIABLE),
  },
  'format-volume': dangerous({ mkfs: true }),
  'clear-disk remove-partition': dangerous({ 'disk-overwrite': true }),
  'stop-computer restart-computer': dangerous({ shutdown: true }),
  'disable-netadapter': dangerous({ 'interface-down': true }),
  'set-netfirewallprofile': dangerous({ 'firewall-flush': / -enabled[ :]\$?(?:false|0) / }),
  'set-localuser': dangerous({ passwd: / -password[ :]/ }),
  'clear-history clhy': dangerous({ 'history-clear': true }),
  'set-item': { secrets: { flags: '-Value -value' } },
  'convertto-securestring': { secrets: { operands: 0 } },
};

function invokeExpression({ operands }: Arguments, context: ProgramContext): void {
  const script = operands.length > 0 ? operands.join(' ') : context.position.stdin;
  if (script === undefined || isComputed(script)) computedArgument(context, 'Invoke-Expression');
  if (script !== undefined) runScript(context, script, 'powershell');
}

/** It joins its list of arguments with spaces, and quotes none of them. */
function startProcess(args: Arguments, context: ProgramContext, commands: (readonly string[])[]): void {
  const words = splitCommandLine(valuesOf(args, '-ArgumentList').join(' '));
  if (args.operands.length === 0) computedArgument(context, 'Start-Process');
  // There is more than one operand only where the arguments are not understood.
  args.operands.forEach((file, at) => commands.push([file, ...words, ...args.operands.slice(at + 1, at + 9)]));
}
