// Every file at the top of src/, src/webview/ and media/ is an entry point, built to dist/ under its own name.
const { readdirSync } = require('node:fs');
const { join } = require('node:path');
const { build } = require('esbuild');

const entries = (folder, ending) =>
  readdirSync(join(__dirname, folder))
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));

const common = {
  absWorkingDir: __dirname,
  outdir: 'dist',
  entryNames: '[name]',
  bundle: true,
  minify: true,
  logLevel: 'warning',
};

Promise.all([
  build({
    ...common,
    entryPoints: entries('src', '.ts'),
    platform: 'node',
    target: 'node20',
    // The hook loads the policy only when no window answers, so that stays a file of its own.
    external: ['vscode', './hook-alone.js'],
    // jsonc-parser's main file hides its imports from bundlers.
    mainFields: ['module', 'main'],
  }),
  build({
    ...common,
    entryPoints: [...entries('src/webview', '.tsx'), ...entries('media', '.css')],
    assetNames: '[name]',
    loader: { '.ttf': 'file' },
  }),
]).catch(() => process.exit(1));
