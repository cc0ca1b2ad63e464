// Every file at the top of src/, src/webview/ and media/ is an entry point, built to dist/ under its own name.
const { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } = require('node:fs');
const { cp } = require('node:fs/promises');
const { join } = require('node:path');
const { inspect } = require('node:util');
const { build, transform } = require('esbuild');

/** These hold the whole runtime, and share one copy of it. */
const IN_PARTS = ['extension.ts', 'cli.ts', 'background.ts'].map((name) => join('src', name));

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

/** Runs two files of tables and bundles their values, in place of their code and all that it imports. */
const precomputed = {
  name: 'precomputed',
  setup({ onLoad }) {
    onLoad({ filter: /(agents[\\/]constants|paths[\\/]variables)\.ts$/ }, async ({ path }) => {
      const { outputFiles } = await build({ ...node, plugins: [], write: false, entryPoints: [path] });
      const loaded = {};
      new Function('module', 'require', outputFiles[0].text)(loaded, require);
      // Unlike JSON, this writes regular expressions. A function would be a syntax error.
      const literal = (value) => inspect(value, { depth: null, maxArrayLength: null, maxStringLength: null });
      const lines = Object.entries(loaded.exports).map(([name, value]) => `export const ${name} = ${literal(value)};`);
      return { contents: lines.join('\n') };
    });
  },
};

/** The terminal library would search several folders for a compiled helper. It does without one. */
const withoutNativeHelper = {
  name: 'without-native-helper',
  setup({ onLoad }) {
    onLoad({ filter: /pi-tui[\\/]dist[\\/]native-platform\.js$/ }, () => ({
      contents: 'export const getNativePlatformHelper = () => undefined;',
    }));
  },
};

/** The engine for regular expressions is required late, from dist/regex.js, and is in no other bundle. */
const lateRegex = {
  name: 'late-regex',
  setup({ onResolve }) {
    onResolve({ filter: /^re2js$/ }, ({ kind }) =>
      kind === 'require-call' ? { path: './regex.js', external: true } : undefined,
    );
  },
};

const node = {
  ...common,
  platform: 'node',
  target: 'node20',
  // The hook loads the policy only when no window answers, so that stays a file of its own.
  external: ['vscode', './hook-alone.js'],
  // jsonc-parser's main file hides its imports from bundlers.
  mainFields: ['module', 'main'],
  plugins: [precomputed, withoutNativeHelper, lateRegex],
};

/** What they load with `import()` goes to `parts`, so their start reads none of it. esbuild splits only ES modules. */
async function buildInParts(entryPoints, outdir) {
  const split = { format: 'esm', splitting: true, chunkNames: 'parts/[name]-[hash]', write: false };
  const { outputFiles } = await build({ ...node, ...split, entryPoints, outdir });
  const parts = join(outdir, 'parts');
  rmSync(parts, { recursive: true, force: true });
  mkdirSync(parts, { recursive: true });
  writeFileSync(join(parts, 'regex.js'), "module.exports=require('../regex.js');\n");
  // No export is ever reassigned, and values are quicker to read than esbuild's getters.
  const footer = 'module.exports={__esModule:true,...module.exports};';
  for (const { path, text } of outputFiles) {
    const options = { format: 'cjs', minify: true, supported: { 'dynamic-import': false }, footer };
    writeFileSync(path, (await transform(text, options)).code);
    if (text.startsWith('#!')) chmodSync(path, 0o755);
  }
}

function buildAll() {
  return Promise.all([
    buildInParts(IN_PARTS, join(__dirname, 'dist')),
    build({ ...node, entryPoints: entries('src', '.ts').filter((entry) => !IN_PARTS.includes(entry)) }),
    cp(join(__dirname, 'src', 'shortcut.pl'), join(__dirname, 'dist', 'shortcut.pl')),
    build({
      ...common,
      entryPoints: [...entries('src/webview', '.tsx'), ...entries('media', '.css')],
      assetNames: '[name]',
      loader: { '.ttf': 'file' },
    }),
  ]);
}

module.exports = { buildInParts };

if (require.main === module) {
  buildAll().catch((error) => {
    // esbuild has printed its own errors.
    if (!error.errors) console.error(error);
    process.exit(1);
  });
}
