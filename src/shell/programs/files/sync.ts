import { risk, use, WHY } from '../../table/effects';
import { type Arguments, has, valuesOf } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { lastName } from '../../word';
import { remove, transfer } from './writers';

const DELETES_AT_TARGET = 'deletes files at the target';
const DELETES_SOURCE = 'deletes what it copies';

/** `host:path`, `remote:path` or `s3://bucket`, but not a drive. */
const isRemote = (path: string): boolean => /^[^/\\]{2,}:|^:/.test(path);
const local = (paths: readonly string[]): string[] => paths.filter((path) => !isRemote(path));

/** It makes its second operand like its first. With one of the `deleting` flags, or always, it removes the rest. */
function mirrors(deleting: string | undefined, more?: Program): Program {
  return {
    network: true,
    style: 'exact',
    ...more,
    ...(deleting === undefined ? { risk: DELETES_AT_TARGET } : { risky: { [deleting]: DELETES_AT_TARGET } }),
    inspect: (args, context) => {
      const deletes = deleting === undefined || has(args, deleting.split('|', 1).join());
      const isDryRun = args.flags.some(({ name, value }) => /^--dry-?run$/.test(name) && value === undefined);
      // An operand after an unknown flag may be that flag's value, so each one but the first may be the target.
      if (deletes && !isDryRun) remove(local(args.operands.slice(1)), true, context);
    },
  };
}

const empties: Program = {
  network: true,
  risk: 'deletes all that its folders hold',
  inspect: ({ operands }, context) => remove(local(operands), true, context),
};
const moves: Program = {
  network: true,
  risk: DELETES_SOURCE,
  inspect: ({ operands }, context) => remove(local(operands.slice(0, -1)), true, context),
};

const service: Program = { network: true, style: 'exact' };
const cloud: Program = { ...service, outside: true };
const provider: Program = { ...cloud, hasManyCommands: true, neverSuggest: true };

