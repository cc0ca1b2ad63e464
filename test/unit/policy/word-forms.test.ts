import { cases, command, useWorkspace } from '../../support/workspace';

describe('the forms of a word', () => {
  const { verdict } = useWorkspace();
  const settings = { commandMatching: 'parsed', allowedCommands: ['ok'] };

  cases(
    'in a script',
    (text) => verdict(text, settings),
    String.raw`
    ask:unparsed ok "§{x:-$'\x24(other)'}"
    ask:unparsed ok §{x@P}
    ask:unparsed ok §{a['$(other)']}
    ask:unparsed ok $[1]
    ask:unparsed ok {Y..a..3}'$(other)'
    ask:unparsed ok >&'$(other)'
    ask:unparsed ok &> /dev/null other
    ask:unparsed ok (other
    ask:unparsed ok ( #⏎ok
    ask:unparsed ok <=(other)
    ask:unparsed ok $§{u#*, #<$(other)}
    allow ok "§{x:-a b}" §{x%.ts} §{#x} {a,b} {1..3} $'a\tb' 'a$' 2>&1
    allow ok "(a)" \(b\) $! $$ 'a=(b)'
  `,
  );

  cases(
    'with a default',
    (text) => verdict(text, { approvalMode: 'autoAll' }),
    String.raw`
    deny:path-deny cat "§{F:-.env}"
    deny:path-deny cat §{A:-§{B:-.env}}
    deny:path-deny : §{F:=.env}; cat $F
    deny:path-deny cat §{HOME:+.env}
    deny:git-reset-hard git reset §{HOW---hard}
    allow cat "§{F:-README.md}"
  `,
  );

  cases(
    'typed into a terminal',
    (text) => verdict(command(text, { tool: 'run_in_terminal' }), settings),
    String.raw`
    ask:unparsed ok !$
    ask:unparsed ok "done!!"
    ask:unparsed ok !-2:1
    ask:unparsed ^ok^other
    ask:unparsed ok \⏎$!m
    ask:unparsed ok <<E⏎!!⏎E
    ask:unparsed ok a${'\x15'}other
    allow ok 'done!!' "done!" a != b \!a
    allow ok <<'E'⏎!!⏎E
  `,
  );
});
