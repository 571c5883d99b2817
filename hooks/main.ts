#!/usr/bin/env node
import { run } from './cli/program.js';

// A reader that has seen enough, such as `head`, must not stop a command halfway through its work.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    if (stream === process.stdout) console.error(`Cannot write the output: ${error.message}`);
    process.exit(1);
  });
}

process.exitCode = await run(process.argv);
