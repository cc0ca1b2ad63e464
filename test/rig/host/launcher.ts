// Stands where @vscode/test-electron expects desktop VS Code: `launcher.ts PROFILE FOLDER --extensionTestsPath=...`.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { launchBrowser } from '../browser';
import { type Profile, startServer } from '../server';
import { TEST_MARK } from './mark';

const DEADLINE = 600_000;

async function main(): Promise<number> {
  const { positionals, values } = parseArgs({ strict: false });
  const profile: Profile = JSON.parse(positionals[0]);
  // Without the driver, the editor ignores the payload and says nothing.
  const driver = ['--vscode-option', 'enable-smoke-test-driver'];
  const server = await startServer(profile, ['--auth', 'none', '--disable-workspace-trust', ...driver]);
  const browser = await launchBrowser(profile);
  try {
    const page = await browser.newPage();
    let exit!: (status: number) => void;
    const status = new Promise<number>((resolve) => (exit = resolve));
    // The editor's own chatter is of use only when the tests fail.
    const chatter: unknown[][] = [];
    await page.exposeFunction('codeAutomationLog', (_type: string, args: unknown[]) =>
      String(args[0]).startsWith(TEST_MARK) ? console.log(...args) : chatter.push(args),
    );
    await page.exposeFunction('codeAutomationExit', exit);
    const payload = ['extensionDevelopmentPath', 'extensionTestsPath'].map((name) => [
      name,
      `vscode-remote://${new URL(server.url).host}${values[name]}`,
    ]);
    const query = new URLSearchParams({ folder: positionals[1], payload: JSON.stringify(payload) });
    await page.goto(`${server.url}?${query}`, { timeout: DEADLINE });
    const late = sleep(DEADLINE).then(() => Promise.reject(new Error('The editor never reported a result.')));
    const result = await Promise.race([status, late]);
    if (result !== 0) for (const args of chatter) console.error(...args);
    return result;
  } finally {
    await browser.close();
    await server.stop();
  }
}

main().then(process.exit, (error) => {
  console.error(error);
  process.exit(1);
});
