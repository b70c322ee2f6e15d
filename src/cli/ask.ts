import { createInterface } from 'node:readline/promises';

/** With nobody to answer, as when standard input has ended, the answer is no. */
export async function askYesOrNo(question: string, signal: AbortSignal): Promise<boolean> {
  if (process.stdin.readableEnded) return false;
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  for await (const line of lines) {
    lines.close();
    return /^\s*[y是]/i.test(line);
  }
  signal.throwIfAborted();
  return false;
}
