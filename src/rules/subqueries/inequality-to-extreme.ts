import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { mayBeNull } from '../../facts/nulls.js';
import { isFilter, isPlainSelect } from '../../facts/shape.js';
import { fits, hasDate, typeOf } from '../../facts/types.js';
import type { ComparisonOperator, Expression, Select } from '../../sql/tree.js';
import { conjuncts, unwrap } from '../../sql/walk.js';
import { changeTerms, replace, replaceSpan, setClause } from '../edit.js';
import { defineRule } from '../rule.js';
import { anyOf, comparand, edited, sqlOf } from '../text.js';
import { correlationOf, crossing, readsInside, readsOutside, sortsAsItCompares } from './correlation.js';
import { probedBy } from './exists-to-in.js';
import { membershipsOf } from './membership.js';

/** Whether some row of `select` has `outer operator inner`, or with `negated` whether none has. */
interface Found {
  readonly node: Expression;
  readonly select: Select;
  readonly outer: string;
  readonly bound: Expression;
  readonly operator: string;
  readonly inner: Expression;
  readonly negated: boolean;
  /** The term of its WHERE that says so. ANY and ALL have none. */
  readonly term?: Expression;
}

type Operators = Partial<Record<ComparisonOperator, string>>;
const MIRRORED: Operators = { '<': '>', '<=': '>=', '>': '<', '>=': '<=', '<>': '<>' };
const OPPOSITE: Operators = { '<': '>=', '<=': '>', '>': '<=', '>=': '<', '=': '<>' };

function* inequalities(facts: Facts): Iterable<Found> {
  for (const { node, negated, operands, query } of membershipsOf(facts)) {
    const { select, rest: [term, more] = [] } = (operands.length === 0 && probedBy(facts, query)) || {};
    const sides =
      select && term && !more && conjuncts(select.where).includes(term) && crossing(facts, select, term);
    const operator = sides && MIRRORED[sides.operator];
    if (operator)
      yield {
        node,
        select,
        negated,
        term,
        operator,
        inner: sides.subject,
        bound: sides.other,
        outer: sqlOf(facts, sides.other),
      };
  }
  for (const node of facts.all('quantified')) {
    const select = unwrap(node.query);
    const negated = node.quantifier === 'ALL';
    const operator = negated ? OPPOSITE[node.operator] : MIRRORED[node.operator] && node.operator;
    const inner = facts.outputsOf(select)[0]?.expression;
    if (!operator || !inner || !isPlainSelect(select, 'distinct', 'orderBy') || !isFilter(facts, node))
      continue;
    if (readsInside(facts, select, inner) && !readsOutside(facts, select, inner))
      yield { node, select, negated, operator, inner, bound: node.operand, outer: facts.text(node.operand) };
  }
}

/** MySQL may read a subquery's zero date as NULL, as it does for ANY and ALL but not for a row of EXISTS. */
const comparesInside = (facts: Facts, { term, inner, operator }: Found) =>
  !!term && operator !== '<' && hasDate(typeOf(facts, inner));

/**
 * Some value is above x exactly when the greatest is, and some differs from x when the least or the greatest does.
 * ALL is true of no rows at all, where MAX is NULL, and is never true beside a NULL, which MAX passes over.
 */
export const inequalityToExtreme = defineRule({
  id: 'inequality-to-extreme',
  summary: {
    en: 'Compare with the greatest or least value of a subquery, instead of with each of its rows',
    zh: '与子查询的最大值或最小值比较，而不是与其每一行比较',
  },
  trigger: 'has_exists || has_any_all',
  undoneBy: ['extreme-to-exists'],
  example: {
    before: 'SELECT id FROM orders WHERE id < ANY (SELECT order_id FROM payments)',
    after: 'SELECT id FROM orders WHERE id < (SELECT MAX(order_id) FROM payments)',
  },
  match: inequalities,
  guards: {
    termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
    valuesSortAsTheyCompare: ({ inner, bound }, facts) =>
      sortsAsItCompares(facts, inner) && fits(facts, bound, typeOf(facts, inner)),
    allMeetsNoNull: ({ term, negated, inner }, facts) => term ?? (!negated || !mayBeNull(facts, inner)),
  },
  // For each row, an extreme costs more than a first match. It pays once it is worked out for all rows together.
  gain(found, facts) {
    if (correlationOf(facts, found.select)?.links.length) return 'enabling';
    return comparesInside(facts, found) ? undefined : 'possible';
  },
  edits(found, facts) {
    const { node, select, outer, bound, operator, inner, negated, term } = found;
    const { items } = select;
    const extreme = (name: string, test = '') =>
      `(${edited(facts, select, [
        replaceSpan(
          { start: items[0]!.start, end: items.at(-1)!.end },
          `${test}${name}(${facts.text(inner)})`,
        ),
        ...changeTerms(facts, select, { remove: term ? [term] : [] }),
        ...setClause(facts, select, 'orderBy'),
        ...setClause(facts, select, 'limit'),
      ])})`;
    const names = operator === '<>' ? ['MIN', 'MAX'] : [operator.startsWith('<') ? 'MAX' : 'MIN'];
    const value = comparand(facts, outer);
    const some = anyOf(
      facts,
      names.map((name) =>
        comparesInside(facts, found)
          ? extreme(name, `${comparand(facts, facts.text(bound))} ${operator} `)
          : `${value} ${operator} ${extreme(name)}`,
      ),
    );
    if (term)
      return [
        replace(
          facts,
          node,
          negated ? `(${some}) IS NOT TRUE` : isFilter(facts, node) ? some : `(${some}) IS TRUE`,
        ),
      ];
    if (!negated) return [replace(facts, node, some)];
    const passes = names
      .map((name) => `${value} ${node.kind === 'quantified' ? node.operator : ''} ${extreme(name)}`)
      .join(' AND ');
    return [replace(facts, node, anyOf(facts, [passes, `${extreme(names[0]!)} IS NULL`]))];
  },
});
