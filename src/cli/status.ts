import { isAbsolute } from 'node:path';
import { containsPath, relativePath } from '../common/paths';
import { count } from '../common/text';
import { BUILT_IN, BUILT_IN_NAME, thisMachine } from '../connect/agents';
import { shortPath } from '../connect/health';
import { isEnforced } from '../connect/managed';
import { NONE_CONNECTED } from '../connect/wording';
import { parseOptions } from './options';
import { escapedJson, print } from './output';
import { statusReport, type SourceReport, type StatusReport } from './status/report';
import { say } from './text';

export const usage = `countersign status [--json]

Says whether each agent is gated, and for this folder which policy is in force,
whether the sandbox works and who shows the cards. It changes nothing.

  --json  print the same as one JSON object

Exit status: 0 if at least one agent is connected and none of those is broken,
1 if not or if the organisation's policy is broken, 2 for wrong usage.`;

const INDENT = '  ';
const NAME_COLUMN = 13;

const short = (path: string): string => shortPath(path, thisMachine());

const noneConnected = (agents: StatusReport['agents']): boolean =>
  agents.every(({ status }) => status !== 'connected' && status !== 'broken');

function showAgents({ agents, hook }: StatusReport): void {
  say('Agents', '', 'bold');
  for (const { id, name, status, reason = '' } of agents) {
    const lead = INDENT + name.padEnd(NAME_COLUMN);
    const shared = ` ${BUILT_IN_NAME} runs the same hook, but only the editor can tell if it is gated.`;
    if (status === 'connected')
      say(`Gated.${reason ? ` ${reason}` : ''}${id === BUILT_IN && !isEnforced(id) ? shared : ''}`, lead, 'green');
    else if (status === 'broken') say(`Not gated. ${reason}`, lead, 'red');
    else if (status === 'disconnected') say(`Not gated. Run "countersign connect ${id}".`, lead, 'yellow');
    else say('Not installed.', lead);
  }
  if (noneConnected(agents)) say(NONE_CONNECTED, INDENT, 'red');
  else if (hook) say(`The hook is release ${hook.release || 'unknown'}, in ${short(hook.folder)}`, INDENT);
}

function nameOf(source: string, folder: string | null): string {
  if (!isAbsolute(source)) return source;
  return folder !== null && containsPath(folder, source) ? relativePath(folder, source) : short(source);
}

function showSource(
  { source, layer, settings, mistakes, waiting, declined }: SourceReport,
  folder: string | null,
): void {
  say(`${nameOf(source, folder)} (${layer}): ${count(settings.length, 'setting')} in force`, `${INDENT}- `);
  const inner = INDENT.repeat(2);
  for (const { line, message } of mistakes) say(`Line ${line}: ${message}`, `${inner}! `, 'red');
  if (waiting.length > 0) say('Waiting for "countersign accept":', inner, 'yellow');
  for (const text of waiting) say(text, `${inner}- `);
  if (declined.length > 0) say(`You declined ${count(declined.length, 'change')}.`, inner);
}

function showPolicy({ policy: { folder, mode, sources } }: StatusReport): void {
  say(`Policy ${folder === null ? 'outside a project' : `for ${short(folder)}`}`, '', 'bold');
  const origin = sources.length > 0 ? 'Settings come from:' : 'Only the defaults apply. Run "countersign init".';
  say(`The mode is "${mode}". ${origin}`, INDENT);
  for (const source of sources) showSource(source, folder);
}

function showSandbox({ sandbox: { enabled, confines, problem }, cards }: StatusReport): void {
  say('Sandbox', '', 'bold');
  const setting = enabled ? 'On' : 'Off (countersign.sandbox)';
  if (problem !== undefined) say(`${setting}. It does not work here: ${problem}`, INDENT, enabled ? 'red' : undefined);
  else say(`${setting}. It works on this machine.`, INDENT, confines ? 'green' : undefined);
  if (cards.shownBy === 'nobody' && cards.withoutWindow === 'limits')
    say('Nothing is confined while no window is open.', INDENT, enabled ? 'yellow' : undefined);
}

const WITHOUT_WINDOW = {
  limits:
    'only the limits apply, and the agent\'s own permissions decide the rest. Nothing is logged, and there is no Undo. A session whose window has closed is denied every call. For the whole policy, run "countersign connect --without-window policy".',
  policy: "the whole policy applies, and what would get a card goes to the agent's own prompt.",
  tooOld:
    'only the limits apply: countersign.withoutWindow is "policy", but the hook is too old for that. Run "countersign connect".',
};

function showCards({ agents, cards }: StatusReport): void {
  const { shownBy, pid, skipsEditor, withoutWindow, hookTooOld } = cards;
  say('Cards', '', 'bold');
  if (shownBy === 'editor') say('An editor window shows them.', INDENT, 'green');
  else if (shownBy === 'watch') say(`"countersign watch" shows them, in process ${pid ?? '?'}.`, INDENT, 'green');
  else if (skipsEditor) {
    const why = 'An editor has this folder, but you chose "Apply only the limits" for a CLI that starts outside it.';
    say(`Nobody shows them. ${why} Run "countersign watch".`, INDENT, 'yellow');
  } else say('Nobody shows them. Run "countersign watch", or open this folder in the editor.', INDENT, 'yellow');
  // With no hook installed, not even the limits apply.
  if (noneConnected(agents)) return;
  const then = WITHOUT_WINDOW[hookTooOld ? 'tooOld' : withoutWindow];
  say(`${shownBy === 'nobody' ? 'Until then' : 'With no window'}, ${then}`, INDENT, hookTooOld ? 'red' : undefined);
}

function showProblems({ problems }: StatusReport): void {
  say('Problems', '', 'bold');
  for (const problem of problems) say(problem, INDENT, 'red');
}

export async function run(args: string[]): Promise<number> {
  const { values } = parseOptions({ args, options: { json: { type: 'boolean' } } });
  const report = await statusReport();
  if (values.json) print(escapedJson(report));
  else {
    const sections = [showAgents, showPolicy, showSandbox, showCards];
    for (const show of report.problems.length > 0 ? [...sections, showProblems] : sections) {
      if (show !== showAgents) print('');
      show(report);
    }
  }
  return report.ok ? 0 : 1;
}
