import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { run } from './cache';
import { installEditor } from './install';

/** Everything that an editor writes lies under `root`. */
export interface Profile {
  readonly root: string;
  readonly home: string;
  /** Holds the user's settings.json. */
  readonly user: string;
  readonly extensions: string;
  /** Built from nothing. */
  readonly env: Record<string, string>;
}

export interface Server {
  readonly url: string;
  stop(): Promise<void>;
}

export const QUIET_SETTINGS = {
  'telemetry.telemetryLevel': 'off',
  'chat.disableAIFeatures': false,
  'chat.byokUtilityModelDefault': 'mainAgent',
  'chat.tips.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'workbench.enableExperiments': false,
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'remote.autoForwardPorts': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'npm.fetchOnlinePackageInfo': false,
  'json.schemaDownload.enable': false,
};

export function makeProfile(): Profile {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-')));
  const [home, user, extensions, temp] = ['home', 'data/User', 'extensions', 'tmp'].map((name) => join(root, name));
  for (const folder of [home, user, extensions, temp]) mkdirSync(folder, { recursive: true });
  const env = {
    HOME: home,
    TMPDIR: temp,
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    EXTENSIONS_GALLERY: '{}',
  };
  return { root, home, user, extensions, env };
}

async function command(profile: Profile, args: string[]): Promise<string[]> {
  return [
    ...(await installEditor()),
    ...['--config', join(profile.root, 'config.yaml')],
    ...['--user-data-dir', dirname(profile.user)],
    ...['--extensions-dir', profile.extensions],
    ...args,
  ];
}

export async function installExtension(profile: Profile, vsix: string): Promise<void> {
  await run(await command(profile, ['--install-extension', vsix]), { env: profile.env });
}

export async function startServer(profile: Profile, args: string[], port = '0'): Promise<Server> {
  const fixed = [
    '--bind-addr',
    `127.0.0.1:${port}`,
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-proxy',
  ];
  const [program, ...rest] = await command(profile, [...fixed, ...args]);
  const child = spawn(program, rest, { env: profile.env, cwd: profile.root, detached: true, stdio: 'pipe' });
  const exited = once(child, 'exit');
  const kill = () => {
    try {
      process.kill(-child.pid!, 'SIGKILL');
    } catch {
      // The whole group has gone already.
    }
  };
  // It has a process group of its own, so a signal to ours would not reach it.
  process.once('exit', kill);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(1));

  const log = createWriteStream(join(profile.root, 'server.log'));
  const url = await new Promise<string>((resolve, reject) => {
    let output = '';
    const read = (data: Buffer) => {
      log.write(data);
      output += data;
      const found = /listening on (http:\S+)\s/.exec(output);
      if (found) resolve(found[1]);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    exited.then(() => reject(new Error(`The editor did not start:\n${output}`)), reject);
  });
  return {
    url,
    async stop() {
      kill();
      process.off('exit', kill);
      await exited;
    },
  };
}
