// Stands in for tsx under Wine, where esbuild's Windows build does not run. It loads what run.ts has compiled.
const { readFileSync } = require('node:fs');
const { join, relative } = require('node:path');

const CHECKOUT = join(__dirname, '../../..');
const COMPILED = 'C:\\compiled';

process.setSourceMapsEnabled(true);
for (const ending of ['.ts', '.tsx']) {
  require.extensions[ending] = (module, file) => {
    const compiled = join(COMPILED, relative(CHECKOUT, file)).replace(/\.tsx?$/, '.js');
    module._compile(readFileSync(compiled, 'utf8'), file);
  };
}
