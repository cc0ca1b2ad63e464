import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { FileSystem } from '../../../src/policy/context';
import { disk } from '../../../src/policy/paths/disk';
import { writeFiles } from '../../rig/files';
import { slashed } from '../../support/platform';
import { cases, command, useWorkspace } from '../../support/workspace';

const AUTO = { approvalMode: 'autoAll' };
const READ_ONLY = { commandMatching: 'parsed', allowReadOnlyCommands: true };

describe('searches', () => {
  const { folder, root, verdict } = useWorkspace(['conf/prod.env', 'conf/a.ts', 'conf/deep/credentials.json']);
  const decisionOf = (text: string) => verdict(text, AUTO).decision;
  const told = (text: string, settings = {}) => verdict(text, { ...AUTO, ...settings }).reasons[0].message;
  const git = (cwd: string, ...args: string[]) =>
    execFileSync('git', args, { cwd: path.join(folder, cwd), env: { PATH: process.env.PATH, HOME: root } });

  cases(
    'of folders',
    (text) => verdict(text, AUTO),
    String.raw`
    ask:denied-search grep -rn x .
    ask:denied-search grep x -R
    ask:denied-search egrep --recur x conf
    ask:denied-search grep --directories=recurse x conf
    ask:denied-search grep -r x ~
    ask:denied-search grep -r x src ..
    ask:denied-search grep -r x c*
    ask:denied-search cd src; grep -r x "$(git rev-parse --show-toplevel)"
    ask:denied-search cd $(git rev-parse --show-toplevel) && rg x conf
    ask:denied-search grep -r x "$(pwd -P)"
    ask:denied-search grep -r x $(realpath .)/conf
    allow grep -r x "$(git rev-parse --show-toplevel)/src"
    ask:denied-search cd conf && timeout 5 /usr/bin/grep -rl x
    ask:denied-search sh -c 'grep -r x conf'
    ask:denied-search ln -s ../conf out/near && grep -r x out/near
    ask:denied-search grep -r --include='*.json' x conf
    ask:denied-search grep -r --exclude='*.env' --include='*.ts' x conf
    ask:denied-search grep -r --include="$KIND" x conf
    allow grep -r --include='*.ts' x .
    allow grep -r --exclude='*.env' --exclude-dir=deep x conf
    allow grep -rn x src pkg
    allow grep x conf
    ask:denied-search rg --hidden x
    ask:denied-search rg x conf
    ask:denied-search ls | xargs rg x conf
    ask:denied-search echo a | rg x < /dev/null
    allow cat README.md | rg x
    allow rg x < README.md
    allow rg -tts x
    allow rg --files
    ask:denied-search ag x conf
    ask:denied-search ack x
    allow ag -g x
    allow ack -f
    ask:denied-search diff -rN conf src
    ask:denied-search git diff --no-index conf src
    allow diff -r conf src
    ask:denied-search ugrep -r x .
    ask:denied-search pcregrep -r --exclude-dir src x
    ask:denied-search pcre2grep -r x conf
    ask:denied-search sift x
    ask:denied-search pt x conf
    ask:denied-search rga x conf
    allow rga -tts x
    allow ugrep -r x src
    allow cat README.md | pcregrep x
    ask:denied-search grep -r x $DIR
    ask:denied-search grep -r x "$DIR/conf"
    ask:denied-search cd src; grep -r x "$(dirname "$PWD")"
    ask:denied-search ls src | head; grep -r x "$(tool)"
    ask:denied-search grep -r x "conf/$NAME"
    ask:denied-search tool | xargs grep -r x
    ask:denied-search cd -; grep -r x .
    ask:denied-search cd "$DIR" && rg x conf
    allow grep -r x "src/$NAME"
    allow grep -r --include='*.ts' x "$DIR"
    allow cd -; grep -r x src
    `,
  );

  cases(
    'through listings',
    (text) => verdict(text, AUTO),
    String.raw`
    ask:denied-search find conf -type f -exec cat {} +
    ask:denied-search find conf -execdir grep x {} \;
    ask:denied-search find -O2 conf -mtime -1 | xargs head
    ask:denied-search find conf -type f | xargs some-tool
    ask:denied-search cat $(find conf -type f)
    ask:denied-search for f in $(find conf -name '*.json'); do cat "$f"; done
    ask:denied-search find conf -name deep | xargs grep -r x
    ask:denied-search find conf -name deep -exec rg x {} +
    ask:denied-search rg --files conf | xargs grep x
    ask:denied-search fd . conf -x grep -e ts
    ask:denied-search fd -Hx cat \; --search-path conf
    ask:denied-search ls -A | xargs cat
    ask:denied-search ls -R | xargs grep x
    ask:denied-search tree -fi | xargs grep x
    ask:denied-search du -a | cut -f2 | xargs grep x
    ask:denied-search du conf | cut -f2 | xargs grep -r x
    ask:denied-search find "$DIR" -type f | xargs grep x
    allow tree -fi src | xargs grep x
    allow du | cut -f2 | xargs grep x
    allow tree -a; du -a; ls -R
    allow find . -type f
    allow find . -type f | xargs ls -l
    allow find . -type f | wc -l; cat "$NOTES"
    allow find . -name '*.ts' | xargs grep -rn x
    allow find conf -name deep -prune -o -name '*.json' -exec cat {} +
    allow fd -e ts -x cat
    allow ls -la; cat "$(which tool)"
    `,
  );

  cases(
    'in PowerShell',
    (text) => verdict(command(text, { shell: 'powershell' }), AUTO),
    String.raw`
    ask:denied-search Get-ChildItem conf -Recurse | Select-String x
    ask:denied-search gci -r -Include *.json | sls x
    ask:denied-search gci -Recurse *.json | Get-Content
    ask:denied-search findstr /s x *.json
    ask:denied-search gci conf -Recurse | ForEach-Object { Get-Content $_ }
    ask:denied-search gci conf -r | % { gc $PSItem.FullName }
    ask:denied-search foreach ($f in gci conf -r) { gc $f }
    ask:denied-search $all = gci conf -r; Get-Content $all
    ask:denied-search gci conf -r | % { grep x $_ }
    allow gci src -r | % { gc $_ }
    allow gci conf -r; gc README.md
    allow Get-ChildItem -Recurse
    allow Get-ChildItem -Recurse -Filter *.ts | Select-String x
    allow Get-Content README.md | Select-String x
    allow findstr /s x *.ts
    `,
  );

  cases(
    'flags',
    (text) => verdict(text, READ_ONLY),
    String.raw`
    allow grep -rnIE --color=never -m3 -5 x src
    allow rg --no-require-git --sort=path -. x src
    allow ag -il --ts x src
    allow ack -i -t ts x src
    allow find -E src -newerBt 2020-01-01 -Bmin -5
    allow fd --exact-depth 2 --and b a src
    allow git grep -nW --heading x
    ask grep --filter=tool x README.md
    ask rg --made-up x src
    ask:risky rg --pre tool x src
    ask:risky rg -z x src
    ask:risky ag --pager tool x src
    ask ag -A --pager=tool x src
    ask:risky ack --output '$1' x src
    ask ack --pag=tool x src
    ask ack --files-from=README.md x
    ask find -files0-from README.md
    ask:risky find src -fprint out/list
    ask:risky fd -Hx tool . src
    ask:risky git grep -Otool x
    ask:risky git grep --textconv x
    ask:risky diff -l src/app.ts README.md
    deny rg --ignore-file .env x src
    deny grep --exclude-from=.env x README.md
    deny diff --from-file=.env README.md
    `,
  );

  it('says which file, and what to add', () => {
    const first = 'It would open conf/prod.env';
    assert.equal(told('rg -d1 x conf'), `${first}, a denied file. To leave it out, add -g '!prod.env' at its end.`);
    assert.equal(
      told('grep -r -- x conf'),
      `${first} and other denied files. To leave them out, add --exclude=prod.env --exclude=credentials.json before the --.`,
    );
  });

  it('advises globs in place of many names, and of names that a shell would read', () => {
    writeFiles(folder, Object.fromEntries([...'abcdef'].map((name) => [`keys/${name}.pem`, ''])));
    writeFiles(folder, { "keys/it's $(a).env": '' });
    const advice = / add (.*) at its end/.exec(told('grep -r x keys', { pathDeny: ['**/*.pem'] }))?.[1];
    assert.equal(advice, "--exclude='*.pem' --exclude='it*s*a*.env'");
    assert.equal(verdict(`grep -r x keys ${advice}`, { ...AUTO, pathDeny: ['**/*.pem'] }).decision, 'allow');
  });

  it('follows pathDeny and its exceptions', () => {
    assert.equal(verdict('grep -r x src', { ...AUTO, pathDeny: ['src/app.ts'] }).decision, 'ask');
    assert.equal(verdict('grep -r x conf', { ...AUTO, pathDeny: ['!conf/**'] }).decision, 'allow');
  });

  it('reads an ignore file as each program does', () => {
    writeFiles(folder, { 'saved/prod.env': '' });
    git('saved', 'init', '--quiet');
    const under = (text: string) => {
      writeFiles(folder, { 'saved/.gitignore': text });
      return ['git grep --untracked x', 'rg x'].map((search) => decisionOf(`cd saved && ${search}`));
    };
    assert.deepEqual(under('# a\r\n*.env \r\n'), ['allow', 'allow']);
    assert.deepEqual(under('\uFEFF*.env\n'), ['allow', 'ask']);
    assert.deepEqual(under('*.env\t\n'), ['ask', 'allow']);
    assert.deepEqual(under(`*.env\n#${'-'.repeat(70_000)}\n`), ['ask', 'ask']);
  });

  const REPOSITORIES: Record<string, [init: string[], then: string[], untracked: string]> = {
    'version 2': [[], ['status'], 'allow'],
    'version 3': [[], ['update-index', '--skip-worktree', 'a/long-name.ts'], 'allow'],
    'version 4': [[], ['update-index', '--index-version', '4'], 'allow'],
    'SHA-256': [['--object-format=sha256'], ['status'], 'allow'],
    'a split index': [[], ['update-index', '--split-index'], 'ask'],
  };
  for (const [name, [init, then, untracked]] of Object.entries(REPOSITORIES)) {
    it(`knows what git tracks, with ${name}`, () => {
      writeFiles(path.join(folder, name), { 'a/long-name.ts': '', 'a/.env': '', 'b/c.ts': '', 'b/prod.env': '' });
      git(name, 'init', '--quiet', ...init);
      git(name, 'add', 'a/long-name.ts', 'b');
      git(name, ...then);
      const decisions = ['a', 'b', "b ':!/*prod.env'"].map((spec) => decisionOf(`git -C '${name}' grep x ${spec}`));
      assert.deepEqual(decisions, [untracked, 'ask', 'allow']);
    });
  }

  it('follows git into a worktree and a submodule, and takes a damaged index to hold every file', () => {
    writeFiles(folder, { 'top/a.ts': '', 'top/sub/.env': '' });
    const commit = ['-c', 'user.name=a', '-c', 'user.email=a@a.test', 'commit', '--quiet', '-m', 'a'];
    for (const each of ['top/sub', 'top']) {
      for (const args of [['init', '--quiet'], ['add', '--no-warn-embedded-repo', '.'], commit]) git(each, ...args);
    }
    git('top/sub', 'worktree', 'add', '--quiet', '../../beside');
    const searches = ['-C top grep x', '-C top grep --recurse-submodules x', '-C beside grep x'];
    const decisions = () => searches.map((search) => decisionOf(`git ${search}`));
    assert.deepEqual(decisions(), ['allow', 'ask', 'ask']);
    fs.truncateSync(path.join(folder, 'top/.git/index'), 90);
    assert.deepEqual(decisions(), ['ask', 'ask', 'ask']);
  });

  describe('bounds', () => {
    /** A disk where out/NAME holds this many folders of 1,000 files, and the last of them a .env. */
    function large(name: string, folders: number, last = '.env'): { files: FileSystem } {
      const entries: FileSystem['entries'] = (native) => {
        const at = slashed(native);
        const depth = at.split('/out')[1]?.split('/').length;
        if (depth === 1) return [{ name, type: 'folder' }];
        if (depth === 2) return Array.from({ length: folders }, (_, at) => ({ name: `${100 + at}`, type: 'folder' }));
        const names = Array.from({ length: 1000 }, (_, at) => `${at}.ts`);
        return [...names, ...(at.endsWith(`/${99 + folders}`) ? [last] : [])].map((name) => ({ name, type: 'file' }));
      };
      return { files: { ...disk, entries } };
    }

    it('finds a file within them, and asks past them', () => {
      assert.match(verdict('grep -r x out', AUTO, large('lib', 49)).reasons[0].message, /open out\/lib\/148\/\.env/);
      assert.equal(verdict('grep -r x out', AUTO, large('lib', 49, 'a')).decision, 'allow');
      assert.match(verdict('grep -r x out', AUTO, large('lib', 51, 'a')).reasons[0].message, /50,000 names/);
      assert.equal(verdict('grep -r --exclude-dir=lib x out', AUTO, large('lib', 51)).decision, 'allow');
    });

    it('counts a folder once, however often it is searched', () => {
      assert.equal(verdict('grep -r x out; '.repeat(50), AUTO, large('lib', 20, 'a')).decision, 'allow');
    });

    it('asks when too many searches may be fed by a listing', () => {
      const decisions = [16, 17].map((times) => decisionOf('ls src | xargs grep -r x; '.repeat(times)));
      assert.deepEqual(decisions, ['allow', 'ask']);
    });

    it('looks only so far into node_modules', () => {
      assert.match(verdict('grep -r x out', AUTO, large('node_modules', 4)).reasons[0].message, /dir=node_modules/);
      assert.equal(verdict('grep -r x out', AUTO, large('node_modules', 90)).decision, 'allow');
    });
  });
});
