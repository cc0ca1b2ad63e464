// Runs tests inside the extension host: `run.ts FILE... [--grep PATTERN]`.
import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { downloadAndUnzipVSCode, runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { offline } from '../../../scripts/offline';
import { connect } from '../../../src/connect/connect';
import { quoteSh } from '../../../src/common/text';
import { CACHE } from '../cache';
import { CHECKOUT, OUTPUT, writeFiles } from '../files';
import { installBrowser, installEditor, installNamespaceTools } from '../install';
import { makeProfile, type Profile, QUIET_SETTINGS } from '../server';

const DESKTOP_VERSION = '1.139.1';
/** All of our environment that a desktop editor gets. */
const FOR_THE_DISPLAY = /^(DISPLAY|XAUTHORITY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|SystemRoot|ComSpec)$/i;

async function desktop(): Promise<string | undefined> {
  const hasDisplay = process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  if (!hasDisplay) return undefined;
  return downloadAndUnzipVSCode({ version: DESKTOP_VERSION, cachePath: join(CACHE, 'desktop') }).catch((error) => {
    console.log(`Desktop VS Code cannot be had (${error.message}), so the tests run in code-server.`);
    return undefined;
  });
}

/** A program that takes desktop VS Code's arguments, and runs code-server. */
async function launcher(profile: Profile): Promise<string> {
  await installEditor();
  await installNamespaceTools();
  const env = {
    PATH: process.env.PATH,
    COUNTERSIGN_CACHE: CACHE,
    COUNTERSIGN_CHROMIUM: await installBrowser(),
  };
  const command = [
    ...['env', ...Object.entries(env).map(([name, value]) => `${name}=${value}`)],
    ...offline([process.execPath, '--require', 'tsx/cjs', join(__dirname, 'launcher.ts'), JSON.stringify(profile)]),
  ];
  const file = join(profile.root, 'code');
  writeFileSync(file, `#!/bin/sh\nexec ${command.map(quoteSh).join(' ')} "$@"\n`, { mode: 0o700 });
  return file;
}

/** Into the checkout, so that the tests are given the extension's own `vscode`. */
async function bundle(files: string[], grep: string | undefined): Promise<string> {
  const outdir = join(OUTPUT, 'host');
  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints: [join(__dirname, 'suite.ts'), ...files],
    entryNames: '[name]',
    outdir,
    bundle: true,
    platform: 'node',
    packages: 'external',
    define: { GREP: JSON.stringify(grep ?? '') },
  });
  return join(outdir, 'suite.js');
}

async function main(): Promise<void> {
  const { positionals, values } = parseArgs({ allowPositionals: true, options: { grep: { type: 'string' } } });
  const profile = makeProfile();
  process.once('exit', () => rmSync(profile.root, { recursive: true, force: true, maxRetries: 5 }));
  const folder = join(profile.root, 'project');
  writeFiles(folder, { 'a.txt': 'one\n' });
  writeFiles(profile.user, { 'settings.json': QUIET_SETTINGS });
  connect('copilot', profile);

  const extensionTestsPath = await bundle(positionals, values.grep);
  const vscodeExecutablePath = (await desktop()) ?? (await launcher(profile));
  // runTests hands on the whole environment.
  for (const name of Object.keys(process.env)) if (!FOR_THE_DISPLAY.test(name)) delete process.env[name];
  await runTests({
    vscodeExecutablePath,
    extensionDevelopmentPath: CHECKOUT,
    extensionTestsPath,
    extensionTestsEnv: { ...profile.env, USERPROFILE: profile.home },
    launchArgs: [folder, `--user-data-dir=${dirname(profile.user)}`, `--extensions-dir=${profile.extensions}`],
  });
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
