import { UserError } from '../../support/errors.js';

export const MEGABYTE = 2 ** 20;
export const LARGEST_ROW = 16 * MEGABYTE;

export function rowTooLarge(): UserError {
  return new UserError(`A row is larger than the limit of ${LARGEST_ROW / MEGABYTE} MB.`);
}

/** Splits at line feeds only: `readline` also splits at characters that JSON allows inside a string. */
export async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let partial = '';
  for await (const chunk of chunks) {
    const lines = chunk.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop()!;
    if (partial.length > LARGEST_ROW) throw rowTooLarge();
    yield* lines;
  }
  if (partial) yield partial;
}
