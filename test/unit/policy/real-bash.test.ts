// RUNS=100000 tries more scripts, and SEED other ones.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { decide } from '../../../src/policy/decide';
import { effectsOf } from '../../../src/policy/commands/effects';
import { policyFrom } from '../../../src/settings/policy';
import { command, useWorkspace } from '../../support/workspace';
import { script } from './bash-scripts';

const bash = ['/bin/bash', '/usr/bin/bash'].find((each) => fs.existsSync(each));
const parsed = { commandMatching: 'parsed', allowReadOnlyCommands: true };
const allowedCommands = ['alpha', 'beta', 'eval', 'command', 'test', 'printf'];
const SETTINGS = [
  { ...parsed, allowedCommands, approvalMode: 'autoEdits' },
  { ...parsed, approvalMode: 'plan' },
  { allowedCommands },
];

(bash ? describe : describe.skip)('real Bash', () => {
  const { root, context } = useWorkspace();

  it('runs no program and writes no file that an allowed script was not reported to', function () {
    this.timeout(0);
    // The only programs on PATH note their own name. Scripts write only below the scratch folder.
    const [bin, log, top] = ['bin', 'ran.log', 'scratch'].map((name) => path.join(root, name));
    const folder = path.join(top, 'workspace');
    fs.mkdirSync(bin);
    for (const name of ['alpha', 'beta', 'gamma']) {
      const stub = `#!/bin/sh\necho ${name} >> '${log}'\n[ ${name} != beta ]\n`;
      fs.writeFileSync(path.join(bin, name), stub, { mode: 0o755 });
    }
    const reset = () => {
      fs.rmSync(top, { recursive: true, force: true });
      fs.mkdirSync(path.join(folder, 'sub/sub'), { recursive: true });
      for (const each of [log, path.join(folder, 'seen')]) fs.writeFileSync(each, '');
    };
    const policies = SETTINGS.map((settings) => policyFrom(settings, { folder }));
    const machine = { ...context, home: folder };

    let allowed = 0;
    const holds = fc.property(script, (text) => {
      if (!policies.some((policy) => decide(command(text), policy, machine).decision === 'allow')) return;
      allowed++;
      const { parts } = effectsOf(command(text), policies[0], machine);
      const env = { PATH: bin, HOME: folder };
      spawnSync(bash!, ['--norc', '-c', text], { cwd: folder, env, input: '', timeout: 20_000 });
      const ran = fs.readFileSync(log, 'utf8').split('\n').filter(Boolean);
      const written = fs
        .readdirSync(top, { recursive: true, encoding: 'utf8' })
        .map((each) => path.join(top, each))
        .filter((each) => fs.statSync(each).isFile() && (fs.statSync(each).size > 0 || !each.endsWith('/seen')));
      reset();

      for (const name of ran)
        assert.ok(name !== 'gamma' && parts.some(({ words }) => words[0] === name), `${name} ran`);
      const reported = parts.flatMap(({ writes }) => writes.map((write) => write.path));
      for (const file of written) assert.ok(reported.includes(file), `${file} was written`);
    });
    const numRuns = Number(process.env.RUNS ?? 1500);
    reset();
    fc.assert(holds, { seed: Number(process.env.SEED ?? 3), numRuns });
    if (process.env.RUNS) console.log(`${allowed} of ${numRuns} scripts were allowed, and run.`);
    assert.ok(allowed > numRuns / 5, `Only ${allowed} scripts were allowed, too few to show anything.`);
  });
});
