import { win32 } from 'node:path';
import type { Shell } from '../../../src/policy/action';
import type { Context, FileSystem } from '../../../src/policy/context';
import { decide } from '../../../src/policy/decide';
import { policyFrom } from '../../../src/settings/policy';
import { cases, command, useWorkspace } from '../../support/workspace';

const FILES = [
  String.raw`C:\Work\App\.env`,
  String.raw`C:\Work\App\src\app.ts`,
  String.raw`C:\Users\Me\.ssh\id`,
  String.raw`D:\Data\a.txt`,
];
const LINKS: Record<string, string> = {
  'c:\\work\\app\\data': 'D:\\Data',
  'c:\\work\\app\\keys': '..\\..\\Users\\Me\\.ssh',
};

/** A disk that ignores case, and takes only backslashes. */
const files: FileSystem = {
  typeOf(path) {
    const key = path.toLowerCase();
    if (key in LINKS) return 'link';
    if (FILES.some((file) => file.toLowerCase() === key)) return 'file';
    return files.list(path).length > 0 ? 'folder' : undefined;
  },
  readLink: (path) => LINKS[path.toLowerCase()],
  list(path) {
    const start = path.includes('/') ? '/' : win32.join(path, '\\').toLowerCase();
    const inside = FILES.filter((file) => file.toLowerCase().startsWith(start));
    return [...new Set(inside.map((file) => file.slice(start.length).split('\\')[0]))];
  },
  worktrees: () => [],
};
const context: Context = { files, home: 'C:\\Users\\Me', platform: 'win32' };

