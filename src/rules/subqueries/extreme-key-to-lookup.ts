import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { storesNull } from '../../facts/nulls.js';
import { filtersOf, isFilter, isPlainSelect } from '../../facts/shape.js';
import { keysOf } from '../../facts/unique.js';
import type { Query } from '../../sql/tree.js';
import { changeTerms, replace, setClause } from '../edit.js';
import { defineRule } from '../rule.js';
import { columnSql, edited, sqlOf } from '../text.js';
import { makingRoomFor, membershipsOf } from './membership.js';

/** Looks through `SELECT id FROM (…) x`, which gets a write round the rule against reading its own table. */
function bodyOf(facts: Facts, query: Query): Query {
  if (!isPlainSelect(query) || query.where || query.from.kind !== 'derived') return query;
  const [output, more] = facts.outputsOf(query);
  return output?.column && !more && facts.outputsOf(query.from.query).length === 1 ? query.from.query : query;
}

function* extremeKeyLists(facts: Facts) {
  for (const { node, negated, operands, query, host } of membershipsOf(facts)) {
    const select = bodyOf(facts, query);
    const outer = operands.length === 1 ? facts.columnOf(operands[0]!) : undefined;
    const value = facts.outputsOf(select)[0]?.expression;
    if (
      !outer ||
      host.kind !== 'select' ||
      facts.placeOf(node) !== 'where' ||
      !isPlainSelect(select, 'groupBy', 'aggregate')
    )
      continue;
    const inner =
      value?.kind === 'call' && /^(MIN|MAX)$/.test(value.name) ? facts.columnOf(value.args[0]!) : undefined;
    const groups = select.groupBy.map((key) => ({ key, column: facts.columnOf(key) }));
    const isMirrored = inner?.source.node === select.from && inner.stored && inner.stored === outer.stored;
    if (
      isMirrored &&
      groups.length > 0 &&
      groups.every(({ key, column }) => key.kind === 'column' && column?.source === inner.source)
    )
      yield { node, negated, host, select, operand: operands[0]!, outer, groups };
  }
}

/** A row's unique key can be the greatest of no group but the row's own, so only that group need be read. */
export const extremeKeyToLookup = defineRule({
  id: 'extreme-key-to-lookup',
  summary: {
    en: "Find the greatest or least key of a row's own group, instead of every group's",
    zh: '只求当前行所在分组的最大或最小键，而不是所有分组的',
  },
  trigger: 'has_in_subquery && has_min_max && has_group_by',
  example: {
    before:
      'SELECT o.id FROM orders o WHERE o.customer_id < 9 AND o.id IN (SELECT MAX(x.id) FROM orders x GROUP BY x.customer_id)',
    after:
      'SELECT o.id FROM orders o WHERE o.customer_id < 9 AND o.id = (SELECT MAX(x.id) FROM orders x WHERE x.customer_id = o.customer_id)',
  },
  match: extremeKeyLists,
  guards: {
    keyIsUniqueAndPresent: ({ outer }, facts) =>
      !storesNull(outer) &&
      !outer.source.nullExtended &&
      keysOf(facts, outer.source).some((key) => key.length === 1 && key[0] === outer),
    termIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
  },
  gain: ({ host, outer }, facts) =>
    host.limit || filtersOf(facts, host).length > 1 || outer.source.block !== host ? 'possible' : undefined,
  edits({ node, negated, select, operand, outer, groups }, facts) {
    const renames = makingRoomFor(facts, select, [operand]);
    const add = groups.map(
      ({ key, column }) =>
        `${edited(facts, key, renames)} ${storesNull(column!) ? '<=>' : '='} ${columnSql(facts, outer.source.columns[column!.position]!)}`,
    );
    const lookup = edited(facts, select, [
      ...renames,
      ...changeTerms(facts, select, { add }),
      ...setClause(facts, select, 'groupBy'),
    ]);
    const key = sqlOf(facts, operand);
    // A group with no rows gives NULL, which only a filter reads as false.
    return [
      replace(
        facts,
        node,
        negated
          ? `NOT (${key} <=> (${lookup}))`
          : `${key} ${isFilter(facts, node) ? '=' : '<=>'} (${lookup})`,
      ),
    ];
  },
});
