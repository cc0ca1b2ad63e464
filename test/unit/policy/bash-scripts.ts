// Generates scripts for real Bash. `alpha` and `beta` are permitted, and `gamma` is the program that must not run.
import fc from 'fast-check';

const one = fc.constantFrom;
const list = (text: string) => one(...text.trim().split(/\s+/).map(spelled));
/** ␣ stands for a space, ⏎ for a line break, ´ for a backtick, and § for $. */
const spelled = (text: string) =>
  text.replaceAll('␣', ' ').replaceAll('⏎', '\n').replaceAll('´', '`').replaceAll('§', '$');
const fill = (form: string, x: string, y = x) => form.replace(/[XZ]/g, (letter) => (letter === 'X' ? x : y));

const name = list(
  String.raw`alpha alpha alpha beta beta beta echo 'alpha' be\ta al"ph"a command␣alpha CI=1␣beta test printf gamma $v`,
);
const target = list(String.raw`
  a sub/b "c␣d" e'f' "$v" x$v se* {g,} $PWD/h ~/i j\␣k \~ $"l" $'m\x6e' /dev/null 2 -v '$(gamma)' "§{u:-t}"
`);

/** Text that is harmless until something evaluates it. */
const dormant = list(String.raw`
  '$(gamma)' '´gamma´' \$\(gamma\) "\$(gamma)" $'\x24(gamma)' $'\044(gamma)' $'\x60gamma\x60' 'a[$(gamma)]' '<(gamma)'
  "a;␣gamma" \; '-v␣a[$(gamma)]' $'a\';gamma;\'' '}$(gamma)' '"$(gamma)"' "'\$(gamma)'"
`);
const plain = list(String.raw`w w 1 -v %n %s a#b $v "$v" $u "$u" $_ * $ ~ \\ '' a\⏎b`);
/** Defaults, nested quotes, arithmetic, subscripts and braces, each around other words. */
const forms = list(String.raw`
  XZ XZ "X" "X" §{u:-X} "§{u:-X}" §{u-X} "§{v:+X}" §{u:=X} "§{u:?X}" "§{u:-"X"}" "§{u:-'X'}" "§{u:-§{u:-X}}"
  §{v#X} "§{v%%X}" "§{v/X/Z}" §{v//?/X} "§{v^^X}" §{v:X} §{v:0:X} §{v:v} §{!v} §{v@P} §{v@Q} §{#v} §{u:-$((v))}
  §{v[X]} §{v[v]} §{#v[X]} "§{u[@]:-X}" $v[X] $((X)) $((v)) $(($v)) $((a[X])) $[X] $[v] "$((1+X))" $"X"
  {X,Z} {a,X}Z {$,}X {$,a}{v@P} $v{X,} {Y..a..3}X {W..b}X {1..3}X {a}X,Z} {,\\}X [X] $\⏎X
`);

export const { script } = fc.letrec<{ script: string; word: string; simple: string }>((tie) => ({
  word: fc.oneof(
    { maxDepth: 3 },
    { weight: 3, arbitrary: plain },
    { weight: 2, arbitrary: dormant },
    { weight: 4, arbitrary: fc.tuple(forms, tie('word'), tie('word')).map((each) => fill(...each)) },
    fc
      .tuple(list(String.raw`$(␣X⏎) "$(␣X⏎)" "§{v:-$(X)}" {a,"$(␣X⏎)"} [a$(␣X⏎)] ´X´ "´X´" <(X)`), tie('simple'))
      .map((each) => fill(...each)),
  ),
  simple: fc
    .tuple(
      name,
      fc.array(tie('word'), { maxLength: 2 }),
      fc.option(fc.tuple(one('>', '>>', '2>', '&>', '>|', '<>', '>&', '1>&', '<&'), target), { freq: 2 }),
    )
    .map(([first, words, redirect]) => [first, ...words, ...(redirect ?? [])].join(' ')),
  script: fc.oneof(
    { maxDepth: 2 },
    { weight: 2, arbitrary: tie('simple') },
    list(String.raw`
      cd␣sub cd␣missing cd␣sub␣>␣n eval␣"cd␣sub" exit break continue cd␣sub␣<␣missing
      alpha␣<<'E'⏎$(gamma)⏎E⏎: alpha␣<<E⏎$(beta␣>␣o)⏎E⏎: alpha␣<<E⏎E\⏎⏎gamma⏎E⏎: alpha␣$(beta␣<<'E'⏎E)⏎gamma⏎E⏎)
    `),
    fc
      .tuple(
        list(String.raw`
          alpha␣<<E⏎X⏎E⏎: alpha␣<<<X alpha␣>&X {␣alpha;␣}␣>&X CI=X␣alpha wait␣-n␣-p␣X read␣X␣<<<Z
          for␣v␣in␣X;␣do␣alpha␣Z;␣done for␣v␣in␣X;␣do␣test␣$v␣Z;␣done read␣u␣v␣<<<X;␣test␣"$u"␣"$v"
          read␣v␣<<<X;␣alpha␣Z alpha␣>␣X;␣alpha␣>␣-v;␣test␣[!s]*
        `),
        fc.oneof(dormant, tie('word')),
        tie('word'),
      )
      .map((each) => fill(...each)),
    {
      weight: 3,
      arbitrary: fc
        .tuple(
          one(
            'X; Z',
            'X && Z',
            'X || Z',
            'X | Z',
            '( X ); Z',
            '{ X; } > p; Z',
            '! { X; } && Z',
            'if X; then Z; fi',
            'if X; then :; else Z; fi',
            'for v in q r; do X; done; Z',
            'for v in s*; do X; Z; done',
            "for v in 'a[$(gamma)]'; do X; Z; done",
            'X # gamma\nZ',
          ),
          tie('script'),
          tie('script'),
        )
        .map((each) => fill(...each)),
    },
  ),
}));
