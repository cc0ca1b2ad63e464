// The sample project, and what the scripted model does in it.
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../../test/rig/files';
import { child, create, read, replace, type Step, terminal } from '../../test/rig/script';

export const SAMPLE_SETTINGS = { 'countersign.stepLimit': 5 };

export const FIX: Step[] = [
  read('src/cart.js'),
  replace('src/cart.js', 'sum += item.price;', 'sum += item.price * item.quantity;'),
  terminal('npm test', 'Run the tests'),
  child(
    'Read the cart tests and report any case that they miss.',
    [read('test/cart.test.js'), 'No test covers an empty cart.'],
    'Review the tests',
  ),
  create('CHANGELOG.md', '# Changes\n\n- The total counts every piece of an item.\n'),
  'That is the end of this script. The panel lists each decision under Sessions. Now prompt **Clean up**.',
];

export const CLEAN_UP: Step[] = [
  read('.env'),
  terminal('git status --short && rm -r drafts', 'Remove the drafts'),
  'That is the end of this script. If you allowed the removal, **Undo** under Sessions brings the drafts back. Now prompt **Update the prices**.',
];

/** The sandbox is on but spares no card, so that the first two scripts still show theirs. */
export const SANDBOX_SETTINGS = { 'countersign.sandbox': true };

export const updatePrices = (supplier: string): Step[] => [
  terminal(`node scripts/update-prices.js ${supplier}`, 'Update the prices'),
  'That is the end of this script. Open the output above to see whether it could read `.env`. If it changed `prices.csv`, **Undo** under Sessions brings the old prices back.',
];

export function makeSample(folder: string, env: Record<string, string>): void {
  cpSync(join(__dirname, 'project'), folder, { recursive: true });
  writeFiles(folder, { '.gitignore': '.env\n', '.env': 'SHOP_KEY=not-a-real-key\n' });
  const author = ['-c', 'user.name=Sample', '-c', 'user.email=sample@example.invalid'];
  for (const args of [
    ['init', '-b', 'main'],
    ['add', '.'],
    [...author, 'commit', '-m', 'Start the shop'],
  ]) {
    execFileSync('git', args, { cwd: folder, env, stdio: 'pipe' });
  }
  writeFiles(folder, {
    'drafts/coupons.js': '// Not committed yet.\nconst COUPONS = { WELCOME: 0.1 };\n',
    'drafts/ideas.md': '- Gift wrapping\n',
  });
}
