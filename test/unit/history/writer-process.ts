// A process that stands for a window: `writer-process.ts FOLDER NAME COUNT`. It prints the fate of each entry.
import { writeSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { LogEntry } from '../../../src/history/entry';
import { prune } from '../../../src/history/segments';
import { LogWriter } from '../../../src/history/writer';

const [folder, name, count] = process.argv.slice(2);
const writer = new LogWriter(folder, () => void prune(folder, { days: 90, megabytes: 100 }));

void (async () => {
  for (let index = 0; index < Number(count); index++) {
    const entry: LogEntry = {
      version: 1,
      id: `${name}-${index}`,
      time: Date.now(),
      agent: name,
      session: name,
      action: { kind: 'command', command: 'x'.repeat(index % 2 === 0 ? 3000 : 10) },
      verdict: { decision: 'allow', reasons: [] },
      decision: 'allow',
      by: 'policy',
    };
    let fate = 'written';
    try {
      writer.append(entry);
    } catch (error) {
      fate = `${(error as NodeJS.ErrnoException).code}`;
    }
    writeSync(1, `${entry.id} ${fate}\n`);
    await setImmediate();
  }
})();
