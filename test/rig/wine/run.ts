// Runs unit tests on Windows' Node under Wine: `run.ts FILE... [OPTION...]`, where the options are mocha's.
import { mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { installWine } from '../install';
import { Wine } from './wine';

async function main(args: string[]): Promise<void> {
  const files = args.filter((arg) => arg.endsWith('.test.ts'));
  const options = args.filter((arg) => !files.includes(arg));
  const node = await installWine();
  const root = mkdtempSync(join(tmpdir(), 'countersign-wine-'));
  const wine = new Wine(root, node);
  process.on('exit', () => {
    wine.stop();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));

  await wine.create();
  await wine.compile();
  // The output of a run comes only at its end, so each folder is one.
  for (const folder of new Set(files.map(dirname))) {
    console.log(`# ${folder}, under Wine`);
    const { passed, output } = await wine.mocha([...files.filter((file) => dirname(file) === folder), ...options]);
    process.stdout.write(output);
    if (!passed) process.exitCode = 1;
  }
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exit(1);
});
