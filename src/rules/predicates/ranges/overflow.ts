import type { Facts } from '../../../facts/facts.js';
import { parseExpression } from '../../../sql/parse.js';
import type { Expression } from '../../../sql/tree.js';
import { descendants, isExpression, isQuery } from '../../../sql/walk.js';
import { shiftOf } from './value.js';

/** For each step of date arithmetic, innermost first, the condition that it stays in the calendar. */
function limitsOf(facts: Facts, sql: string): string[] {
  const text = ({ start, end }: Expression) => sql.slice(start, end);
  return descendants(parseExpression(sql, facts.mode))
    .filter(isExpression)
    .flatMap((node) => shiftOf(node) ?? [])
    .reverse()
    .map(({ date, amount, unit, sign }) => {
      const room = (end: string) => `TIMESTAMPDIFF(${unit}, ${text(date)}, '${end}')`;
      const count = sign > 0 ? `(${text(amount)})` : `-(${text(amount)})`;
      return `${count} BETWEEN ${room('0001-01-02')} AND ${room('9999-12-30')}`;
    });
}

/** A time, or `end` where working it out leaves the calendar. That gives NULL in a query, but an error in a write. */
export function orEndOfCalendar(facts: Facts, sql: string, end: string): string {
  const limits = isQuery(facts.statement.root) ? [] : limitsOf(facts, sql);
  return `COALESCE(${limits.length > 0 ? `IF(${limits.join(' AND ')}, ${sql}, NULL)` : sql}, TIMESTAMP '${end}')`;
}
