import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { Emitter } from '../../../src/common/events';
import type { Edit } from '../../../src/edits/edit';
import { followEdit } from '../../../src/undo/record/follow-edit';
import { eachFixture, UndoFixture } from './fixture';

describe('an edit in the editor', () => {
  let fixture: UndoFixture;
  eachFixture((next) => (fixture = next).write({ a: '' }));
  beforeEach(() => mock.timers.enable({ apis: ['setTimeout'] }));
  afterEach(() => mock.timers.reset());
  const [changes, saves] = [new Emitter<string>(), new Emitter<string>()];
  let state: string;

  function follow(edit: object, reported = true): void {
    const path = fixture.path('a');
    const editor = {
      onChange: changes.event,
      onSave: saves.event,
      isUnsaved: () => fixture.unsaved.has(path),
      unsavedText: () => fixture.unsaved.get(path),
    };
    state = 'waiting';
    followEdit(
      editor,
      [path],
      [{ path, ...edit } as Edit],
    )(reported).then(
      () => (state = 'ended'),
      (error) => (state = error.message),
    );
  }
  async function stateAfter(seconds: number): Promise<string> {
    mock.timers.tick(seconds * 1000);
    await setImmediate();
    return state;
  }
  function change(): void {
    fixture.unsaved.set(fixture.path('a'), 'new');
    changes.fire(fixture.path('a'));
  }
  const CREATE = { type: 'create', content: 'new' };

  it('ends with the save after its change, however late that comes', async () => {
    follow(CREATE);
    saves.fire(fixture.path('a'));
    assert.deepEqual([await stateAfter(5), await stateAfter(10)], ['waiting', 'waiting']);
    change();
    assert.equal(await stateAfter(5), 'waiting');
    saves.fire(fixture.path('a'));
    assert.equal(await stateAfter(0), 'ended');
  });

  it('is not awaited for long if it cannot apply, or was never reported', async () => {
    follow({ type: 'replace', replacements: [{ oldText: 'absent', newText: 'new' }] });
    assert.equal(await stateAfter(5), 'ended');
    follow(CREATE, false);
    assert.equal(await stateAfter(5), 'ended');
  });

  it('fails if its change is never saved', async () => {
    follow(CREATE);
    change();
    await stateAfter(5);
    assert.match(await stateAfter(60), /did not save the edit/);
  });
});
