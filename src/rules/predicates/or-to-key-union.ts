import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { hasSubquery } from '../../facts/shape.js';
import type { Source } from '../../facts/sources.js';
import { fixedBy, rowKeyOf } from '../../facts/unique.js';
import type { Expression } from '../../sql/tree.js';
import { conjuncts, contains, joinsOf } from '../../sql/walk.js';
import { changeOn, changeTerms, replace } from '../edit.js';
import { defineRule } from '../rule.js';
import { whereSql } from '../subqueries/correlation.js';
import { JoinedTable } from '../subqueries/scalar.js';
import { columnSql, edited } from '../text.js';
import { joining, takesJoin } from '../writes/joining.js';
import { alternativesOf, type Alternatives } from './alternatives.js';
import { repeatsAsUnion } from './or-to-union.js';

/** The fewest tables whose keys settle the rows that the OR reads. If none do, some that narrow them. */
function anchorsOf(facts: Facts, { node, block }: Alternatives) {
  const read = facts.sourcesUsedBy(node);
  const keyed = facts
    .sourcesOf(block.from)
    .filter((source) => !source.nullExtended && rowKeyOf(facts, source));
  const settles = (anchors: Source[]) =>
    read.every((source) => fixedBy(facts, block, anchors).sources.has(source));
  const own = keyed.filter((source) => read.includes(source));
  const exact = [...[...own, ...keyed].map((source) => [source]), own].find(settles);
  return { anchors: exact ?? (own.length > 0 ? own : keyed.slice(0, 1)), exact: !!exact };
}

function* keyedAlternatives(facts: Facts) {
  for (const each of alternativesOf(facts)) {
    const { block } = each;
    const isDone = facts.sourcesOf(block.from).some(({ query }) => query?.kind === 'setOperation');
    if (isDone || repeatsAsUnion(facts, each) || facts.sourcesUsedBy(block).length > 0) continue;
    const found = anchorsOf(facts, each);
    if (found.anchors.length > 0) yield { ...each, ...found };
  }
}

/**
 * The keys of the rows that pass either branch are a UNION, which holds each once. Joined to it, the statement keeps
 * its own select list, grouping and order. Where the keys do not settle the OR, it stays and decides.
 */
export const orToKeyUnion = defineRule({
  id: 'or-to-key-union',
  summary: {
    en: 'Find the keys for each side of an OR with its own index, then fetch only those rows',
    zh: '用各自的索引找出 OR 每一侧的主键，再只读取这些行',
  },
  trigger: 'has_or',
  example: {
    before: "SELECT SUM(total) FROM orders WHERE customer_id = 7 OR order_no = '1'",
    after:
      "SELECT SUM(total) FROM orders JOIN (SELECT orders.id AS id_key FROM orders WHERE customer_id = 7 UNION SELECT orders.id AS id_key FROM orders WHERE order_no = '1') either ON either.id_key = orders.id",
  },
  match: keyedAlternatives,
  guards: {
    filterIsDeterministic: ({ node, block }, facts) =>
      isDeterministic(facts, node) && isDeterministic(facts, block.from!),
    hostTakesAJoin: ({ block, node }, facts) => takesJoin(facts, block, [node]),
  },
  gain: 'possible',
  edits({ node, block, branches, anchors, exact }, facts) {
    const from = block.from!;
    const table = new JoinedTable(facts, 'either');
    const on = anchors
      .flatMap((source) => rowKeyOf(facts, source)!)
      .map(
        (column) =>
          `${table.column(columnSql(facts, column), `${column.name}_key`)} = ${columnSql(facts, column)}`,
      );
    // Other subqueries are left for the few rows that are found, but an equality may be what settles a table.
    const isRepeated = (term: Expression) =>
      (term.kind === 'comparison' || !hasSubquery(term)) && isDeterministic(facts, term);
    const terms = conjuncts(block.where).filter((term) => term === node || isRepeated(term));
    const selects = branches.map((branch) => {
      const where = whereSql(
        facts,
        terms.map((term) => (term === node ? branch : facts.text(term))),
      );
      return `SELECT ${table.items} FROM ${edited(facts, from, [replace(facts, node, branch)])}${where}`;
    });
    const join = joinsOf(from).find(({ on }) => on && contains(on, node));
    const dropped = join
      ? changeOn(facts, join, { remove: [node] })
      : changeTerms(facts, block, { remove: [node] });
    return [
      ...joining(facts, block, 'JOIN', `(${selects.join(' UNION ')}) ${table.alias}`, on),
      ...(exact ? dropped : []),
    ];
  },
});
