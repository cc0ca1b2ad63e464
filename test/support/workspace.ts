import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Action, CommandAction } from '../../src/policy/action';
import type { Context } from '../../src/policy/context';
import { decide } from '../../src/policy/decide';
import { disk } from '../../src/policy/disk';
import type { Layer } from '../../src/policy/policy';
import { policyFrom } from '../../src/settings/policy';

const FILES =
  `README.md package.json .env .env.local .env.example .git/config secrets/key.txt src/app.ts src/environment.ts
  src/credentials.ts pkg/index.ts out/a.txt build/a.o .pragma/skills/review/SKILL.md .github/hooks/team.json
  .vscode/settings.json ../outside/notes.txt ../home/.ssh/id_ed25519`.split(/\s+/);
const LINKS = { 'link-to-env': '.env', 'link-out': '../outside', 'link-to-skills': '.pragma/skills' };

export type Settings = Record<string, unknown>;

/** A scratch workspace on the real disk, beside a home folder and a folder outside, for the tests of one suite. */
export function useWorkspace(more: readonly string[] = []) {
  const root = path.join(fs.realpathSync(os.tmpdir()), `policy-${crypto.randomUUID()}`);
  const folder = path.join(root, 'workspace');
  const context: Context = { files: disk, home: path.join(root, 'home'), platform: 'posix' };
  before(() => {
    for (const file of [...FILES, ...more]) {
      fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
      fs.writeFileSync(path.join(folder, file), 'x\n');
    }
    for (const [name, target] of Object.entries(LINKS)) fs.symlinkSync(target, path.join(folder, name));
  });
  after(() => fs.rmSync(root, { recursive: true }));
  const policy = (settings: Settings, layer: Layer = 'user') => policyFrom(settings, { folder, layer });
  const verdict = (action: Action | string, settings: Settings = {}, extra: Partial<Context> = {}) =>
    decide(typeof action === 'string' ? command(action) : action, policy(settings), { ...context, ...extra });
  return { root, folder, context, policy, verdict };
}

export function command(text: string, more: Partial<CommandAction> = {}): CommandAction {
  return { kind: 'command', command: text, ...more };
}
