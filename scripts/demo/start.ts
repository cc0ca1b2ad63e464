// `npm start`: a real editor on the sample project, with Countersign connected and a scripted model.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { connect } from '../../src/connect/connect';
import type { SandboxUnavailable } from '../../src/sandbox/backend';
import { findBackend, probe } from '../../src/sandbox/machine';
import { CHECKOUT, VSIX, writeFiles } from '../../test/rig/files';
import { Model } from '../../test/rig/model';
import { installExtension, makeProfile, QUIET_SETTINGS, startServer } from '../../test/rig/server';
import { CLEAN_UP, FIX, makeSample, SAMPLE_SETTINGS, SANDBOX_SETTINGS, updatePrices } from './sample';

/** Stands for a host on the internet. Resolves to the address of its price list. */
async function startSupplier(): Promise<string> {
  const server = createServer((_, response) => response.end('item,cents\ntea,390\nmug,1150\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/prices.csv`;
}

async function sandboxNotice(home: string): Promise<string> {
  try {
    await probe(await findBackend(join(CHECKOUT, 'dist'), home));
    return 'The sandbox is on.';
  } catch (error) {
    const { message, fix = '' } = error as SandboxUnavailable;
    return `The sandbox cannot run here, so the demo's commands are not confined. ${message} ${fix}`.trim();
  }
}

async function main(): Promise<void> {
  const profile = makeProfile();
  const folder = join(profile.home, 'corner-shop');
  makeSample(folder, profile.env);

  const model = new Model();
  // The empty prompt is part of every other, so anything that is typed gets the tour.
  model.teach('', FIX, folder);
  model.teach('Clean up', CLEAN_UP, folder);
  model.teach('Update the prices', updatePrices(await startSupplier()), folder);
  writeFiles(profile.user, {
    'settings.json': { ...QUIET_SETTINGS, ...SAMPLE_SETTINGS, ...SANDBOX_SETTINGS },
    'chatLanguageModels.json': await model.start(),
  });
  const password = randomBytes(12).toString('hex');
  writeFiles(profile.root, { 'config.yaml': `auth: password\npassword: "${password}"\n` });

  cpSync(join(__dirname, 'guide'), join(profile.extensions, 'countersign-demo.guide-1.0.0'), { recursive: true });
  await installExtension(profile, VSIX);
  connect('copilot', profile);
  const { url } = await startServer(profile, ['--disable-workspace-trust', folder], process.env.PORT);
  process.once('exit', () => rmSync(profile.root, { recursive: true, force: true, maxRetries: 5 }));

  console.log(`
VS Code is running, with Countersign connected and a scripted model in place of a real one.
${await sandboxNotice(profile.home)}

  Open      ${url}
  Password  ${password}

The page that opens says what to try. Ctrl+C stops the editor and removes the sample project.`);
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
