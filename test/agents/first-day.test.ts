import { CLIS, codexUnconfined } from './clis';
import { useDesk } from './desk';
import { workUntilThePush } from './first-day';

const onLinux = process.platform === 'linux' ? describe : describe.skip;

onLinux('the first day', () => {
  for (const cli of Object.values({ ...CLIS, codex: codexUnconfined })) {
    describe(`with ${cli.name}`, () => {
      const current = useDesk(cli);

      it('has no card before the push', async () => {
        const desk = current();
        desk.write({
          'package.json': JSON.stringify({ scripts: { test: 'node -p "require(\'./answer\')"' } }),
          Makefile: 'lint:\n\tnode --check answer.js && echo $$((6 * 9)) files\n',
          'answer.js': 'module.exports = 6 * 6;\n',
        });
        await desk.open({ snapshots: true });
        await workUntilThePush(desk, {
          edit: ['answer.js', 'module.exports = 6 * 6;', 'module.exports = 6 * 7;'],
          commands: [
            ['npm test 2>&1 | tail -5', /\b42\b|n42/],
            ['make lint', /54 files/],
          ],
        });
      });
    });
  }
});
