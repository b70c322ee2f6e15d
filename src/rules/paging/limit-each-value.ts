import { isConstant } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { selectGraphs, tablesReadBy } from '../../facts/join-graph.js';
import { isPlainSelect } from '../../facts/shape.js';
import { columnType, fits } from '../../facts/types.js';
import { identifiesRows, rowKeyOf } from '../../facts/unique.js';
import { isRepeatable } from '../joins/probes.js';
import { bodyOf, bodySql, NewTable, restated } from '../restate.js';
import { defineRule } from '../rule.js';
import { columnSql, comparand } from '../text.js';
import { indexesSorting, isNearTheTop, orderSql, rowsReadSql, sortsSteadily } from './page.js';

const MOST_VALUES = 12;

function* pagesOfLists(facts: Facts) {
  for (const graph of selectGraphs(facts)) {
    const { block, members, terms } = graph;
    const rows = block.limit && isNearTheTop(block.limit) && rowsReadSql(facts, block.limit);
    const sorted = block.orderBy.flatMap(({ expression }) => facts.columnOf(expression) ?? []);
    if (
      !rows ||
      sorted.length === 0 ||
      sorted.length < block.orderBy.length ||
      !isPlainSelect(block, 'with', 'orderBy', 'limit')
    )
      continue;
    const { source } = sorted[0]!;
    const key = members.some(({ from, on }) => from === source.node && !on) && rowKeyOf(facts, source);
    if (
      !key ||
      tablesReadBy(facts, block, ...block.orderBy).length > 1 ||
      facts.sourcesUsedBy(block).length > 0
    )
      continue;
    for (const node of terms) {
      if (node.kind !== 'inList' || node.negated || node.items.length < 2 || node.items.length > MOST_VALUES)
        continue;
      const column = facts.columnOf(node.operand);
      if (
        column?.source === source &&
        column !== sorted[0] &&
        node.items.every((item) => isConstant(facts, item) && fits(facts, item, columnType(column)))
      )
        yield { node, graph, source, column, sorted, key, rows };
    }
  }
}

/** A row that is not among the first n with its own value is not among the first n of all. */
export const limitEachValue = defineRule({
  id: 'limit-each-value',
  summary: {
    en: 'Take the first rows for each value of an IN list from an index, instead of sorting all that match',
    zh: '通过索引为 IN 列表的每个值取前几行，而不是对所有匹配行排序',
  },
  trigger: 'has_in_list && has_order_limit',
  example: {
    before: 'SELECT o.total FROM orders o WHERE o.customer_id IN (1, 2) ORDER BY o.id LIMIT 5',
    after:
      'SELECT o.total FROM ((SELECT o.id AS o_id FROM orders o WHERE o.customer_id = 1 ORDER BY o.id LIMIT 5) UNION (SELECT o.id AS o_id FROM orders o WHERE o.customer_id = 2 ORDER BY o.id LIMIT 5)) page_keys JOIN orders o ON o.id = page_keys.o_id ORDER BY o.id LIMIT 5',
  },
  match: pagesOfLists,
  guards: {
    pageIsDeterministic: ({ graph }, facts) =>
      isRepeatable(facts, graph) && sortsSteadily(facts, graph.block.orderBy),
  },
  gain({ graph: { block }, column, sorted, key }, facts) {
    const isServed = indexesSorting(facts, block, sorted, [column]).some(
      (index) => index[0] === column || index[1] === column,
    );
    const isPlain = key.every((each) => !/^(enum|set|bit)$/.test(columnType(each).family));
    return isServed && isPlain && !identifiesRows(facts, block, [column]) ? 'possible' : undefined;
  },
  edits({ node, graph: { block, members, terms }, source, column, key, rows }, facts) {
    const page = new NewTable(facts, 'page_keys');
    const also = key.map((each) => `${columnSql(facts, each)} = ${page.column(each)}`);
    const others = terms.filter((term) => term !== node);
    const { from, where } = bodyOf(facts, block, { members, terms: others });
    const branches = node.items.map((item) => {
      const body = {
        from,
        where: [`${columnSql(facts, column)} = ${comparand(facts, facts.text(item))}`, ...where],
      };
      return `(SELECT ${page.items} ${bodySql(facts, body)}${orderSql(facts, block.orderBy)} LIMIT ${rows})`;
    });
    const keys = { sources: [], sql: `(${branches.join(' UNION ')}) ${page.alias}` };
    const joined = members.map((member) => (member.from === source.node ? { ...member, also } : member));
    return restated(facts, block, bodyOf(facts, block, { members: [keys, ...joined], terms: others }));
  },
});
