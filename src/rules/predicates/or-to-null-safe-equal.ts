import type { Facts } from '../../facts/facts.js';
import { mayBeNull, storesNull } from '../../facts/nulls.js';
import { isFilter } from '../../facts/shape.js';
import { columnType, hasDate, sameType } from '../../facts/types.js';
import { conjuncts, disjuncts } from '../../sql/walk.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';

function* equalOrBothNull(facts: Facts) {
  for (const node of facts.all('or')) {
    const terms = disjuncts(node);
    const equality = terms.find((term) => term.kind === 'comparison');
    if (terms.length > 2 || equality?.operator !== '=' || !isFilter(facts, node)) continue;
    const { left, right } = equality;
    const [one, other] = [facts.columnOf(left), facts.columnOf(right)];
    const nulls = conjuncts(terms.find((term) => term !== equality)).map(
      (term) => term.kind === 'is' && term.test === 'NULL' && !term.negated && facts.columnOf(term.operand),
    );
    if (one && other && one.source !== other.source && nulls.length === 2)
      if (nulls.includes(one) && nulls.includes(other)) yield { node, left, right, one, other };
  }
}

/** `<=>` is true of two equal values and of two NULLs. Unlike an OR, it is a key that a join can hash on. */
export const orToNullSafeEqual = defineRule({
  id: 'or-to-null-safe-equal',
  summary: {
    en: 'Join on one equality instead of "equal, or both NULL", which is tested for every pair of rows',
    zh: '用一个等值条件代替“相等或同为 NULL”来连接，避免对每一对行逐一判断',
  },
  trigger: 'has_or',
  example: {
    before:
      'SELECT o.id FROM orders o JOIN customers c ON c.phone = o.coupon_code OR (c.phone IS NULL AND o.coupon_code IS NULL)',
    after: 'SELECT o.id FROM orders o JOIN customers c ON c.phone <=> o.coupon_code',
  },
  match: equalOrBothNull,
  guards: {
    columnsHaveOneType: ({ one, other }) => sameType(columnType(one), columnType(other)),
    // IS NULL is also true of a zero date in a column that is declared NOT NULL.
    nullMeansNull: ({ one, other }) => !hasDate(columnType(one)) || (storesNull(one) && storesNull(other)),
  },
  gain: 'sure',
  edits({ node, left, right }, facts) {
    const operator = mayBeNull(facts, left) && mayBeNull(facts, right) ? '<=>' : '=';
    return [replace(facts, node, `${facts.text(left)} ${operator} ${facts.text(right)}`)];
  },
});