/** Programs that copy whole folders, also to other machines, and can delete what the source lacks. */
export const SYNC: Table = {
  scp: {
    network: true,
    operands: 'text',
    values: '-P -i -o -F -J -l -c -S',
    inspect: copies,
    neverSuggest: true,
    outside: true,
  },
  rsync: {
    operands: 'text',
    values: `-e --exclude --include --filter|-f --port --chmod --chown --bwlimit --timeout --max-size --min-size
      --max-delete --backup-dir --suffix --link-dest --rsync-path --log-file --out-format --info`,
    flags: '-a|--archive -r|--recursive -n|--dry-run',
    reads: '--files-from --exclude-from --include-from --password-file',
    risky: {
      '--delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded|--delete-missing-args':
        DELETES_AT_TARGET,
      '--remove-source-files|--remove-sent-files': DELETES_SOURCE,
      '-e|--rsh': WHY.RUNS,
    },
    inspect: rsync,
    neverSuggest: true,
    outside: ({ operands }) => operands.some(isRemote),
  },
  rclone: {
    ...cloud,
    values: '--config --log-file --log-level --transfers --checkers --exclude --include --filter --bwlimit',
    sub: {
      sync: mirrors(undefined),
      'bisync purge delete deletefile rmdirs dedupe cleanup': empties,
      'move moveto': moves,
    },
    secrets: { when: { obscure: { operands: 0 } } },
  },
  aws: {
    ...provider,
    values: '--profile --region --endpoint-url --output',
    sub: {
      s3: {
        ...service,
        values: '--profile --region',
        sub: { sync: mirrors('--delete', { style: undefined }), mv: moves, 'rm rb': empties },
      },
    },
    secrets: { when: { 'put-parameter': { flags: '--value' } } },
  },
  gsutil: { ...cloud, values: '-o -h -u -i', sub: { rsync: mirrors('-d'), mv: moves, 'rm rb': empties } },
  gcloud: {
    ...provider,
    values: '--project --account --configuration',
    sub: {
      storage: {
        ...service,
        sub: { rsync: mirrors('--delete-unmatched-destination-objects'), mv: moves, rm: empties },
      },
    },
    runsAnything: 'compute ssh',
  },
  azcopy: { ...cloud, sub: { sync: mirrors('--delete-destination'), 'remove|rm': empties } },
  az: {
    ...provider,
    sub: { storage: { ...service, sub: { blob: { ...service, sub: { sync: mirrors(undefined) } } } } },
    secrets: { when: { 'create|update|reset': { flags: '-p' } } },
  },
  restic: {
    style: 'exact',
    values: '-r|--repo',
    sub: {
      restore: {
        style: 'exact',
        values: '-t|--target',
        risky: { '--delete': DELETES_AT_TARGET },
        inspect: (args, context) => {
          if (has(args, '--delete') && !has(args, '--dry-run')) remove(valuesOf(args, '-t'), true, context);
        },
      },
    },
  },
  s3cmd: { ...cloud, values: '-c|--config', sub: { sync: mirrors('--delete-removed') } },
  s5cmd: { ...cloud, values: '--endpoint-url --profile', sub: { sync: mirrors('--delete') } },
  b2: { ...cloud, sub: { sync: mirrors('--delete') } },
  'mc mcli': { sub: { mirror: mirrors('--remove') }, secrets: { when: { 'alias set': { operands: 3 } } } },
  lftp: {
    network: true,
    values: '-c -e -u -p',
    inspect: (args, context) => {
      const lines = [...valuesOf(args, '-c', '-e'), context.position.stdin ?? ''].flatMap((text) =>
        text.split(/[;\n]/),
      );
      for (const words of lines.map((line) => line.trim().split(/\s+/))) {
        if (words[0] !== 'mirror' || !words.some((word) => /^(?:--delete|-[a-z]*e)/i.test(word))) continue;
        risk(context, 'lftp mirror --delete', DELETES_AT_TARGET);
        const [, , target = '.'] = words.filter((word) => !word.startsWith('-'));
        const uploads = words.some((word) => /^(?:--reverse|-[a-zA-Z]*R)/.test(word));
        if (!uploads) remove([target.replace(/^~/, () => context.position.analysis.machine.home)], true, context);
      }
    },
    secrets: { pairs: '-u' },
    outside: true,
  },
  unison: { ...empties, network: false, style: 'single-dash', risk: 'deletes files on one side that the other lacks' },
};

function copies({ operands }: Pick<Arguments, 'operands'>, context: ProgramContext): void {
  context.part.network ||= operands.some(isRemote);
  const sources = operands.slice(0, -1);
  const target = operands.at(-1) ?? '';
  if (isRemote(target)) {
    for (const path of local(sources)) use(context, path, 'read');
  } else if (sources.some(isRemote)) use(context, target, 'overwrite');
  else {
    // A source that ends in a slash stands for what it holds.
    const contents = sources.map((path) => path.replace(/\/$/, '/.'));
    transfer('copy', contents, target, context);
  }
}

function rsync(args: Arguments, context: ProgramContext): void {
  rsyncWith(args.operands, args, context);
  // What follows an unknown flag may be its value, and then an earlier operand is the target.
  const doubtful = new Set(args.afterUnknown);
  const last = args.operands.findLastIndex((_, at) => at < 2 || !doubtful.has(at));
  if (last < args.operands.length - 1) rsyncWith(args.operands.slice(0, last + 1), args, context);
}

function rsyncWith(operands: readonly string[], args: Arguments, context: ProgramContext): void {
  const target = operands.at(-1) ?? '';
  copies({ operands }, context);
  if (has(args, '-n')) return;
  if (has(args, '--remove-source-files')) remove(local(operands.slice(0, -1)), true, context);
  if (!has(args, '--delete') || isRemote(target)) return;
  // It deletes only in the folders that it fills.
  const nameOf = (source: string): string => (/[/:]$/.test(source) ? '.' : lastName(source.replace(/^.*:/, '')));
  const filled = operands.slice(0, -1).map((source) => `${target}/${nameOf(source)}`);
  remove([...new Set(filled)], true, context);
}
