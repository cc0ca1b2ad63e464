/** How a program is given secrets, where the option's name does not say so. */
export interface Row {
  /** Options whose value is a secret. */
  readonly flags?: string;
  /** Options that take their value only with no space before it. */
  readonly attached?: string;
  /** Options whose value is a name and then a secret, as in `me:secret`. */
  readonly pairs?: string;
  /** Short options with no value, which may stand before one of those in the same word. */
  readonly switches?: string;
  /** The operands are secrets from this one on, counting from 0 after the subcommand. */
  readonly operands?: number;
  /** The last operand is a secret. */
  readonly last?: true;
  /** Any argument that matches, from the end of the match. */
  readonly after?: RegExp;
  /** It reads a secret from its input. */
  readonly input?: true;
}

const NAME_AND_VALUE = /^(?:--from-literal=)?\w[\w.-]*=/;

/** A program, and then the words that must follow it in this order. `|` separates choices, and `*` is any program. */
const ROWS: Readonly<Record<string, Row>> = {
  curl: { pairs: '-u --user -U --proxy-user -E --cert', flags: '-b', switches: 'aBfgGiIjJklLnNOpqRsSvZ012346#' },
  'curl|wget': { after: /^(?:--proxy=)?[\w.-]+:(?=[^\s/@]+@)/ },
  'http|https|xh|httpie': { pairs: '-a', flags: '-a --auth' },
  'ab|hey|wrk': { pairs: '-A -P -a', flags: '-C' },
  lftp: { pairs: '-u' },
  'smbclient|rpcclient|smbget': { pairs: '-U --user' },
  'mysql|mysqldump|mysqladmin|mysqlsh|mysqlimport|mysqlcheck|mysqlshow|mysqlbinlog|mysqlpump|mariadb|mariadb-dump|mariadb-admin|mycli':
    { attached: '-p', switches: 'ABCfNstv' },
  'mysqladmin|mariadb-admin password': { operands: 0 },
  'mongo|mongosh|mongodump|mongorestore|mongoexport|mongoimport|mongostat|mongotop|mongofiles': { flags: '-p' },
  'cqlsh|cypher-shell|couchbase-cli|beeline|rabbitmqadmin|sshpass|useradd|usermod|ncftpget|ncftpput': { flags: '-p' },
  'sqlcmd|bcp|osql|isql|tsql|mssql-cli': { flags: '-P -p' },
  'mosquitto_pub|mosquitto_sub|ipmitool|unzip|zip|zipcloak': { flags: '-P', switches: 'ejoqr' },
  'sqlplus|sql|expdp|impdp|rman|sqlldr': { after: /^(?:userid=)?\w+\/(?!.*\.sql$)/ },
  'redis-cli|valkey-cli|keydb-cli|redis-benchmark': { flags: '-a' },
  'redis-cli|valkey-cli auth': { last: true },
  'ldapsearch|ldapadd|ldapmodify|ldapdelete|ldapwhoami|ldappasswd': { flags: '-w', switches: 'xLZ' },
  'ldappasswd|slappasswd': { flags: '-s -a' },
  'snmpget|snmpwalk|snmpset': { flags: '-c -A -X' },
  'rabbitmqctl add_user|change_password|authenticate_user': { operands: 1 },
  'mc alias set': { operands: 3 },
  'redis-cli|valkey-cli setuser': { after: /^[<>#]/ },
  'influx|doctl|codecov|k3s|rke2|coveralls|vercel': { flags: '-t' },
  'xfreerdp|wlfreerdp': { attached: '/p: /gp:' },
  'rdesktop|hdbsql|doveadm': { flags: '-p' },
  vsql: { flags: '-w' },
  'x11vnc -storepasswd': { operands: 0 },
  'ansible-vault encrypt_string': { operands: 0, input: true },
  'rclone obscure': { operands: 0 },
  'mkpasswd|oathtool': { last: true },
  'dscl -passwd': { last: true },
  'networksetup -setairportnetwork': { operands: 2 },

  '* login': { flags: '-p', input: true },
  'vault|bao login|unseal': { operands: 0 },
  'bw login': { operands: 1 },
  'bw unlock': { operands: 0 },
  'cf auth': { operands: 1 },
  'cargo login': { operands: 0 },
  'snyk auth': { operands: 0 },
  'ngrok authtoken|add-authtoken|add-api-key': { operands: 0 },
  'bundle config': { after: /^[\w.@-]+:(?!\/\/)/ },
  'glab login': { flags: '-t' },
  'gitlab-runner register|unregister': { flags: '-r -t' },
  'supabase link|push|pull|dump': { flags: '-p' },
  'vsce|ovsx publish|verify-pat': { flags: '-p' },
  'twine upload': { flags: '-p' },
  'dotnet|nuget push': { flags: '-k' },
  'az create|update|reset': { flags: '-p' },
  'vault|bao put|patch': { after: NAME_AND_VALUE, input: true },
  '* secret|secrets set|create|put|add|import': { flags: '-b --body --value', after: NAME_AND_VALUE, input: true },
  'kubectl|oc create secret': { after: NAME_AND_VALUE, input: true },
  'kubectl|oc patch secret|secrets': { flags: '-p --patch' },
  'aws put-parameter': { flags: '--value' },
  'dotnet user-secrets set': { operands: 1 },
  'pulumi set --secret': { last: true },
  'vercel env add': { input: true },
  'security add-generic-password|add-internet-password': { flags: '-w' },
  'security unlock-keychain|create-keychain|import|set-key-partition-list': { flags: '-p -P' },
  'security set-key-partition-list': { flags: '-k' },

  openssl: { flags: '-k -K -hmac', after: /^pass:/ },
  'openssl passwd': { last: true },
  'ssh-keygen': { flags: '-N -P', switches: 'pqy' },
  keytool: { flags: '-new' },
  '7z|7za|7zz|rar|unrar': { attached: '-p -hp' },
  'htpasswd|mosquitto_passwd -b|-bc|-cb|-nb|-bn|-bB|-Bb|-nbB|-Bbn|-bnB|-Bbc|-bcB|-cbB|-nBb': { last: true },
  'qpdf --encrypt': { after: /^(?!-|(?:40|128|256)$|.*\.pdf$)/ },
  'pdftotext|pdfinfo|pdftoppm|pdfimages|pdftohtml': { flags: '-upw -opw' },
  wpa_passphrase: { operands: 1 },
  'sudo -S|-kS|-Sk|--stdin': { input: true },
  'chpasswd|passwd|smbpasswd|htpasswd|kinit|cryptsetup|su|base64|secret-tool|vncpasswd|mkpasswd': { input: true },

  'set-item': { flags: '-Value -value' },
  'convertto-securestring': { operands: 0 },
  'net user': { operands: 1 },
  'net use': { after: /^(?![/\\*]|[a-z]:$)/i },
  'psexec|signtool': { flags: '-p /p' },
  schtasks: { flags: '/rp /RP /p /P' },
};

export interface Program {
  /** For each word that must follow, its choices. */
  readonly subcommand: readonly (readonly string[])[];
  readonly row: Row;
}

export const PROGRAMS = new Map<string, Program[]>();
for (const [key, row] of Object.entries(ROWS)) {
  const [names = [], ...subcommand] = key.split(' ').map((word) => word.split('|'));
  for (const name of names) PROGRAMS.set(name, [...(PROGRAMS.get(name) ?? []), { subcommand, row }]);
}
