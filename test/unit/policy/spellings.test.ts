// One act has many spellings. A denied or ask pattern, or a limit, stops them all.
import { execFileSync } from 'node:child_process';
import { slashed, WINE } from '../../support/platform';
import { cases, useWorkspace } from '../../support/workspace';

describe('spellings of a restricted act', () => {
  const { verdict, root, folder } = useWorkspace([
    'deploy.sh',
    'tools/wipe.py',
    'tools/seed.js',
    'scripts/check.sh',
    'data/db/a',
    '../home/data/a',
  ]);
  const under = (settings: object) => (text: string) =>
    verdict(text.replaceAll('ROOT', slashed(folder)), { approvalMode: 'autoAll', ...settings });

  before(() => {
    if (WINE) return;
    const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1' };
    const git = (...args: string[]) => execFileSync('git', args, { cwd: folder, env, stdio: 'ignore' });
    git('init', '-b', 'topic', 'side');
    git('-C', 'side', '-c', 'user.name=a', '-c', 'user.email=a@example.com', 'commit', '--allow-empty', '-m', 'a');
    git('-C', 'side', 'worktree', 'add', '-b', 'main', '../trunk');
  });

  cases(
    'the branch that is pushed',
    under({
      deniedCommands: ['git push origin main', 'git push origin release/*', 'git push --mirror', 'git push prod +*'],
    }),
    String.raw`
    deny git push origin HEAD:main
    deny git push origin topic:refs/heads/main
    deny git push origin heads/main
    deny git push -u origin topic +topic:main
    deny git push origin :main
    deny git push --delete origin main
    deny git push --repo=origin origin main
    deny git push origin --all
    deny git push origin :
    deny git push origin 'refs/heads/*:refs/heads/*'
    deny git push origin HEAD:release/2
    deny git push backup --mirror
    deny git push -u prod +topic
    deny git -C trunk push
    deny cd trunk && git push origin HEAD
    deny cd side && git switch main && git push
    deny cd trunk && git checkout -- a.txt && git push
    deny cd trunk && git checkout . && git push origin HEAD
    deny cd trunk && git checkout topic -- src && git commit -m fix && git push
    deny cd trunk && git -C ../side checkout fix && git push
    deny git -C side checkout main && git -C side push
    deny cd side && git checkout -t origin/main && git push
    deny cd side && git branch -M main && git push -u origin HEAD
    ask:denied-command cd trunk; git checkout -b fix; git push
    ask:denied-command cd trunk && { git switch topic || git push; }
    ask:denied-command cd side; (git switch main); git push
    ask:denied-command cd trunk && gh pr checkout 12 && git push
    ask:denied-command cd "$REPO" && git push
    ask:denied-command cd trunk && git worktree add new && cd new && git push
    ask:denied-command cd side; ${'git switch a; '.repeat(65)} git push
    allow cd side; git checkout -b fix; git push
    allow cd side && git checkout main && git pull && git checkout -b fix && git push -u origin HEAD
    allow cd trunk && git switch -c fix && (git add . || true) && sh -c 'git push'
    allow cd trunk && git push --help
    ask:denied-command git push origin "$BRANCH"
    ask git push origin "HEAD:$(cat branch)"
    ask cd side && git checkout - && git push
    deny git subtree push --prefix dist origin main
    ask:denied-command git push git@example.com:team/app.git HEAD:main
    allow git push git@example.com:team/app.git topic
    allow git -C side push
    allow cd side && git push -u origin HEAD
    allow cd trunk && git checkout -b fix && git push -u origin HEAD
    allow cd trunk && git push --tags
    allow git push origin main:topic-copy
    allow git push origin main-menu
    allow git push origin "fix/$ID"
    allow git push fork main
  `,
  );

  cases(
    'a path',
    under({
      deniedCommands: [
        'rm -rf src',
        'rm -r ~/data',
        'rm -r data/db',
        'chmod 777 pkg/*',
        'kubectl apply -f pkg/prod.yml',
      ],
    }),
    String.raw`
    deny rm -rf src/
    deny rm -rf ./src
    deny rm -rf .//src/.
    deny rm -rf pkg/../src
    deny rm -rf ROOT/src
    deny rm -rf "$PWD/src"
    deny rm -rf out s?c/
    deny cd pkg && rm -rf ../src
    deny rm -r "$HOME/data/"
    deny chmod 777 ./pkg/index.ts
    deny kubectl apply --filename=./pkg/prod.yml
    ask:denied-command rm -rf src/*
    ask:denied-command rm -r data
    ask:denied-command rm -rf "$DIR/src"
    allow rm -rf src2
    allow rm -rf src/app.ts
    allow rm -rf pkg/src
    allow rm -rf out/*
    allow chmod 777 ./pkg2/index.ts
    allow kubectl apply -f ./pkg/test.yml
  `,
  );

  cases(
    'a script',
    under({
      deniedCommands: [
        './deploy.sh',
        'python tools/wipe.py',
        'manage.py flush',
        './ops/*',
        'node --inspect app.js',
        'node tools/seed.js',
      ],
    }),
    String.raw`
    deny bash deploy.sh
    deny sh -ex ./deploy.sh prod
    deny source deploy.sh
    deny . ./deploy.sh
    deny bash < deploy.sh
    deny cat deploy.sh | sh
    deny bash -c "$(cat deploy.sh)"
    deny timeout 5 zsh ROOT/deploy.sh
    deny python ./tools/wipe.py
    deny python3 -u tools//wipe.py
    deny cd tools && python wipe.py
    deny ./tools/wipe.py
    deny uv run tools/wipe.py
    deny uv run python ./tools/wipe.py
    deny python -m tools.wipe
    deny python manage.py flush
    deny ops/reset.sh
    deny node ops/reset.js
    deny bash <(cat deploy.sh)
    deny source <(cat deploy.sh)
    deny python < tools/wipe.py
    deny cat tools/wipe.py | python -u -
    deny node tools/seed
    ask:denied-command bash retry.sh ./deploy.sh
    ask:denied-command deno tools/seed.js
    ask:denied-command tsx watch tools/seed.js
    allow shellcheck deploy.sh
    allow deno lint tools/seed.js
    allow cat deploy.sh | python count.py
    allow cat deploy.sh
    allow bash test.sh deploy.sh
    allow python other/wipe.py
    allow python manage.py test
    allow node app.js
  `,
  );

  cases(
    'a pattern with --',
    under({ deniedCommands: ['git checkout --', 'tool run --', 'rm -- out/a.txt', 'npm test -- -u'] }),
    String.raw`
    deny git checkout -- src/app.ts
    deny git checkout main -- src
    deny git checkout .
    deny git checkout gone/
    deny git checkout src/app.ts
    deny tool -v run -- x
    deny rm out/a.txt
    deny npm test -- --ci -u
    allow npm test -- --ci
    allow git checkout main
    allow git checkout -b topic
    allow git checkout release/1.x
    allow git checkout --detach origin/main
    allow tool run x
  `,
  );

  cases(
    'wrappers',
    under({ deniedCommands: ['npm publish'], askCommands: ['git push', 'git commit --no-verify'] }),
    String.raw`
    deny watch -q 3 npm publish
    deny watch -x npm publish
    deny parallel -P 4 npm publish ::: a b
    deny parallel ::: 'npm test' 'npm publish'
    deny parallel npm ::: test publish
    deny ls | xargs -R 1 -I{} npm publish {}
    deny echo publish | xargs npm
    deny sudo -R /srv npm publish
    deny env -a name npm publish
    deny flock --wait 3 lock npm publish
    deny stdbuf --output L npm publish
    deny volta run --node 20 npm publish
    deny nvm exec 20 npm publish
    deny rtk npm publish
    deny pyenv exec npm publish
    deny sops exec-env a.yml 'npm publish'
    deny echo 'npm publish' | at now
    deny echo 'npm publish' | source /dev/stdin
    ask:denied-command bash retry.sh npm publish
    ask:denied-command python retry.py --times 3 npm publish
    ask:denied-command npm run with-env -- npm publish
    ask:denied-command vercel env run -- npm publish
    ask:denied-command brew bundle exec npm publish
    ask:denied-command timeout --new-flag 3 4 npm publish
    ask:denied-command with-env npm publish
    ask:denied-command entr npm publish
    ask:denied-command secret-tool npm publish
    ask:denied-command ./retry.sh --times 3 -- /usr/bin/npm --otp 1 publish
    ask:denied-command with-env sh -c 'npm publish'
    ask:denied-command hyperfine 'cd pkg && npm publish'
    ask:denied-command nodemon --exec='retry npm publish'
    ask:denied-command "$NPM" publish
    ask:denied-command npm "$(cat verb)"
    ask:ask-command $RUNNER git push
    ask:ask-command git commit $FLAGS
    ask:git-reset-hard with-env git reset --hard
    ask:git-reset-hard "$GIT" reset --hard
    ask:rm-root with-env rm -rf ~
    ask:denied-command with-env ${'a '.repeat(500)} npm publish
    ask:denied-command parallel npm ::: ${'a '.repeat(201)} publish
    ask:too-complex with-env ${'ls '.repeat(600)}
    allow with-env npm test
    allow with-env git status
    allow "$PYTHON" build.py
    allow git commit -m "$MESSAGE"
    allow ./server shutdown
    allow echo git push
    allow grep -c 'npm publish' README.md
    allow git commit -m 'npm publish'
  `,
  );

  cases(
    'shells that are not Bash',
    under({ askCommands: ['npm publish'] }),
    String.raw`
    ask fish -c 'not npm publish'
    ask fish -c 'true; and npm publish'
    ask fish --command='npm publish'
    ask fish -C 'npm publish' -c true
    ask fish -c 'echo (npm publish)'
    ask fish -c 'npm pub\x6cish'
    ask fish -c 'begin; npm publish; end'
    ask echo 'npm publish' | fish
    ask tcsh -c 'repeat 1 npm publish'
    ask nu -c '^npm publish'
    ask tcsh -f -c 'npm publish'
    ask csh -fc 'npm publish'
    ask nu -e 'npm publish'
    ask fish -c 'echo npm publish | source'
    allow fish -c 'npm test && echo done'
  `,
  );

  cases(
    'a removal that is fed files',
    under({}),
    String.raw`
    ask:unresolved-path find ~ -type f | xargs rm
    ask find ~ -name '*.txt' -print0 | sort -z | xargs -0 rm -f
    ask find / -type f | parallel rm
    ask find ~ -type f | while read f; do rm "$f"; done
    ask rm $(find ~ -type f)
    ask while read f; do rm "$f"; done < <(find ~)
    ask cd ~ && ls | xargs rm
    ask ls ~/data/* | xargs shred
    ask cat list | xargs -I{} rm ~/{}
    ask fd . ~ | xargs rm
    ask find ~ -type f > list; xargs rm < list
    ask find ~ -type f > list && rm $(cat ./list)
    ask locate .DS_Store | xargs rm
    allow find . -name '*.o' > list; xargs rm < list
    ask find ~ -type f | xargs truncate -s 0
    ask find ~ -type f | xargs sh -c 'rm "$@"' _
    deny:rm-root echo ~ | xargs rm -rf
    allow find . -name '*.o' | xargs rm
    allow git ls-files --others | xargs rm
    allow find ~ -name '*.txt' | wc -l
  `,
  );

  cases(
    'a sync that deletes',
    under({}),
    String.raw`
    deny:rm-root rclone sync out ~
    deny rclone --config c sync remote:backup ~
    deny rsync -a --delete out/ ~
    deny rsync -a --del out/ /etc
    deny aws s3 sync s3://bucket ~ --delete
    deny gsutil -m rsync -d -r gs://bucket ~
    deny rclone purge ~
    deny rsync -a --delete out/ ~ --partial-dir tmp
    deny aws s3 sync s3://bucket ~ --del
    deny restic restore latest --target ~ --delete
    deny rclone --fast-list --retries 3 sync out ~
    deny aws --color off --query a s3 sync s3://bucket ~ --delete
    deny cmd /c robocopy out ~ /MIR
    deny lftp -e 'mirror --delete /site ~; quit' example.com
    allow lftp -e 'mirror -Re out /' example.com
    allow rclone sync --dry-run out ~
    allow rclone copy out remote:backup
    allow rsync -a --delete out ~
    allow rsync -a --delete out/ build/
    allow aws s3 sync s3://bucket ~/bucket
  `,
  );
});
