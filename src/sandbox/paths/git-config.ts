import { dirname, join, resolve } from 'node:path';
import { git, whileUnchanged } from './git';

export interface GitSetting {
  /** Git gives the section and the name in lower case. */
  readonly key: string;
  readonly value: string;
}

const MAX_INCLUDED = 50;
const NOT_UNDERSTOOD = [{ key: '', value: '' }];

/** The settings in one file, as git reads them. A file that git cannot read gives one that is not understood. */
export const settingsIn = whileUnchanged<GitSetting>(
  async (file) => (await git(['config', '--file', file, '--list', '-z'])).split('\0').slice(0, -1).map(parseSetting),
  NOT_UNDERSTOOD,
);

function parseSetting(text: string): GitSetting {
  const [key = '', ...lines] = text.split('\n');
  return { key, value: lines.join('\n') };
}

export interface GitConfig {
  /** Those given and all that they may include, whether or not they exist. */
  readonly files: readonly string[];
  /** The values of a key, as paths from a folder. The last one counts, unless it is under a condition. */
  paths(key: string, folder: string): string[];
}

export async function readGitConfig(start: readonly string[], home: string): Promise<GitConfig> {
  const pathOf = (value: string, folder: string): string =>
    resolve(
      folder,
      value.replace(/^~(?=\/|$)/, () => home),
    );
  const files = new Set(start);
  const all: GitSetting[] = [];
  for (const file of files) {
    for (const setting of await settingsIn(file)) {
      all.push(setting);
      if (/^include(?:if\..*)?\.path$/s.test(setting.key) && files.size < MAX_INCLUDED)
        files.add(pathOf(setting.value, dirname(file)));
    }
  }
  return {
    files: [...files],
    paths: (key, folder) => all.flatMap((each) => (each.key === key && each.value ? pathOf(each.value, folder) : [])),
  };
}

export function userGitFolder(home: string): string {
  return join(process.env.XDG_CONFIG_HOME ?? join(home, '.config'), 'git');
}

export function userConfigFiles(home: string): string[] {
  const { GIT_CONFIG_GLOBAL: moved } = process.env;
  return ['/etc/gitconfig', ...(moved ? [moved] : [join(userGitFolder(home), 'config'), join(home, '.gitconfig')])];
}