describe('Windows', () => {
  const write =
    (settings: Record<string, unknown>, folder = 'c:\\Work\\App') =>
    (path: string) =>
      decide(
        { kind: 'write', paths: [path] },
        policyFrom({ approvalMode: 'autoEdits', ...settings }, { folder }),
        context,
      );

  cases(
    'paths',
    write({ pathDeny: ['src\\private', 'E:\\Vault\\**'] }),
    String.raw`
    allow src\new.ts
    allow C:/WORK/app/src/new.ts
    allow \\?\C:\Work\App\src\new.ts
    allow \Work\App\new.ts
    allow C:new.ts
    deny .ENV
    deny src\..\.env
    deny .env.
    deny .env::$DATA
    deny .git. \config
    deny .git::$INDEX_ALLOCATION\config
    deny keys\id
    deny ~\.ssh\config
    deny SRC\Private\a.ts
    deny \\localhost\c$\Work\App\src\private\a.ts
    deny e:\vault\a.txt
    deny \\server\share\.env
    ask:protected-path .VSCode\Settings.json
    ask:protected-path C:\Users\me\AppData\Roaming\Code\User\settings.json
    ask:outside-workspace C:\Work\Application\a.ts
    ask:outside-workspace D:\Work\App\a.ts
    ask:outside-workspace D:a.ts
    ask:outside-workspace data\a.txt
    ask:unresolved-path ENV~1
  `,
  );

  cases(
    'a workspace on a share',
    write({ writeScope: ['out/**'] }, '\\\\server\\share\\app'),
    String.raw`
    allow \\SERVER\share\app\OUT\a.txt
    allow \\?\UNC\server\share\app\out\a.txt
    deny:write-scope \\other\share\app\out\a.txt
    deny:write-scope out\..\..\..\..\a.txt
  `,
  );

  const policy = policyFrom({ approvalMode: 'autoAll' }, { folder: 'C:\\Work\\App' });
  cases(
    'Git Bash',
    (text) => decide(command(text), policy, context),
    String.raw`
    deny cat /c/Work/App/keys/id
    deny cd /c/Work/App && cat keys/id
    deny echo x > /c/Work/App/keys/id
    deny:rm-root rm -rf /c/Users/Me
    deny:rm-root rm -rf /usr
    deny:disk-overwrite dd if=x.img of=/dev/sda
    allow cp x.img /c/dev/sdk
    ask:denied-argument docker run -v C:/Work/App/keys:/keys image
    deny:git-reset-hard git.exe reset --hard
    allow rm -rf /c/Work/App/src
  `,
  );

  // The same text must get the same verdict from `countersign check` on any machine.
  const posix = useWorkspace();
  const machines = {
    Windows: (shell: Shell, settings: Record<string, unknown>) => (text: string) =>
      decide(command(text, { shell }), policyFrom(settings, { folder: 'C:\\Work\\App' }), context),
    Linux: (shell: Shell, settings: Record<string, unknown>) => (text: string) =>
      posix.verdict(command(text, { shell }), settings),
  };
  for (const [machine, judge] of Object.entries(machines)) {
    const settings = { approvalMode: 'autoAll', deniedCommands: ['terraform apply', 'Stop-Process'] };
    cases(
      `PowerShell on ${machine}`,
      judge('powershell', settings),
      String.raw`
      deny:path-deny gc -Raw .\.env
      deny get-content -Path:'.env'
      deny Get-Content -Tail 5 README.md,.env
      deny type .e*
      deny cd src; cat ..\.env
      deny Get-Content $env:USERPROFILE\.ssh\id
      deny Select-String key .env
      deny Set-Content -Value x -LiteralPath .env
      deny 'x' | Out-File -Encoding utf8 .env
      deny echo x >> .env
      deny Copy-Item .env -Destination copy
      deny $text = Get-Content .env
      deny Write-Host "a $(Get-Content .env)"
      deny:rm-root Remove-Item -Recurse -Force C:\
      deny:rm-root rm -r -fo ~
      deny:rm-root ri C:\Windows\* -Rec
      deny:rm-root cmd /c "rd /s /q C:\"
      deny:mkfs Format-Volume -DriveLetter D
      deny:shutdown if ($true) { Restart-Computer }
      deny:shutdown & 'shutdown.exe' /s
      deny:shutdown iex 'Stop-Computer'
      deny:shutdown Stop-Com´puter
      deny:shutdown powershell -enc UwB0AG8AcAAtAEMAbwBtAHAAdQB0AGUAcgA=
      deny:denied-command ls | % { terraform.exe apply }
      deny:denied-command stop-process -Name node
      ask:protected-path Set-Content .vscode\settings.json '{}'
      ask:unresolved-path Remove-Item -Recurse $dir
      ask:unparsed echo "unclosed
      ask:unparsed echo (a
      ask:denied-argument [IO.File]::ReadAllText('.env')
      allow Write-Host 'Stop-Computer; it''s .env' # Stop-Computer
      allow Add-Content .gitignore .env
      allow Test-Path .env
      allow Remove-Item -Recurse -Force .\src
      allow npm test 2>&1 > $null
      allow Get-ChildItem | Where-Object { $_.Length -gt 5 } | Format-Table
    `,
    );

    cases(
      `cmd on ${machine}`,
      judge('cmd', settings),
      String.raw`
      deny:path-deny type .env
      deny dir & TYPE "src\..\.env"
      deny echo x>.env
      deny copy /y .env copy
      deny cd /d src && del ..\.env
      deny findstr /i key .env
      deny:rm-root rd /s/q C:\
      deny:rm-root del /f /s /q %USERPROFILE%\*
      deny:rm-root rd/s/q C:\
      deny:rm-root rd /s /q out;C:\
      deny:rm-root rd "C:\"/s/q
      deny:rm-root rd/s/q"C:\"
      deny:rm-root if exist out rd/s/q=C:\
      deny:rm-root call rd/s/q C:\
      deny:path-deny cd src/a && del ..\..\.git\config
      deny:path-deny type=.env
      deny:path-deny del .env/q
      deny:path-deny del .env?
      deny:path-deny del env*
      deny:path-deny echo x>.env;a
      deny:path-deny cd src & cd.. & type.\.env
      deny:path-deny copy README.md + .env all.txt
      deny:path-deny sort .env
      ask:protected-path ren .github\a hooks
      deny:shutdown shutdown/r
      deny:shutdown ;@@ shutdown /r
      deny:shutdown for /f %i in ('echo a ^| shutdown /r') do echo %i
      deny:denied-command terraform -chdir=src apply
      allow type "a=.env.txt" src/app.ts
      deny:mkfs format D: /q
      deny:shutdown @shut^down /r
      deny:shutdown if exist a.txt (shutdown /r)
      deny:shutdown for %f in (a b) do shutdown /r
      deny:fork-bomb %0|%0
      ask:unresolved-path rmdir /s %DIR%
      allow echo it's shutdown >nul
      allow echo done :)
      allow findstr "<e>" README.md
      allow rmdir /s /q src
    `,
    );

    const listed = {
      commandMatching: 'parsed',
      allowedCommands: ['npm test', 'Remove-Item', '.\\build.ps1'],
      allowReadOnlyCommands: true,
    };
    cases(
      `PowerShell permissions on ${machine}`,
      judge('powershell', listed),
      String.raw`
      allow .\build.ps1 -Release
      allow Get-ChildItem src
      allow git status
      allow Remove-Item src\app.ts
      ask:risky Remove-Item src -Recurse
      allow npm test; npm test
      ask:computed-argument npm test $x
      ask:syntax npm test @rest
      ask:outside-workspace Remove-Item D:\Data\a.txt
      ask Get-ChildItem env:
    `,
    );
  }
});

describe("cmd's changes of folder", () => {
  const { verdict } = useWorkspace(['private/a.txt']);
  cases(
    'a path that is denied from the workspace folder',
    (text) => verdict(command(text, { shell: 'cmd' }), { approvalMode: 'autoAll', pathDeny: ['private/'] }),
    String.raw`
    deny:path-deny pushd src & popd & type private\a.txt
    deny:path-deny pushd src & type ..\private\a.txt
    deny:path-deny call cd src & type ..\private\a.txt
    deny:path-deny cd > src & type private\a.txt
    ask:unresolved-path pushd src & pushd missing & popd & type private\a.txt
    allow pushd src & type private\a.txt`,
  );
});
