import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Action } from '../../../src/policy/action';
import { cases, useWorkspace } from '../../support/workspace';

describe("git's own files", () => {
  const { verdict, folder } = useWorkspace(['scripts/hooks/pre-push', 'scratch/.git/config']);
  const opened = { approvalMode: 'autoAll', pathDeny: ['!**/.git/**'] };
  before(() => fs.symlinkSync('../scripts/hooks', path.join(folder, '.git/hooks')));
  before(() => {
    const options = { cwd: folder, env: { PATH: process.env.PATH }, stdio: 'pipe' } as const;
    execFileSync('git', ['init', '--separate-git-dir', '../store', 'apart'], options);
    execFileSync('git', ['init', '--bare', 'mirror'], options);
  });

  cases(
    'with .git opened',
    (text) => {
      const [, kind, file] = /^(read|write) (.*)/.exec(text) ?? [];
      return verdict(kind ? ({ kind, paths: [file] } as Action) : text, opened);
    },
    `
    allow read .git/config
    allow cat .git/HEAD
    ask:protected-path write .git/config
    ask write .git/config.worktree
    ask write .git/Hooks/pre-commit
    ask write .git/info/attributes
    ask write .git/commondir
    ask write .git/rebase-merge/git-rebase-todo
    ask write .git/modules/lib/hooks/post-checkout
    ask write .git/modules/lib/config
    ask write .git/worktrees/a/config.worktree
    ask write pkg/.git
    ask write scripts/hooks/pre-push
    ask write ../server.git/hooks/update
    ask write ../.bare/config
    ask write ~/.gitconfig
    ask write ~/.gitconfig-work
    ask write ~/.config/git/attributes
    ask write /etc/gitconfig
    ask write /opt/homebrew/etc/gitconfig
    ask:protected-path echo x >> .git/config
    ask:protected-path cp -r out/. .git
    ask:protected-path git config --global user.name a
    ask:protected-path write ../store/hooks/pre-commit
    ask:protected-path write mirror/config
    ask:protected-path write .husky/pre-commit
    ask:protected-path ln .git/config copy
    ask:protected-path cp -l .git/config copy
    ask:protected-path ln -t out .git/config
    ask:protected-path git config core.hooksPath out
    ask:protected-path git -C pkg config set diff.a.textconv ./a
    ask:protected-path git config --comment user.name gpg.program ./a
    ask:protected-path git config --rename-section color.ui alias
    ask:protected-path git config "$KEY" a
    ask:protected-path git config --edit
    ask:protected-path git config -f .git/config user.name a
    ask:unresolved-path echo x > "$(git rev-parse --git-dir)/hooks/pre-commit"
    ask:unresolved-path cp a "$(git rev-parse --git-path hooks)/pre-push"
    ask:unresolved-path echo x >> $GIT_DIR/config
    ask:unresolved-path echo x > "$CLAUDE_CONFIG_DIR/settings.json"
    allow cat $GIT_DIR/hooks/pre-push
    allow touch "$SRC/hooks/useThing.ts"
    allow git config user.email a@example.com
    allow git config --local --unset pull.rebase
    allow git config -f .gitmodules submodule.lib.branch main
    allow git config --get core.hooksPath
    allow ln README.md copy
    allow write .git/info/exclude
    allow write .git/COMMIT_EDITMSG
    allow rm .git/index.lock
    allow write .gitattributes
    allow write src/hooks/config
    allow rm -r scratch
  `,
  );
});
