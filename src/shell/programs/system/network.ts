import { type Arguments, has } from '../../table/flags';
import { type ProgramContext, type Table, use } from '../../table/program';
import { isComputed } from '../../word';

/** Programs that exist to use the network. git, gh and package managers say so in their own rows. */
export const NETWORK: Table = {
  curl: {
    network: true,
    values:
      '-X|--request -H|--header -d|--data -F|--form -u|--user -A|--user-agent -w|--write-out -m|--max-time -b -e -x',
    reads: '-T|--upload-file -K|--config',
    writes: '-o|--output -D|--dump-header -c|--cookie-jar --output-dir',
    flags: '-O|--remote-name --cookie',
    inspect: (args, context) => {
      if (has(args, '-O')) download(args, context);
    },
  },
  wget: {
    network: true,
    reads: '-i|--input-file --post-file --body-file',
    writes: '-O|--output-document -o|--output-file -P|--directory-prefix',
    inspect: (args, context) => {
      if (!has(args, '-O', '-P', '--spider')) download(args, context);
    },
  },
  'ssh sftp ftp tftp telnet nc ncat netcat socat mosh ssh-copy-id ssh-keyscan': { network: true },
  'ping ping6 traceroute tracepath mtr dig nslookup host whois nmap': { network: true },
  'http https xh aria2c lynx w3m links grpcurl websocat yt-dlp ngrok mail sendmail': { network: true },
  'doctl flyctl fly vercel netlify glab svn': { network: true },
};

/** A download is saved here, under the last name of its address. */
function download({ operands }: Arguments, context: ProgramContext): void {
  const names = operands.flatMap((word) => /:\/\/[^?#]*\/([^/?#]+)(?:[?#]|$)/.exec(word)?.[1] ?? []);
  for (const name of names.length > 0 ? names : ['.']) use(context, isComputed(name) ? '.' : name, 'change');
}
