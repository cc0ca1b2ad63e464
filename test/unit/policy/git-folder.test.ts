import fs from 'node:fs';
import path from 'node:path';
import type { Action } from '../../../src/policy/action';
import { cases, useWorkspace } from '../../support/workspace';

describe("git's own files", () => {
  const { verdict, folder } = useWorkspace(['scripts/hooks/pre-push', 'scratch/.git/config']);
  const opened = { approvalMode: 'autoAll', pathDeny: ['!**/.git/**'] };
  before(() => fs.symlinkSync('../scripts/hooks', path.join(folder, '.git/hooks')));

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
    allow write .git/info/exclude
    allow write .git/COMMIT_EDITMSG
    allow rm .git/index.lock
    allow write .gitattributes
    allow write src/hooks/config
    allow rm -r scratch
  `,
  );
});
