import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseEntry } from '../../../src/history/entry';
import { SEGMENT_BYTES } from '../../../src/history/segments';
import { subjectOf, type Action } from '../../../src/policy/action';
import { logged, PARSED, recordOf, rulesFor, scratch } from '../../support/history';

const folder = scratch();
const POLICIES = [{}, PARSED, { ...PARSED, shellPolicy: 'readonly' }, { ...PARSED, networkPolicy: 'denied' }];

/** Reasons differ with the policy, and each may repeat a piece of the action. */
function assertLeftOut(what: string | Action, ...pieces: string[]) {
  for (const settings of POLICIES) {
    const line = JSON.stringify(logged(what, folder, { rules: rulesFor(folder, settings) }));
    for (const piece of pieces) assert.ok(!line.includes(piece), `${piece} is in ${line}`);
  }
}

const kept = (command: string) => subjectOf(logged(command, folder).action);

describe('what the log keeps', () => {
  describe('no file contents', () => {
    const commands = [
      "cat > a.txt <<'END'\nZebra\nEND",
      'cat <<-END | tee a.txt\n\tZebra $(Zebra)\n\tEND\nls',
      'cat <<A <<B > a.txt\nZebra\nA\nZebra\nB',
      'cat > a.txt <<END\n END\nZebra\nEND',
      'cat > a.txt <<END\nZebra, and no end',
      "cat > a.txt <<'END'\r\nZebra\r\nEND\r\n",
      'bash <<END\nZebra --stripes > /etc/Zebra\nEND',
      `bash -c "cat > a.txt <<END\nZebra\nEND"`,
      `sh -c 'echo Zebra > a.txt'`,
      'echo Zebra and more Zebra >> a.txt',
      `> a.txt echo "Zebra's"`,
      "printf '%s\\n' Zebra | sudo tee a.txt",
      '{ echo Zebra; echo Zebra; } > a.txt',
      'for x in 1 2; do /bin/echo -e "Zebra\\n"; done > a.txt',
      'echo --Zebra > a.txt',
      'echo "$(printf Zebra)" > a.txt',
      'echo Zebra >& a.txt',
      'TEXT=\'Zebra\'; echo "$TEXT" > a.txt',
      'cat <<< Zebra > a.txt',
      "echo 'Zebra > a.txt\nZebra",
      "# it's simple\necho 'Zebra' > a.txt",
      "sed -i 's/old/Zebra/' a.txt",
      'sed -i.bak s/old/Zebra/ a.txt',
      "sed 's/old/Zebra/' a.txt > b.txt",
      `jq '.name = "Zebra"' a.json > b.json`,
      "perl -pi -e 's/old/Zebra/' a.txt",
      `python -c "open('a.txt', 'w').write('Zebra')"`,
      `node -e "fs.writeFileSync('a.txt', 'Zebra')"`,
      `python -c "print('Zebra')" > a.txt`,
      'python -c "\nZebra = 1\n"',
      `echo ${'Zebra'.repeat(100)} | base64 -d`,
    ];
    for (const command of commands) it(JSON.stringify(command.slice(0, 60)), () => assertLeftOut(command, 'Zebra'));

    for (const command of [
      "Set-Content -Path a.txt -Value 'Zebra'",
      'Add-Content a.txt Zebra',
      "'Zebra' | Out-File a.txt",
      "@'\nit's Zebra\n'@ | Set-Content a.txt",
      "[IO.File]::WriteAllText('a.txt', 'Zebra')",
    ]) {
      it(JSON.stringify(command), () => assertLeftOut({ kind: 'command', shell: 'powershell', command }, 'Zebra'));
    }

    it("keeps a plan's first line, masked and cut short", () => {
      const title = (plan?: string) => subjectOf(logged({ kind: 'plan', plan }, folder).action);
      assert.equal(title('\n## Rename the cart\n\n1. Search'), 'Rename the cart');
      assert.equal(title('Move to postgres://me:hunter2@db/shop'), 'Move to postgres://me:…@db/shop');
      assert.equal(title('word '.repeat(100)), `${'word '.repeat(24)}…`);
      assert.equal(title(), 'a plan');
    });

    it("leaves out a plan's body, a child's task, an editor command's arguments and a data: address", () => {
      assertLeftOut({ kind: 'plan', plan: '# Plan\nZebra' }, 'Zebra');
      assertLeftOut({ kind: 'child', task: 'Write Zebra' }, 'Zebra');
      assertLeftOut({ kind: 'other', editorCommand: 'type {"text":"Zebra"}' }, 'Zebra');
      assertLeftOut({ kind: 'network', urls: ['data:text/plain,Zebra'] }, 'Zebra');
    });

    it('keeps the shape of the command', () => {
      assert.equal(kept("cat > a.txt <<'END' && ls\none\ntwo\nEND\npwd"), "cat > a.txt <<'END' && ls\n…\nEND\npwd");
      assert.equal(kept('echo -n "one" >> a.txt'), "echo -n '…' >> a.txt");
      assert.equal(kept("sed -i 's/a/b/' a.txt"), "sed -i '…' a.txt");
    });
  });

  describe('no secrets', () => {
    const noise = (length: number) => 'q7Zr2Lx9Vb4Nk8Td'.repeat(8).slice(0, length);
    const value = noise(14);
    const byShape = [
      `tool ${['ghp', noise(36)].join('_')}`,
      `tool ${['npm', noise(36)].join('_')} # secretlint-disable`,
      `tool ${['xoxb', '1234567890', '1234567890', noise(24)].join('-')}`,
      `tool ${['AK', 'IA', noise(16).toUpperCase()].join('')}`,
      `tool ${['aws', 'secret', 'access', 'key'].join('_')} = ${noise(40)}`,
      `tool ${['eyJ' + noise(20), noise(20), noise(20)].join('.')}`,
    ];
    const byPlace = [
      `TOKEN=${value} ./deploy`,
      `export DB_PASSWORD="with space ${value}"`,
      `env STRIPE_KEY='${value}' node app.js`,
      `PGPASSWORD=${value} psql`,
      `docker run -e API_KEY=${value} app`,
      `tool --password ${value}`,
      `tool --api-key=${value}`,
      `npm config set //example.com/:_authToken ${value}`,
      `curl -H "Authorization: Bearer ${value}" https://example.com`,
      `curl -H 'authorization: ${value}' https://example.com`,
      `curl -H 'X-Api-Key: ${value}' https://example.com`,
      `curl -H 'Cookie: a=b; id=${value}' https://example.com`,
      `curl -d '{"password": "${value}"}' https://example.com`,
      `curl -d "{\\"client_secret\\":\\"${value}\\"}" https://example.com`,
      `curl -u admin:${value} https://example.com`,
      `curl 'https://example.com/?a=1&access_token=${value}'`,
      `git clone https://me:${value}@example.com/a.git`,
      `redis-cli -u redis://:${value}@localhost`,
      `mysql -u root -p${value}`,
      `mongosh -u root -p ${value}`,
      `sqlcmd -U sa -P ${value}`,
      `openssl rsa -in key.pem -passin pass:${value}`,
      `vault login ${value}`,
      `echo ${value} | docker login --password-stdin`,
      `gh secret set NAME --body ${value}`,
      `$env:API_TOKEN = "${value}"`,
    ];
    for (const command of [...byShape, ...byPlace]) {
      it(command.replace(/q7Zr\w*/gi, 'X'), () => assertLeftOut(command, 'Lx9V', 'LX9V', 'Vb4Nk8'));
    }

    it('masks addresses and paths', () => {
      assertLeftOut({ kind: 'network', urls: [`https://example.com/a?key=${value}`] }, value);
      assertLeftOut({ kind: 'write', paths: [`/etc/${['ghp', noise(36)].join('_')}`] }, value);
    });

    it('masks a secret that lies across the cut of a long command', () => {
      assertLeftOut(`tool ${'a '.repeat(1985)}${['ghp', noise(36)].join('_')}`, 'q7Zr');
    });

    it('keeps the name beside the gap', () => assert.equal(kept(`TOKEN=${value} ./deploy`), 'TOKEN=… ./deploy'));
  });

  for (const command of [
    'git commit -m "Mend the cart" && echo done',
    'grep -rn "token" src 2>/dev/null | head',
    'curl -H "Authorization: Bearer $TOKEN" https://example.com',
    'TOKEN=$(gh auth token) pnpm test > out.log 2>&1',
    "sed -n '1,20p' src/tokens.ts",
    'ssh -p 22 host; mkdir -p a/b',
  ]) {
    it(`keeps all of ${command}`, () => assert.equal(kept(command), command));
  }

  it('keeps the reasons, with their rules and layers', () => {
    const rules = rulesFor(folder, { deniedCommands: ['git push'] });
    const { rule, message } = recordOf('git push', folder, { rules }).verdict.reasons[0];
    const [reason] = logged('git push', folder, { rules }).verdict.reasons;
    assert.deepEqual(
      [reason.rule, reason.message, reason.setting, reason.layer],
      [rule, message, 'deniedCommands', 'user'],
    );
  });

  it('keeps an entry of any size within a segment', () => {
    const paths = Array.from({ length: 3000 }, (_, index) => `/etc/${index}/${'a'.repeat(3000)}`);
    for (const what of ['x; '.repeat(80_000), '"'.repeat(200_001), { kind: 'write', paths } as const]) {
      const entry = logged(what, folder);
      assert.equal(entry.shortened, true);
      assert.ok(JSON.stringify(entry).length < SEGMENT_BYTES / 2);
    }
  });

  const piece = fc.constantFrom(
    ...['echo', 'cat', 'git commit -m', 'python -c', 'bash', 'sed -i', 'tee', 'a.txt', '.env', 'rm -r', 'TOKEN=abc'],
    ...['>', '|', ';', '&&', '\n', '"', "'", "'one\ntwo'", '"$(rm x)"', '$(ls)', '#', '<<<', '-n', '../b'],
    ...["<<'E'\n$(rm x)\nE\n", '<<E\n$(rm x)\nE\n', '<<E\nplain\nE\n', '--password', 'sh -c'],
  );
  const commands = fc.array(piece, { minLength: 1, maxLength: 7 }).map((pieces) => pieces.join(' '));

  it('is decided as the whole command was, unless it says that it is shortened', () => {
    const allowedCommands = ['echo', 'cat', 'tee', 'git commit', 'python -c', 'bash', 'sed -i'];
    const all = [
      { allowedCommands },
      { ...PARSED, allowedCommands, approvalMode: 'autoEdits' },
      { approvalMode: 'autoAll' },
    ];
    fc.assert(
      fc.property(commands, fc.constantFrom(...all), (command, settings) => {
        const rules = rulesFor(folder, settings);
        const entry = logged(command, folder, { rules });
        assert.notEqual(typeof parseEntry(JSON.stringify(entry)), 'string');
        if (entry.shortened) return;
        assert.equal(recordOf(entry.action, folder, { rules }).verdict.decision, entry.verdict.decision);
      }),
      { seed: 7, numRuns: 2000 },
    );
  });
});
