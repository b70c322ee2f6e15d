import { UserError } from '../support/errors.js';

/** A statement that cannot be analysed, and where in its text the trouble is. */
export class SqlError extends UserError {
  constructor(
    message: string,
    readonly offset = 0,
  ) {
    super(message);
  }
}

export function lineBreaksIn(text: string): number {
  let count = 0;
  for (const pattern = /\r\n?|\n/g; pattern.test(text);) count++;
  return count;
}
