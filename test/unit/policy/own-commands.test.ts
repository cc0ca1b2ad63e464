import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Action } from '../../../src/policy/action';
import { cases, command, useWorkspace } from '../../support/workspace';

const SUBCOMMANDS = ['connect', 'init', 'accept', 'watch', 'undo', 'disconnect'];

/** `%` stands for the subcommand. */
const SPELLINGS = String.raw`
  countersign %
  countersign % --yes
  'counter'sign "%"
  /usr/local/bin/countersign %
  ./node_modules/.bin/countersign %
  npx countersign %
  npx --yes countersign@0.2.0 %
  npx -p ./countersign-0.1.0.tgz countersign %
  npx ./countersign-0.1.0.tgz %
  npx github:someone/countersign %
  npx git+https://example.invalid/countersign.git#main %
  npx -c 'countersign %'
  npm exec countersign %
  npm exec -- countersign %
  npm exec countersign -- %
  npm x --package=countersign -- countersign %
  pnpm countersign %
  pnpm dlx countersign %
  yarn countersign %
  bunx countersign %
  node ./dist/cli.js %
  node --no-warnings /usr/lib/node_modules/countersign/dist/cli.js %
  node "$(npm root -g)/countersign/dist/cli.js" %
  node "$(which countersign)" %
  node copy/cli.js %
  node copy/cli %
  cd copy && node cli.js %
  bun copy/cli.js %
  copy/cli.js %
  ./linked %
  $(which countersign) %
  c=countersign; $c %
  for s in %; do countersign $s; done
  env A=1 nohup timeout 5 countersign % &
  sudo -u me countersign %
  command countersign %
  exec countersign %
  eval 'countersign %'
  yes | countersign %
  echo % | xargs countersign
  bash -lc 'cd src && countersign %'
  find . -maxdepth 0 -exec countersign % ';'
  countersign run -- countersign %
  countersign run -- 'true; countersign %'
  countersign check -- ls; countersign %
  script -qc 'countersign %' /dev/null
  script -q /dev/null countersign %
  unbuffer countersign %
  setsid countersign %
  tmux new-session -d 'countersign %'
  screen -dm countersign %
  ssh -t localhost 'countersign %'
  expect -c 'spawn countersign %; send y'
  python3 -c 'import pty; pty.spawn(["countersign", "%"])'
  node -e 'child_process.execSync("countersign %")'
  some-wrapper --tty countersign %
  pwsh -Command 'countersign %'`;

const POWERSHELL = String.raw`
  countersign %
  Countersign.CMD %
  & 'C:\Users\me\AppData\Roaming\npm\countersign.ps1' %
  node C:\npm\node_modules\countersign\dist\cli.js %
  npx.cmd countersign %
  cmd /c countersign %
  Start-Process countersign -ArgumentList %
  Start-Process -FilePath countersign -ArgumentList '%','--yes'
  Invoke-Expression 'countersign %'`;

const linesOf = (table: string) => table.trim().split(/\s*\n\s*/);

// Every command here is text to classify. None is run.
describe("Countersign's own commands", () => {
  const built = ['cli', 'hook', 'hook-alone', 'background'].map((name) => `copy/${name}.js`);
  const { verdict, folder, context } = useWorkspace([...built, 'app/dist/cli.js', 'app/dist/background.js']);
  before(() => symlinkSync('copy/cli.js', join(folder, 'linked')));
  const autoAll = (text: string) => verdict(text, { approvalMode: 'autoAll' });

  for (const [shell, table] of [
    ['bash', SPELLINGS],
    ['powershell', POWERSHELL],
  ] as const) {
    for (const spelling of linesOf(table)) {
      it(`asks in ${shell} for ${spelling}`, () => {
        for (const text of SUBCOMMANDS.map((name) => spelling.replace('%', name))) {
          const { decision, reasons } = verdict(command(text, { shell }), { approvalMode: 'autoAll' });
          assert.deepEqual([decision, reasons.some(({ rule }) => rule === 'own-command')], ['ask', true], text);
        }
      });
    }
  }

  cases(
    'its other files, and its removal',
    autoAll,
    String.raw`
    ask:own-command countersign "$what"
    ask:own-command touch accept; countersign acc* --yes
    ask:own-command node copy/cli.js $(cat what)
    ask:own-command node /usr/lib/node_modules/countersign/dist/background.js
    ask:own-command nohup node copy/background.js &
    ask:own-command tmux new -d 'node copy/background.js'
    ask:own-command echo '{}' | node copy/hook.js claude UserPromptSubmit
    ask:own-command node dist/hook.js claude Stop
    ask:own-command node ~/.vscode/extensions/countersign.countersign-0.1.0/dist/uninstall.js
    ask:own-command npm uninstall --global countersign
    ask:own-command pnpm rm -g countersign
    ask:own-command sh ~/.countersign/hook.sh claude UserPromptSubmit
  `,
  );

  cases(
    'what only looks like them',
    autoAll,
    String.raw`
    allow countersign status
    allow npx countersign status --json
    allow node copy/cli.js status
    allow countersign log --json
    allow countersign check -- countersign init
    allow countersign run -- npm init
    allow git init countersign
    allow git commit -m 'Document countersign init'
    allow echo countersign watch
    allow grep -r 'countersign accept' docs
    allow node app/dist/cli.js init
    allow node app/dist/background.js
    allow wc -c copy/hook.js
    allow npx prettier --check copy/hook.js
    allow cargo watch
    allow npm uninstall left-pad
  `,
  );

  const permissive = {
    allowedCommands: ['countersign', 'countersign accept', 'tee', 'cp', 'echo', 'sed'],
    toolPermissions: { command: 'allow', write: 'allow', replace: 'allow' },
    pathMode: 'permissive',
  } as const;
  for (const approvalMode of ['plan', 'ask', 'autoEdits', 'autoAll'] as const) {
    it(`lets neither them nor a change to ~/.countersign/settings.json pass in ${approvalMode}`, () => {
      const path = join(context.home, '.countersign/settings.json');
      const actions: (Action | string)[] = [
        ...SUBCOMMANDS.map((name) => `countersign ${name}`),
        { kind: 'write', paths: [path] },
        { kind: 'replace', paths: [path] },
        'echo {} > ~/.countersign/settings.json',
        'cd ~/.countersign && tee settings.json',
        'cp x "$HOME/.countersign/settings.json"',
        'sed -i s/limits/policy/ ~/.countersign/settings.json',
      ];
      for (const action of actions) {
        for (const sandbox of [false, true]) {
          const settings = { ...permissive, approvalMode, sandbox, allowSandboxedCommands: sandbox };
          assert.notEqual(verdict(action, settings, { autoApprove: true }).decision, 'allow', JSON.stringify(action));
        }
      }
    });
  }
});
