import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { commandInside, confinedCommand } from '../../../src/agents/confined-command';

const TICKET = '0123456789ab';
const TEXTS = [
  '',
  'npm test',
  `echo 'a' "b" $HOME $(echo c) \`echo d\` * ; echo e`,
  "a\\'; echo out; \\'",
  'ends with \\',
  "a\\\\'b' !! !$ \\\\ !x",
  "grep 'a\\|b' x",
  "cat <<'E'\n^a^b\n!!\n\\\nE\n",
  'é 日本 🙂',
  ...fc.sample(fc.string({ unit: fc.constantFrom(...'\'"\\!^\n$`(#a '), maxLength: 12 }), { numRuns: 300, seed: 1 }),
];

describe('a confined command', () => {
  it('stays readable', () => {
    assert.equal(confinedCommand(TICKET, 'npm test', false), `~/.countersign/confine ${TICKET} 'npm test'`);
    assert.equal(confinedCommand(TICKET, 'cd a\\ b', true), `. ~/.countersign/confine-cd ${TICKET} 'cd a\\ b'`);
  });

  it('shows what a terminal would act on', () => {
    assert.equal(
      commandInside(confinedCommand(TICKET, 'a\tb\r\x03\x1b[A\x9b\nc', false)),
      'a    b\\x0d\\x03\\x1b[A\\x9b\nc',
    );
  });

  it('gives its text back', () => {
    for (const cdPersists of [false, true]) {
      assert.deepEqual(
        TEXTS.map((text) => commandInside(confinedCommand(TICKET, text, cdPersists))),
        TEXTS,
      );
    }
  });

  it('has no backslash that fish would read as an escape inside quotes', () => {
    for (const text of TEXTS) {
      const pieces = confinedCommand(TICKET, text, false).match(/\\.|'[^']*'/gs)!;
      assert.deepEqual(
        pieces.filter((piece) => piece.startsWith("'") && /\\['\\]/.test(piece)),
        [],
      );
    }
  });

  it('is recognized only in exactly that form', () => {
    const line = confinedCommand(TICKET, 'a', false);
    for (const other of [
      `${line}; b`,
      `b && ${line}`,
      `${line} 'b'`,
      `${line}$(b)`,
      `${line}\nb`,
      line.replace('ab', ''),
    ]) {
      assert.equal(commandInside(other), undefined, other);
    }
  });

  for (const [shell, ...flags] of [['bash'], ['sh'], ['bash', '--norc', '-i']]) {
    it(`is one inert word in ${[shell, ...flags].join(' ')}`, function () {
      if (process.platform === 'win32') this.skip();
      const home = mkdtempSync(join(tmpdir(), 'cs-word-'));
      try {
        mkdirSync(join(home, '.countersign'));
        writeFileSync(join(home, '.countersign/confine'), '#!/bin/sh\nprintf "%s\\0" "$@" >>words\n', { mode: 0o755 });
        const input = TEXTS.map((text) => `${confinedCommand(TICKET, text, false)}\n`).join('');
        const env = { HOME: home, PATH: '/usr/bin:/bin', LANG: 'C.UTF-8' };
        assert.equal(spawnSync(shell, flags, { cwd: home, env, input, encoding: 'utf8' }).stdout, '');
        const words = readFileSync(join(home, 'words'), 'utf8').split('\0').slice(0, -1);
        assert.deepEqual(
          words,
          TEXTS.flatMap((text) => [TICKET, text]),
        );
      } finally {
        rmSync(home, { recursive: true });
      }
    });
  }
});
