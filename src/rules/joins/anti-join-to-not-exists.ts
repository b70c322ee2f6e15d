import type { Facts } from '../../facts/facts.js';
import { joinGraphs, laterUsesOf, needsOf, reads } from '../../facts/join-graph.js';
import { rejectsNull, storesNull } from '../../facts/nulls.js';
import { columnType, hasDate } from '../../facts/types.js';
import { findAll } from '../../sql/walk.js';
import { bodyOf, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { hasRowSql, isRepeatable, standsAsSubquery } from './probes.js';
import { canLoseTables } from './remove-unused-join.js';

function* antiJoins(facts: Facts) {
  for (const graph of joinGraphs(facts)) {
    const { block, members, terms } = graph;
    for (const member of members) {
      const { sources, on } = member;
      const [test, another] = terms.filter((term) => reads(facts, term, sources));
      const column =
        test?.kind === 'is' && test.test === 'NULL' && !test.negated && facts.columnOf(test.operand);
      if (!on || !column || another || !canLoseTables(facts, block, sources)) continue;
      const isRead =
        sources.some((source) => laterUsesOf(facts, source).length > 0) ||
        members.some((other) => needsOf(facts, other).some((source) => sources.includes(source)));
      // A write may join its own table, but not read it in a subquery.
      const written =
        block.kind === 'select' ? [] : facts.sourcesOf(block.from).filter((each) => !sources.includes(each));
      const readsWritten = [member.from, ...on]
        .flatMap((node) => findAll(node, 'table'))
        .some((node) => written.some(({ table }) => table === facts.sourceOf(node).table));
      const part = { members: [member], terms: [] };
      if (!isRead && !readsWritten && standsAsSubquery(facts, part))
        yield { node: test, graph, member, part, on, column };
    }
  }
}

/** A column that no matching row can have as NULL is NULL only where nothing matched, and that row comes once. */
export const antiJoinToNotExists = defineRule({
  id: 'anti-join-to-not-exists',
  summary: {
    en: 'Test for a missing row with NOT EXISTS, which other rules can speed up',
    zh: '用 NOT EXISTS 判断行不存在，以便其他规则继续优化',
  },
  trigger: 'has_left_join || has_right_join',
  example: {
    before: 'SELECT c.id FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE o.id IS NULL',
    after:
      'SELECT c.id FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id)',
  },
  match: antiJoins,
  guards: {
    // IS NULL is also true of a zero date in a NOT NULL column.
    nullMeansNoMatch: ({ member, on, column }, facts) =>
      !hasDate(columnType(column)) &&
      ((member.sources.length === 1 && !storesNull(column)) ||
        on.some((term) => rejectsNull(facts, term, (each) => each === column))),
    joinIsDeterministic: ({ part }, facts) => isRepeatable(facts, part),
  },
  // The server stops at the first match only when the tested column is declared NOT NULL.
  gain: ({ column }) => (column.stored && !column.stored.nullable ? 'enabling' : 'possible'),
  edits({ node, graph: { block, members, terms }, member, part }, facts) {
    const rest = {
      members: members.filter((each) => each !== member),
      terms: terms.filter((term) => term !== node),
    };
    const { from, where } = bodyOf(facts, block, rest);
    return restated(facts, block, { from, where: [...where, `NOT ${hasRowSql(facts, block, part)}`] });
  },
});
