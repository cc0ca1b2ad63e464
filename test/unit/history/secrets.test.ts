import assert from 'node:assert/strict';
import fc from 'fast-check';
import { entryOf, redacted } from '../../../src/history/redact';
import { subjectOf, type Shell } from '../../../src/policy/action';
import { logged, PARSED, recordOf, rulesFor, scratch } from '../../support/history';
import { PLAIN_COMMANDS } from './plain-commands';
import { SECRET_COMMANDS, WIDELY_MASKED, WINDOWS_COMMANDS } from './secret-commands';

const folder = scratch();
const RULES = [{}, PARSED, { ...PARSED, shellPolicy: 'readonly' }, { ...PARSED, networkPolicy: 'denied' }].map(
  (settings) => rulesFor(folder, settings),
);
/** One that looks like a key, and one that only its place gives away. */
const SECRETS = ['Zq7xW2vK9jQ4zX', 'zqxwvkjq'];
const TRACE = /zq7?x|w2?vk|k9?jq|q4zx/i;

const kept = (command: string) => subjectOf(redacted({ kind: 'command', command }).action);

/** Reasons differ with the policy, and a denial also stores the programs that asked. */
function assertMasked(command: string, expected: string | undefined, shell?: Shell) {
  for (const rules of RULES) {
    const entry = logged({ kind: 'command', command, shell, cwd: folder }, folder, { rules, answer: 'deny' });
    assert.doesNotMatch(JSON.stringify(entry).replaceAll(folder, ''), TRACE);
    if (expected !== undefined) assert.equal(subjectOf(entry.action), expected);
  }
}

