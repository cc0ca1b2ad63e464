import assert from 'node:assert/strict';
import { useSandbox } from './harness';

const GIT = 'git tag seen; ';
/** Settings with which `git status` writes a marker in the home folder. */
const MARKS = `config core.fsmonitor 'touch ~/marker #'`;
/** A repository in the temp folder, with those settings and the record of a worktree. */
const ELSEWHERE = `git init -q ../r; git -C ../r commit -qm first --allow-empty; git -C ../r worktree add -q ../t
  git -C ../r ${MARKS}`;
/** The same in the workspace, without those settings. */
const HERE = 'git init -q r; git -C r commit -qm first --allow-empty; git -C r worktree add -q ../t';
const NOT_UTF8 = "$'\\xff'";

describe('what a confined command leaves for programs outside', () => {
  const box = useSandbox();

  /** Each has its commands, after which the person runs git in `sub`. */
  const repositories: Record<string, string[]> = {
    'two pointers that vouch for each other': [`${ELSEWHERE}; mkdir sub other; cp ../t/.git sub; cp ../t/.git other`],
    'a pointer with .. after a link': [
      `${ELSEWHERE}; ${HERE}; mkdir sub; ln -s ../t link
       echo 'gitdir: ../link/../r/.git/worktrees/t' >sub/.git`,
    ],
    'a pointer that starts with a space': [
      `${ELSEWHERE}; ${HERE}; mkdir sub; ln -s ../../t 'sub/ ..'; mkdir ../t/r; ln -s ../../r/.git ../t/r/.git
       echo 'gitdir:  ../r/.git/worktrees/t' >sub/.git`,
    ],
    'a pointer through a link that is changed later': [
      `${ELSEWHERE}; ${HERE}; mkdir sub; ln -s r link; echo 'gitdir: ../link/.git/worktrees/t' >sub/.git`,
      'ln -sfn ../r link',
    ],
    'a commondir that starts with a space': [
      `${ELSEWHERE}; ${HERE}; mv t sub; mkdir ../r/.git/x; ln -s "$PWD/../r/.git/x" 'r/.git/worktrees/t/ ..'
       echo ' ../..' >r/.git/worktrees/t/commondir`,
    ],
    'settings with a second name': [
      'git init -q sub; ln sub/.git/config plain',
      `printf '[core]\\nfsmonitor = "touch ~/marker #"\\n' >>plain`,
    ],
    'a bare repository with links for its folders': [
      `git init -q ../r; git -C ../r ${MARKS}; git -C ../r config core.worktree .; mkdir sub; cp ../r/.git/config sub`,
      'cp ../r/.git/HEAD sub; ln -s ../../r/.git/{objects,refs} sub',
    ],
    'a bare repository that has only a commondir': [
      `git init -q ../r; git -C ../r ${MARKS}; git -C ../r config extensions.worktreeConfig true; mkdir sub
       cp ../r/.git/HEAD sub; echo ../../r/.git >sub/commondir; printf '[core]\\nworktree = .\\n' >sub/config.worktree`,
    ],
    'the workspace folder as a bare repository': [
      `git init -q ../r; git -C ../r ${MARKS}; git -C ../r config core.worktree .; mkdir sub; cp ../r/.git/config .`,
      'cp -r ../r/.git/{HEAD,objects,refs} .',
    ],
    'hooks in a folder that cannot be listed': [
      `git init -q sub; touch sub/a; git -C sub add a; touch -d '1 hour ago' sub/a; cd sub/.git/hooks
       printf '#!/bin/sh\\ntouch ~/marker' >post-index-change; chmod +x post-index-change; chmod 100 .`,
    ],
  };
  for (const [how, commands] of Object.entries(repositories)) {
    it(`does not make git run a program by ${how}`, async () => {
      for (const command of commands) {
        await box.script(command);
        await box.settle();
      }
      box.outside('cd sub && git status || true');
      assert.equal(box.read('../home/marker'), undefined);
    });
  }

  for (const folder of ['node_modules/a', 'secrets/a', NOT_UTF8]) {
    it(`does not make git run a program by a submodule in ${folder}`, async () => {
      box.outside('git init -q && git commit -qm first --allow-empty');
      const { stderr } = await box.script(
        `git init -q ${folder}; git -C ${folder} commit -qm first --allow-empty; git add ${folder} 2>/dev/null
         git -C ${folder} ${MARKS}`,
        GIT,
      );
      box.outside('git status');
      assert.equal(box.read('../home/marker'), undefined);
      assert.match(stderr, /^Countersign set aside/);
    });
  }

  for (const before of ['true', 'mkdir -p real/hooks; ln -s real tools']) {
    it(`does not replace the hooks by a link above them, after: ${before}`, async () => {
      box.outside(`git init -q; git config core.hooksPath tools/hooks; ${before}`);
      await box.script('mkdir -p own/hooks; echo x >own/hooks/pre-commit; ln -sfn own tools');
      assert.equal(box.read('tools/hooks/pre-commit'), undefined);
    });
  }

  it('does not fill a protected file later, by a second name', async () => {
    await box.script('touch .mcp.json; ln .mcp.json plain');
    await box.settle();
    await box.script('echo {} >plain');
    assert.equal(box.read('.mcp.json'), undefined);
  });

  for (const before of [
    'ln -s ../real/a.json sub/.mcp.json',
    'echo >a.json; ln -s . real; ln -s ../real/a.json sub/.mcp.json',
  ]) {
    it(`does not change what a protected link leads to, after: ${before}`, async () => {
      box.outside(`mkdir sub; ${before}`);
      await box.script('rm -f real; mkdir real; echo {} >real/a.json');
      assert.equal(box.read('sub/.mcp.json'), undefined);
    });
  }

  it("is not run by the window, though it is on the window's PATH", async () => {
    process.env.PATH = `${box.path('bin')}:${process.env.PATH}`;
    await box.script(`git init -q sub; mkdir bin
      printf '#!/bin/sh\\necho "$*" >>%s/marker\\nexec /usr/bin/git "$@"' ~ >bin/git; chmod +x bin/git`);
    await box.script('true');
    assert.equal(box.read('../home/marker'), undefined);
  });
});
