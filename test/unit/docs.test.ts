import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { marked } from 'marked';
import { DOC_TABLES, withTables } from '../../scripts/doc-tables';

const ROOT = join(__dirname, '../..');
const read = (file: string): string => readFileSync(join(ROOT, file), 'utf8').replaceAll('\r\n', '\n');
const filesIn = (folder: string, name: RegExp): string[] =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => name.test(file))
    .map((file) => join(folder, file));
const matches = (text: string, pattern: RegExp): string[] => Array.from(text.matchAll(pattern), ([match]) => match);

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page: string): string[] {
  return marked
    .lexer(read(page))
    .flatMap((token) => (token.type === 'heading' ? [token.text.toLowerCase()] : []))
    .map((heading) => heading.replace(/[^\w -]/g, '').replaceAll(' ', '-'));
}

/** `target` starts at the repository's root, and may end in an anchor. */
function resolves(target: string): boolean {
  const [file, anchor] = target.split('#');
  return existsSync(join(ROOT, file)) && (anchor === undefined || anchorsOf(file).includes(anchor));
}

function linksOf(page: string): string[] {
  return matches(marked.parse(read(page), { async: false }), /(?<= (?:href|src)=")[^"]+/g)
    .filter((link) => !/^\w+:/.test(link))
    .map((link) => (link.startsWith('#') ? page + link : join(dirname(page), link)));
}

function assertAllResolve(files: string[], targetsOf: (file: string) => string[]): void {
  const references = files.flatMap((file) => targetsOf(file).map((target) => ({ file, target })));
  assert.ok(references.length > 0);
  assert.deepEqual(
    references.filter(({ target }) => !resolves(target)),
    [],
  );
}

describe('the manual', () => {
  const docs = filesIn('docs', /\.md$/);
  const pages = ['README.md', 'CHANGELOG.md', ...docs, ...filesIn('media/walkthrough', /\.md$/)];

  for (const [page, tables] of Object.entries(DOC_TABLES)) {
    it(`has the code's own tables in ${page} (npm run manifest writes them)`, async () => {
      assert.equal(read(page), await withTables(read(page), tables));
    });
  }

  it('reports a page that has lost the markers of a table', async () => {
    await assert.rejects(withTables('# Settings\n', DOC_TABLES['docs/settings.md']), /no markers .* "policy"/);
  });

  it('links only to files and headings that exist', () => {
    assertAllResolve(pages, linksOf);
  });

  it('names only source files that exist', () => {
    assertAllResolve(pages, (page) =>
      matches(read(page), /(?<=`)(?:src|test|scripts)\/[\w./-]+(?:\.[jt]sx?|\/)(?=`)/g),
    );
  });

  it('has each page that the source points to', () => {
    assertAllResolve(filesIn('src', /\.tsx?$/), (file) => matches(read(file), /\bdocs\/[\w-]+\.md(?:#[\w-]+)?/g));
  });

  it('lists every page in the README', () => {
    const linked = linksOf('README.md');
    assert.deepEqual(
      docs.filter((page) => !linked.includes(page)),
      [],
    );
  });
});