describe('secrets in the log', () => {
  for (const [kind, commands] of Object.entries({ ...SECRET_COMMANDS, ...WINDOWS_COMMANDS })) {
    const shell = kind in WINDOWS_COMMANDS ? (kind as Shell) : undefined;
    describe(kind, () => {
      for (const command of commands) {
        it(JSON.stringify(command), () => {
          for (const secret of SECRETS)
            assertMasked(command.replaceAll('§', secret), command.replaceAll('§', '…'), shell);
        });
      }
    });
  }

  for (const command of WIDELY_MASKED) {
    it(JSON.stringify(command), () => {
      for (const secret of SECRETS) assertMasked(command.replaceAll('§', secret), undefined);
    });
  }

  it('masks a word that looks generated, wherever it stands', () => {
    for (const key of [SECRETS[0], 'k3v9x0q2m7zp4w8r1t6yb5', 'c4f1'.repeat(8), 'q7Zr2Lx9Vb4Nk8Td/x1Gh+5Jw']) {
      assert.equal(kept(`./login ${key} -x=${key} '["${key}"]'`), `./login … -x=… '["…"]'`);
    }
  });

  describe('of any spelling', () => {
    for (const [command, expected] of [
      ['PASSWORD=a\\&zqx ./run', 'PASSWORD=… ./run'],
      ["PASSWORD=$'\\x7aqx\\'wvk' ./run; cat $PASSWORD/.env", "PASSWORD=$'…' ./run; cat $PASSWORD/.env"],
      [`PASSWORD=zqx'wvk kjq'"zqx" ./run`, `PASSWORD=…'…'"…" ./run`],
      ['PASSWORD=zqx\\\nwvk ./run', 'PASSWORD=…\\\n… ./run'],
      ['tool --password "zqx$wvk" run', 'tool --password "…" run'],
      ["tool --password '$2b$10$zqx' run", "tool --password '…' run"],
      ['tool --password -zqx7! run', 'tool --password … run'],
      ['docker run -e "PASSWORD=zqx wvk&a=kjq" app', 'docker run -e "PASSWORD=…" app'],
      [`curl -d '{"password":"a\\"zqx wvk"}' x`, `curl -d '{"password":"…"}' x`],
      ["curl -b 'theme=dark; session=zqx' x", "curl -b '…' x"],
      [`curl -H 'Authorization: Digest username="me", response="zqx"' x`, "curl -H 'Authorization: Digest …' x"],
      [`psql -c "ALTER USER me PASSWORD 'it''s zqx'"`, `psql -c "ALTER USER me PASSWORD '…'"`],
      ['psql postgres://me:12/zqx@wvk/kjq@db/shop', 'psql postgres://me:…@db/shop'],
      ['git clone https://me:zqx/wvk+kjq@example.com/a.git', 'git clone https://me:…@example.com/a.git'],
      ["tool 'Server=db;Password=zqx wvk;A=b'", "tool 'Server=db;Password=…;A=b'"],
      ['echo `echo \\`tool --password zqx\\``', 'echo `echo \\`tool --password …`'],
      ['tool --key Zq7xW2vK9jQ4zX', 'tool --key …'],
      ['TOKEN=Zq7xW2vK9jQ4zX; tool Zq7xW2vK9jQ4zX', 'TOKEN=…; tool …'],
      ["TOKEN='zqx wvk/../kjq'; rm /$TOKEN /srv/$TOKEN", "TOKEN='…'; rm /$TOKEN /srv/$TOKEN"],
      ["TOKEN='zqxwvk'; echo a > /srv/x$TOKEN", "TOKEN='…'; echo '…' > /srv/x$TOKEN"],
      ['bash <<"END"\nTOKEN=zqxwvk; cat a$TOKEN/.env\nEND', 'bash <<"END"\n…\nEND'],
    ]) {
      it(JSON.stringify(command), () => assertMasked(command, expected));
    }

    it('masks any value, quoted for any number of shells, and leaves the rest', () => {
      const quotings = [
        (text: string) => `'${text.replaceAll("'", "'\\''")}'`,
        (text: string) => `"${text.replace(/["$`\\]/g, '\\$&')}"`,
        (text: string) => `$'${text.replace(/['\\]/g, '\\$&')}'`,
        (text: string) => text.replace(/\W/g, '\\$&'),
      ];
      const quoting = fc.constantFrom(...quotings);
      const signs = fc.string({ unit: fc.constantFrom(...' !"#$%&\'()*+,/:;=?@[\\]^`{|}~é'), maxLength: 3 });
      const place = fc.constantFrom('PASSWORD=', 'tool --token ', 'curl -su me:', 'mysql -p', 'env API_KEY=');
      fc.assert(
        fc.property(place, signs, quoting, fc.array(quoting, { maxLength: 2 }), (before, middle, quote, shells) => {
          const inner = `${before}${quote(`zqx${middle}wvk`)} last`;
          const masked = kept(shells.reduce((script, each) => `sh -c ${each(script)}`, inner));
          assert.doesNotMatch(masked, TRACE);
          assert.match(masked, /last/);
        }),
        { seed: 7, numRuns: 1000 },
      );
    });
  });

  it('masks a secret wherever a reason cuts it short', () => {
    for (let length = 35; length < 60; length++) {
      assertMasked(`TOKEN=${SECRETS[0]}; cat $UNSET/${'a'.repeat(length)}$TOKEN/.env`, undefined);
    }
  });

  it('masks a reason about what lies past the cut of a long command', () => {
    for (const count of [1000, 4000])
      assertMasked(`${'true; '.repeat(count)}TOKEN=zqxwvk; cat a$TOKEN/.env`, undefined);
  });

  it('keeps the rest of a reason', () => {
    const [{ message, part }] = logged('TOKEN=zqxwvk; cat $TOKEN/.env', folder).verdict.reasons;
    assert.match(message, /^…\/\.env is a denied path: it matches/);
    assert.equal(part, 'cat $TOKEN/.env');
  });

  function corrected(from: string, to: string, rules = RULES[1]) {
    const original = { kind: 'command', command: from } as const;
    return entryOf({ ...recordOf(to, folder, { rules }), amended: true, original });
  }

  it('masks both versions of a command that the person corrected, and the reasons', () => {
    for (const template of Object.values(SECRET_COMMANDS).flat()) {
      const [command, other] = [template.replaceAll('§', SECRETS[0]), 'tool --token zqx'];
      for (const rules of RULES) {
        const entries = [corrected(command, other, rules), corrected(other, command, rules)];
        assert.doesNotMatch(JSON.stringify(entries).replaceAll(folder, ''), TRACE, command);
      }
    }
  });

  it('masks a secret that only the other version marks as one', () => {
    for (const secret of SECRETS) {
      const [marked, bare] = [`tool --password ${secret}`, `tool -w ${secret} && cat ${secret}/.env`];
      const entries = [corrected(marked, bare), corrected(bare, marked)];
      assert.doesNotMatch(JSON.stringify(entries).replaceAll(folder, ''), TRACE);
      assert.deepEqual(
        entries.map(({ original }) => original && subjectOf(original)),
        ['tool --password …', 'tool -w … && cat …/.env'],
      );
    }
  });

  it('masks no more than the secret that both versions mark', () => {
    const { action, original } = corrected('mysql -ppassw0rd shop', 'mysql -ppassw0rd test');
    assert.deepEqual([action, original!].map(subjectOf), ['mysql -p… test', 'mysql -p… shop']);
  });

  it('takes commands of the largest size, whatever they repeat', () => {
    for (const piece of ['token=', 'curl -u a:b ', 'A=$A;', '"a ', '$(', '://a:', 'a|', "sh -c '", 'TOKEN=a1b2c3d4;']) {
      const command = `TOKEN=zqxwvk; ${piece.repeat(262_000 / piece.length)}`;
      assert.match(kept(command), /^TOKEN=…;/);
    }
  });

  for (const command of PLAIN_COMMANDS) {
    it(`keeps all of ${command}`, () => assert.equal(kept(command), command));
  }
});
