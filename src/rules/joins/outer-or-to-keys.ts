import type { Facts } from '../../facts/facts.js';
import { reads, selectGraphs, tablesReadBy } from '../../facts/join-graph.js';
import { hasSubquery, sidesOf } from '../../facts/shape.js';
import type { Source } from '../../facts/sources.js';
import { sameType, typeOf } from '../../facts/types.js';
import { rowKeyOf } from '../../facts/unique.js';
import type { Expression } from '../../sql/tree.js';
import { conjuncts, disjuncts } from '../../sql/walk.js';
import { sortsAsItCompares } from '../paging/edge.js';
import { bodyOf, bodySql, movedSql, NewTable, restated, type Joined } from '../restate.js';
import { defineRule } from '../rule.js';
import { leadsAnIndex } from '../subqueries/correlation.js';
import { columnSql, comparand } from '../text.js';
import { isRepeatable } from './probes.js';

const MOST_BRANCHES = 6;

interface Branch {
  readonly sql: string;
  /** The pairs of values that it requires to be equal, each from both sides. */
  readonly equalities: readonly (readonly [Expression, Expression])[];
}

const equalitiesIn = (term: Expression) =>
  conjuncts(term)
    .flatMap(sidesOf)
    .flatMap(({ subject, operator, other }) => (operator === '=' ? [[subject, other] as const] : []));

/** The sides of an OR, or the comparisons that an IN list of one type stands for. */
function branchesOf(facts: Facts, term: Expression): Branch[] {
  if (term.kind !== 'inList')
    return disjuncts(term).map((each) => ({ sql: movedSql(facts, each), equalities: equalitiesIn(each) }));
  const { operand, items, negated } = term;
  if (negated || !items.every((item) => sameType(typeOf(facts, operand), typeOf(facts, item)))) return [];
  return items.map((item) => ({
    sql: [operand, item].map((side) => comparand(facts, movedSql(facts, side))).join(' = '),
    equalities: [
      [operand, item],
      [item, operand],
    ],
  }));
}

/** The columns of a table that are equated with a value of the rows that it is joined to. */
const soughtIn = (facts: Facts, source: Source, equalities: Branch['equalities']) =>
  equalities.flatMap(([own, other]) =>
    facts.columnOf(own)?.source === source &&
    facts.sourcesUsedBy(other).length > 0 &&
    !reads(facts, other, [source])
      ? own
      : [],
  );

function* outerJoinsByAlternatives(facts: Facts) {
  for (const graph of facts.context.target.features.lateral ? selectGraphs(facts) : []) {
    for (const member of graph.members) {
      const { from, on = [] } = member;
      const source = member.sources[0]!;
      const key = from === source.node && rowKeyOf(facts, source);
      if (!key || !key.every(sortsAsItCompares) || on.some(hasSubquery)) continue;
      // With a plain equality beside it, the OR is only a filter.
      if (soughtIn(facts, source, on.flatMap(equalitiesIn)).length > 0) continue;
      for (const node of on.filter((term) => tablesReadBy(facts, graph.block, term).length > 1)) {
        const branches = branchesOf(facts, node);
        const sought = branches.map(({ equalities }) => soughtIn(facts, source, equalities));
        if (
          branches.length > 1 &&
          branches.length <= MOST_BRANCHES &&
          sought.every((some) => some.length > 0)
        )
          yield { node, graph, member, key, branches, sought };
      }
    }
  }
}

/**
 * A row matches `p OR q` when either finds its key, and UNION keeps that key once. With no key found, both joins give
 * the one row of NULLs that the original does.
 */
export const outerOrToKeys = defineRule({
  id: 'outer-or-to-keys',
  summary: {
    en: 'Look up each side of an OR in an outer join by its own index, instead of comparing every pair of rows',
    zh: '对外连接条件中 OR 的每个分支分别使用索引查找，而不是比较每一对行',
  },
  trigger: '(has_left_join || has_right_join) && (has_or || has_in_list)',
  undoneBy: ['merge-union-branches', 'remove-self-join'],
  example: {
    before:
      'SELECT o.id, p.amount FROM orders o LEFT JOIN payments p ON p.order_id = o.id OR p.txn_ref = o.order_no',
    after:
      'SELECT o.id, p.amount FROM orders o LEFT JOIN LATERAL (SELECT p.id AS p_id FROM payments p WHERE p.order_id = o.id UNION SELECT p.id AS p_id FROM payments p WHERE p.txn_ref = o.order_no) matched_keys ON TRUE LEFT JOIN payments p ON p.id = matched_keys.p_id',
  },
  match: outerJoinsByAlternatives,
  guards: {
    joinIsDeterministic: ({ member }, facts) => isRepeatable(facts, { members: [member], terms: [] }),
  },
  gain: ({ sought }, facts) =>
    sought.flat().some((column) => leadsAnIndex(facts, column)) ? 'possible' : undefined,
  edits({ node, graph: { block, members, terms }, member, key, branches }, facts) {
    const matched = new NewTable(facts, 'matched_keys');
    const also = key.map((column) => `${columnSql(facts, column)} = ${matched.column(column)}`);
    const others = member.on!.flatMap((term) => (term === node ? [] : movedSql(facts, term)));
    const lookups = branches.map(
      ({ sql }) =>
        `SELECT ${matched.items} ${bodySql(facts, { from: facts.text(member.from), where: [sql, ...others] })}`,
    );
    const keys = { sources: [], on: [], sql: `LATERAL (${lookups.join(' UNION ')}) ${matched.alias}` };
    const joined = members.flatMap((each): Joined[] =>
      each === member ? [keys, { ...member, on: [], also }] : [each],
    );
    return restated(facts, block, bodyOf(facts, block, { members: joined, terms }));
  },
});
