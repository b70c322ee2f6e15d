import { UserError } from '../support/errors.js';
import type { Localized } from '../support/language.js';

/** A statement that cannot be analysed, and where in its text the trouble is. Its `message` is the English one. */
export class SqlError extends UserError {
  readonly localized: Localized;

  constructor(
    message: Localized | string,
    readonly offset = 0,
  ) {
    const localized = typeof message === 'string' ? { en: message, zh: message } : message;
    super(localized.en);
    this.localized = localized;
  }
}
