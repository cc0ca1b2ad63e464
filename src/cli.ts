#!/usr/bin/env node
import { main } from './cli/main';
import { warn } from './cli/output';

// A reader such as `head` may close the pipe early. That needs no message, but the output is incomplete.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') warn(`countersign: ${error.message}`);
  process.exit(2);
});

void main(process.argv.slice(2)).then((status) => (process.exitCode = status));
