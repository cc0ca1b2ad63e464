import { use } from '../../table/effects';
import { type Arguments, has } from '../../table/flags';
import type { Inspect, Table } from '../../table/program';
import { online } from '../../table/rows';
import { isComputed } from '../../word';

/** The `me:` of `me:secret@host`. */
const USER_IN_ADDRESS = /^(?:--proxy=)?[\w.-]+:(?=[^\s/@]+@)/;
const HTTPIE_LOGIN = { pairs: '-a', flags: '-a --auth' };

/** Programs that exist to use the network. git, gh and package managers say so in their own rows. */
export const NETWORK: Table = {
  curl: {
    network: true,
    values:
      '-X|--request -H|--header -d|--data -F|--form -u|--user -A|--user-agent -w|--write-out -m|--max-time -b -e -x',
    reads: '-T|--upload-file -K|--config',
    writes: '-o|--output -D|--dump-header -c|--cookie-jar --output-dir',
    flags: '-O|--remote-name --cookie',
    inspect: downloadsWhen((args) => has(args, '-O')),
    neverSuggest: true,
    secrets: {
      pairs: '-u --user -U --proxy-user -E --cert',
      flags: '-b',
      switches: 'aBfgGiIjJklLnNOpqRsSvZ012346#',
      after: USER_IN_ADDRESS,
    },
  },
  wget: {
    network: true,
    reads: '-i|--input-file --post-file --body-file',
    writes: '-O|--output-document -o|--output-file -P|--directory-prefix',
    inspect: downloadsWhen((args) => !has(args, '-O', '-P', '--spider')),
    neverSuggest: true,
    secrets: { after: USER_IN_ADDRESS },
  },
  ssh: { network: true, runsAnything: true, outside: true },
  sftp: { network: true, neverSuggest: true, outside: true },
  'ftp telnet nc ncat netcat socat': { network: true, neverSuggest: true },
  'tftp mosh ssh-copy-id ssh-keyscan ping ping6 traceroute tracepath mtr dig nslookup host whois nmap': {
    ...online,
    outside: true,
  },
  'aria2c lynx w3m links grpcurl websocat yt-dlp mail sendmail': online,
  'flyctl fly': { network: true, runsAnything: 'ssh', outside: true },
  'http https xh': { network: true, neverSuggest: true, secrets: HTTPIE_LOGIN },
  httpie: { secrets: HTTPIE_LOGIN },
  ngrok: {
    network: true,
    secrets: { when: { 'authtoken|add-authtoken|add-api-key': { operands: 0 } } },
    outside: true,
  },
  doctl: { network: true, secrets: { flags: '-t' }, outside: true },
  vercel: {
    network: true,
    runsAnything: 'env run',
    secrets: { flags: '-t', when: { 'env add': { input: true } } },
    outside: true,
  },
  netlify: { network: true, runsAnything: 'dev:exec', outside: true },
  'ab hey wrk': { secrets: { pairs: '-A -P -a', flags: '-C' } },
  'smbclient rpcclient smbget': { secrets: { pairs: '-U --user' } },
  'ncftpget ncftpput rdesktop doveadm rabbitmqadmin': { secrets: { flags: '-p' } },
  rabbitmqctl: { secrets: { when: { 'add_user|change_password|authenticate_user': { operands: 1 } } } },
  'mosquitto_pub mosquitto_sub ipmitool': { secrets: { flags: '-P', switches: 'ejoqr' } },
  'ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami': { secrets: { flags: '-w', switches: 'xLZ' } },
  'snmpget snmpwalk snmpset': { secrets: { flags: '-c -A -X' } },
  'xfreerdp wlfreerdp': { secrets: { attached: '/p: /gp:' } },
  x11vnc: { secrets: { when: { '-storepasswd': { operands: 0 } } } },
};

/** A download is saved here, under the last name of its address. */
function downloadsWhen(test: (args: Arguments) => boolean): Inspect {
  return (args, context) => {
    if (!test(args)) return;
    const names = args.operands.flatMap((word) => /:\/\/[^?#]*\/([^/?#]+)(?:[?#]|$)/.exec(word)?.[1] ?? []);
    for (const name of names.length > 0 ? names : ['.']) use(context, isComputed(name) ? '.' : name, 'change');
  };
}
