// Every file at the top of src/, src/webview/ and media/ is an entry point, built to dist/ under its own name.
const { mkdirSync, readdirSync, rmSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { build, transform } = require('esbuild');

const EXTENSION = join('src', 'extension.ts');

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

const node = {
  ...common,
  platform: 'node',
  target: 'node20',
  // The hook loads the policy only when no window answers, so that stays a file of its own.
  external: ['vscode', './hook-alone.js'],
  // jsonc-parser's main file hides its imports from bundlers.
  mainFields: ['module', 'main'],
};

/** What it loads with `import()` goes to dist/parts, so activation reads none of it. esbuild splits only ES modules. */
async function buildExtension() {
  const split = { format: 'esm', splitting: true, chunkNames: 'parts/[name]-[hash]', write: false };
  const { outputFiles } = await build({ ...node, ...split, entryPoints: [EXTENSION] });
  const parts = join(__dirname, 'dist', 'parts');
  rmSync(parts, { recursive: true, force: true });
  mkdirSync(parts, { recursive: true });
  for (const { path, text } of outputFiles) {
    const { code } = await transform(text, { format: 'cjs', minify: true, supported: { 'dynamic-import': false } });
    writeFileSync(path, code);
  }
}

Promise.all([
  buildExtension(),
  build({ ...node, entryPoints: entries('src', '.ts').filter((entry) => entry !== EXTENSION) }),
  build({
    ...common,
    entryPoints: [...entries('src/webview', '.tsx'), ...entries('media', '.css')],
    assetNames: '[name]',
    loader: { '.ttf': 'file' },
  }),
]).catch((error) => {
  // esbuild has printed its own errors.
  if (!error.errors) console.error(error);
  process.exit(1);
});
