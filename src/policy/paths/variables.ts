// esbuild.js bundles only this file's values, which keeps the table of credentials out of the hook.
import { AGENT_VARIABLES } from '../../agents/constants';
import { CREDENTIALS, type Variables } from './credentials';

/** Each variable's default path. What is protected or denied there is also protected or denied where it points. */
export const VARIABLES: Variables = {
  ...AGENT_VARIABLES,
  XDG_CONFIG_HOME: '~/.config',
  XDG_DATA_HOME: '~/.local/share',
  XDG_CACHE_HOME: '~/.cache',
  APPDATA: '~/AppData/Roaming',
  LOCALAPPDATA: '~/AppData/Local',
  ZDOTDIR: { place: '~', only: ['.zshrc', '.zshenv', '.zprofile', '.zlogin', '.zlogout'] },
  GIT_CONFIG_GLOBAL: '~/.gitconfig',
  GIT_CONFIG_SYSTEM: '/etc/gitconfig',
  ...Object.fromEntries(Object.values(CREDENTIALS).flatMap(({ variables = {} }) => Object.entries(variables))),
};
