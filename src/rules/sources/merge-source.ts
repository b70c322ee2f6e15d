import { isConstant, isDeterministic } from '../../facts/deterministic.js';
import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { joinGraphOf, sourcesIn } from '../../facts/join-graph.js';
import { hasSubquery, isGrouped, isPlainSelect } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import type { Expression, Node, Select } from '../../sql/tree.js';
import { contains } from '../../sql/walk.js';
import { bodyOf, outputSql, restated, wouldHideNames, type Joined } from '../restate.js';
import { defineRule } from '../rule.js';
import { droppingCommon, innersOf, standsInPlace } from './inner.js';

/** Whether a computed value may be written where a grouped or DISTINCT host reads its column. */
function takesExpression(facts: Facts, host: Select, use: Node, value: Expression): boolean {
  if (!isGrouped(host) && !host.distinct && !host.having) return true;
  const isWhole =
    ['selectItem', 'orderItem', 'select'].includes(facts.parentOf(use)!.kind) && facts.blockOf(use) === host;
  const isEarly = [host.from, host.where].some((clause) => clause && contains(clause, use));
  return (
    (isWhole && facts.placeOf(use) !== 'having' && !hasSubquery(value)) ||
    isEarly ||
    facts.ancestorsOf(use).some(isAggregate)
  );
}

function* plainSources(facts: Facts) {
  for (const { source, host, query } of innersOf(facts)) {
    // ROLLUP makes the source's columns NULL one by one, even those that read the same column.
    if (
      host.kind !== 'select' ||
      host.rollup ||
      !isPlainSelect(query) ||
      query.hint ||
      !standsInPlace(facts, source)
    )
      continue;
    const [graph, inside] = [joinGraphOf(facts, host), joinGraphOf(facts, query)];
    const member = graph?.members.find(({ from }) => from === source.node);
    if (!graph || !inside || !member || facts.sourcesUsedBy(query).length > 0) continue;
    const names = sourcesIn(inside.members).map(({ name }) => name.key);
    const around = [
      ...facts.sources.filter(({ node }) => contains(host, node) && !contains(query, node)),
      ...facts.sourcesUsedBy(host),
    ];
    const computed = facts.usesOf(source).flatMap(({ node, column }) => {
      const { expression, column: plain } = facts.outputsOf(query)[column.position]!;
      return plain ? [] : { node, expression: expression! };
    });
    const isWritable = computed.every(
      ({ node, expression }) =>
        !isConstant(facts, expression) &&
        survivesStorage(expression) &&
        takesExpression(facts, host, node, expression),
    );
    const hides = wouldHideNames(
      facts,
      host,
      sourcesIn(inside.members).flatMap(({ columns }) => columns),
    );
    if (isWritable && !hides && !around.some((each) => each !== source && names.includes(each.name.key)))
      yield { node: source.node, source, host, query, graph, inside, member, computed };
  }
}

/**
 * A source that only joins and filters is those joins and filters. On the optional side of a join, they stay nested
 * there, and a computed column such as COALESCE(x, 0) would no longer be NULL for a missing row.
 */
export const mergeSource = defineRule({
  id: 'merge-source',
  summary: {
    en: 'Merge a plain derived table into its host, so that other rules see all the tables at once',
    zh: '把简单的派生表并入外层查询，使其他规则能同时看到所有表',
  },
  trigger: 'has_derived_table || has_cte',
  example: {
    before: 'SELECT MAX(t.total) AS top FROM (SELECT o.total FROM orders o WHERE o.id < 9) t',
    after: 'SELECT MAX(o.total) AS top FROM orders o WHERE o.id < 9',
  },
  match: plainSources,
  guards: {
    missingRowsStayNull: ({ member, computed }) => !member.on || computed.length === 0,
    sourceIsDeterministic: ({ query }, facts) => isDeterministic(facts, query),
  },
  // A subquery in its select list keeps the server from merging it.
  gain: ({ query }, facts) =>
    query.items.some(hasSubquery) || facts.context.target.engine.sharded ? 'possible' : 'enabling',
  edits({ source, host, query, graph, inside, member }, facts) {
    const swap = {
      column: (each: SourceColumn) =>
        each.source === source ? outputSql(facts, facts.outputsOf(query)[each.position]!) : undefined,
    };
    const nested = bodyOf(facts, query, inside);
    const sql = inside.members.length > 1 ? `(${nested.from})` : nested.from;
    const merged: Joined = member.on
      ? { ...member, sql, also: nested.where }
      : { ...member, sql: member === graph.members[0] ? nested.from : sql };
    const { from, where } = bodyOf(
      facts,
      host,
      { members: graph.members.map((each) => (each === member ? merged : each)), terms: graph.terms },
      swap,
    );
    return [
      ...(source.common ? droppingCommon(facts, source.common) : []),
      ...restated(facts, host, { from, where: member.on ? where : [...nested.where, ...where] }, swap),
    ];
  },
});
