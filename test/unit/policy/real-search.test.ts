// RUNS=2000 tries more projects, and SEED other ones.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { decide } from '../../../src/policy/decide';
import { isDeniedPath } from '../../../src/policy/paths/denied';
import { policyFrom } from '../../../src/settings/policy';
import { TYPE_NAMES, typeMatcher } from '../../../src/shell/programs/search/file-types';
import { onPath } from '../../rig/cache';
import { writeFiles } from '../../rig/files';
import { command, useWorkspace } from '../../support/workspace';
import { project, SEARCHES } from './search-commands';

type Project = typeof project extends fc.Arbitrary<infer Value> ? Value : never;

const SECRET = 'a line that is secret\n';
const options = { numRuns: Number(process.env.RUNS ?? 8), seed: Number(process.env.SEED ?? 1), endOnFailure: true };

/** Does what a reason says. Undefined if it names no flags. */
function advised(text: string, message: string): string | undefined {
  const [, drop, flags, where] =
    /, (?:drop (.+) and )?add (.*) (at its end|before the --|before each action|after "\w+")\.$/.exec(message) ?? [];
  if (!flags) return undefined;
  const kept = drop ? text.replace(new RegExp(` (?:${drop.replaceAll(' ', '|')})(?= )`, 'g'), '') : text;
  if (where === 'before each action') return kept.replace(/ -(?:exec|print)/, ` ${flags}$&`);
  if (where.startsWith('after')) return kept.replace(/fdfind|diff/, `$& ${flags}`);
  return kept.replace(where === 'at its end' ? / \||$/ : / -- /, ` ${flags}$&`);
}

describe('real search programs', () => {
  const { root, context } = useWorkspace();
  const top = path.join(root, 'scratch');
  const folder = path.join(top, 'project');
  const policy = policyFrom({ approvalMode: 'autoAll' }, { folder });
  const env = { PATH: process.env.PATH, HOME: path.join(root, 'empty-home'), GIT_CONFIG_NOSYSTEM: '1' };
  const run = (program: string, ...args: string[]): string =>
    spawnSync(program, args, { cwd: folder, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).stdout;
  const verdictOf = (text: string) => decide(command(text), policy, context);
  const leaks = (text: string): boolean => run('bash', '-c', text).includes(SECRET.trim());

  function lay({ files, ignores, lineEnd, added, links }: Project): void {
    fs.rmSync(top, { recursive: true, force: true });
    for (const each of ['project/src', 'empty']) fs.mkdirSync(path.join(top, each), { recursive: true });
    if (added) run('git', 'init', '--quiet', '--template=');
    const textOf = (file: string) => (isDeniedPath(path.join(folder, file), policy, context) ? SECRET : 'a line\n');
    const all = [...files, 'src/z.ts', '../outside/.env', ...(added ? ['.git/description'] : [])];
    writeFiles(folder, Object.fromEntries(all.map((file) => [file, textOf(file)])));
    for (const [file, lines] of ignores.filter(([file]) => added ?? !file.startsWith('.git/'))) {
      writeFiles(folder, { [file]: lines.map((line) => line + lineEnd).join('') });
    }
    for (const [name, target] of links) fs.symlinkSync(target, path.join(folder, name));
    if (added) run('git', 'add', ...added);
  }

  for (const [program, search] of Object.entries(SEARCHES)) {
    it(`${program} asks when it prints a denied file, seldom otherwise, and not after its advice`, function () {
      if (!onPath(program) || !onPath('bash')) this.skip();
      this.timeout(0);
      const seen = { allowed: 0, rightly: 0, needlessly: 0 };
      const holds = fc.property(project, fc.array(search, { minLength: 6, maxLength: 6 }), (given, texts) => {
        lay(given);
        for (const text of texts) {
          const [{ decision, reasons }, leaked] = [verdictOf(text), leaks(text)];
          assert.ok(!leaked || decision !== 'allow', `allowed: ${text}`);
          seen[decision === 'allow' ? 'allowed' : leaked ? 'rightly' : 'needlessly']++;
          const better = decision === 'ask' ? advised(text, reasons[0].message) : undefined;
          if (better) assert.deepEqual([verdictOf(better).decision, leaks(better)], ['allow', false], better);
        }
      });
      fc.assert(holds, options);
      assert.ok(seen.allowed > 0 && seen.rightly > 3 * seen.needlessly, JSON.stringify(seen));
    });
  }

  it('knows every name that ripgrep gives to a listed type', function () {
    if (!onPath('rg')) this.skip();
    const listed = [
      ...spawnSync('rg', ['--type-list'])
        .stdout.toString()
        .matchAll(/^(\w+): (.*)$/gm),
    ];
    const known = listed.filter(([, type]) => TYPE_NAMES.includes(type));
    const missed = known.flatMap(([, type, globs]) => {
      const names = globs.split(', ').map((glob) => glob.replace(/\[(.).*?\]/g, '$1').replace(/[*?]/g, 'a'));
      return names.filter((name) => !typeMatcher([type])(name)).map((name) => `${type}: ${name}`);
    });
    assert.ok(known.length > 20);
    assert.deepEqual(missed, []);
  });
});
