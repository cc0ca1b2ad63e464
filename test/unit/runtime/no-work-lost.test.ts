// Every line that anybody writes is unique, so a line of the person's that is nowhere any more has been lost.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import type { CardView, HunkView } from '../../../src/views/card';
import { Scratch } from '../../support/window';
import { Harness } from './harness';

/** `CASES=2000 npx mocha …` tries more. */
const CASES = Number(process.env.CASES ?? 20);
const FILE = 'a.txt';

const linesOf = (text: string) => text.split('\n').filter(Boolean);
const textOf = (lines: readonly string[]) => lines.map((line) => `${line}\n`).join('');
const isPersons = (line: string) => !line.startsWith('agent');

/** `at` picks a line, counting round the file. */
interface Change {
  readonly at: number;
  readonly how: 'replace' | 'insert' | 'delete';
}

/** One file, with an agent and a person who both work on it. */
class Scenario {
  readonly app = new Harness();
  /** The person's lines that must be in the file, as the editor shows it. */
  private readonly owed = new Set<string>();
  /** Those typed in the diff editor, which are owed once their card is allowed. */
  private readonly typed = new Set<string>();
  private waiting: { cards: CardView[]; ended: Promise<void> } | undefined;
  /** The lines that the waiting edit may remove: the agent or the person chose to, or the card warned of it. */
  private removable = new Set<string>();
  /** The card with its latest ticks. A tick makes no new revision: the panel shows it by itself. */
  private ticks: CardView | undefined;
  private written = 0;

  constructor(private readonly seen: Set<string>) {}

  async open(): Promise<void> {
    this.app.scratch = new Scratch();
    await this.app.open({ settings: { snapshots: true } });
    const lines = Array.from({ length: 24 }, (_, index) => `first ${index}.`);
    this.app.write({ [FILE]: textOf(lines) });
    for (const line of lines) this.owed.add(line);
  }

  private get path(): string {
    return this.app.path(FILE);
  }

  private get text(): string {
    return this.app.host.documents.unsavedText(this.path) ?? this.app.read(FILE)!;
  }

  private changed(text: string, who: string, changes: readonly Change[]): string {
    const lines = linesOf(text);
    for (const { at, how } of changes) {
      const added = how === 'delete' && lines.length > 1 ? [] : [`${who} ${this.written++}.`];
      lines.splice(at % lines.length, how === 'insert' ? 0 : 1, ...added);
    }
    return textOf(lines);
  }

  /** The person's own change: what it removes is no longer owed, and what it adds goes in `into`. */
  private byHand(before: string, change: Change, into: Set<string>): string {
    const after = this.changed(before, 'mine', [change]);
    for (const line of linesOf(after)) if (!before.includes(line)) into.add(line);
    for (const line of linesOf(before)) if (!after.includes(line)) into.delete(line);
    return after;
  }

  edit(change: Change, saves: boolean): void {
    this.app.host.type(this.path, this.byHand(this.text, change, this.owed));
    if (saves) this.save();
  }

  save(): void {
    if (this.app.host.documents.isUnsaved(this.path)) this.app.host.save(this.path);
  }

  /** The editor's agent replaces a stretch of the buffer, and a command-line agent writes the whole file on the disk. */
  async propose(changes: readonly Change[], whole: boolean): Promise<void> {
    if (this.waiting) return;
    const { app, path } = this;
    const before = whole ? app.read(FILE)! : this.text;
    const after = this.changed(before, 'agent', changes);
    if (after === before) return;
    const [old, next] = [linesOf(before), linesOf(after)];
    while (old.length > 1 && next.length > 1 && old[0] === next[0] && old[1] === next[1]) {
      old.shift();
      next.shift();
    }
    while (old.length > 1 && next.length > 1 && old.at(-1) === next.at(-1)) {
      old.pop();
      next.pop();
    }
    const input = whole
      ? { file_path: path, content: after }
      : { filePath: path, oldString: textOf(old), newString: textOf(next) };
    const call = {
      session_id: whole ? 'terminal' : 'editor',
      cwd: app.scratch.folder,
      tool_name: whole ? 'write_file' : 'replace_string_in_file',
      tool_use_id: randomUUID(),
    };
    const [asks, reports] = whole ? ['BeforeTool', 'AfterTool'] : ['PreToolUse', 'PostToolUse'];
    const send = (event: string, tool_input: object) =>
      app.window.call({ ...call, hook_event_name: event, tool_input }, whole ? 'gemini' : 'copilot');

    const ended = send(asks, input).then(async (reply) => {
      const output = reply?.hookSpecificOutput ?? {};
      if ((output.permissionDecision ?? reply?.decision) === 'deny') return;
      const updatedInput = output.updatedInput ?? output.tool_input ?? input;
      this.seen.add(updatedInput === input ? 'an edit as it was sent' : 'a changed edit');
      if (whole) app.write({ [FILE]: updatedInput.content });
      else {
        // The real tool would settle for a near match, and overwrite what differs.
        assert.equal(this.text.split(updatedInput.oldString).length, 2, 'The text to replace is there once.');
        app.host.save(path, this.text.replace(updatedInput.oldString, updatedInput.newString));
      }
      await send(reports, updatedInput);
      await (await app.window.runtime.snapshots()).list();
    });
    this.waiting = { cards: [], ended };
    this.removable = new Set(linesOf(before).filter((line) => !after.includes(line)));
    while (!app.window.gate.cards().length) await Promise.race([setImmediate(), ended]);
    await this.look();
  }

