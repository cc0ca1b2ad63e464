// Which parts of a command cannot work in the sandbox. One that this misses only fails there, and can then ask.
import { asksForHelp, type Invocation, isWrite, type Part } from '../../shell/part';
import { traitsOf } from '../../shell/programs';
import { configuresRepository } from '../../shell/programs/git/outside';
import { meets } from '../../shell/table/program';
import { protectionOf } from '../paths/protected';
import type { PathResolver } from '../paths/resolver';
import { gitWritesOf } from './needs';
import { isTemporary, isWritable, realFolder, targetOf } from './places';
import { signs } from './signing';

/** `$!`, `$$`, a job, or the command's own group. */
const OWN_PROCESS = /^-?(?:\$[!$]|\$\{[!$]\}|%\S*|0|\$\(jobs -r?p\))$/;

/** Whether a `kill` or `ps` names only processes that the same command starts. Those are all that it can see inside. */
function namesOwnProcesses(part: Part, { name, words }: Invocation, parts: readonly Part[]): boolean {
  if ((name !== 'kill' && name !== 'ps') || part.invocations.length > 1) return false;
  const isOwn = (word: string): boolean => {
    const variable = /^-?\$\{?(\w+)\}?$/.exec(word)?.[1];
    if (variable === undefined) return OWN_PROCESS.test(word);
    const values = parts.flatMap(({ written }) => written.filter((each) => each?.startsWith(`${variable}=`)));
    return values.length > 0 && values.every((each) => OWN_PROCESS.test(each?.slice(variable.length + 1) ?? ''));
  };
  const written = part.written.slice(1 - words.length).filter((word) => word !== undefined);
  const named = written.filter((word, at) => !/^-[\w-]+$/.test(word) && !/^-[sno]$/.test(written[at - 1] ?? ''));
  // Each word is compared with every part.
  return named.length > 0 && named.length * parts.length <= 10_000 && named.every(isOwn);
}

function programNeeds(call: Invocation): boolean {
  const { outside } = traitsOf(call.name);
  // A script of the project's may have the name of such a program.
  if (!outside || asksForHelp(call) || /^[^/].*\//.test(call.words[0] ?? '')) return false;
  return typeof outside === 'function' ? outside(call) : meets(outside, call.operands);
}

function writeNeeds({ files }: Part, resolver: PathResolver): string | undefined {
  for (const file of files.filter(isWrite)) {
    const target = targetOf(file, resolver);
    if (target && (!isWritable(target, resolver) || (target.owner && protectionOf(target, resolver))))
      return `writes ${resolver.show(target.path)}, which is read-only inside`;
  }
  return undefined;
}

function gitNeeds(part: Part, resolver: PathResolver): string | undefined {
  for (const call of gitWritesOf(part)) {
    const folder = realFolder(part.folders.at(-1) ?? call.cwd, resolver);
    // These two name the folder that they write.
    const makesRepository = /^(?:clone|init)$/.test(call.operands[0] ?? '');
    if (folder && !makesRepository && !isWritable(folder, resolver))
      return `changes the repository in ${resolver.show(folder.path)}, which is read-only inside`;
    if (configuresRepository(call) && !(folder && isTemporary(folder, resolver)))
      return "changes git's configuration, which is read-only inside";
    if (signs(call, folder?.path ?? null, resolver)) return 'signs with your key, which is out of reach inside';
  }
  return undefined;
}

/** Why the part needs the outside, as the rest of a sentence that starts with it. `parts` is the whole command. */
export function whyOutside(part: Part, parts: readonly Part[], resolver: PathResolver): string | undefined {
  if (part.invocations.some((call) => programNeeds(call) && !namesOwnProcesses(part, call, parts)))
    return 'cannot work inside';
  return writeNeeds(part, resolver) ?? gitNeeds(part, resolver);
}
