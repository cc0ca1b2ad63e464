// `npm start`: a real editor on the sample project, with Countersign connected and a scripted model.
import { randomBytes } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../../src/connect/connect';
import { VSIX, writeFiles } from '../../test/rig/files';
import { Model } from '../../test/rig/model';
import { installExtension, makeProfile, QUIET_SETTINGS, startServer } from '../../test/rig/server';
import { CLEAN_UP, FIX, makeSample, SAMPLE_SETTINGS } from './sample';

async function main(): Promise<void> {
  const profile = makeProfile();
  const folder = join(profile.home, 'corner-shop');
  makeSample(folder, profile.env);

  const model = new Model();
  // The empty prompt is part of every other, so anything that is typed gets the tour.
  model.teach('', FIX, folder);
  model.teach('Clean up', CLEAN_UP, folder);
  writeFiles(profile.user, {
    'settings.json': { ...QUIET_SETTINGS, ...SAMPLE_SETTINGS },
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

  Open      ${url}
  Password  ${password}

The page that opens says what to try. Ctrl+C stops the editor and removes the sample project.`);
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
