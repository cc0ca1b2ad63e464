// An allowed pattern covers other spellings of its act, and no other act.
import { slashed } from '../../support/platform';
import { cases, useWorkspace } from '../../support/workspace';

describe('spellings of an allowed act', () => {
  const { verdict, folder } = useWorkspace([
    'deploy.sh',
    'tools/wipe.py',
    'tools/seed.js',
    'scripts/check.sh',
    'data/db/a',
    '../home/data/a',
  ]);
  const allowing =
    (allowedCommands: string[], commandMatching = 'parsed') =>
    (text: string) =>
      verdict(text.replaceAll('ROOT', slashed(folder)), {
        approvalMode: 'ask',
        commandMatching,
        allowReadOnlyCommands: true,
        allowedCommands,
      });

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
});
