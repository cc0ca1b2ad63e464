// Whether git would sign what it makes. That needs the person's keys, which a confined command cannot reach.
import { posix } from 'node:path';
import type { Invocation } from '../../shell/part';
import { has, valuesOf } from '../../shell/table/flags';
import { machineViewOf } from '../commands/machine-view';
import { movedTo } from '../paths/overrides';
import { childOf } from '../paths/path';
import { commonFolderOf, gitText } from '../paths/repository';
import type { PathResolver } from '../paths/resolver';

const MAX_INCLUDES = 32;
const MAKES_COMMITS = /^(?:commit|merge|cherry-pick|revert|rebase|am)$/;
/** An optional section header, then an optional key with an optional value. */
const LINE = /^\s*(?:\[\s*([\w.-]+)\s*(?:"(.*?)")?\])?\s*(?:([\w-]+)\s*(?:=\s*(?:"(.*?)"|([^#;]*)))?)?/;

const isOn = (value = 'true'): boolean => /^(?:true|yes|on|[1-9]\d*)$/i.test(value);

/** Of the conditions of `includeIf`, only a plain folder is understood. Any other is taken not to hold. */
function holds(condition: string, gitFolder: string | undefined, resolver: PathResolver): boolean {
  const folder = /^gitdir(?:\/i)?:([~/][^*?[]*)(?:\*\*)?$/.exec(condition)?.[1];
  return folder !== undefined && gitFolder !== undefined && resolver.isIn(resolver.expandHome(folder), gitFolder);
}

/** The last value of `SECTION.gpgsign` in git's files. */
function isConfigured(wanted: string, cwd: string | null, resolver: PathResolver): boolean {
  const top = machineViewOf(resolver).repositoryAt(cwd);
  const gitFolder = top === undefined ? undefined : commonFolderOf(top, resolver);
  let [signs, includes] = [false, 0];
  const read = (file: string): void => {
    let [section, condition] = ['', ''];
    for (const line of gitText(resolver.real(file), resolver).split('\n')) {
      const [, header, subsection = '', name = '', quoted, plain] = LINE.exec(line) ?? [];
      if (header !== undefined) [section, condition] = [header.toLowerCase(), subsection];
      const [key, value] = [`${section}.${name.toLowerCase()}`, quoted ?? plain?.trim()];
      if (key === `${wanted}.gpgsign`) signs = isOn(value);
      const isIncluded = key === 'include.path' || (key === 'includeif.path' && holds(condition, gitFolder, resolver));
      const path = isIncluded && value && resolver.resolve(resolver.expandHome(value), posix.dirname(file));
      if (path && includes++ < MAX_INCLUDES) read(path);
    }
  };
  for (const usual of ['/etc/gitconfig', '~/.config/git/config', '~/.gitconfig']) {
    const path = resolver.expandHome(usual);
    for (const file of [path, ...movedTo(path, resolver)]) read(file);
  }
  if (gitFolder !== undefined) read(childOf(gitFolder, 'config'));
  return signs;
}

/** For a call of git that is not read-only, and that works in `cwd`. */
export function signs(call: Invocation, cwd: string | null, resolver: PathResolver): boolean {
  const [subcommand = ''] = call.operands;
  const isTag = subcommand === 'tag' && !has(call, '-d', '-l');
  if (!isTag && !MAKES_COMMITS.test(subcommand)) return false;
  if (has(call, '--no-gpg-sign', '--no-sign', '--abort', '--ff-only')) return false;
  if (has(call, ...(isTag ? ['-s', '--sign', '-u', '--local-user'] : ['-S', '--gpg-sign']))) return true;
  const section = isTag ? 'tag' : 'commit';
  const given = valuesOf(call, '-c').findLast((each) => each.toLowerCase().split('=')[0] === `${section}.gpgsign`);
  return given === undefined ? isConfigured(section, cwd, resolver) : isOn(given.split('=')[1]);
}
