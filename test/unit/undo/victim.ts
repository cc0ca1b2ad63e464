// A window to be killed: `victim.ts ROOT POINT (snapshot | undo ID)`. It kills itself at its POINT-th step.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { Scene } from './scene';

const [root, point, job, id] = process.argv.slice(2);
let steps = 0;

/** A step is the start of a git process, which then lives on, or a call that changes the disk. */
function count(owner: object, names: string[], afterwards = false) {
  const functions = owner as Record<string, (...args: unknown[]) => unknown>;
  const step = () => ++steps === Number(point) && process.kill(process.pid, 'SIGKILL');
  for (const name of names) {
    const real = functions[name];
    functions[name] = (...args) => {
      if (!afterwards) step();
      const result = real(...args);
      if (afterwards) step();
      return result;
    };
  }
}
count(childProcess, ['execFile'], true);
count(fs, ['renameSync', 'writeFileSync', 'chmodSync']);
count(fs.promises, ['rename', 'link', 'unlink', 'rmdir', 'symlink', 'chmod', 'open', 'writeFile']);

const scene = new Scene(root);
void (job === 'undo' ? scene.undo(id) : scene.run(id));
