import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { restoreSessions, saveSessions } from '../../../src/gate/session-format';
import { Gate } from '../../../src/gate/gate';
import { machineContext } from '../../../src/policy/machine';
import { policyFrom } from '../../../src/settings/policy';

const roots = [];
after(() => roots.forEach((root) => rmSync(root, { recursive: true })));

export function scratchWorkspace() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'gate-')));
  roots.push(root);
  for (const folder of ['workspace/pkg', 'home', 'outside']) mkdirSync(join(root, folder), { recursive: true });
  return { root, folder: join(root, 'workspace'), home: join(root, 'home') };
}

/** A real gate on a real policy, with an agent's side that is easy to script. */
export function openGate(settings = {}, options = {}) {
  const { root, folder, home } = scratchWorkspace();
  let policy = policyFrom(settings, { folder });
  let calls = 0;
  const records = [];
  const gate = new Gate({
    policyAt: () => policy,
    context: () => machineContext(home),
    record: (record) => records.push(record),
    ...options,
  });
  const source = { agent: 'Agent', session: 's', cwd: folder };
  return {
    gate,
    root,
    folder,
    records,
    session: () => gate.sessions()[0],
    /** The promise of the outcome, with the call's `key` and a way to `abort` it. */
    call(action, { from = {}, ...rest } = {}) {
      const id = `call ${++calls}`;
      const controller = new AbortController();
      const outcome = gate.call({ ...source, ...from }, { id, key: id, action, ...rest }, controller.signal);
      return Object.assign(outcome, { key: id, abort: () => controller.abort() });
    },
    notify: (event, from = {}) => gate.notify({ ...source, ...from }, event),
    answer: (answer, card = gate.cards()[0]) => gate.answer(card.id, card.revision, answer),
    /** Changes the settings without telling the gate. */
    set: (values) => (policy = policyFrom(values, { folder })),
  };
}

export const read = (path = 'a.txt') => ({ kind: 'read', paths: [path] });
export const write = (path = 'a.txt') => ({ kind: 'write', paths: [path] });
export const run = (command) => ({ kind: 'command', command });
export const child = (task, childName) => ({ kind: 'child', task, childName });
export const ALLOW = { decision: 'allow' };
export const decisions = async (...outcomes) => (await Promise.all(outcomes)).map(({ decision }) => decision);

export const afterReload = (gate: Gate) => restoreSessions(JSON.parse(JSON.stringify(saveSessions(gate.sessions()))));
