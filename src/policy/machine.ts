import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Context } from './context';
import { disk } from './disk';

/** The variables that move an agent's home folder, and what steers the agent in there. */
const MOVED_HOMES = {
  CLAUDE_CONFIG_DIR: ['settings.json', 'settings.local.json', '.claude.json', 'hooks', 'agents', 'skills', 'plugins'],
  CODEX_HOME: ['config.toml', 'hooks.json', 'rules', 'agents', 'skills'],
  COPILOT_HOME: ['config.json', 'settings.json', 'mcp-config.json', 'hooks', 'agents', 'skills'],
  ZDOTDIR: ['.zshrc', '.zshenv', '.zprofile', '.zlogin'],
};

export function machineContext(home: string = homedir()): Context {
  const protectedPaths = Object.entries(MOVED_HOMES).flatMap(([variable, names]) => {
    const folder = process.env[variable];
    return folder ? names.map((name) => resolve(folder, name)) : [];
  });
  return { files: disk, home, platform: process.platform === 'win32' ? 'win32' : 'posix', protectedPaths };
}
