import { isDeterministic } from '../../facts/deterministic.js';
import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { mayBeNull } from '../../facts/nulls.js';
import { aggregatesOf, hasSubquery } from '../../facts/shape.js';
import { typeOf } from '../../facts/types.js';
import { identifiesRows } from '../../facts/unique.js';
import type { Call, Node } from '../../sql/tree.js';
import { conjuncts } from '../../sql/walk.js';
import { changeTerms, setClause } from '../edit.js';
import { movedSql, swapping } from '../restate.js';
import { defineRule } from '../rule.js';
import { comparand } from '../text.js';
import { groupedColumns, keepingGroupOrder } from './groups.js';

/** An aggregate over one row, with the type that it had. */
function overOneRow(facts: Facts, call: Call): string | undefined {
  const [arg, another] = call.args;
  // A number in ORDER BY or PARTITION BY is a position, and on MariaDB so is a negative one.
  const one = /^(orderItem|window|unary)$/.test(facts.parentOf(call)!.kind) ? undefined : '1';
  if (!arg) return one;
  if (another || facts.sourcesUsedBy(arg).length === 0 || !survivesStorage(arg)) return undefined;
  const sql = movedSql(facts, arg);
  const { family, zerofill } = typeOf(facts, arg);
  if (call.name === 'COUNT') return mayBeNull(facts, arg) ? `${comparand(facts, sql)} IS NOT NULL` : one;
  if (zerofill) return undefined;
  if (call.name === 'MIN' || call.name === 'MAX')
    return /^(enum|set|bit|other|json)$/.test(family) ? undefined : sql;
  if (call.name !== 'SUM') return undefined;
  const parent = facts.parentOf(call);
  const isCastBack = family === 'integer' && parent?.kind === 'cast' && parent.type === 'SIGNED';
  return family === 'decimal' || isCastBack
    ? sql
    : family === 'integer'
      ? `CAST(${sql} AS DECIMAL(42))`
      : undefined;
}

function* groupedSelects(facts: Facts) {
  for (const select of facts.all('select')) {
    const isSimple = aggregatesOf(select).every((call) => overOneRow(facts, call));
    if (select.from && select.groupBy.length > 0 && !select.rollup && isSimple) yield { node: select };
  }
}

/** Grouping by a key of the joined rows makes a group of each. A nullable unique key does not: its NULLs share one. */
export const dropSingleRowGroups = defineRule({
  id: 'drop-single-row-groups',
  summary: { en: 'Skip a GROUP BY whose groups all have one row', zh: '每组只有一行时去掉 GROUP BY' },
  trigger: 'has_group_by',
  example: {
    before:
      'SELECT o.id, MAX(c.name) AS name FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY o.id',
    after: 'SELECT o.id, c.name AS name FROM orders o JOIN customers c ON c.id = o.customer_id',
  },
  match: groupedSelects,
  guards: {
    groupsHaveOneRow: ({ node }, facts) => identifiesRows(facts, node, groupedColumns(facts, node)),
    havingIsDeterministic: ({ node }, facts) => !node.having || isDeterministic(facts, node.having),
  },
  gain({ node }, facts) {
    const isSeen =
      node.from!.kind === 'table' &&
      aggregatesOf(node).length === 0 &&
      !facts.parentOf(node) &&
      !hasSubquery(node);
    return isSeen ? undefined : 'sure';
  },
  edits({ node: select }, facts) {
    const calls: readonly Node[] = aggregatesOf(select);
    const swap = {
      node: (node: Node) => (calls.includes(node) ? overOneRow(facts, node as Call) : undefined),
    };
    return [
      ...swapping(facts, [...select.items, ...select.windows, ...select.orderBy], swap),
      ...changeTerms(facts, select, {
        add: conjuncts(select.having).map((term) => movedSql(facts, term, swap)),
      }),
      ...setClause(facts, select, 'groupBy'),
      ...setClause(facts, select, 'having'),
      ...keepingGroupOrder(facts, select),
    ];
  },
});
