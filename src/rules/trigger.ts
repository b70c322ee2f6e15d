import { UserError } from '../support/errors.js';
import { FINGERPRINT_NAMES, type Fingerprint } from './fingerprint.js';

export type Trigger = (fingerprint: Fingerprint) => boolean;

const MOST_TOKENS = 500;

/** Reads an expression of fingerprint names, `true`, `&&`, `||`, `!` and parentheses. Anything else throws. */
export function parseTrigger(expression: string): Trigger {
  const tokens = expression.match(/\w+|&&|\|\||\S/g) ?? [];
  if (tokens.length > MOST_TOKENS)
    throw new UserError(`A trigger may have at most ${MOST_TOKENS} names and signs.`);
  let at = 0;
  const accept = (token: string) => tokens[at] === token && ++at > 0;
  const fail = (expected: string): never => {
    throw new UserError(
      `In "${expression}": expected ${expected}, found ${tokens[at] ? `"${tokens[at]}"` : 'the end'}.`,
    );
  };

  function list(separator: string, item: () => Trigger): Trigger[] {
    const items = [item()];
    while (accept(separator)) items.push(item());
    return items;
  }

  function alternatives(): Trigger {
    const groups = list('||', () => {
      const factors = list('&&', factor);
      return (fingerprint) => factors.every((each) => each(fingerprint));
    });
    return (fingerprint) => groups.some((each) => each(fingerprint));
  }

  function factor(): Trigger {
    if (accept('true')) return () => true;
    if (accept('!')) {
      const negated = factor();
      return (fingerprint) => !negated(fingerprint);
    }
    if (accept('(')) {
      const inner = alternatives();
      return accept(')') ? inner : fail('")"');
    }
    const name = FINGERPRINT_NAMES.find(accept) ?? fail('a fingerprint name');
    return (fingerprint) => fingerprint[name];
  }

  const trigger = alternatives();
  return at < tokens.length ? fail('&& or ||') : trigger;
}
