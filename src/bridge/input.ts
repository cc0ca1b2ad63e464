import { MAX_PAYLOAD_BYTES } from './wire';

/** The hook's standard input, or nothing if it is over the limit. It is read to its end, so the agent's write works. */
export function readInput(): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    process.stdin
      .on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= MAX_PAYLOAD_BYTES) chunks.push(chunk);
      })
      .on('end', () => resolve(size <= MAX_PAYLOAD_BYTES ? Buffer.concat(chunks) : undefined))
      .on('error', reject);
  });
}
