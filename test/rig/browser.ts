import { type Browser, chromium } from 'playwright-core';
import { installBrowser } from './install';
import type { Profile } from './server';

export async function launchBrowser(profile: Pick<Profile, 'env'>): Promise<Browser> {
  return chromium.launch({
    executablePath: await installBrowser(),
    env: profile.env,
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-quic',
      '--disable-gpu',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
}
