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
