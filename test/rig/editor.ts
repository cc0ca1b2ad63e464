import { once } from 'node:events';
import { cpSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import type { Browser, BrowserContext } from 'playwright-core';
import { connect } from '../../src/connect/connect';
import { launchBrowser } from './browser';
import { type Files, OUTPUT, VSIX, writeFiles } from './files';
import { Model } from './model';
import { Probe } from './probe';
import { installExtension, makeProfile, QUIET_SETTINGS, type Server, startServer } from './server';
import { PATIENCE, START_PATIENCE, until } from './wait';

export type Settings = Record<string, unknown>;

export interface EditorOptions {
  /** User settings that last through resets. */
  readonly settings?: Settings;
  /** Files of the scratch home folder. */
  readonly home?: Files;
  /** Added to the editor's environment. */
  readonly env?: Record<string, string>;
  /** Leaves Workspace Trust on, so folders open in Restricted Mode. */
  readonly restricted?: boolean;
  /** Leaves the built-in agent unconnected. */
  readonly disconnected?: boolean;
  /** More built-in extensions to leave out. */
  readonly without?: readonly string[];
  /** Pixels of a screenshot for each of the page's. */
  readonly scale?: number;
}

const TEST_SETTINGS = {
  ...QUIET_SETTINGS,
  'security.workspace.trust.startupPrompt': 'never',
  'workbench.reduceMotion': 'on',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'window.confirmBeforeClose': 'never',
  'files.hotExit': 'off',
  'terminal.integrated.gpuAcceleration': 'off',
  'terminal.integrated.enablePersistentSessions': false,
  'git.enabled': false,
  'chat.agent.maxRequests': 200,
};

/** Built-in extensions that only cost time here. */
const UNUSED = [
  'typescript-language-features',
  'emmet',
  'npm',
  'extension-editing',
  'debug-auto-launch',
  'terminal-suggest',
  'merge-conflict',
  'github',
];

/** A real VS Code with the packaged extension installed, a browser to see it in, and the scripted model. */
export class Editor {
  readonly profile = makeProfile();
  readonly model = new Model();
  context!: BrowserContext;
  server!: Server;
  private browser?: Browser;
  private readonly probes: Probe[] = [];
  private readonly probeServer = createServer((socket) => this.probes.push(new Probe(socket)));

  constructor(readonly options: EditorOptions = {}) {}

  get baseSettings(): Settings {
    return { ...TEST_SETTINGS, ...this.options.settings };
  }

  async start(): Promise<void> {
    const { profile, options } = this;
    const socket = join(profile.root, 'probe.sock');
    await once(this.probeServer.listen(socket), 'listening');
    const skipped = [...UNUSED, ...(options.without ?? [])].map((name) => `vscode.${name}`);
    Object.assign(profile.env, options.env, { PROBE_SOCKET: socket, VSCODE_SKIP_BUILTIN_EXTENSIONS: skipped.join() });
    writeFiles(profile.home, options.home ?? {});
    writeFiles(profile.user, {
      'settings.json': this.baseSettings,
      'chatLanguageModels.json': await this.model.start(),
    });
    cpSync(join(__dirname, 'probe'), join(profile.extensions, 'countersign-tests.probe-1.0.0'), { recursive: true });
    if (!options.disconnected) connect('copilot', profile);
    await installExtension(profile, VSIX);

    const trust = options.restricted ? [] : ['--disable-workspace-trust'];
    this.server = await startServer(profile, ['--auth', 'none', ...trust]);
    this.browser = await launchBrowser(profile);
    this.context = await this.browser.newContext({
      viewport: { width: 1440, height: 900 },
      deviceScaleFactor: options.scale ?? 1,
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    this.context.setDefaultTimeout(PATIENCE);
    this.context.setDefaultNavigationTimeout(START_PATIENCE);
  }

  /** The probe of the extension host that `start` brings up. */
  async nextProbe(start: () => Promise<unknown>): Promise<Probe> {
    const known = this.probes.length;
    await start();
    return until('the extension host to start', () => this.probes[known], START_PATIENCE);
  }

  /** Keeps the editor's logs in test-output/logs. */
  async stop(): Promise<void> {
    await this.browser?.close();
    await this.server?.stop();
    this.model.stop();
    this.probeServer.close();
    if (this.server) cpSync(join(this.profile.root, 'data/logs'), join(OUTPUT, 'logs'), { recursive: true });
    rmSync(this.profile.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
