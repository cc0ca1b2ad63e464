import { either, type Flow, forget, inFolder, merge, mergeFlows } from '../state';
import { doubt } from '../part';
import { findCmdlet } from '../programs';
import { afterBranchSwitch, changeFolder, popFolder, withPushed } from '../state-changes';
import { WHY } from '../table/effects';
import { has } from '../table/flags';
import type { ProgramContext } from '../table/program';

/** What a command does to the shell itself: its folder, its variables or its git branch. */
export function afterCommand(context: ProgramContext, isProgram: boolean, isDotted: boolean): Flow {
  const { part, state, position } = context;
  const name = part.invocations[0]?.name ?? '';
  const switched = afterBranchSwitch(part, state, position.analysis);
  if (switched) return switched;
  if (!isProgram && /^(?:cd|pushd|popd)$/.test(name)) return changeLocation(name, context);
  if (name === 'invoke-expression') return either(forget(merge(state, inFolder(state, null)) ?? state));
  const isKnown = isProgram || findCmdlet(name)?.program.cmdlet !== undefined;
  const setsVariable = part.risks.some(({ why }) => why === WHY.SETS_VARIABLE);
  return either(isDotted || !isKnown || setsVariable ? forget(state) : state);
}

function changeLocation(name: string, { part, state, position: { analysis } }: ProgramContext): Flow {
  const [call] = part.invocations;
  const folders = part.files.filter(({ redirect }) => !redirect).map(({ path }) => path);
  // On a drive such as `Env:`, later paths are not files.
  const isPlain = part.readOnly && call !== undefined && !has(call, '-StackName');
  if (!isPlain) doubt(part, 'syntax', 'It may not change to a folder of this machine.');
  const isOne = folders.length === 1 && !/^[-+]$/.test(folders[0] ?? '') && part.risks.length === 0;
  if (name === 'popd') {
    const flow = popFolder(part, state, analysis);
    return isPlain ? flow : either(inFolder(state, null));
  }
  const before = name === 'pushd' ? withPushed(state, part.cwd) : state;
  // With no path, version 7 goes home and 5.1 stays.
  if (call?.operands.length === 0 && isPlain) {
    return name === 'pushd'
      ? either(before)
      : mergeFlows(changeFolder(part, analysis.machine.home, state, analysis), either(state));
  }
  const flow = changeFolder(part, isOne ? folders[0] : undefined, before, analysis);
  return { ok: flow.ok, failed: isPlain ? flow.failed && state : state };
}
