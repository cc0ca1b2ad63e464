import { type Arguments, has } from '../flags';
import { RUNS, type Scene, type Table, use } from '../program';
import { isComputed } from '../word';
import { transfer } from './files';

/** Programs that exist to use the network. git, gh and package managers say so in their own rows. */
export const NETWORK: Table = {
  curl: {
    network: true,
    values:
      '-X|--request -H|--header -d|--data -F|--form -u|--user -A|--user-agent -w|--write-out -m|--max-time -b -e -x',
    reads: '-T|--upload-file -K|--config',
    writes: '-o|--output -D|--dump-header -c|--cookie-jar --output-dir',
    flags: '-O|--remote-name --cookie',
    inspect: (args, scene) => {
      if (has(args, '-O')) download(args, scene);
    },
  },
  wget: {
    network: true,
    reads: '-i|--input-file --post-file --body-file',
    writes: '-O|--output-document -o|--output-file -P|--directory-prefix',
    inspect: (args, scene) => {
      if (!has(args, '-O', '-P', '--spider')) download(args, scene);
    },
  },
  scp: { network: true, operands: 'text', values: '-P -i -o -F -J -l -c -S', inspect: copies },
  rsync: {
    operands: 'text',
    values: '-e --exclude --include --filter|-f --port --chmod',
    flags: '-a|--archive -r|--recursive',
    reads: '--files-from --exclude-from --include-from',
    risky: {
      '--delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded':
        'deletes files at the target',
      '--remove-source-files': 'deletes what it copies',
      '-e|--rsh': RUNS,
    },
    inspect: copies,
  },
  'ssh sftp ftp tftp telnet nc ncat netcat socat mosh ssh-copy-id ssh-keyscan': { network: true },
  'ping ping6 traceroute tracepath mtr dig nslookup host whois nmap': { network: true },
  'http https xh aria2c lynx w3m links grpcurl websocat yt-dlp rclone ngrok mail sendmail': { network: true },
  'aws gcloud gsutil az doctl flyctl fly heroku vercel netlify wrangler firebase glab svn': { network: true },
};

/** A download is saved here, under the last name of its address. */
function download({ operands }: Arguments, scene: Scene): void {
  const names = operands.flatMap((word) => /:\/\/[^?#]*\/([^/?#]+)(?:[?#]|$)/.exec(word)?.[1] ?? []);
  for (const name of names.length > 0 ? names : ['.']) use(scene, isComputed(name) ? '.' : name, 'change');
}

const isRemote = (path: string): boolean => /^[^/\\]{2,}:/.test(path);

function copies({ operands }: Arguments, scene: Scene): void {
  scene.part.network ||= operands.some(isRemote);
  const sources = operands.slice(0, -1);
  const target = operands.at(-1) ?? '';
  const local = sources.filter((path) => !isRemote(path));
  if (isRemote(target)) {
    for (const path of local) use(scene, path, 'read');
  } else if (local.length < sources.length) use(scene, target, 'overwrite');
  // A source that ends in a slash stands for what it holds.
  else
    transfer(
      'copy',
      sources.map((path) => path.replace(/\/$/, '/.')),
      target,
      scene,
    );
}
