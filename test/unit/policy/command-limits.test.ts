import assert from 'node:assert/strict';
import { decideLimits } from '../../../src/policy/decide';
import { cases, command, useWorkspace } from '../../support/workspace';

describe('limits on commands', () => {
  const { verdict, policy, context } = useWorkspace();
  const under = (settings: object) => (text: string) => verdict(text, { approvalMode: 'autoAll', ...settings });

  const deniedCommands = [
    'terraform apply',
    'git push --force',
    'rm -rf',
    'npm run deploy*',
    'pip install',
    'tool wipe --env prod',
    'kubectl delete',
    'npm publish',
    'sudo',
    'mvn deploy',
    'git branch -D',
    'yarn add',
  ];
  cases(
    'deniedCommands and askCommands',
    under({ deniedCommands, askCommands: ['git push', 'docker *'] }),
    String.raw`
    deny:denied-command /usr/local/bin/terraform 'apply'
    deny terraform -chdir=pkg apply
    deny TF_LOG=1 env terraform apply
    deny bash -c 'terraform apply'
    deny git push origin main -f
    deny git -C pkg push -uf
    deny git push origin +main
    deny rm -f -r build
    deny rm build --recursive --force
    deny npm --silent run deploy:prod
    deny python3 -m pip install x
    deny python3 -mpip install x
    deny pip3 install x
    deny tool --verbose wipe --env=prod
    deny kubectl -n prod delete pod x
    deny npm --otp 123 publish
    deny sudo ls
    deny mvn clean deploy
    deny git branch --delete --force topic
    deny yarn add x
    allow yarn install
    allow git branch -d topic
    ask:ask-command git push
    ask docker ps
    allow terraform plan -out apply
    allow echo terraform apply
    allow git commit -m push
    allow git stash push
    allow rm -f a.txt
    allow npm run build deploy
    allow tool wipe --env test
    allow dockerize
  `,
  );

  cases(
    'programs that a package manager or another runner starts',
    under({ deniedCommands: ['prisma migrate reset', 'rm lodash', 'test'], askCommands: ['vercel --prod'] }),
    String.raw`
    deny:denied-command pnpm prisma migrate reset
    deny pnpm --filter db prisma migrate reset --force
    deny pnpm dotenv -e ci.env -- prisma migrate reset
    deny corepack pnpm prisma migrate reset
    deny yarn prisma migrate reset
    deny yarn run prisma migrate reset
    deny yarn workspace db prisma migrate reset
    deny yarn workspaces foreach -A run prisma migrate reset
    deny bun prisma migrate reset
    deny bun --bun run prisma migrate reset
    deny yarn exec 'tsc && prisma migrate reset'
    deny pnpm exec -c 'prisma migrate reset'
    deny npx concurrently -n a,b vite 'prisma migrate reset'
    deny npx lerna exec --scope db -- prisma migrate reset
    deny uv run --with-requirements dev.txt prisma migrate reset
    deny doppler run -- prisma migrate reset
    deny nix develop .#ci -c prisma migrate reset
    deny script -qc 'prisma migrate reset' /dev/null
    deny:rm-root pnpm rimraf ~
    deny:rm-root yarn shx rm -rf /
    deny:git-reset-hard pnpm git reset --hard
    ask:ask-command pnpm vercel --prod
    allow pnpm prisma migrate dev
    allow pnpm rm lodash
    allow bun rm lodash
    allow pnpm test
    allow yarn run test
    allow yarn shutdown
    allow yarn run reboot
    allow pnpm run reboot
    allow pnpm eval reboot
    allow bun -e 'const a = (1)'
    deny bun x -p prisma prisma migrate reset
  `,
  );

  cases(
    'a denied network',
    under({ networkPolicy: 'denied' }),
    String.raw`
    deny:network-policy ls | xargs wget
    deny git -C pkg fetch
    deny gh pr view 1
    deny npm i
    deny yarn
    deny python -m pip install x
    deny cargo install x
    deny go mod download
    deny docker pull x
    deny ssh host
    deny rsync -a out host:out
    deny cat README.md > /dev/tcp/example.com/80
    deny yarn global add x
    deny pnpm playwright install
    deny git lfs pull
    allow git lfs ls-files
    allow curl --version
    allow git commit -m curl
    allow npm test
    allow yarn test
    allow rsync -a out/ copy
  `,
  );

  cases(
    'a read-only shell',
    under({ shellPolicy: 'readonly' }),
    String.raw`
    allow cd src && for f in *.ts; do wc -l "$f"; done 2>/dev/null
    allow timeout 5 git log | head
    allow [[ -f README.md ]] && cat README.md
    allow ls src | xargs wc -l
    allow tar tzf a.tgz; tar -tvf a.tar; unzip -l a.zip
    allow git apply --check a.patch
    allow ss -tlnp
    deny tar xf a.tar
    deny tar tf a.tar --to-command=sh
    deny tar tf host:a.tar
    deny tar If prog a.tar -t
    deny unzip a.zip
    deny unzip a.zip a.txt -l
    deny git apply --stat --apply a.patch
    deny git branch -d --list topic
    deny ss -K
    deny pnpm cat README.md
    deny:shell-policy echo $(touch a)
    deny ls | xargs touch
    deny ls | tee a
    deny find . -delete
    deny sort $FLAGS README.md
    deny PATH=. ls
    deny ./ls
    deny [[ $x -eq 1 ]]
    deny echo "unclosed
  `,
  );

  it('denies a command over 256 KiB, counted in bytes', () => {
    const decide = under({});
    assert.equal(decide(`echo ${'a'.repeat(256 * 1024 - 5)}`).decision, 'allow');
    assert.equal(decide(`echo ${'é'.repeat(128 * 1024)}`).reasons[0].rule, 'too-long');
  });

  it('asks about deep nesting, and still sees what stands beside it', () => {
    for (const [open, close] of [
      ['echo $(', ')'],
      ['{ ', '; }'],
      ['nice ', ''],
      ['eval ', ''],
    ]) {
      const deep = `${open.repeat(40)}ls${close.repeat(40)}`;
      assert.equal(under({})(deep).reasons[0].rule, 'too-complex');
      assert.equal(under({})(`${deep}; reboot`).decision, 'deny');
    }
  });

  it('gives only the limits when asked to', () => {
    const limits = (text: string) => decideLimits(command(text), policy({}), context);
    assert.deepEqual([limits('npm test && ls').decision, limits('npm test && ls').reasons], ['allow', []]);
    assert.equal(limits('ls > .vscode/tasks.json').decision, 'ask');
  });

  const advice: [string, object, string][] = [
    ['cat $DIR/.env', {}, '!**/.env'],
    ['cd $DIR && cat .env', {}, '!**/.env'],
    ['cat apps/$APP/$STAGE/.env', {}, '!apps/**/.env'],
    ['cat site-$NAME/.env', {}, '!site-*/.env'],
    ['touch out/$NAME', { writeScope: ['src/**'] }, 'out/**'],
    ['cat out/$NAME.log', { pathAllow: ['src/**'], pathMode: 'strict' }, 'out/*.log'],
  ];
  for (const [text, settings, glob] of advice) {
    it(`advises ${glob} for ${text}, which lifts the denial`, () => {
      const [{ exception, setting = '' }] = under(settings)(text).reasons;
      assert.equal(/^Add "(.*)" to /.exec(exception ?? '')?.[1], glob);
      assert.notEqual(under({ ...settings, [setting]: [glob] })(text).decision, 'deny');
    });
  }

  it('gives each part its own verdict, and a denial its exception', () => {
    const denial = {
      rule: 'path-deny',
      decision: 'deny',
      message: '.env is a denied path: it matches "**/.env".',
      limit: true,
      setting: 'pathDeny',
      layer: 'default',
      exception: 'Add "!.env" to countersign.pathDeny.',
      part: 'cat .env',
    };
    const listed = {
      rule: 'pattern',
      decision: 'allow',
      message: 'The pattern "npm test" covers this.',
      setting: 'allowedCommands',
      layer: 'user',
      part: 'CI=1 npm test "$X"',
    };
    assert.deepEqual(
      verdict('CI=1 npm test "$X" && cat .env', { commandMatching: 'parsed', allowedCommands: ['npm test'] }),
      {
        decision: 'deny',
        reasons: [denial],
        parts: [
          { text: 'CI=1 npm test "$X"', words: ['npm', 'test'], decision: 'allow', reasons: [listed] },
          { text: 'cat .env', words: ['cat', '.env'], decision: 'deny', reasons: [denial] },
        ],
      },
    );
    assert.equal(under({ pathDeny: ['!.env'] })('cat .env').decision, 'allow');
  });
});
