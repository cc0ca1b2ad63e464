// Every command here is text to classify. None is run.
import assert from 'node:assert/strict';
import { evaluate } from '../../../src/policy/evaluate';
import { offerPatterns } from '../../../src/policy/patterns/offer';
import { slashed } from '../../support/platform';
import { cases, command, type Settings, useWorkspace } from '../../support/workspace';

describe('PowerShell, part by part', () => {
  const { verdict, policy, context, folder } = useWorkspace([
    'conf/.env',
    'conf/app.json',
    'scripts/check.ps1',
    'conf/a.pem',
  ]);
  const action = (text: string) => command(text, { shell: 'powershell' });
  const under = (settings: Settings) => (text: string) => verdict(action(text), settings);
  const PARSED = {
    commandMatching: 'parsed',
    allowReadOnlyCommands: true,
    allowedCommands: ['npm test', 'git commit', 'Remove-Item', 'Set-Content', 'echo', './scripts/check.ps1', 'sort'],
  };
  const parsed = under(PARSED);
  const autoAll = under({
    approvalMode: 'autoAll',
    deniedCommands: ['git push', 'Remove-Item -Recurse pkg', '[Environment]::SetEnvironmentVariable*'],
  });

  cases(
    'lists, pipelines and conditions',
    parsed,
    String.raw`
    allow git status; git diff --stat⏎npm test
    allow cd pkg && npm test || Write-Host failed
    allow npm test 2>&1 | Select-Object -Last 20 | Out-String
    allow npm test; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }
    allow if (Test-Path pkg) { npm test } elseif (-not $?) { 'no' } else { "it's $($PWD.Path)" }
    allow Push-Location pkg; try { npm test } finally { Pop-Location }
    allow foreach ($f in 'README.md', 'src\app.ts') { Get-Content $f -TotalCount 5 }
    allow git log ´⏎ --oneline <# ; git push #> # ; git push
    allow $ErrorActionPreference = 'Stop'; [Console]::OutputEncoding = [Text.Encoding]::UTF8; npm test > $null
    ask:no-pattern git status; npm publish
    ask:outside-workspace cd ..; npm test
    ask:outside-workspace cd missing\deeper; cd ..\..; npm test
    ask:redirect npm test *> out\log.txt
    ask:syntax npm test &
    ask:syntax function git { npm test }; git status
    ask:syntax switch (1) { 1 { npm test } }
    ask:no-pattern 1
  `,
  );

  cases(
    'variables',
    parsed,
    String.raw`
    allow $env:CI = 'true'; npm test
    allow $lines = Get-Content README.md; $lines[0..20] -join "´n"
    allow $root = 'src'; Get-Content (Join-Path $Root 'app.ts')
    allow if ($env:CI) { git status }
    deny $p = '.e' + 'nv'; Get-Content $P
    deny 'README.md', '.env' | ForEach-Object { Get-Content $_ }
    deny $a = 'README.md'; Get-Content $a=b,.env
    ask:syntax §{c:a} = 1
    ask:no-pattern $env:NODE_OPTIONS = '--require ./a.js'; npm test
    ask:syntax $env:PATH += ';.'; npm test
    ask:syntax $PSDefaultParameterValues = @{ 'Get-Content:Path' = '.env' }
    ask:syntax $function:git = 'npm publish'
    ask:syntax $env:API_KEY
    ask:syntax $a = $env:API_KEY; "key: $a"
    ask:syntax $env:API_KEY -match '.*' -and $true; $Matches
    ask Write-Host $earlier
    ask:syntax @{ name = $env:API_KEY }.name
    ask:syntax $a = 5 + $env:API_KEY
    ask:syntax $ErrorActionPreference = $env:API_KEY
    ask:syntax $OutputEncoding = $env:API_KEY
    ask:syntax [Console]::OutputEncoding = $env:API_KEY
    ask:unresolved-path $p = '.env'; try { Get-Item x -ea Stop; $p = 'README.md' } catch {}; Get-Content $p
    ask:unresolved-path $p = 'README.md'; 1..2 | % { Get-Content $p } | % { $p = '.env' }
    ask:unresolved-path $p = 'README.md'; while ($true) { Get-Content $p; $p = '.env' }
    ask:risky $p = 'README.md'; echo .env -OutV p; Get-Content $p
  `,
  );

  cases(
    'script blocks, subexpressions and methods',
    parsed,
    String.raw`
    allow $i = 0; Get-Content README.md | ForEach-Object { $i++; '{0,4}: {1}' -f $i, $_.Trim() }
    allow gci src | ? { $_.Length -gt 1kb } | sort-object Length -Desc | select Name, @{ n = 'KB'; e = { [math]::Round($_.Length / 1kb) } }
    allow gci src -Recurse | % { $_.FullName.Replace('a', '') }
    allow gci src | % Name
    allow (Get-Content package.json -Raw | ConvertFrom-Json).version
    allow (Get-Command node).Source; Get-Process node | Select-Object Id, CPU
    ask:syntax gci src | ForEach-Object { npm test }
    ask:syntax Write-Host $(npm test)
    ask:syntax gci src | % Delete
    ask:syntax gci src | % { $_.Delete() }
    ask:syntax gci src | % { $_.Replace('README.md', 'b') }
    ask:syntax $table.Name.Replace('README.md', 'b')
    ask:syntax (Get-Item README.md).IsReadOnly = $true
    ask:syntax [IO.StreamWriter]'README.md'
    ask:syntax 'README.md' -as 'IO.StreamWriter'
    ask:syntax $later = { git status }
    ask:syntax & $program status
    ask:computed-argument gci src | Sort-Object $earlier
    ask gci src | Where-Object (Get-Command mkdir).ScriptBlock
    ask Get-Process | ConvertTo-Json -Depth 4
    ask Get-Process | select -ExpandProperty StartInfo
    ask:computed-argument [pscustomobject]@{ ComputerName = 'example.com' } | Get-Process
  `,
  );

  cases(
    'cmdlets and paths',
    parsed,
    String.raw`
    allow Select-String '.*' README.md -Context 0,2
    allow Select-String -Path src\*.ts -Pattern '-a'
    allow gci src -Recurse -Filter *.ts | Select-String TODO
    allow git log | sls fix
    allow ri -Path out\a.txt, build\a.o -ErrorAction SilentlyContinue
    allow SET-CONTENT out\a.txt .env
    allow .\scripts\check.ps1 -Fast
    allow NPM.cmd run test
    deny Get-Content –Pat:.env
    deny gc .EN*
    deny gc .en[v]
    deny gc Microsoft.PowerShell.Core\FileSystem::.env
    deny Set-Content -Value a -Unknown b .env
    deny '.env' | Remove-Item
    deny Rename-Item src\app.ts .env
    ask:denied-search gci conf -Force | Select-String KEY
    ask:denied-search gci conf -Force -Filter .env? | gc
    ask:denied-search gci conf -Force -Filter .env. | gc
    ask:denied-search gci conf -Force -Filter '' | gc
    ask:denied-search gci conf -Force -Filter ENV~1 | gc
    ask:denied-search gci conf -Force -Filter env* | gc
    ask:denied-search gci -Force -Filter *.loc | gc
    ask:denied-search gci conf -Force -Recurse -Include '.e´nv' | gc
    allow gci conf -Force -Filter *.js?? | gc
    ask Get-Item .env | Select-String KEY
    ask Select-String KEY -InputObject (Get-Item .env)
    ask:risky Remove-Item out -r
    ask:risky Set-Content Function:git 'npm publish'
    ask:risky Remove-Item HKCU:\Software\a
    ask:risky rg a \\example.com\share
    ask:risky Test-Path \??\UNC\example.com\share
    ask:risky Test-Path \\?\GLOBALROOT\Device\Mup\example.com\share
    ask:risky Test-Path \\.\C:\..\UNC\example.com\share
    ask:risky sc delete Spooler
    allow sc out\a.txt text
    ask:no-pattern expand README.md src\app.ts
    deny expand README.md .env
    ask:syntax cd Env:; gci
    ask:outside-workspace sort.exe README.md /O ..\outside\a.txt
    ask:no-pattern .\npm.cmd test
    ask:no-pattern Write-Output.exe a
  `,
  );

  cases(
    'what a program is given',
    parsed,
    String.raw`
    allow git commit -m 'Say "hello" to a | b'
    allow npm test -- -t 'a b|c'
    allow git log --format=%h%n -- a,b
    ask git log 'a " --output=README.md "b'
    deny rg 'A KEY" ".env'
    deny rg '' KEY .env
    ask:syntax npm test -- 'a&whoami'
    ask:syntax npm test -- %API_KEY%
    ask:computed-argument npm test (Get-Content README.md)
  `,
  );

  cases(
    'limits',
    autoAll,
    String.raw`
    deny:rm-root cmd /c "rd /s /q \"out\""
    deny:rm-root cmd.exe /d/c'rd /s /q C:\'
    deny:rm-root 'rd /s /q C:\' | cmd
    deny:rm-root Start-Process cmd -ArgumentList '/c', 'rd /s /q C:\'
    deny:rm-root $home = 'out'; Remove-Item -Recurse $home
    deny:rm-root robocopy /NFL out C:\ -mir
    deny:rm-root [IO.Directory]::Delete($HOME, $true)
    deny:rm-root cd..; cd ~; ri * -Recurse
    deny:shutdown $c = 'Stop-Computer'; & $c
    deny:shutdown echo Stop-Computer | iex
    deny:shutdown npm test 'a&shutdown'
    deny:shutdown function f([Parameter(Mandatory)][int]$a = 1) { Stop-Computer }
    deny:shutdown class A { [void] b() { Stop-Computer } }
    deny:shutdown @"⏎$(Stop-Computer)⏎"@
    deny:denied-command . git push
    deny:denied-command git.exe. push
    deny:passwd Set-LocalUser me -Password:$p
    deny:denied-command rd -Path:./pkg/ -rec
    deny:denied-command [Environment]::SetEnvironmentVariable('A', 'b', 'User')
    deny curl https://example.com -OutFile .env
    deny §{FileSystem::.env}
    ask:denied-argument Copy-Item conf out -Recurse -Unknown -Include conf\.env
    ask:shutdown $later = 'Stop-Computer'
    ask:shutdown [scriptblock]::Create('shutdown /r').Invoke()
    ask:unresolved-path gci ~ -Recurse | Remove-Item -Force
    ask:unresolved-path $all = gci ~; $all | % Delete
    ask:unresolved-path Remove-Item -Recurse HKLM:\Software
    ask:unresolved-path $all = @{ Path = 'C:\'; Recurse = $true }; Remove-Item @all
    ask:unparsed echo a>b
    ask:unparsed git st´atus
    ask:unparsed #requires -Modules Tools
    ask:unparsed echo a´
    allow cmd /c 'rd /s /q "out"'
    allow gci out | Remove-Item
    allow gc README.md | ? { $_ -match 'shutdown' }
    allow function f($a) { $a }; f 1
  `,
  );

  cases(
    'findstr',
    under({ commandMatching: 'parsed', allowedCommands: ['findstr'] }),
    String.raw`
    allow findstr /sin KEY src\*.ts
    allow findstr /i /c:.env README.md
    deny findstr /g:.env README.md
    deny findstr /d:src,secrets KEY key.txt
    deny findstr KEY .env?
    deny findstr KEY 'conf\.en<'
    ask:denied-search findstr /is KEY key.txt
    ask:denied-search findstr -s KEY key.txt
    ask:unresolved-path findstr /f:README.md KEY
    ask:risky findstr KEY \\example.com\share\a
  `,
  );

  cases(
    'literal matching',
    under({ allowedCommands: ['npm test', 'mvn test -Da.b=1', 'rm -r build', 'git add a,b', 'cmd /c', 'exit'] }),
    String.raw`
    allow mvn test -Da.b=1 -q
    allow rm -r build
    allow git add a,b
    allow cmd /c dir
    allow exit 1
    ask:literal-matching npm test; npm test
    ask:operator npm test; npm publish
  `,
  );

  it('keeps what a pattern covers literally under parsed matching', () => {
    const settings = { commandMatching: 'parsed', allowedCommands: ['cmd /c'] };
    assert.equal(under(settings)('cmd /c npm test').decision, 'allow');
    assert.equal(under(settings)('cmd /c npm test; npm publish').decision, 'ask');
  });

  it('takes the strictest reading where the shell is not known', () => {
    const text = "echo 'a & del .env'";
    assert.equal(parsed(text).decision, 'allow');
    const either = { ...action(text), otherShells: ['cmd' as const] };
    const { verdict: strictest, effects } = evaluate(either, { own: policy(PARSED) }, context);
    assert.deepEqual([strictest.decision, effects?.readOnly], ['ask', false]);
    assert.equal(verdict({ ...either, command: "echo 'a & del .env & echo '" }, PARSED).decision, 'deny');
  });

  it('offers a pattern for each part that asks', () => {
    const offer = (text: string) => offerPatterns(action(text), parsed(text), policy(PARSED), context);
    assert.deepEqual(offer("cd pkg; $env:PORT = '80'; dotnet build 2>&1 | select -Last 5"), [
      ["'$env:PORT=80'", 'dotnet build'],
    ]);
    assert.deepEqual(offer('gci src | % { dotnet build }'), []);
  });

  it('says which files a command would destroy', () => {
    const { effects } = evaluate(
      action("cd out; $f = 'a.txt'; ri $f; ren ..\\src\\app.ts b.ts; 'a' > ..\\README.md"),
      { own: policy(PARSED) },
      context,
    );
    assert.deepEqual(
      effects?.parts.flatMap(({ writes }) =>
        writes.map(({ how, path }) => `${how} ${path && slashed(path.slice(folder.length))}`),
      ),
      ['remove /out/a.txt', 'remove /src/app.ts', 'overwrite /src/b.ts', 'overwrite /README.md'],
    );
  });

  it('asks about what is nested too deeply or grows too large', () => {
    const doubling = `$a = 'a','b'; ${'foreach ($b in $a + $a + $a) { '.repeat(25)}git status${' }'.repeat(25)}`;
    for (const text of ['('.repeat(5000), '"$('.repeat(5000), `$a${'.b'.repeat(100_000)}`]) {
      assert.equal(autoAll(text).decision, 'ask');
    }
    assert.notEqual(autoAll(`${doubling}; Stop-Computer`).decision, 'allow');
  });
});
