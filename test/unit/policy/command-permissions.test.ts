import assert from 'node:assert/strict';
import { patternsCovering } from '../../../src/policy/patterns/pattern';
import { cases, useWorkspace } from '../../support/workspace';

describe('permissions for commands', () => {
  const { verdict, folder } = useWorkspace();
  const parsed =
    (allowedCommands: string[], more = {}) =>
    (text: string) =>
      verdict(text, { commandMatching: 'parsed', allowedCommands, ...more });

  cases(
    'wide patterns for package managers, git and gh',
    parsed(['pnpm *', 'yarn *', 'git *', 'gh *', 'cat', 'ruff', 'cargo *', 'docker *', 'bun rimraf dist']),
    String.raw`
    allow pnpm build "$TARGET"
    allow pnpm rm -r lodash
    allow pnpm watch src
    allow yarn eslint --fix src
    allow bun rimraf dist
    allow gh pr create --title a --body "$(cat <<'END'⏎text⏎END⏎)"
    allow gh issue comment 1 --body secrets/README.md
    allow gh repo clone a/b -- --depth 1
    allow git rm -r --cached build
    allow git config --global user.name
    allow GIT_EDITOR=true git rebase --continue
    allow ruff format --check ../outside
    ask GIT_EDITOR=vim git rebase --continue
    ask:risky pnpm rimraf src
    ask:risky yarn run rimraf src
    ask:risky git rm -r build
    ask:risky gh api -X DELETE repos/a/b
    ask:risky gh secret delete TOKEN
    ask:outside-workspace pnpm prettier --write ../outside
    ask:outside-workspace ruff format ../outside
    ask:outside-workspace ruff check --fix ../outside
    ask:outside-workspace git config --global user.name me
    ask:outside-workspace gh repo clone a/b ../outside/b
    ask:outside-workspace gh run download 1 -D ../outside
    ask:outside-workspace cargo new ../outside/a
    ask:outside-workspace docker save -o ../outside/a.tar a
    deny gh issue comment 1 --body-file .env
  `,
  );

  cases(
    'syntax',
    parsed(['npm test', 'echo', 'cat', 'wc', 'true', 'FLAG=1 make', 'time go build', 'export']),
    String.raw`
    allow npm test || echo failed; echo $?
    allow (cd pkg && npm test) |& cat
    allow { npm test; } >/dev/null 2>&1
    allow if npm test; then echo a; else echo b; fi
    allow ! npm test
    allow while true; do npm test; done
    allow for f in src/*.ts; do wc -l "$f"; done
    allow cat <(npm test) - <<< text
    allow npm \⏎  "test" # && rm x
    allow CI=1 NO_COLOR=1 time nice -n 5 timeout 5 npm test
    allow FLAG=1 make all
    allow time go build
    allow export CI=1 && npm test
    allow cd ../outside && cat notes.txt
    allow cd ../outside && cd - && npm test
    allow (cd ../outside); npm test
    allow cd pkg; cd ..; npm test
    ask:no-pattern FLAG=2 make
    ask LD_PRELOAD=x.so cat README.md
    ask timeout 5 node x.js
    ask timeout {5,node} npm test
    ask timeout $SECS npm test
    ask for a in 1; do cd ..; break; cd workspace; done; npm test
    ask cd pkg < missing; cd ..; npm test
    ask ./timeout 5 npm test
    ask sudo npm test
    ask nohup npm test
    ask bash -c 'npm test'
    ask eval npm test
    ask:risky export PATH=./bin; npm test
    ask:syntax x=1; npm test
    ask:syntax for PATH in bin; do npm test; done
    ask:syntax case a in a) npm test;; esac
    ask:syntax [[ -f a ]] && npm test
    ask:syntax echo $((1 + 1))
    ask:syntax echo §{x:=1}
    ask:syntax echo §{!x}
    ask:syntax np? test
    ask:syntax coproc npm test
    ask:redirect echo a > out/a.txt
    ask:redirect > out/a.txt
    ask:redirect for f in a; do echo $f; done >> out/a.txt
    ask:unresolved-path cat $(echo README.md)
    ask:unresolved-path cat < "$F"
    ask:outside-workspace cd link-out && npm test
    ask:outside-workspace cd && npm test
    ask:outside-workspace cd nowhere; cd ..; npm test
    ask:outside-workspace npm test --prefix ../outside
    ask:outside-workspace while true; do npm test; cd ..; done
    ask cd "$DIR" && npm test
  `,
  );

  cases(
    'wrappers',
    parsed(['xargs', 'env', 'echo', 'sudo apt update', 'npx vitest', 'uv run *', 'bash -c', "sh -c 'make all'"]),
    String.raw`
    allow echo a | xargs echo
    allow sudo apt update -q
    allow npx vitest run
    allow uv run pytest
    allow bash -c 'echo a'
    allow sh -c 'make all'
    ask echo a | xargs node
    ask env node x.js
    ask echo a | xargs env node
    ask echo a | xargs nice node
    ask:computed-argument bash -c "echo $X"
    ask sudo apt upgrade
    ask npx other
    ask bash -c 'echo a; node x.js'
    ask:risky uv run git push --force
  `,
  );

  cases(
    'package managers',
    parsed(['pnpm test', 'npm run test', 'npm run publish', 'yarn lint', 'bun run test']),
    String.raw`
    allow pnpm -r --filter=web test
    allow pnpm run --filter web test
    allow pnpm -C pkg test
    allow npm -w web test
    allow yarn workspace web run lint
    ask npm publish
    ask bun test
    ask pnpm -C ../outside test
    ask pnpm exec test
    ask pnpm --filter {web,publish} test
    ask yarn workspace lint add x
  `,
  );

  cases(
    'risky parts',
    parsed(['git *', 'rm', 'find', 'sed', 'sort', 'rg', 'awk', 'docker *', 'go *', 'tar']),
    String.raw`
    ask:risky git push -uf origin main
    ask:risky git push --force-with-lease
    ask:risky git push --forc
    ask:risky git push origin +main
    ask:risky git push origin :main
    ask:risky git push --delete origin main
    ask:risky git clean -xdf
    ask:risky git checkout .
    ask:risky git checkout src
    ask:risky git checkout main src/app.ts
    ask:risky git checkout -f main
    ask:risky git switch --discard-changes main
    ask:risky git restore src/app.ts
    ask:risky git stash drop
    ask:risky git stash clear
    ask:risky git branch -D topic
    ask:risky git branch --delete --force topic
    ask:risky git worktree remove --force pkg
    ask:risky git reflog expire --all
    ask:risky git rebase -x 'git status' main
    ask:risky git diff --output=out/a.txt
    ask:risky git grep -Onode x
    ask:risky git config core.hooksPath out
    ask:risky rm -R build
    ask:risky find . -fprint out/a.txt
    ask:risky find . -execdir ls \;
    ask:risky sed --in-pl s/a/b/ README.md
    ask:risky sed -ni p README.md
    ask:risky sed 's/a/b/w out/a.txt' README.md
    ask:risky sed '1e date' README.md
    ask:risky sed s/a/date/ge README.md
    ask:risky sort -uo out/a.txt README.md
    ask:risky sort --compress-prog=x README.md
    ask:risky rg --pre ./x key
    ask:risky rg -z key
    ask:risky awk 'BEGIN { system("x") }'
    ask:risky awk '{ print | "sh" }' README.md
    ask:risky docker system prune
    ask:risky docker compose down -v
    ask:risky go test -exec ./x
    ask:risky tar xf a.tar --to-command=x
    ask:computed-argument git push $FLAGS
    ask:computed-argument git "$VERB"
    ask:computed-argument find . $TEST
    ask:computed-argument sed "$SCRIPT" README.md
    ask:outside-workspace git -C ../outside commit
    ask:outside-workspace rm ../outside/notes.txt
    ask:outside-workspace go build -o /tmp/x
    allow git commit -m "$(git log -1 --format=%s) --force"
    allow git checkout main
    allow git checkout release/1.2
    allow git checkout -b topic origin/main
    allow git branch -d topic
    allow git clean -nd
    allow git stash pop
    allow git push -u origin topic --follow-tags
    allow git -C ../outside log
    allow rm -f out/a.txt
    allow go test ./... -run "$NAME"
    ask:computed-argument go test $(go list ./...)
  `,
  );

  cases(
    'risks that a pattern spells out',
    parsed([
      'git push --force',
      'rm -rf build',
      'sed -i',
      'git checkout --',
      'git clean -f*',
      'find . -name *.o -delete',
    ]),
    String.raw`
    allow rm -rf build
    allow sed -i s/a/b/ README.md
    allow git checkout -- src
    allow git clean -fd
    allow find . -name '*.o' -delete
    ask git clean -fdx
    ask git push --force --delete origin main
    ask sed -i '1e date' README.md
    ask rm -rf build ../outside
  `,
  );

  cases(
    'read-only commands',
    parsed([], { allowReadOnlyCommands: true }),
    String.raw`
    allow set -euo pipefail; pwd; date +%F; command -v node
    allow cat ../outside/notes.txt | tr a b | sort -rn -k2 | uniq -c
    allow rg -nS --type ts -g '!dist' 'a|b' src
    allow find . -type f \( -name '*.ts' -o -name -delete \) -not -path './x/*' -print0
    allow sed -n -e '/a/,/b/{s/[/]w/e/g;p}' -e '$=' README.md
    allow awk -F: 'NR > 1 && /a|b/ { print ($1 > 2), "x > y" }' README.md
    allow jq -r --arg env x '.env | {env: .a}' package.json
    allow git --no-pager log -n5 --format=%h --since=yesterday main..HEAD
    allow git branch -avv --contains HEAD
    allow git tag -l 'v*'
    allow git remote -v; git stash list; git worktree list; git reflog -5
    allow git config --get user.name
    allow gh api -X GET search/issues -f q=bug --jq '.items[]'
    allow gh run list -w ci
    allow docker ps -a; docker compose logs web
    allow npm ls --depth 0; pip list; go list -m all; cargo --version
    allow gofmt -l .
    allow ps aux | grep node
    allow ls | while IFS= read -r name; do echo "$name"; done
    allow test -n "$TOKEN" && echo "$HOME"
    ask echo $TOKEN
    ask printf %s "§{TOKEN:-none}"
    ask cat <<END⏎$TOKEN⏎END
    ask for t in $TOKEN; do echo $t; done
    ask printenv
    ask set
    ask export
    ask ps eww
    ask jq -n env
    ask jq -n '"\($ENV.TOKEN)"'
    ask gh pr list --jq env
    ask awk 'BEGIN { print ENVIRON["TOKEN"] }'
    ask awk '{ print $1 > "out/a.txt" }' README.md
    ask awk -f x.awk README.md
    ask printf -v PATH x
    ask read PATH
    ask test -v 'a[$(x)]'
    ask sort --unheard-of README.md
    ask tree -o out/a.txt
    ask xxd -r README.md out/a.txt
    ask date -s now
    ask hostname other
    ask yq -i .a=1 README.md
    ask fd -x node
    deny echo .env | xargs cat
    ask git tag v1
    ask git branch -m other
    ask git branch --set-upstream-to=origin/main
    ask git config user.name me
    ask git remote add other url
    ask git stash
    ask git log --ext-diff
    ask git --exec-path=. status
    ask gh api repos/o/r/issues -f title=x
    ask gh api --method=POST repos/o/r/forks
    ask gh auth token
    ask gh auth status -t
    ask gh pr view --web
    ask docker inspect web
    ask go env -w A=1
    ask gofmt -w .
    ask npm audit fix
    ask node --version
    ask /bin/ls
  `,
  );

  cases(
    'literal matching',
    (text) =>
      verdict(text, { allowedCommands: ['npm test', 'cat', 'npm run lint:*', 'sh -c'], allowReadOnlyCommands: true }),
    String.raw`
    allow npm   test -t "a b"
    allow npm run lint:fix
    allow git status
    allow sh -c 'make all'
    ask:literal-matching npm test 2>&1 | tail
    ask:literal-matching grep 'a|b' README.md
    ask:literal-matching CI=1 npm test
    ask:literal-matching (npm test)
    ask:operator npm test && make
    ask:no-pattern npm run lint
    ask:unresolved-path cat $FILE
  `,
  );

  it('does not blame literal matching when parsed matching would ask too', () => {
    const rules = verdict('npm test && make', { allowedCommands: ['npm test'] }).reasons.map(({ rule }) => rule);
    assert.deepEqual(rules, ['no-pattern', 'operator']);
  });

  it('takes a grant as a pattern, and a granted path for a redirect', () => {
    const grants = [{ type: 'command', pattern: 'make' } as const, { type: 'path', path: `${folder}/out` } as const];
    const decide = (text: string) => verdict(text, { commandMatching: 'parsed' }, { grants }).decision;
    assert.deepEqual(['make all > out/log', 'make all > log', 'make > out/../.env'].map(decide), [
      'allow',
      'ask',
      'deny',
    ]);
  });

  it('marks a risky part, even where it is allowed', () => {
    const { parts } = verdict('ls; rm -r build', { approvalMode: 'autoAll' });
    assert.deepEqual(
      parts?.map(({ risky }) => risky),
      [undefined, true],
    );
  });

  it('says whether a pattern covers a command', () => {
    const covers = ['git', 'git *', 'git pu*', ' git  push ', 'git pu', 'git push origin main', ''].map(
      (pattern) => patternsCovering([pattern], ['git', 'push', 'origin']).length > 0,
    );
    assert.deepEqual(covers, [true, true, true, true, false, false, false]);
  });
});
