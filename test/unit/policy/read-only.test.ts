import { slashed } from '../../support/platform';
import { cases, useWorkspace } from '../../support/workspace';

describe('read-only programs', () => {
  const { verdict, folder } = useWorkspace();
  const withSettings = (settings: object) => (text: string) =>
    verdict(text.replaceAll('WORKSPACE', slashed(folder)), { commandMatching: 'parsed', ...settings });
  const readOnly = withSettings({ allowReadOnlyCommands: true });
  const everything = withSettings({ allowedCommands: ['*'] });
  const byName = (text: string) => withSettings({ allowedCommands: [text.split(' ')[0]] })(text);

  cases(
    'ordinary use',
    readOnly,
    String.raw`
    allow cat -An README.md
    allow head -n 5 -q README.md -c 20
    allow tail -5f README.md
    allow ls -laRh@ --color=auto --group-directories-first -I '*.o'
    allow stat -f '%z' README.md
    allow stat -f%z README.md
    allow du -sh --exclude=.git .
    allow df -hT
    allow base64 -di README.md
    allow base64 -w0 README.md
    allow xxd -l64 -c 8 -ps README.md
    allow xxd -cols 8 README.md
    allow tree -aL 2 -I node_modules
    allow tree -L2
    allow sort --reverse README.md
    allow sort --version
    allow sha256sum README.md
    allow tar -tzvf a.tgz
    allow unzip -l a.zip
    allow date -u +%s
    allow date -j -f %s 1 +%F
    allow ps -ef
    allow ps aux --sort=-rss
    allow ps -eo pid,user
    allow lsof -nP -iTCP:3000 -sTCP:LISTEN
    allow lsof +D src
    allow netstat -an -p tcp
    allow pgrep -fl node
    allow arch
    allow man 3 printf
    allow sed -l 80 -n l README.md
    allow sed -n '/[[:alpha:]/]/p' README.md
    allow sed ':a;N;$!ba;s/\n/ /g' README.md
    allow awk '{ print ($1 + $2) / 2, "a/b" }' README.md
    allow awk '/[^/]+$/ && $1 > 2 { n /= 2; print "a > b | system" }' README.md
    allow awk '{ getline; if ($1 < 2) print ($1 > 0) }' README.md
    allow jq -rc --arg a b '{name, env: .env}' package.json
    allow yq -o json .a config.yaml
    allow yq config/env.yaml
    allow git status -sb -uno
    allow git shortlog -sne
    allow git worktree list --porcelain
    allow git submodule status --recursive
    allow git remote get-url --push origin
    allow git remote show -n origin
    allow git reflog -10 --date=iso --pretty=short
    allow ls -l /proc/1/cwd /dev/fd/0
    allow git ls-files -oi --exclude-standard
    allow git describe --tags --abbrev=0
    allow gh pr list -s open -a @me --json number
    allow gh run list -w ci -b main
    allow gh pr view https://github.com/a/b/pull/1 -R a/b
    allow docker ps -aq --filter status=exited
    allow docker compose -f a.yml logs -f --tail 5 web
    allow tee /dev/null /dev/stderr /dev/fd/2
    allow cat /dev/stdin < README.md 2>&1 >&2 2>&-
    allow pwd -P
    allow tr -d '[:space:]'
    allow tr a-z -x
    allow seq -w -1 -.5 -3
    allow basename -s .ts "$(git ls-files)"
    allow which -a node
    allow id -un
    allow sw_vers -productVersion
    allow gh api "repos/a/b/commits/$(git rev-parse HEAD)"
  `,
  );

  cases(
    'listing and inspecting',
    readOnly,
    String.raw`
    allow lsblk -f -o NAME,SIZE
    allow findmnt -T .
    allow lspci -nnk
    allow lsusb -t
    allow nm -gC build/a.o
    allow objdump -d -M intel build/a.o
    allow readelf -Wa build/a.o
    allow otool -L build/a.o
    allow size build/a.o
    allow getent passwd root
    allow ip -br addr
    allow ip route show
    allow sysctl -n hw.ncpu
    allow mount
    allow dpkg -l git
    allow dotnet --list-sdks
    allow java -version
    allow rustc -vV
    allow rustup show
    allow rustup target list --installed
    allow pkg-config --modversion zlib
    allow pr -t -n README.md
    allow getfacl -p src
    allow xattr -l README.md
    allow eza -laT -L 2
    allow top -bn1
    allow top -l 1
    allow fuser -v 3000/tcp
    allow iostat -x 1 2
    allow systemctl --user status web --no-pager
    allow timedatectl
    allow nvidia-smi --query-gpu=name --format=csv
    allow ldconfig -p
    allow ulimit -n
    allow tput cols
    allow apt-cache policy git
    ask xattr -d a README.md
    ask top
    ask systemctl restart web
    ask systemctl show-environment
    ask timedatectl set-timezone UTC
    ask nvidia-smi -pl 100
    ask nvidia-smi -r
    ask ldconfig
    ask ulimit -n 10
    ask umask 0
    ask jobs -x make
    ask apt-cache policy -o Dir::Cache::pkgcache=a
    ask ldd build/a.o
    ask getent hosts example.com
    ask getent shadow
    ask getent passwd -s ldap
    ask ip link set eth0 mtu 1400
    ask ip -batch a
    ask sysctl a.b=1
    ask mount -a
    ask mount a b
    ask ifconfig en0 mtu 1400
    ask dpkg -i a.deb
    ask dpkg -l --pre-invoke=a
    ask dotnet a.dll --version
    ask java -version -javaagent:a.jar
    ask java @a -version
    ask node -v a.js
    ask python3 -v
    ask ruby -v -e 1
    ask rustup default nightly
    ask cargo tree
    ask objdump -S build/a.o
  `,
  );

  cases(
    'what is not understood',
    readOnly,
    String.raw`
    ask cat --other README.md
    ask ls --other
    ask ls -laj
    ask id --other
    ask tr --other a b
    ask sort --rev README.md
    ask git cat-file --batch
    ask git remote show https://example.com/a
    ask git reflog --format --output=a
    ask:unresolved-path cat /proc/self/cwd/link-to-env
    ask:unresolved-path cd ~ && cat /proc/self/cwd/.npmrc
    ask yarn --version=false
    ask du "$(cat README.md)"
    ask sysctl "a$(cat README.md)"
    ask gh pr list -R "$(cat README.md)"
    ask gh api "http$(cat README.md)"
    ask git ls-remote "a$(cat README.md)"
    ask uname -S name
    ask jq --other . package.json
    ask git status --other
    ask gh pr view --other
    ask gh pr view $NUMBER
    ask docker ps --other
    ask tar -tf a.tar --other
    ask unzip a.zip -l
    ask lsof +m
    ask tee /dev/..WORKSPACE/README.md
    ask tee /dev/shm/a
    ask tee /dev/stdin < README.md
    ask tee /dev/fd/3 3< README.md
    ask tee /dev/fd/63 63< README.md
    ask tee /dev/stdout 1< README.md
    ask tee /dev/stderr < README.md 2>&0
    ask tee /dev/stdout 3< README.md 1<&3
    ask echo a < README.md > /dev/fd/0
    ask { echo a > /dev/stdout; } 1< README.md
    ask sed 'w /dev/stdout ' README.md
    ask tee /dev/null/../../tmp/a
  `,
  );

  cases(
    'a pattern of the name alone does not cover writing, running or connecting',
    byName,
    String.raw`
    ask:risky sed -l -i s/a/b/ README.md
    ask:risky sed -l p 'w a' README.md
    ask:risky sed -l 80 'w a' README.md
    ask:risky sed 'w a' -e p
    ask:risky sed ':x;a\⏎w a' README.md
    ask:risky sed ':x;s/⏎w a⏎#/b/' README.md
    ask:risky sed 's/[[.].]/]/x/w a/p' README.md
    ask:risky awk '{${'\t'}/"/; print | "sh"; /"/ }'
    ask:risky awk '{ if (1) /"/; print > "a"; /"/ }'
    ask:risky awk '/[/]"/ { print > "a" } /"/'
    ask:risky awk '{ a++ /"/; print > "a"; /"/ }'
    ask:risky awk '{ print "(" > "a" }'
    ask:risky awk '{ print 1, # a⏎2 > "a" }'
    ask:risky awk 'BEGIN { system\⏎("a") }'
    ask:risky awk --assign 'BEGIN { system("a") }' 1
    ask:risky awk -W exec a
    ask:risky awk 1 /inet/tcp/0/example.com/80
    ask:risky jq -n '$ ENV'
    ask:risky jq -n 'path(.[env:])'
    ask:risky yq -n 'env(A) #a.yaml'
    ask:risky yq --arg a b env a.yaml
    ask:risky yq --expression 'strenv(A)' a.yaml
    ask:risky base64 README.md a
    ask:risky base64 --out=a
    ask:risky xxd README.md -l
    ask:risky tree -Lo 1 a
    ask:risky strings @a
    ask:risky nm --plug=a.so build/a.o
    ask:risky arch -x86_64 make
    ask:risky date 01010000
    ask:risky hostname name
    ask:risky man -P a ls
    ask:risky ss -K
    ask:risky ss dst example.com
    ask:risky fuser -k 3000/tcp
    ask:risky systemctl -H example.com status
    ask:risky diff3 --diff-program=a a b c
    ask:risky ss -D a
    ask:risky lsof -i @example.com
    ask:risky lspci -q
    ask:risky ps -axe
    ask:risky ps -auxe
    ask:risky ps auxE
    ask:risky tar -tf example.com:a.tar
    ask:risky tar tIf a a.tar
    ask:risky tar -tvf a.tar --index-file=a
    ask:risky git diff -L --output=a
    ask:risky git shortlog -n --output=a
    ask:risky gh pr view --web
    ask:risky gh -R example.com/a/b pr list
    ask:risky gh repo view example.com/a/b
    ask:risky gh api --hostname example.com user
    ask:risky gh auth status -t
    ask:risky docker images --host ssh://example.com
    ask:risky podman ps --url=ssh://example.com
    ask:risky docker top a auxe
    ask:risky docker compose -f oci://example.com/a ps
    ask:risky go list -m example.com/a@latest
    ask:unresolved-path sha256sum -c sums.txt
    ask:unresolved-path wc --files0-from=list
    ask:unresolved-path file -f list
  `,
  );

  cases(
    'denied paths hold where everything is allowed',
    everything,
    String.raw`
    deny base64 -i.env
    deny base64 --input=.env
    deny strings -a @secrets/key.txt
    deny strings -n @.env
    deny objdump -s -b binary .env
    deny addr2line -e .env
    deny jq -n --run-tests .env.local
    deny jq . -- .env
    deny yq .env a.yaml
    deny yq -n 'load_str(".env")'
    deny yq --from-file .env
    deny awk 'BEGIN { while ((getline a < ".env") > 0) print a }'
    deny awk -i .env 1
    deny awk -o.env 1
    deny sed -l p .env
    deny sed -l 80 'r .env'
    deny fmt -p .env
    deny file -m a:.env README.md
    deny tree --fromfile .env
    deny tree --hintro=.env -H .
    deny man ./.env
    deny man -l .env
    deny date -f .env
    deny pgrep -F .env
    deny findmnt -F .env
    deny ss -F .env
    deny who .env
    deny last -f .env
    deny git blame -s .env
    deny git log --color-words -- .env
    deny git diff --stat --binary .env
    deny git log --check -- .env
    deny git ls-files --exclude-per-directory=.env
    deny tee /dev/..WORKSPACE/.env
    ask:denied-argument head README.md -n .env
    ask:denied-argument sed p README.md -e .env
    ask:denied-argument cat --other=.env
    ask:denied-argument other /dev/..WORKSPACE/.env
  `,
  );

  if (process.platform === 'linux') {
    cases(
      'a path through a descriptor',
      everything,
      String.raw`
      ask:unresolved-path cat /dev/fd/3/link-to-env 3< .
      ask:unresolved-path cat /dev/stdin/.npmrc < ~
      ask:unresolved-path cd /dev && cat fd/3/../home/.npmrc
      ask:outside-workspace cd ~ && cd /proc/self/cwd && make
      deny cat /dev/fd/3/.env 3< .
      deny cat /dev/fd/../environ
    `,
    );
  }

  cases(
    'PowerShell',
    (command) =>
      verdict(
        { kind: 'command', command, shell: 'powershell' },
        { commandMatching: 'parsed', allowReadOnlyCommands: true },
      ),
    String.raw`
    allow Get-ChildItem -Recurse -Filter *.ts
    allow Sort-Object Length -Descending
    allow Write-Host '--- a ---' -ForegroundColor Red
    ask Get-Process -ComputerName example.com
    ask Get-Date -OutVariable a
    ask sort -o a README.md
    ask sort --output=a README.md
    deny sort .env
    ask Get-ChildItem \\example.com\share
    ask Get-ChildItem Environment::
    ask Get-ChildItem HKCU:\Software
    deny Get-Content -PSPath:.env
  `,
  );
});
