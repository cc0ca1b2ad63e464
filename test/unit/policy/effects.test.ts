import assert from 'node:assert/strict';
import path from 'node:path';
import { effectsOf } from '../../../src/policy/commands/effects';
import { command, useWorkspace } from '../../support/workspace';

describe('effectsOf', () => {
  const { folder, policy, context } = useWorkspace();
  const effects = (text: string) => effectsOf(command(text), policy({}), context);
  const at = (name: string) => path.join(folder, name);

  it('gives each part its program, folder and writes', () => {
    assert.deepEqual(effects('cd out && nice rm *.txt "$X" >> ../log'), {
      readOnly: false,
      complete: true,
      cwdsAfter: [at('out')],
      parts: [
        { text: 'cd out', words: ['cd', 'out'], cwd: folder, network: false, reads: [], writes: [] },
        {
          text: 'nice rm *.txt "$X" >> ../log',
          words: ['rm', 'a.txt', undefined],
          cwd: at('out'),
          network: false,
          reads: [],
          writes: [
            { path: at('log'), how: 'change' },
            { path: at('out/a.txt'), how: 'remove' },
            { path: null, how: 'remove' },
          ],
        },
      ],
    });
  });

  it('moves a file into a folder', () => {
    assert.deepEqual(effects('mv README.md out').parts[0].writes, [
      { path: at('README.md'), how: 'remove' },
      { path: at('out/README.md'), how: 'overwrite' },
    ]);
  });

  it('names the files that a part reads', () => {
    assert.deepEqual(effects('diff README.md "$X" < out/a.txt').parts[0].reads, [at('out/a.txt'), at('README.md')]);
  });

  it('gives each folder that the shell may end in', () => {
    const after = ['(cd src)', 'cd src; ls', 'mkdir new && cd new', 'cd new; ls', 'cd "$X"'].map(
      (text) => effects(text).cwdsAfter,
    );
    assert.deepEqual(after, [[folder], [at('src')], [at('new'), folder], [at('new'), folder], [null, folder]]);
  });

  it('says when it is read-only, and when it could not see everything', () => {
    assert.equal(effects('git status | head').readOnly, true);
    assert.deepEqual(
      ['make', '$TOOL', 'echo "a'].map((text) => effects(text).complete),
      [true, false, false],
    );
  });
});
