import type { Localized } from '../support/language.js';
import type { Statement } from './tree.js';

const LONG_FORMS = { TABLE: 'SELECT * FROM', 'GROUP BY … ASC/DESC': 'ORDER BY' };

/** Why a statement that uses a short form is neither rewritten nor compared, and what lifts that. */
export function shorthandNote({ shorthand }: Statement): Localized | undefined {
  return (
    shorthand && {
      en: `It uses ${shorthand}. Write that with ${LONG_FORMS[shorthand]} to have it rewritten and compared.`,
      zh: `该语句使用了 ${shorthand}。改用 ${LONG_FORMS[shorthand]} 后即可改写和比较。`,
    }
  );
}
