import { type Arguments, has, valuesOf } from '../flags';
import { type Program, risk, type Scene, type Table, use } from '../program';
import { cloneInto } from './git';
import { checkJq } from './scripts';

function checkFilters(args: Arguments, scene: Scene): void {
  for (const filter of valuesOf(args, '-q')) checkJq(filter, scene);
}

const query: Program = {
  readOnly: (args) => !has(args, '--web', '--show-token'),
  operands: 'text',
  style: 'exact',
  flags: '--web|-w',
  values: '-q|--jq -t|--template -R|--repo --json -L|--limit -S|--search',
  inspect: checkFilters,
};

const REPO = '-R|--repo';
const DELETES = 'deletes something on GitHub';
const deletes: Program = { risk: DELETES };
// With shortened flags, `--body` would be taken for `--body-file`.
const sends: Program = { style: 'exact', reads: '-F|--body-file|--notes-file' };
const download: Program = { style: 'exact', writes: '-D|--dir -O|--output' };
const group = (queries: string, more?: Table): Program => ({
  values: REPO,
  sub: { [queries]: query, delete: deletes, download, 'create edit comment review merge': sends, ...more },
});

export const GH: Table = {
  gh: {
    network: true,
    values: REPO,
    flags: '--version',
    readOnly: (args) => has(args, '--version'),
    sub: {
      pr: group('view list|ls status diff checks'),
      issue: group('view list|ls status'),
      // Here -w names a workflow.
      run: group('view watch', { 'list|ls': { ...query, flags: '', values: `${query.values ?? ''} -w|--workflow` } }),
      repo: group('view list|ls', {
        clone: {
          inspect: (args, scene) => cloneInto({ ...args, operands: args.operands.slice(0, args.dashes) }, scene),
        },
      }),
      'release workflow label ruleset cache': group('view list|ls'),
      'secret variable gist': { values: REPO, sub: { 'delete|remove': deletes } },
      search: group('code commits issues prs repos'),
      status: query,
      auth: { sub: { status: { ...query, only: '-a|--active', values: '-h|--hostname' } } },
      api: {
        operands: 'text',
        style: 'exact',
        only: '--paginate --slurp -i|--include --silent',
        values: '-X|--method -H|--header -q|--jq -t|--template -f|--raw-field -F|--field -p|--preview --cache',
        reads: '--input',
        readOnly: isGet,
        inspect: (args, scene) => {
          checkFilters(args, scene);
          if (valuesOf(args, '-X').some((method) => /^delete$/i.test(method))) risk(scene, 'gh api -X DELETE', DELETES);
          for (const field of valuesOf(args, '-F')) use(scene, /^[^=]*=@(.*)/s.exec(field)?.[1] ?? '', 'read');
        },
      },
    },
  },
};

/** Fields make it a POST, unless the method is given. A full address could be any host's. */
function isGet(args: Arguments): boolean {
  const methods = valuesOf(args, '-X');
  const isPlain = methods.length > 0 ? methods.every((method) => /^get$/i.test(method)) : !has(args, '-f', '-F');
  const sendsFile = has(args, '--input') || valuesOf(args, '-F').some((field) => field.includes('=@'));
  const overrides = valuesOf(args, '-H').some((header) => /method/i.test(header));
  return isPlain && !sendsFile && !overrides && !args.operands.some((word) => word.includes('://'));
}