  /** The person reads the card as it is now. */
  async look(): Promise<CardView | undefined> {
    if (!this.waiting) return undefined;
    const { cards, gate } = this.app.window.runtime;
    const [{ id }] = gate.cards();
    cards.shown(gate.card(id)!);
    await cards.previews(id)!.refresh();
    const card = cards.shown(gate.card(id)!)!;
    this.waiting.cards.push(card);
    if (filesOf(card)[0].conflict)
      for (const line of linesIn(hunksOf(card), 'removed', false)) this.removable.add(line);
    return card;
  }

  async type(change: Change): Promise<void> {
    const card = await this.look();
    if (!card?.amendable) return;
    this.app.typeInDiffEditor(card, (before) => {
      const after = this.byHand(before, change, this.typed);
      for (const line of linesOf(before)) if (!after.includes(line)) this.removable.add(line);
      return after;
    });
  }

  async tick(hunk: number): Promise<void> {
    const card = await this.look();
    const hunks = card ? hunksOf(card) : [];
    if (!card?.amendable || !hunks.length) return;
    const toggled = hunks.map((each, index) => ({
      ...each,
      unticked: (index === hunk % hunks.length) !== !!each.unticked,
    }));
    await this.app.draft(card, {
      skip: toggled.flatMap(({ unticked }, index) => (unticked ? [[0, index] as const] : [])),
    });
    this.ticks = { ...card, body: { type: 'edit', files: [{ ...filesOf(card)[0], hunks: toggled }] } };
    for (const line of linesIn(toggled, 'added', true)) this.typed.delete(line);
    for (const line of linesIn(toggled, 'added', false))
      if (isPersons(line) && !this.removable.has(line)) this.typed.add(line);
  }

  /** `age` is how many looks ago the person saw the card that they answer. At 0 they look first. */
  async answer(allows: boolean, age: number): Promise<void> {
    if (!this.waiting) return;
    if (age === 0) await this.look();
    const { cards, ended } = this.waiting;
    const seen = cards.at(-Math.min(Math.max(age, 1), cards.length))!;
    const card = this.ticks?.id === seen.id && this.ticks.revision === seen.revision ? this.ticks : seen;
    await (allows ? this.app.allow(card) : this.app.deny(card));
    if (this.app.window.gate.card(card.id)) return void this.seen.add('a stale answer');
    await ended;
    this.waiting = undefined;
    if (this.app.window.records.at(-1)!.decision === 'allow') this.settle(card);
    this.typed.clear();
  }

  private settle(card: CardView): void {
    const disk = linesOf(this.app.read(FILE)!);
    for (const line of this.typed) {
      assert.ok(disk.includes(line), `The typed line "${line}" was lost.`);
      this.seen.add('typed text');
    }
    if (this.app.host.documents.isUnsaved(this.path)) {
      // The file changed under the unsaved text. The editor keeps that text, and the person chooses it over the disk's.
      return this.save();
    }
    for (const line of linesIn(hunksOf(card), 'removed', false).filter((each) => !disk.includes(each))) {
      assert.ok(this.removable.has(line), `The card removes "${line}", which nobody asked for.`);
      this.owed.delete(line);
    }
    for (const line of disk.filter(isPersons)) this.owed.add(line);
  }

