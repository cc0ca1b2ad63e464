import { CONFIGURES_GIT, type FileUse, isWrite, type Part, removesTree } from '../../shell/part';
import { isComputed, isStream, knownStart, shown, SOMEWHERE, UNKNOWN } from '../../shell/word';
import { denialOfAny } from '../paths/denied';
import { planLimit } from '../mode';
import { type PathAccess, allowsOnlySomePaths, pathLimits, readOnlyBelow, unresolvedLimits } from '../paths/limits';
import { shorten, reasonFor } from '../reason';
import type { PathForm, PathResolver } from '../paths/resolver';
import { toolPermissionReason } from '../tool-permissions';
import type { Reason } from '../verdict';

/** A longer path is not resolved. Linux and macOS open none. */
export const MAX_PATH = 4096;

/** The forms of a path that a part uses. Empty when it cannot be resolved. */
export function formsOf({ path, cwd }: FileUse, resolver: PathResolver): readonly PathForm[] {
  if (isComputed(path) || path.length > MAX_PATH) return [];
  return resolver.writtenAndReal(path.includes(SOMEWHERE) ? shown(path) : path, cwd);
}

function accessOf({ how, recursive }: FileUse): PathAccess {
  if (how === 'name' || how === 'read') return how;
  return how === 'remove' ? how : recursive ? 'fill' : 'write';
}

/** Adds the path limits on a part's files, its folders and its other arguments. */
export function addPathLimits(reasons: Reason[], part: Part, resolver: PathResolver): void {
  for (const file of part.files) {
    if (file.how !== 'name' || resolver.agentName !== undefined) reasons.push(...fileLimits(file, resolver));
  }
  // Not judged as a write of .git/config, which would be denied.
  if (part.risks.some(({ id }) => id === CONFIGURES_GIT)) {
    reasons.push(reasonFor('protected-path', "Git's configuration is protected: it can make git run a program."));
  }
  for (const { words, cwd } of part.mentions) {
    for (const word of words) {
      for (const path of pathsIn(word)) {
        const reason = mentionLimit(path, cwd, resolver);
        if (reason) reasons.push(reason);
      }
    }
  }
  if (resolver.agentName !== undefined) {
    for (const folder of [part.cwd, ...part.folders]) {
      const forms = folder === null ? [] : resolver.writtenAndReal(folder, null);
      if (forms.length > 0) reasons.push(...pathLimits(forms, 'name', resolver));
      else reasons.push(reasonFor('unresolved-path', "Its folder is unknown, so it may be outside the agent's."));
    }
  }
}

function fileLimits(file: FileUse, resolver: PathResolver): Reason[] {
  const forms = formsOf(file, resolver);
  const [written] = forms;
  if (!written) return unresolved(file, resolver);
  const reasons = pathLimits(forms, accessOf(file), resolver);
  if (removesTree(file) && file.path.includes(SOMEWHERE) && !forms.every((form) => resolver.isInside(form))) {
    reasons.push(reasonFor('unresolved-path', 'It removes whatever folders it finds outside the workspace.'));
  }
  if (isWrite(file) && file.path.includes(SOMEWHERE)) {
    const folders = resolver.writtenAndReal(knownStart(file.path), file.cwd);
    reasons.push(...folders.flatMap((folder) => readOnlyBelow(folder, resolver) ?? []));
  }
  for (const form of isWrite(file) ? forms : []) {
    const policy = resolver.policyOf(form);
    const asEdit = file.redirect ? toolPermissionReason(policy, 'write', undefined) : undefined;
    const plan = policy === resolver.policy ? undefined : planLimit(policy, resolver.context);
    for (const reason of [asEdit, plan]) if (reason?.limit) reasons.push(reason);
  }
  if (file.linkTo !== undefined && !isComputed(file.linkTo)) resolver.assumeLink(written.path, file.linkTo);
  return reasons;
}

function unresolved(file: FileUse, resolver: PathResolver): Reason[] {
  const access = isWrite(file) ? 'write' : accessOf(file);
  const name = shorten(shown(file.path));
  if (file.path.length > MAX_PATH)
    return [reasonFor('bad-path', `"${name}" is longer than a path can be.`, { decision: 'ask' })];
  // Judges the known start of the path, if there is one.
  const forms = file.path.startsWith(UNKNOWN) ? [] : resolver.writtenAndReal(shown(file.path), file.cwd);
  const reasons =
    forms.length > 0
      ? pathLimits(forms, access, resolver)
      : unresolvedLimits(shown(file.path), file.cwd, access, resolver);
  if (removesTree(file)) {
    reasons.push(reasonFor('unresolved-path', 'It removes a folder that is not known until it runs.'));
  } else if (allowsOnlySomePaths(access, resolver)) {
    reasons.push(reasonFor('unresolved-path', 'It uses a path that is not known, and only some paths are allowed.'));
  }
  return reasons;
}

/** The word, what follows its `=` or `@`, the value in `-fFILE`, and the host's side of a volume. */
function pathsIn(word: string): string[] {
  if (word.length > 1024 || word.includes('\n')) return [];
  if (!/[=@:]|^-[a-z][./~]/i.test(word)) return word.startsWith('-') ? [] : [word];
  const value = word.slice(word.indexOf('=') + 1);
  const paths = [word, value, word.slice(word.lastIndexOf('=') + 1).replace(/^[@<]/, '')];
  if (value.includes(':')) paths.push(value.slice(0, value.indexOf(':')));
  // The first colon may be a drive's.
  paths.push(/^([a-z]:[\\/][^:]*):/i.exec(value)?.[1] ?? '');
  if (word.startsWith('file://')) paths.push(word.slice(7));
  if (/^-[a-z][./~]/i.test(word)) paths.push(word.slice(2));
  return paths.filter((path, at) => path !== '' && !path.startsWith('-') && paths.indexOf(path) === at);
}

/** An argument of a program that the table does not know may be a file that it opens. */
function mentionLimit(path: string, cwd: string | null, resolver: PathResolver): Reason | undefined {
  if (!isComputed(path) && resolver.isMissing(path, cwd)) return undefined;
  const forms = isComputed(path) ? [] : resolver.writtenAndReal(resolver.expandHome(path), cwd);
  const [written] = forms;
  if (!written) {
    const isDenied = /[./]/.test(path) && unresolvedLimits(shown(path), cwd, 'read', resolver).length > 0;
    return isDenied ? reasonFor('denied-argument', `"${shorten(shown(path))}" may be a denied file.`) : undefined;
  }
  const type = resolver.typeOf((forms[1] ?? written).path);
  // A bare word, as in `kubectl get secrets`, is seldom the folder of that name.
  if (!type || (type === 'folder' && !/[/\\]|^\.\.$/.test(path)) || isStream(path, false)) return undefined;
  const denial = denialOfAny(forms, resolver);
  if (!denial && (resolver.agentName === undefined || forms.every((form) => resolver.isInside(form)))) return undefined;
  const name = resolver.show(written.path);
  if (!denial) {
    const message = `It names ${name}, outside the agent's folders.`;
    return reasonFor('agent-folders', message, { setting: 'agentFolders', decision: 'ask' });
  }
  const message = `It names ${name}, a denied path, and may read or change it.`;
  return reasonFor('denied-argument', message, { setting: 'pathDeny', layer: denial.layer });
}
