// Windows' Node under Wine, in a prefix of its own.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { build } from 'esbuild';
import { CHECKOUT, writeFiles } from '../files';

/** Wine's drive Z: is the whole disk. */
const onDriveZ = (path: string) => `Z:${path.replaceAll('/', '\\')}`;

export class Wine {
  private readonly env: NodeJS.ProcessEnv;

  constructor(
    private readonly root: string,
    private readonly node: string,
  ) {
    this.env = {
      PATH: process.env.PATH,
      HOME: join(root, 'home'),
      TMPDIR: root,
      LANG: 'C.UTF-8',
      WINEPREFIX: join(root, 'prefix'),
      WINEDEBUG: '-all',
      // Wine would offer to download the first two, and write desktop menus with the third.
      WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
      COUNTERSIGN_PATIENCE: process.env.COUNTERSIGN_PATIENCE,
    };
  }

  async create(): Promise<void> {
    mkdirSync(this.env.HOME!);
    // Node refuses to start on the older Windows that Wine reports by default.
    const { passed, output } = await this.run(['winecfg', '-v', 'win10']);
    if (!passed) throw new Error(`Wine did not start:\n${output}`);
  }

  /** For compiled.js. */
  async compile(): Promise<void> {
    const sources = ['src', 'test', 'scripts'].flatMap((folder) =>
      readdirSync(join(CHECKOUT, folder), { recursive: true, encoding: 'utf8' })
        .filter((file) => /(?<!\.d)\.tsx?$/.test(file))
        .map((file) => join(CHECKOUT, folder, file)),
    );
    const { outputFiles } = await build({
      entryPoints: sources,
      outbase: CHECKOUT,
      // As if beside the sources, since the source maps start from there.
      outdir: CHECKOUT,
      write: false,
      platform: 'node',
      format: 'cjs',
      target: 'node22',
      supported: { 'dynamic-import': false },
      sourcemap: 'inline',
      sourcesContent: false,
      logLevel: 'error',
    });
    const compiled = outputFiles.map(({ path, text }) => [relative(CHECKOUT, path), text]);
    writeFiles(join(this.root, 'prefix/drive_c/compiled'), Object.fromEntries(compiled));
  }

  mocha(args: readonly string[]) {
    const loader = ['--no-experimental-strip-types', '--require', onDriveZ(join(__dirname, 'compiled.js'))];
    const mocha = [
      'node_modules/mocha/bin/mocha.js',
      '--no-package',
      '--exit',
      '--timeout',
      '120000',
      '--slow',
      '9000',
    ];
    return this.run([this.node, ...loader, ...mocha, '--require', './test/support/windows/setup.ts', ...args]);
  }

  /** Ends the processes of this prefix, and no others. */
  stop(): void {
    for (const option of ['--kill', '--wait']) spawnSync('wineserver', [option], { env: this.env });
  }

  private async run(command: readonly string[]) {
    // Node under Wine cannot use a Unix pipe as a standard stream.
    const file = join(this.root, 'output.txt');
    const output = openSync(file, 'w');
    const child = spawn('wine', command, { cwd: CHECKOUT, env: this.env, stdio: ['ignore', output, output] });
    closeSync(output);
    const [status] = await once(child, 'exit');
    return { passed: status === 0, output: readFileSync(file, 'utf8') };
  }
}
