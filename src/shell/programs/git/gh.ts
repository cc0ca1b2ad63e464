import { computedArgument, risk, use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { reporter } from '../../table/rows';
import { isComputed, UNKNOWN } from '../../word';
import { checkJq } from '../languages/jq';
import { switchTo } from './current-branch';
import { cloneInto } from './git';

const ON_GITHUB = /^(?:https:\/\/)?(?:api\.|www\.)?github\.com(?:\/|$)/i;

function checkQuery(args: Arguments, context: ProgramContext): void {
  for (const filter of valuesOf(args, '-q')) checkJq(filter, context);
  // A repository may be given as HOST/OWNER/NAME or by its address, also before the subcommand.
  const call = context.part.invocations.at(-1);
  const repositories = [...valuesOf(call ?? args, '-R'), ...(call?.operands[0] === 'repo' ? args.operands : [])];
  const hosts = [
    ...repositories.filter((name) => /:|\/.*\//.test(name)),
    ...(call?.operands[0] === 'search' ? [] : args.operands.filter((word) => word.includes('://'))),
    ...valuesOf(args, '--hostname'),
  ];
  // Computed text could name a host, unless a folder comes first, as in `repos/$NAME`.
  const paths = call?.operands[0] === 'search' ? [] : args.operands.filter((word) => !/^\/?[\w-]+\//.test(word));
  if ([...repositories, ...paths].some(isComputed)) computedArgument(context, 'gh');
  if (!hosts.every((host) => ON_GITHUB.test(host))) risk(context, 'gh HOST', WHY.CONNECTS);
}

/** The same letter takes a value in one subcommand and none in another, so each names its own. */
const query = (flags = '', values = '', web = '--web|-w'): Program =>
  reporter({
    style: 'exact',
    flags,
    values: `-q|--jq -t|--template -R|--repo --json -L|--limit ${values}`,
    risky: { [web]: 'opens a browser' },
    inspect: checkQuery,
  });

const FILTERS = '-a|--assignee -A|--author -l|--label -s|--state -S|--search --app';
const search = query(
  `--archived --draft --merged --merge --locked --include-prs --no-assignee --no-label --no-milestone --no-project`,
  `-B|--base -H|--head --app --assignee --author --author-date --author-email --author-name --checks --closed --commenter
  --comments --committer --committer-date --created --extension --filename --forks --hash --include-forks --involves
  --label --language --license --match --mentions --merged-at --milestone --order --owner --project --reactions --review
  --review-requested --reviewed-by --size --sort --stars --state --topic --updated --visibility`,
);

const REPO = '-R|--repo';
const DELETES = 'deletes something on GitHub';
const deletes: Program = { risk: DELETES };
// With shortened flags, `--body` would be taken for `--body-file`.
const sends: Program = { style: 'exact', reads: '-F|--body-file|--notes-file' };
const download: Program = { style: 'exact', writes: '-D|--dir -O|--output' };
const group = (queries: Table): Program => ({
  values: REPO,
  sub: { delete: deletes, download, 'create edit comment review merge': sends, ...queries },
});

/** Only the queries of a code host's client are suggested. */
const client: Program = {
  network: true,
  outside: true,
  hasManyCommands: true,
  neverSuggest: /^(?! \w+ (?:view|list|status|diff|checks|watch) )/,
};

export const GH: Table = {
  glab: { ...client, secrets: { when: { login: { flags: '-t' } } } },
  gh: {
    ...client,
    values: REPO,
    flags: '--version',
    readOnly: (args) => has(args, '--version'),
    sub: {
      pr: group({
        'view status': query('-c|--comments --conflict-status'),
        'list|ls': query('-d|--draft', `${FILTERS} -B|--base -H|--head`),
        'checkout|co': { inspect: (_, context) => switchTo(UNKNOWN, context) },
        diff: query('--name-only --patch', '--color -e|--exclude'),
        checks: query('--required --watch --fail-fast', '-i|--interval'),
      }),
      issue: group({
        'view status': query('-c|--comments'),
        'list|ls': query('', `${FILTERS} -m|--milestone --mention`),
      }),
      run: group({
        view: query('-v|--verbose --exit-status --log --log-failed', '-j|--job -a|--attempt'),
        watch: query('--exit-status --compact', '-i|--interval'),
        'list|ls': query(
          '-a|--all',
          '-w|--workflow -b|--branch -c|--commit -e|--event -s|--status -u|--user --created',
          '--web',
        ),
      }),
      repo: group({
        view: query('', '-b|--branch'),
        'list|ls': query('--archived --no-archived --fork --source', '-l|--language --topic --visibility'),
        clone: {
          inspect: (args, context) => cloneInto({ ...args, operands: args.operands.slice(0, args.dashes) }, context),
        },
      }),
      release: group({ 'view list|ls': query('--exclude-drafts --exclude-pre-releases', '-O|--order') }),
      workflow: group({ 'view list|ls': query('-a|--all -y|--yaml', '-r|--ref') }),
      ruleset: group({ 'view list|ls': query('-p|--parents', '-o|--org') }),
      'label cache': group({ 'list|ls': query('', '-S --search --sort -O|--order -k|--key -r|--ref') }),
      'secret variable gist': { values: REPO, sub: { 'delete|remove': deletes } },
      search: group({ 'code commits issues prs repos': search }),
      status: query('', '-e|--exclude -o|--org'),
      auth: {
        sub: {
          status: {
            ...query('-a|--active'),
            values: '--hostname|-h',
            risky: { '-t|--show-token': 'prints the token' },
          },
        },
      },
      api: {
        operands: 'text',
        style: 'exact',
        safeFlags: '--paginate --slurp -i|--include --silent',
        values:
          '-X|--method -H|--header -q|--jq -t|--template -f|--raw-field -F|--field -p|--preview --cache --hostname',
        reads: '--input',
        readOnly: isGet,
        inspect: (args, context) => {
          checkQuery(args, context);
          if (valuesOf(args, '-X').some((method) => /^delete$/i.test(method)))
            risk(context, 'gh api -X DELETE', DELETES);
          for (const field of valuesOf(args, '-F')) use(context, /^[^=]*=@(.*)/s.exec(field)?.[1] ?? '', 'read');
        },
      },
    },
  },
};

/** Fields make it a POST, unless the method is given. */
function isGet(args: Arguments): boolean {
  const methods = valuesOf(args, '-X');
  const isPlain = methods.length > 0 ? methods.every((method) => /^get$/i.test(method)) : !has(args, '-f', '-F');
  const sendsFile = has(args, '--input') || valuesOf(args, '-F').some((field) => field.includes('=@'));
  const overrides = valuesOf(args, '-H').some((header) => /method/i.test(header));
  return isPlain && !sendsFile && !overrides;
}
