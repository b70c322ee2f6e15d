import { expect, it } from 'vitest';
import { STRICT_FUNCTIONS, strictArgumentsOf } from '../../src/facts/functions.js';
import { parseExpression } from '../../src/sql/parse.js';
import type { Call } from '../../src/sql/tree.js';
import { findAll } from '../../src/sql/walk.js';
import { scratchDatabase } from '../support/database.js';

const VALUES = ['0', '1', "''", "'a'", "'2024-01-31'"];
const SPECIAL_FORMS = {
  ...{ DATE_ADD: '(?, INTERVAL ? DAY)', DATE_SUB: '(?, INTERVAL ? DAY)', EXTRACT: '(DAY FROM ?)' },
  ...{ POSITION: '(? IN ?)', TIMESTAMPADD: '(DAY, ?, ?)', TIMESTAMPDIFF: '(DAY, ?, ?)', TRIM: '(? FROM ?)' },
};

/** Every way to fill the question marks with one NULL, and `value` elsewhere. */
function withOneNull(form: string, value: string): string[] {
  const parts = form.split('?');
  return parts
    .slice(1)
    .map((_, place) => parts.reduce((sql, part, at) => sql + (at === place + 1 ? 'n' : value) + part));
}

const isTakenForNull = (call: string) =>
  strictArgumentsOf(parseExpression(call) as Call).some((each) => findAll(each, 'column').length > 0);

it.each(['mysql', 'mariadb'] as const)('a strict function of NULL is NULL on %s', async (on) => {
  const database = await scratchDatabase('CREATE TABLE t (n INT); INSERT INTO t VALUES (NULL)', { on });
  const [exceptions, tried] = [[] as string[], new Set<string>()];
  for (const name of STRICT_FUNCTIONS) {
    for (const form of SPECIAL_FORMS[name] ? [SPECIAL_FORMS[name]] : ['(?)', '(?, ?)', '(?, ?, ?)']) {
      for (const value of VALUES) {
        const calls = withOneNull(name + form, value);
        // A form that the function does not have is refused.
        const [row = []] = await database.rows(`SELECT ${calls} FROM t`).catch(() => []);
        if (row.length > 0) tried.add(name);
        exceptions.push(...calls.filter((_, at) => (row[at] ?? null) !== null));
      }
    }
  }
  expect(exceptions.filter(isTakenForNull)).toEqual([]);
  expect([...tried]).toEqual([...STRICT_FUNCTIONS]);
});