  /** Undoes an action, an undo or a run. `meanwhile` is done while the preview is open. */
  async undo(which: number, wholeRun: boolean, ticksAll: boolean, meanwhile: () => void): Promise<void> {
    const snapshots = await this.app.window.runtime.snapshots();
    const all = await snapshots.list();
    if (!all.length) return;
    const { id, run, kind } = all[which % all.length];
    const target = wholeRun ? { run } : { id };
    const plan = await snapshots.plan(target);
    const [item] = plan.items;
    if (!item || (item.warnings.length && !ticksAll)) return;
    const blob = (oid: string) => item.store.blob(oid);
    const [left, right] = [this.text, String(item.merged ?? (await blob(item.wanted!.oid!)))];
    const going = linesOf(left).filter((line) => !right.includes(line));
    if (!item.warnings.length) {
      const added = new Set<string>();
      for (const { before, after } of plan.entries.flatMap(({ changes }) => changes)) {
        const [was, is] = [String(await blob(before!.oid!)), String(await blob(after!.oid!))];
        for (const line of linesOf(is)) if (!was.includes(line)) added.add(line);
      }
      for (const line of going) assert.ok(added.has(line), `A certain undo takes "${line}", which it did not add.`);
    }

    meanwhile();
    const { done } = await snapshots.restore(target, plan, [item]);
    if (!done.length) return void this.seen.add('a stale undo');
    assert.equal(this.text, right);
    for (const line of going) this.owed.delete(line);
    this.seen.add(item.warnings.length ? 'an uncertain undo' : item.merged ? 'a merged undo' : 'a plain undo');
    if (kind === 'undo') this.seen.add('an undo of an undo');
  }

  check(): void {
    for (const line of this.owed) assert.ok(this.text.includes(line), `"${line}" was lost.`);
  }
}

const filesOf = ({ body }: CardView) => (body.type === 'edit' ? body.files : []);
const hunksOf = (card: CardView) => filesOf(card)[0].hunks;

function linesIn(hunks: readonly HunkView[], type: string, unticked: boolean): string[] {
  const lines = hunks.flatMap((hunk) => (!!hunk.unticked === unticked ? hunk.lines : []));
  return lines.flatMap((line) => (line.type === type ? line.text : []));
}

/** Half of the changes are to the first lines, where they meet. */
const change = fc.record<Change>({
  at: fc.oneof(fc.nat(3), fc.nat(23)),
  how: fc.constantFrom('replace', 'insert', 'delete'),
});
const flag = fc.boolean();
const STEPS = {
  propose: [4, fc.tuple(fc.array(change, { minLength: 1, maxLength: 3 }), flag)],
  edit: [3, fc.tuple(change, flag)],
  save: [1, fc.tuple()],
  look: [1, fc.tuple()],
  type: [2, fc.tuple(change)],
  tick: [2, fc.tuple(fc.nat(2))],
  answer: [4, fc.tuple(fc.constantFrom(true, true, true, true, false), fc.constantFrom(0, 0, 1, 2))],
  undo: [3, fc.tuple(fc.nat(3), flag, flag, fc.option(fc.tuple(change, flag), { freq: 2 }))],
} as const;
const step = fc.oneof(
  ...Object.entries(STEPS).map(([name, [weight, values]]) => ({
    weight,
    arbitrary: fc.tuple(fc.constant(name as keyof typeof STEPS), values as fc.Arbitrary<unknown[]>),
  })),
);

describe("the person's text", () => {
  it('is never lost unless the card or the preview that they answered showed it going', async function () {
    this.timeout(CASES * 10_000);
    const seen = new Set<string>();
    const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 50, size: 'max' }), async (steps) => {
      const scenario = new Scenario(seen);
      try {
        await scenario.open();
        for (const [name, values] of steps) {
          if (name === 'undo') {
            const [which, wholeRun, ticksAll, edit] = values as [number, boolean, boolean, [Change, boolean] | null];
            await scenario.undo(which, wholeRun, ticksAll, () => edit && scenario.edit(...edit));
          } else await (scenario[name] as (...all: unknown[]) => unknown)(...values);
          scenario.check();
        }
      } finally {
        await scenario.app.scratch.remove();
      }
    });
    await fc.assert(property, { seed: Number(process.env.SEED ?? 12), numRuns: CASES });
    assert.deepEqual([...seen].sort(), [
      'a changed edit',
      'a merged undo',
      'a plain undo',
      'a stale answer',
      'a stale undo',
      'an edit as it was sent',
      'an uncertain undo',
      'an undo of an undo',
      'typed text',
    ]);
  });
});
