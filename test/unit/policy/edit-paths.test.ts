import type { Action } from '../../../src/policy/action';
import { WINDOWS } from '../../support/platform';
import { cases, useWorkspace, type Settings } from '../../support/workspace';

describe('paths for edits', () => {
  const { verdict } = useWorkspace(['lib/gen/api.ts', 'web/yarn.lock']);
  const under = (settings: Settings) => (text: string) => {
    const [, kind, paths] = /^(read|write|delete) (.*)/.exec(text) ?? [];
    const action = paths ? ({ kind, paths: paths.split(' ') } as Action) : text;
    return verdict(action, { commandMatching: 'parsed', allowReadOnlyCommands: true, ...settings });
  };

  cases(
    'allowedEdits',
    under({ allowedEdits: ['src/', '**/*.{md,json}', '../outside/', '~/'], alwaysAskPaths: ['src/app.ts'] }),
    `allow:allowed-edit write src/a/new.ts
    allow delete README.md
    ask:mode write src/new.ts pkg/index.ts
    ask write src/../pkg/index.ts
    ${WINDOWS ? 'allow' : 'ask'} write SRC/new.ts
    ask:protected-path write src/app.ts
    ask:protected-path write .vscode/settings.json
    ask:outside-workspace write ../outside/notes.txt
    ask:outside-workspace write ~/notes.md
    allow echo a > src/new.ts
    ask echo a > pkg/new.ts`,
  );

  cases(
    'a working folder that is not known',
    under({ approvalMode: 'autoAll', pathDeny: ['web/'], readOnlyPaths: ['lib/gen'], alwaysAskPaths: ['src/app.ts'] }),
    `ask:unresolved-path pushd src; pushd ../lib; popd; popd; cat web/yarn.lock
    ask:unresolved-path cd "$DIR" && touch lib/gen/api.ts
    ask:unresolved-path cd "$DIR" && touch src/app.ts
    ask:unresolved-path cd "$DIR" && cat web/*.lock
    ask:unresolved-path cd "$DIR" && touch lib/gen/$NAME
    ask:unresolved-path pushd src; pushd missing; popd; cat web/yarn.lock
    ask:unresolved-path pushd src; pushd -n ..; popd; cat web/yarn.lock
    ask:unresolved-path pushd missing; cd lib; popd; cat web/yarn.lock
    ask:denied-argument cd "$DIR" && tool web/yarn.lock
    allow cd "$DIR" && cat src/*.ts $FILE
    allow cat $DIR/web/yarn.lock
    allow pushd src && pushd missing && popd && cat web/yarn.lock
    allow cd "$DIR" && cat lib/gen/api.ts src/app.ts
    allow cd "$DIR" && touch lib/other.ts
    allow cd "$DIR" && cp a .`,
  );

  cases('allowedEdits in plan mode', under({ allowedEdits: ['**'], approvalMode: 'plan' }), 'deny write src/new.ts');

  cases(
    'readOnlyPaths',
    under({ approvalMode: 'autoAll', allowedEdits: ['**'], readOnlyPaths: ['lib/gen', '**/*.lock', 'link-out/'] }),
    `allow read lib/gen/api.ts
    allow cp lib/gen/api.ts src/
    allow grep -r a lib
    allow write lib/other.ts
    deny:read-only-path write lib/gen/new.ts
    deny write LIB/GEN/api.ts
    deny delete web/yarn.lock
    deny write ../outside/notes.txt
    deny echo a >> lib/gen/api.ts
    deny mv lib/gen/api.ts src/
    deny:read-only-path rm -rf lib
    deny:read-only-path rm -rf web
    deny mv lib old
    deny touch "lib/gen/$NAME"
    deny touch "$DIR/yarn.lock"
    deny ln -s lib/gen g && touch g/a
    ask:read-only-path find . -name '*.ts' -exec sed -i s/a/b/ {} +
    allow find src -name '*.ts' -exec sed -i s/a/b/ {} +
    ask:read-only-path find web -name 'y*' -exec sed -i s/a/b/ {} +
    ask:read-only-path rsync -a src/ web/
    allow rsync -a web/ src/
    ask cp -r src/. lib`,
  );
});
