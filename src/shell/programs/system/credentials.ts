import { has } from '../../table/flags';
import type { Secrets, Table } from '../../table/program';

/** `NAME=`, before a value that is stored as a secret. */
export const NAME_AND_VALUE = /^(?:--from-literal=)?\w[\w.-]*=/;

/** The subcommands that take secrets in most programs that have them. */
export const ANY_PROGRAM: Secrets = {
  when: {
    login: { flags: '-p', input: true },
    'secret|secrets set|create|put|add|import': { flags: '-b --body --value', after: NAME_AND_VALUE, input: true },
  },
};

/** The flags with which htpasswd takes the password as an operand. */
const WITH_PASSWORD = '-b|-bc|-cb|-nb|-bn|-bB|-Bb|-nbB|-Bbn|-bnB|-Bbc|-bcB|-cbB|-nBb';

/** Programs that manage accounts, passwords and keys. */
export const CREDENTIAL_PROGRAMS: Table = {
  passwd: { dangers: { passwd: (call) => !has(call, '-S', '--status') }, secrets: { input: true }, outside: true },
  chpasswd: { dangers: { passwd: true }, secrets: { input: true }, outside: true },
  usermod: { dangers: { passwd: (call) => has(call, '-p', '--password') }, secrets: { flags: '-p' }, outside: true },
  useradd: { secrets: { flags: '-p' }, outside: true },
  dscl: { dangers: { passwd: / -?passwd / }, secrets: { when: { '-passwd': { last: true } } }, outside: true },
  'smbpasswd kinit cryptsetup secret-tool vncpasswd': { secrets: { input: true }, outside: true },
  mkpasswd: { secrets: { last: true, input: true } },
  oathtool: { secrets: { last: true } },
  htpasswd: { secrets: { input: true, when: { [WITH_PASSWORD]: { last: true } } } },
  mosquitto_passwd: { secrets: { when: { [WITH_PASSWORD]: { last: true } } } },
  ldappasswd: { secrets: { flags: '-w -s -a', switches: 'xLZ' } },
  slappasswd: { secrets: { flags: '-s -a' } },
  wpa_passphrase: { secrets: { operands: 1 } },
  'vault bao': {
    secrets: { when: { 'login|unseal': { operands: 0 }, 'put|patch': { after: NAME_AND_VALUE, input: true } } },
    outside: true,
  },
  ansible: { runsAnything: true },
  'ansible-vault': { secrets: { when: { encrypt_string: { operands: 0, input: true } } } },
  saml2aws: { runsAnything: 'exec', outside: true },
  bw: { secrets: { when: { login: { operands: 1 }, unlock: { operands: 0 } } }, outside: true },
  security: {
    secrets: {
      when: {
        'add-generic-password|add-internet-password': { flags: '-w' },
        'unlock-keychain|create-keychain|import': { flags: '-p -P' },
        'set-key-partition-list': { flags: '-p -P -k' },
      },
    },
    outside: true,
  },
  openssl: { secrets: { flags: '-k -K -hmac', after: /^pass:/, when: { passwd: { last: true } } } },
  'ssh-keygen': { secrets: { flags: '-N -P', switches: 'pqy' } },
  'ssh-add gpg gpg2 pass': { outside: true },
  keytool: { secrets: { flags: '-new' } },
};
