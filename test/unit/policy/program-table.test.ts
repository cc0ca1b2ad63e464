import assert from 'node:assert/strict';
import { COMMON_TABLES } from '../../../src/shell/programs';

describe('the table of programs', () => {
  it('has one row for each program, since a second would hide the first', () => {
    const names = COMMON_TABLES.flatMap(Object.keys).flatMap((key) => key.split(/[ |]/));
    assert.deepEqual(
      names.filter((name, at) => names.indexOf(name) !== at),
      [],
    );
  });
});
