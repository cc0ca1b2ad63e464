// A registry for npm, pip, uv and Go. Each has one package, `greet`.
import { readFileSync } from 'node:fs';
import type { Confined } from './harness';

const WHEEL = 'greet-1.0-py3-none-any.whl';
const MANIFEST = { name: 'greet', version: '1.0.0', bin: { greet: 'cli.js' } };
const GO_MODULE = 'module greet.test/greet\n';
const ZIP = `import sys, zipfile
with zipfile.ZipFile(sys.argv[1], 'w') as archive: [archive.write(name) for name in sys.argv[2:]]`;

const SOURCES = {
  'package/package.json': MANIFEST,
  'package/index.js': "module.exports = 'hello';",
  'package/cli.js': "#!/usr/bin/env node\nconsole.log(require('.'));",
  'greet.py': "word = 'hello'\n",
  'greet-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n',
  'greet-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
  'greet-1.0.dist-info/RECORD': 'greet.py,,\n',
  'greet.test/greet@v1.0.0/go.mod': GO_MODULE,
  'greet.test/greet@v1.0.0/greet.go': 'package greet\nconst Word = "hello"\n',
};

export interface Registry {
  readonly port: number;
  readonly url: string;
  /** The paths that were asked for. */
  readonly requests: string[];
}

export async function serveRegistry(box: Confined): Promise<Registry> {
  box.write(Object.fromEntries(Object.entries(SOURCES).map(([name, content]) => [`../registry/${name}`, content])));
  box.outside(`cd ../registry && tar czf greet.tgz package &&
    python3 -c "${ZIP}" go.zip greet.test/*/* &&
    python3 -c "${ZIP}" ${WHEEL} greet.py greet-1.0.dist-info/*`);
  const file = (name: string) => readFileSync(box.path(`../registry/${name}`));
  const requests: string[] = [];
  const port = await box.serve(({ url = '', headers }, response) => {
    const version = { ...MANIFEST, dist: { tarball: `http://${headers.host}/greet.tgz` } };
    const pages: Record<string, string | Buffer> = {
      '/greet': JSON.stringify({ name: 'greet', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } }),
      '/greet.tgz': file('greet.tgz'),
      '/simple/greet/': `<!DOCTYPE html><a href="/${WHEEL}">${WHEEL}</a>`,
      [`/${WHEEL}`]: file(WHEEL),
      '/greet.test/greet/@v/v1.0.0.info': '{"Version":"v1.0.0"}',
      '/greet.test/greet/@v/v1.0.0.mod': GO_MODULE,
      '/greet.test/greet/@v/v1.0.0.zip': file('go.zip'),
    };
    requests.push(url);
    const type = url.startsWith('/simple/') ? 'text/html' : 'application/octet-stream';
    response.writeHead(url in pages ? 200 : 404, { 'content-type': type }).end(pages[url]);
  });
  return { port, url: `http://localhost:${port}`, requests };
}
