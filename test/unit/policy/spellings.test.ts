// One act has many spellings. A denied or ask pattern stops them all, and an allowed one covers no other act.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { COMMON_TABLES } from '../../../src/shell/programs';
import { slashed, WINE } from '../../support/platform';
import { cases, useWorkspace } from '../../support/workspace';

describe('spellings of one act', () => {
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
  const allowing = (allowedCommands: string[], commandMatching = 'parsed') =>
    under({ approvalMode: 'ask', commandMatching, allowReadOnlyCommands: true, allowedCommands });

  before(() => {
    if (WINE) return;
    const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1' };
    const git = (...args: string[]) => execFileSync('git', args, { cwd: folder, env, stdio: 'ignore' });
    git('init', '-b', 'topic', 'side');
    git('-C', 'side', '-c', 'user.name=a', '-c', 'user.email=a@example.com', 'commit', '--allow-empty', '-m', 'a');
    git('-C', 'side', 'worktree', 'add', '-b', 'main', '../trunk');
  });

  it('has one row for each program, since a second would hide the first', () => {
    const names = COMMON_TABLES.flatMap(Object.keys).flatMap((key) => key.split(/[ |]/));
    assert.deepEqual(
      names.filter((name, at) => names.indexOf(name) !== at),
      [],
    );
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

  cases(
    'what a wide pattern leaves out',
    allowing([
      'git *',
      'npx prisma',
      'pnpm *',
      'supabase *',
      'php artisan',
      'bin/rails',
      'python manage.py',
      'dotnet *',
      'psql',
      'rclone',
      'az',
      'mvn',
      './gradlew',
      'goose',
      'wrangler',
      'heroku',
    ]),
    String.raw`
    ask:risky git rebase --abort
    ask:risky git merge --abort
    ask:risky git revert --abo
    ask:risky git cherry-pick --skip
    ask:risky git lfs migrate import --everything
    ask:risky git init --template=out
    ask:risky git init --separate-git-dir out
    ask:risky git fetch origin +main:main
    ask:risky npx prisma migrate reset
    ask:risky npx prisma --schema a.prisma db push --force-reset
    ask:risky pnpm prisma db push --accept-data-loss
    ask:risky supabase db reset
    ask:risky php artisan db:wipe
    ask:risky php artisan --env=local migrate:refresh
    ask:risky bin/rails db:migrate db:drop
    ask:risky python manage.py flush
    ask:risky dotnet ef database drop
    ask:risky psql -c 'DROP TABLE users'
    ask:risky rclone sync out remote:site
    ask:risky rclone --retries 3 sync out remote:site
    ask:risky az storage blob sync -s out -c site
    ask:risky bin/rails db:test:purge
    ask:risky psql -c 'ALTER TABLE users DROP email'
    ask:risky mvn clean flyway:clean
    ask:risky ./gradlew flywayClean
    ask:risky goose -dir db postgres app down-to 0
    ask:risky wrangler d1 execute app --command 'DROP TABLE users'
    ask:risky heroku pg:reset
    ask:risky npx prisma migrate "$STEP"
    ask:risky php artisan $(cat task)
    ask:risky bin/rails "db:$TASK"
    allow python manage.py test "$APP"
    allow psql "$DATABASE_URL" -c 'select 1'
    allow mvn clean flyway:migrate
    allow psql -c 'ALTER TABLE users DROP CONSTRAINT a'
    ask:risky git fetch -pP
    ask:risky git config --get http.extraheader
    allow git fetch --prune
    allow git rebase --continue
    allow git fetch origin '+refs/heads/*:refs/remotes/origin/*'
    allow npx prisma migrate dev
    allow php artisan migrate
    allow bin/rails db:migrate
    allow python manage.py migrate
    allow psql -c 'select 1'
  `,
  );

  cases(
    'a risk that the pattern spells out',
    allowing(['git rebase --abort', 'php artisan migrate:fresh']),
    String.raw`
    allow git rebase --abort
    allow php artisan migrate:fresh --seed
    ask php artisan db:wipe
  `,
  );

  for (const matching of ['literal', 'parsed']) {
    cases(
      `a star after a folder, with ${matching} matching`,
      allowing(['./scripts/*', 'python scripts/*', 'node tools*', 'bash ../workspace/scripts/*'], matching),
      String.raw`
      ask ./scripts/../out/x.sh
      ask ./scripts/a/../../out/x.sh
      ask python scripts/'..'/out/x.py
      ask python scripts/{..,a}/x.py
      ask python scripts/$NAME
      ask python scripts/.?/tools/wipe.py
      ask python scripts/.*/tools/wipe.py
      ask node tools/../out/x.js
      ask bash ../workspace/scripts/../x.sh
      allow ./scripts/check.sh ../outside
      allow python scripts/a..b.py
      allow bash ../workspace/scripts/check.sh
    `,
    );
  }

  cases(
    'the path of an allowed program or file',
    allowing([
      './scripts/check.sh',
      'scripts/lint.sh',
      'python tools/wipe.py',
      'node ./gen.js',
      './gradlew test',
      'npm test',
      'rm -r build',
      './bin/*',
    ]),
    String.raw`
    allow scripts/check.sh
    allow ./scripts/lint.sh --fix
    allow ROOT/scripts/check.sh
    allow cd scripts && ./check.sh
    allow cd pkg && ../gradlew test
    allow python ./tools/wipe.py
    allow node gen.js
    allow rm -r ./build
    allow bin/tool
    ask gradlew test
    ask ./npm test
    ask check.sh
    ask cd scripts && check.sh
    ask link-out/../scripts/check.sh
    ask ../outside/scripts/check.sh
    ask bin/../out/x.sh
    ask cd bin && curl example.com < curl
    ask cd bin && wget http://example.com/wget
  `,
  );

  cases(
    'options before a subcommand',
    allowing(['git add', 'git commit', 'make test', 'go test', 'cargo test']),
    String.raw`
    allow git -C pkg add index.ts
    allow git --no-pager -C pkg -C .. commit -m fix
    allow make -C pkg test
    allow go -C pkg test ./...
    allow cargo --locked test
    ask:outside-workspace git -C ../outside add notes.txt
    ask:outside-workspace git -C link-out add notes.txt
    ask:outside-workspace make --directory=../outside test
    ask git -C "$DIR" add .
    ask git -c core.hooksPath=out commit
    ask git --git-dir=out commit
    ask git --exec-path=out add .
    ask git -C add push
  `,
  );

  const mcp =
    (toolPermissions: object, more = {}) =>
    (tool: string) =>
      verdict({ kind: 'mcp', tool }, { toolPermissions, ...more });
  cases(
    'an MCP server that is restricted',
    mcp({ mcp__db: 'deny', mcp_mail: 'ask', mcp_git_push: 'deny', 'mcp__my-files': 'deny' }, { mcpPolicy: 'open' }),
    `
    deny mcp__db__query
    deny mcp__DB__admin__drop
    deny mcp_db_query
    deny db-query
    deny mcp__my_files__read
    ask mcp_mail_send
    ask mcp__mail__send
    allow mcp__db2__query
    allow mcp__db_copy__query
    allow mcp_git_push_status
  `,
  );
  cases(
    'an MCP server that is allowed',
    mcp({ mcp__docs: 'allow', mcp__docs__delete: 'ask', mcp__git__log: 'allow' }),
    `
    allow mcp__docs__search
    ask mcp__docs__delete
    ask mcp__docs_admin__search
    ask mcp_docs_admin_search
    ask mcp__git__log__clear
  `,
  );
});
