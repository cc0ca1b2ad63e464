import assert from 'node:assert/strict';
import { runsAnything, widthWarning } from '../../../src/policy/patterns/width';

const list = (text: string) => text.split(/,\s*/);

describe('the width of a pattern', () => {
  for (const pattern of list(`*, bash, bash *, /bin/sh -c, sudo, sudo apt update, python3.12, python -c, python -m,
    python -u, python -m pdb, py*, node -e, node --require x, Node.exe, npx, npx -y, npx tsx, npx -p left-pad, pnpm *,
    pnpm e*, pnpm exec, npm, bun, uv run, uv run python, uv run --with rich, env A=1, CI=1 bash, timeout 5, xargs -0,
    xargs sh, docker, docker run alpine, docker compose, ssh host, awk, eval, go run, git bisect, "bash",
    claude -p, pnpm --filter web, pnpm -C web exec, docker compose -f a.yml, pnpm tsx, pnpm -r node -e, yarn node,
    yarn run ts-node, yarn workspace web, yarn workspace web tsx, pnpm concurrently, bun repl, deno repl, R -e,
    op run, op run --, doppler run, pixi run, rye run, volta run, nvm exec 20, aws-vault exec prod --, rtk, deno run, fish,
    mise exec, chronic, taskset 0x1, dotenvx run -- node, pixi exec, sops exec-env a.yml, bws run, teller run,
    envchain aws, flox activate, foreman run, pyenv exec, sshpass, watchexec, vercel env run, op --account a run,
    aws-vault --backend file exec prod, dotenv run, heroku run, oc exec, adb shell, rails runner,
    pixi r, bundle e, c8, nyc, c8 node, retry, tini --, mix run, mix run -e, mix eval, swift run, swift -e, go tool,
    dart run, coverage run`)) {
    it(`${pattern} runs anything`, () => {
      assert.equal(runsAnything(pattern), true);
      assert.ok(widthWarning(pattern));
    });
  }

  for (const pattern of list(
    'git *, git, git -C web, git --no-pager, make -j4, gh, cargo *, npm run, make, ./gradlew, zz*',
  )) {
    it(`${pattern} is wide`, () => {
      assert.equal(runsAnything(pattern), false);
      assert.match(widthWarning(pattern) ?? '', /^This covers every/);
    });
  }

  for (const pattern of list(`, ls, git status, git log *, pnpm test, npm run build, npx vitest, npx -y prettier,
    python -m pytest, python tests/run.py, python scripts/*, node --version, bash scripts/check.sh, uv run pytest,
    timeout 5 pytest, docker ps, docker compose ps, go test, cargo check, make lint, bun run build, ./scripts/*,
    git -C web status, pnpm --filter web test, npm --version, git --version, pnpm start, pnpm tsx a.ts,
    yarn workspace web test, yarn watch, pnpm vitest, op run -- npm test, pixi run pytest, nvm exec 20 npm test,
    pixi r pytest, c8 mocha, nyc report, mix test, mix run seeds.exs, swift test, swift run app, go tool cover`)) {
    it(`"${pattern}" is narrow`, () => assert.equal(widthWarning(pattern), undefined));
  }
});
