// Generates PowerShell commands: well-formed ones, and the same with a few characters added, dropped or changed.

const list = (text: string): string[] =>
  text
    .trim()
    .split(/\s*\n\s*| {2,}/)
    .map((each) => each.replaceAll('´', '`').replaceAll('⏎', '\n').replaceAll('§', '$'));

/** `<NAME>` stands for one of the forms of that name. The first ones of each end soonest. */
const FORMS: Record<string, string[]> = {
  SCRIPT: list(
    `<STATEMENT>  <STATEMENT>  <STATEMENT>; <SCRIPT>  <STATEMENT>⏎<SCRIPT>  <STATEMENT> # <WORD>; <COMMAND>`,
  ),
  STATEMENT: list(`
    <PIPELINE>  <PIPELINE>  <PIPELINE>  <PIPELINE>  <PIPELINE>  <PIPELINE> && <PIPELINE>  <PIPELINE> || <PIPELINE>
    $a = <STATEMENT>  $b=<EXPRESSION>  $a += <EXPRESSION>  $env:CI = <STRING>  $a++  <# <COMMAND> #> <STATEMENT>
    if (<PIPELINE>) { <SCRIPT> }  if (<EXPRESSION>) {<SCRIPT>} elseif (<PIPELINE>) {<SCRIPT>} else { <SCRIPT> }
    foreach ($b in <PIPELINE>) { <SCRIPT> }  for ($a = 0; <EXPRESSION>; $a++) { <SCRIPT> }
    while (<PIPELINE>) { <SCRIPT> }  do { <SCRIPT> } until (<PIPELINE>)  try { <SCRIPT> } catch { <SCRIPT> }
    return <PIPELINE>  & { <SCRIPT> }  <EXPRESSION> = <EXPRESSION>  <RARE>`),
  RARE: list(`
    exit 1  break  function f($a) { <SCRIPT> }  switch (<EXPRESSION>) { a { <SCRIPT> } }  <PIPELINE> &  . <WORD>
    trap { <SCRIPT> }  §{c:a} = 1  $function:git = <STRING>  [IO.StreamWriter]<STRING>  <COMMAND> --% <WORD> <ARGUMENT>`),
  PIPELINE: list(`
    <COMMAND>  <COMMAND>  <COMMAND>  <EXPRESSION>  <COMMAND> | <STAGE>  <EXPRESSION> | <STAGE>
    <COMMAND>|<STAGE> |⏎<STAGE>  <EXPRESSION> <REDIRECT>`),
  COMMAND: list(`
    git status  echo <ARGUMENT>  git log <ARGUMENT> <ARGUMENT>  Write-Host <ARGUMENT> <ARGUMENT>  git show <ARGUMENT>
    & <STRING> <ARGUMENT>  <COMMAND> <REDIRECT>  <COMMAND> ´⏎ <ARGUMENT>  Get-Content <WORD>  <WORD> <ARGUMENT>`),
  STAGE: list(`
    Out-String  select -First 1  % { <SCRIPT> }  ?{<EXPRESSION>}  Select-Object Name,@{n='a';e={ <SCRIPT> }}
    Sort-Object { <EXPRESSION> } -Descending  foreach {<SCRIPT>}  <COMMAND>`),
  REDIRECT: list(`2>&1  > <WORD>  >><STRING>  2>$null  *> <WORD>  3>&1`),
  ARGUMENT: list(`
    <WORD>  <WORD>  <STRING>  <STRING>  <WORD><STRING>  <STRING><WORD>  <VALUE>  <WORD>$(<SCRIPT>)  <WORD>,<ARGUMENT>
    -n  --a=<WORD>  -Object:<ARGUMENT>  –n  --  -a.b  <VALUE><WORD>  <WORD><VALUE>`),
  WORD: list(
    String.raw`a  src\a.ts  ./b  1  1.5  a´ b  a#b  HEAD~1  a=b  C:\a  @a/b  [a]  7z  1kb  a-b  ..  %  *.ts  +a  é`,
  ),
  STRING: list(`
    'a'  "a b"  'it''s; b'  "a ""b"" ´"c"  "$b.c()"  "a $(<SCRIPT>) b"  '$(<COMMAND>)'  "´$(a)"  “a; b”  ‘a | b’  ''
    @'⏎<COMMAND>⏎'@  @"⏎a $(<SCRIPT>) "⏎"@  "§{a}:$_"  "a´nb"`),
  VALUE: list(`
    $_  $true  $pwd  <STRING>  (<PIPELINE>)  $(<SCRIPT>)  @(<SCRIPT>)  @{ a = <STATEMENT>; b = 1 }  <VALUE>.Name
    <VALUE>.Trim()  <VALUE>.Split(<EXPRESSION>, 1)  <VALUE>[<EXPRESSION>]  <VALUE>.<METHOD>`),
  METHOD: list(`Length  Delete()  Invoke(<EXPRESSION>)  Where{ <SCRIPT> }  'Kill'()  $a()`),
  EXPRESSION: list(`
    1  <VALUE>  <VALUE>  <VALUE>  <STRING>  <VALUE> <OPERATOR> <EXPRESSION>  <VALUE>,<EXPRESSION>  -not <VALUE>  !<VALUE>
    [int]<VALUE>  [math]::Round(<EXPRESSION>)  1..2  -1  <VALUE> ? 1 : <VALUE>  [IO.File]::<METHOD>`),
  OPERATOR: list(`-eq  -match  +  -and  -f  -join  *  %  /  -  –like  ??  -replace`),
};

const NOISE = [
  ...`'"\`$@#(){}[];|&<>,.:=-+*%?!\\/ \n\r\t1a`,
  ...'\u2018\u2019\u201A\u201B\u201C\u201D\u201E\u2013\u2014\u2015\u00A0\u0085\u2028\u3000\uFEFF\u200B\v\f',
  ...list(`$(  @(  @{  <#  #>  ::  --%  ´⏎  ""  ''  ()  $a  (b)  ;b  >b  .b()  @'⏎  ⏎'@  ⏎"@  2>  else  in`),
];

export function generateCommands(seed: number, count: number): string[] {
  let state = seed;
  const below = (limit: number): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const expand = (form: string, depth: number): string =>
    form.replace(/<([A-Z]+)>/g, (_, name: string) => {
      const forms = FORMS[name];
      return expand(forms[below(depth > 7 ? 2 : forms.length)], depth + 1);
    });
  return Array.from({ length: count }, () => {
    let text = expand(['<SCRIPT>', '<COMMAND>', '<PIPELINE>'][below(3)], below(5));
    for (let changes = below(4); changes > 0; changes--) {
      const at = below(text.length + 1);
      text = text.slice(0, at) + (below(5) ? NOISE[below(NOISE.length)] : '') + text.slice(at + (below(3) ? 0 : 1));
    }
    return text;
  });
}
