import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Action, CommandAction } from '../../src/policy/action';
import type { Context } from '../../src/policy/context';
import { decide } from '../../src/policy/decide';
import { disk } from '../../src/policy/paths/disk';
import type { Layer } from '../../src/policy/policy';
import type { Verdict } from '../../src/policy/verdict';
import { policyFrom } from '../../src/settings/policy';
import { WINDOWS } from './platform';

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
  const context: Context = { files: disk, home: path.join(root, 'home'), platform: WINDOWS ? 'win32' : 'posix' };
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

/**
 * One test for each line of a table. A line is `allow`, `ask` or `deny`, or that with the rule it must give as in
 * `ask:risky`, and then the text that `judge` is given. ⏎ stands for a line break, ´ for a backtick, and §{ for ${.
 */
export function cases(title: string, judge: (text: string) => Verdict, table: string): void {
  describe(title, () => {
    for (const line of table.trim().split(/\s*\n\s*/)) {
      const [, decision, rule, text] = /^(\w+)(?::(\S+))?\s+(.*)$/.exec(line) ?? assert.fail(`Not a case: ${line}`);
      it(line.replaceAll('\0', '␀'), () => {
        const verdict = judge(text.replaceAll('⏎', '\n').replaceAll('´', '`').replaceAll('§{', '${'));
        const rules = verdict.reasons.map((reason) => reason.rule);
        const got = `got ${verdict.decision}: ${verdict.reasons.map((reason) => reason.message).join(' ')} (${rules})`;
        assert.equal(verdict.decision, decision, got);
        if (rule) assert.ok(rules.includes(rule), got);
      });
    }
  });
}
