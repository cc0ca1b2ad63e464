// A window to be killed: `killable-window.ts ROOT POINT (snapshot | undo ID)`. It kills itself at its POINT-th step.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { UndoFixture } from './fixture';

const [root, point, job, id] = process.argv.slice(2);
let steps = 0;

/** These change nothing, so a kill at one leaves the disk as a kill at the `diff-files` before them does. */
const READS_ONLY = /,(?:ls-files,--others|check-ignore),/;

/** A step is the start of a git process, which then lives on, or a call that changes the disk. */
function count(owner: object, names: string[], afterwards = false) {
  const functions = owner as Record<string, (...args: unknown[]) => unknown>;
  const step = () => ++steps === Number(point) && process.kill(process.pid, 'SIGKILL');
  for (const name of names) {
    const real = functions[name];
    functions[name] = (...args) => {
      if (!afterwards) step();
      const result = real(...args);
      if (afterwards && !READS_ONLY.test(String(args[1]))) step();
      return result;
    };
  }
}
count(childProcess, ['execFile'], true);
count(fs, ['renameSync', 'writeFileSync', 'unlinkSync', 'rmdirSync', 'symlinkSync', 'chmodSync']);
count(fs.promises, ['rename', 'link', 'chmod', 'writeFile']);

const fixture = new UndoFixture(root);
void (job === 'undo' ? fixture.undo(id) : fixture.run(id));
