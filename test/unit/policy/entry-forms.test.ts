import assert from 'node:assert/strict';
import fc from 'fast-check';
import { entryWarning } from '../../../src/policy/patterns/entry-width';
import { matchesRegex } from '../../../src/policy/patterns/regex';
import { regexStarts } from '../../../src/policy/patterns/regex-starts';
import { cases, useWorkspace } from '../../support/workspace';

describe('the forms of a command entry', () => {
  const { verdict } = useWorkspace(['scripts/check.sh']);
  const allowing =
    (...allowedCommands: unknown[]) =>
    (text: string) =>
      verdict(text, { commandMatching: 'parsed', allowedCommands });
  const denying =
    (...deniedCommands: unknown[]) =>
    (text: string) =>
      verdict(text, { approvalMode: 'autoAll', deniedCommands });

  cases(
    'an exact command that allows',
    allowing(
      ...[
        'npm run build',
        'rm -rf build',
        'git commit -m "a b"',
        'wc *.md',
        'make $X',
        'sudo make',
        'sh -c "make a"',
      ].map((exact) => ({ exact })),
    ),
    `allow:pattern npm  run 'build'
    allow CI=1 timeout 5 npm run build 2>&1
    ask npm run build --watch
    ask npm -w other run build
    ask NODE_OPTIONS=-r npm run build
    allow rm -rf build
    ask rm -rf build src
    allow git commit -m 'a b'
    ask git commit -m a b
    allow wc *.md
    ask wc other.md
    ask make $X
    allow sudo make
    allow sh -c 'make a'`,
  );

  cases(
    'a glob that allows',
    allowing(
      ...['docker compose * logs *', './scripts/*.sh', 'git *', 'git -C * clean -fd', 'sudo * status', 'env make *']
        .concat('sh -c *', 'tool ~/notes/*', 'run [a]?', 'timeout * tool lint', 'tool ./bin/* ./...', 'tool ../lib/*')
        .map((glob) => ({ glob })),
    ),
    `allow:pattern docker compose -f a.yml logs web --tail 5
    ask docker compose run 'a logs b'
    ask docker compose -f a.yml logs "$NAME"
    ask docker compose -f a.yml logs web; make
    allow ./scripts/check.sh
    ask ./scripts/../../other.sh
    ask:risky git push --force
    allow git -C pkg clean -fd
    ask sudo make status
    allow env make up
    ask sh -c make
    allow tool ~/notes/a
    allow run '[a]?'
    ask run ab
    allow timeout 5 tool lint
    ask timeout 5 other tool lint
    allow tool ./bin/a ./...
    ask tool ./bin/../a ./...
    allow tool ../lib/a
    ask tool ../lib/../a`,
  );

  cases(
    'a regular expression that allows',
    allowing(
      ...[
        '^make (test|lint)$',
        '^rm -rf build$',
        '^sudo ',
        '^env make up$',
        '(?i)^tool\\b',
        '^say "[a-z ]+"$',
        '^\\./scripts/',
      ].map((regex) => ({ regex })),
    ),
    `allow:pattern make "test"
    ask make test install
    ask make 'test⏎'
    ask for t in install; do make $t; done
    ask:risky rm -rf build
    ask sudo make install
    allow sudo make test
    allow env make up
    allow TOOL a
    ask tool $(tool a)
    ask tool > README.md
    allow say 'a b'
    ask say a b
    ask ./scripts/../other.sh`,
  );

  it('keeps to literal matching', () => {
    const literally = (text: string) => verdict(text, { allowedCommands: [{ regex: '^(make|sh) ' }] }).decision;
    assert.deepEqual(['make a', 'make a && make b', 'sh -c other'].map(literally), ['allow', 'ask', 'ask']);
  });

  cases(
    'restrictions',
    denying(
      { exact: 'git push' },
      { glob: 'kubectl * --context prod*' },
      { glob: 'npm run *:prod' },
      { glob: 'echo * > notes.txt' },
      { regex: '^helm (delete|uninstall) .*--all' },
      { regex: '(?i)drop table' },
      { regex: '^kubectl drain\\b' },
      { exact: 'npm install' },
      { glob: './scripts/check*' },
      { regex: '^pytest [^-]' },
    ),
    `deny:denied-command sudo /usr/bin/git push
    deny git -C pkg push
    deny sh -c 'cd pkg && git push'
    allow git push origin
    ask:denied-command git push $REMOTE
    allow git push origin $BRANCH
    deny A=1 kubectl get pods --context=production
    deny kubectl delete pod "$POD" --context prod
    ask kubectl get pods --context "$CONTEXT"
    allow kubectl get pods --context dev
    ask unknown-wrapper kubectl get pods --context prod
    ask $TOOL get pods --context prod
    deny npm --silent run deploy:prod
    deny echo a > notes.txt
    deny helm delete 'a⏎b' --all
    ask helm uninstall $WHAT
    allow helm list $WHAT
    deny psql -c 'DROP TABLE a'
    allow psql $ANYTHING
    deny git -c user.name=a push
    ask:denied-command git --git-dir=a $WHAT
    allow git -c user.name=a stash push
    deny kubectl --unknown a drain b
    allow kubectl -n a get drain
    deny helm --kube-context a delete b --all
    deny npm i
    allow npm i a
    deny scripts/check.sh
    deny bash scripts/check.sh
    deny cd scripts && ./check.sh
    allow cat scripts/check.sh
    allow pytest -x a`,
  );

  it('restricts a PowerShell command in any letter case and by its aliases', () => {
    const settings = { approvalMode: 'autoAll', deniedCommands: [{ glob: 'Remove-Item *prod*' }] };
    const decisions = ['REMOVE-item prod.db', 'del prod.db', 'del test.db'].map(
      (command) => verdict({ kind: 'command', command, shell: 'powershell' }, settings).decision,
    );
    assert.deepEqual(decisions, ['deny', 'deny', 'allow']);
  });

  it('ends the reason with the why', () => {
    const entry = { glob: 'make *', why: 'Use\njust' };
    const messages = ['allowedCommands', 'askCommands', 'deniedCommands'].map(
      (list) => verdict('make a', { [list]: [entry] }).reasons[0]?.message,
    );
    assert.deepEqual(messages, [
      'The glob "make *" covers this. Use just.',
      'It matches "make *", which always asks. Use just.',
      'It matches the denied command "make *". Use just.',
    ]);
  });

  it('decides a long command against entries that would make a backtracking matcher hang', () => {
    const judge = denying({ regex: '^echo (a+)+$' }, { glob: `echo ${'*a'.repeat(40)}*c*` });
    assert.equal(judge(`echo ${'a'.repeat(100_000)}b`).decision, 'allow');
  });

  it('warns of an entry that leaves the program open, and of no other', () => {
    const wide = [
      { regex: 'test' },
      { regex: '^a|b' },
      { regex: '^(ls|bash)\\b' },
      { glob: '* -h' },
      { glob: 'npx *' },
    ];
    const narrow = [
      { regex: '^python3? -m pytest\\b' },
      { regex: '^ls\\b' },
      { exact: 'npx' },
      { glob: 'npm run *:a' },
    ];
    assert.deepEqual([...wide, ...narrow].filter(entryWarning), wide);
  });

  it('finds a start for every text that an expression matches', () => {
    const atom = fc.constantFrom('a', 'b', ' ', '\\s', '.', '[a|]', '\\b', '^', '$', '\\.', '\\w', '(?i)', '\\x61');
    const { source } = fc.letrec<{ source: string; piece: string }>((tie) => ({
      piece: fc
        .tuple(
          fc.oneof(
            { maxDepth: 2 },
            atom,
            atom,
            tie('source').map((inner) => `(${inner})`),
          ),
          fc.constantFrom('', '', '', '?', '*', '+', '{0,2}', '|'),
        )
        .map(([text, after]) => (/^(\(\?i\)|[$^]|\\b)$/.test(text) ? text : text + after)),
      source: fc.array(tie('piece'), { maxLength: 4 }).map((pieces) => pieces.join('')),
    }));
    const texts = ['a', 'b', 'aa', 'ab', 'a b', 'a a', 'b a', 'a.', 'aab', 'ba b', 'A', 'a b a', '.'];
    const holds = (rest: string) => {
      const starts = regexStarts(`^${rest}`);
      for (const text of texts.filter((each) => matchesRegex(`^${rest}`, each))) {
        const line = text.toLowerCase();
        assert.ok(
          starts.some((start) => (start.then === 'end' ? line === start.text : line.startsWith(start.text))),
          text,
        );
      }
    };
    fc.assert(fc.property(source, holds), { seed: 1, numRuns: 1500 });
  });
});
