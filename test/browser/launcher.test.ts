import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { launcherFile, launcherWorks } from '../../src/connect/launcher';
import { shows, until, useWindow } from '../rig';

describe('the launcher of an open window', () => {
  const window = useWindow();
  const file = launcherFile(window.home);
  const warnings = () =>
    window.panel
      .getByRole('region', { name: 'Warnings' })
      .getByRole('listitem')
      .filter({ hasText: /launcher/ });

  it('is rewritten when it is empty or cut off', async () => {
    await until('the launcher', () => launcherWorks(window.home));
    const whole = readFileSync(file, 'utf8');
    for (const text of ['', whole.slice(0, -100)]) {
      writeFileSync(file, text);
      await until('the rewrite', () => readFileSync(file, 'utf8') === whole);
    }
  });

  it('shows as broken for as long as it cannot be rewritten', async () => {
    await window.showPanel();
    rmSync(file);
    mkdirSync(file);
    await warnings()
      .filter({ hasText: /not gated\. The launcher/ })
      .waitFor();
    await window.panel.getByText('The connected agent is broken').waitFor();
    await shows(window.panel.getByText('No agent is connected'));
    await window.screenshot('connect/launcher');
    rmSync(file, { recursive: true });
    await shows(warnings());
  });
});
