// What the editor loads as its extension tests. run.ts bundles the test files beside it.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'node:util';
import Mocha from 'mocha';
import { TEST_MARK } from './mark';

declare const GREP: string;

export async function run(): Promise<void> {
  Mocha.reporters.Base.consoleLog = (...args) => console.log(TEST_MARK + format(...args));
  const mocha = new Mocha({ timeout: 90_000, slow: 5000, grep: GREP, failZero: !GREP });
  for (const name of readdirSync(__dirname)) if (name.endsWith('.test.js')) mocha.addFile(join(__dirname, name));
  const failures = await new Promise<number>((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} failed.`);
}
