import { isDeterministic } from '../../facts/deterministic.js';
import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { isPlainSelect, isStored } from '../../facts/shape.js';
import { isUniqueOutput } from '../../facts/unique.js';
import { setClause } from '../edit.js';
import { defineRule } from '../rule.js';
import { innersOf } from '../sources/inner.js';
import { leavesNoTies } from './limit-into-union.js';
import { rowsReadSql } from './page.js';

function* pagedSources(facts: Facts) {
  for (const { source, host, query } of innersOf(facts)) {
    if (host.kind !== 'select' || host.from !== source.node || !host.limit || query.limit || !isStored(query))
      continue;
    const rows = rowsReadSql(facts, host.limit);
    const columns = host.orderBy
      .flatMap(({ expression }) => facts.columnOf(expression) ?? [])
      .filter((column) => column.source === source);
    const positions = columns.map(({ position }) => position);
    const isExact = positions.every((position) => {
      const value = facts.outputsOf(query)[position]!.expression;
      return !value || survivesStorage(value);
    });
    const isSortable = query.kind === 'setOperation' || (query.kind === 'select' && !query.rollup);
    if (rows && isSortable && isExact && columns.length === host.orderBy.length)
      yield { node: host.limit, host, query, positions, rows };
  }
}

/** A host that only sorts and cuts needs no more of its source than the first rows. One that filters may need all. */
export const limitIntoSource = defineRule({
  id: 'limit-into-source',
  summary: {
    en: 'Sort and cut inside a grouped or UNION source, before its rows are stored',
    zh: '在分组或 UNION 数据源内部排序并截取，避免存储全部行',
  },
  trigger: 'has_limit && (has_derived_table || has_cte)',
  example: {
    before:
      'SELECT t.n FROM (SELECT customer_id, COUNT(*) AS n FROM orders GROUP BY customer_id) t ORDER BY t.customer_id LIMIT 5',
    after:
      'SELECT t.n FROM (SELECT customer_id, COUNT(*) AS n FROM orders GROUP BY customer_id ORDER BY 1 LIMIT 5) t ORDER BY t.customer_id LIMIT 5',
  },
  match: pagedSources,
  guards: {
    hostKeepsEveryRow: ({ host }) => !host.where && isPlainSelect(host, 'with', 'orderBy', 'limit'),
    sourceIsDeterministic: ({ query }, facts) => isDeterministic(facts, query),
  },
  gain({ query, positions }, facts) {
    if (query.kind === 'setOperation') return leavesNoTies(facts, query, positions) ? 'sure' : 'possible';
    if (isUniqueOutput(facts, query, [])) return undefined;
    const sortsByColumns = positions.every((position) => facts.outputsOf(query)[position]!.column);
    return sortsByColumns && isUniqueOutput(facts, query, positions) ? 'sure' : 'possible';
  },
  edits({ host, query, positions, rows }, facts) {
    const keys = positions.map(
      (position, at) => `${position + 1}${host.orderBy[at]!.descending ? ' DESC' : ''}`,
    );
    return [
      ...(keys.length > 0 ? setClause(facts, query, 'orderBy', keys.join(', ')) : []),
      ...setClause(facts, query, 'limit', rows),
    ];
  },
});
