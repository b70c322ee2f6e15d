import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { mayBeNull } from '../../facts/nulls.js';
import { canonical } from '../../facts/same.js';
import { filtersOf, isFilter } from '../../facts/shape.js';
import { sameType, typeOf } from '../../facts/types.js';
import type { Block, Expression } from '../../sql/tree.js';
import { disjuncts } from '../../sql/walk.js';
import { replace } from '../edit.js';
import { comparableSql } from '../paging/edge.js';
import { bodySql, movedSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { crossing, type Correlation } from '../subqueries/correlation.js';
import { probedBy } from '../subqueries/exists-to-in.js';
import { isTopLevel, membershipsOf } from '../subqueries/membership.js';
import { allOf, anyOf, comparand } from '../text.js';

function* searchesForBetterRow(facts: Facts) {
  for (const membership of membershipsOf(facts)) {
    const { node, operands, query } = membership;
    const correlation =
      membership.negated && operands.length === 0 && isFilter(facts, node)
        ? probedBy(facts, query)
        : undefined;
    if (correlation?.rest.length !== 1) continue;
    const [first, ...tieBreaks] = disjuncts(correlation.rest[0]!);
    const sides = crossing(facts, correlation.select, first!);
    if (!sides || (sides.operator !== '<' && sides.operator !== '>')) continue;
    const isBest =
      isTopLevel(membership) && findsItself(facts, membership.host, correlation, sides.subject, sides.other);
    if (isBest || tieBreaks.length > 0) yield { node, correlation, ...sides, tieBreaks, isBest };
  }
}

/** Whether the row outside is one of the subquery's own rows, with the same value. */
function findsItself(
  facts: Facts,
  host: Block,
  { select, links, local }: Correlation,
  inner: Expression,
  outer: Expression,
) {
  const [own, another] = facts.sourcesOf(select.from);
  const outside = facts.columnOf(outer)?.source;
  if (another || !own!.table || own!.table !== outside?.table || outside.block !== host) return false;
  const isWhole = [own!, outside].every(({ node }) => node.kind === 'table' && node.partitions.length === 0);
  const shape = (node: Expression) =>
    canonical(facts, node, (source) => (source === own || source === outside ? 'row' : undefined));
  return (
    isWhole &&
    !outside.nullExtended &&
    [...links, { inner, outer }].every(
      (link) => shape(link.inner) === shape(link.outer) && !mayBeNull(facts, link.outer),
    ) &&
    local.every((term) => filtersOf(facts, host).some((filter) => shape(filter) === shape(term)))
  );
}

/**
 * Some row has a greater value exactly when the greatest has. MAX compares an ENUM as text, and a number against
 * text in another order, so both sides must be of one plain type.
 */
export const noBetterRowToExtreme = defineRule({
  id: 'no-better-row-to-extreme',
  summary: {
    en: "Compare with each group's greatest or least value, instead of with every other row of the group",
    zh: '与每组的最大值或最小值比较，而不是与组内每一行比较',
  },
  trigger: 'has_exists',
  undoneBy: ['extreme-to-exists'],
  example: {
    before:
      'SELECT a.id FROM orders a WHERE NOT EXISTS (SELECT 1 FROM orders b WHERE b.customer_id = a.customer_id AND b.total > a.total)',
    after:
      'SELECT a.id FROM orders a WHERE a.total = (SELECT MAX(b.total) FROM orders b WHERE b.customer_id = a.customer_id)',
  },
  match: searchesForBetterRow,
  guards: {
    valuesSortAlike({ subject, other }, facts) {
      const type = typeOf(facts, subject);
      return sameType(type, typeOf(facts, other)) && !['enum', 'set', 'bit'].includes(type.family);
    },
    subqueryIsDeterministic: ({ node }, facts) => isDeterministic(facts, node),
  },
  gain: 'possible',
  edits({ node, correlation, subject, operator, other, tieBreaks, isBest }, facts) {
    const side = (each: Expression) => comparand(facts, movedSql(facts, each));
    const where = [
      ...correlation.links.map(({ inner, outer }) => `${side(inner)} = ${side(outer)}`),
      ...correlation.local.map((term) => facts.text(term)),
    ];
    const rows = (...more: string[]) =>
      bodySql(facts, { from: correlation.from, where: [...where, ...more] });
    const value = `${operator === '>' ? 'MAX' : 'MIN'}(${movedSql(facts, subject)})`;
    const extreme = `(SELECT ${comparableSql(typeOf(facts, subject), value)} ${rows()})`;
    const beaten = `${extreme} ${operator} ${side(other)}`;

    const ties = tieBreaks.map((term) => facts.text(term));
    const tests = [
      isBest ? `${side(other)} = ${extreme}` : `(${beaten}) IS NOT TRUE`,
      ...(ties.length > 0 ? [`NOT EXISTS (SELECT 1 ${rows(anyOf(facts, ties))})`] : []),
    ];
    return [replace(facts, node, allOf(facts, tests))];
  },
});
