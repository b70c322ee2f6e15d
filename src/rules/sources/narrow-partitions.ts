import { isDeterministic } from '../../facts/deterministic.js';
import { survivesStorage } from '../../facts/equal-values.js';
import type { Facts } from '../../facts/facts.js';
import { joinGraphOf } from '../../facts/join-graph.js';
import { hasSubquery, isPlainSelect, windowCallsOf } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { isAmong } from '../aggregates/groups.js';
import { changeTerms } from '../edit.js';
import { movedSql, outputSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { innersOf, passesThrough, termsOn, windowOf } from './inner.js';
import { amongKeysSql, isNarrowed, matchesItsOwnKey } from './key-list.js';

function* filteredWindows(facts: Facts) {
  for (const inner of innersOf(facts)) {
    const { source, query: select } = inner;
    if (!isPlainSelect(select, 'window', 'orderBy') || facts.sourcesUsedBy(select).length > 0) continue;
    const [first = [], ...others] = windowCallsOf(select).map((call) => windowOf(select, call).partitionBy);
    const keys = first.filter((key) => others.every((partition) => isAmong(facts, key, partition)));
    const isRowValue = ({ source: owner, position }: SourceColumn) => {
      const value = owner === source ? facts.outputsOf(select)[position]!.expression : undefined;
      return owner === source && (!value || (windowCallsOf(value).length === 0 && survivesStorage(value)));
    };
    const terms = termsOn(facts, inner).filter((term) => {
      const columns = facts.columnsIn(term);
      return (
        !hasSubquery(term) &&
        columns.every(isRowValue) &&
        columns.some(({ position }) => !passesThrough(facts, select, position))
      );
    });
    const graph = joinGraphOf(facts, select);
    if (graph && keys.length > 0 && terms.length > 0 && !isNarrowed(facts, select, keys))
      yield { node: terms[0]!, select, graph, keys, terms };
  }
}

/** A window needs every row of its partition, but only in the partitions where some row passes the host's filter. */
export const narrowPartitions = defineRule({
  id: 'narrow-partitions',
  summary: {
    en: 'Work out windows only in the partitions that hold a wanted row',
    zh: '只在含有所需行的分区内计算窗口函数',
  },
  trigger: 'has_window',
  example: {
    before:
      'SELECT t.n FROM (SELECT o.id, COUNT(*) OVER (PARTITION BY o.customer_id) AS n FROM orders o) t WHERE t.id = 2',
    after:
      'SELECT t.n FROM (SELECT o.id, COUNT(*) OVER (PARTITION BY o.customer_id) AS n FROM orders o WHERE o.customer_id IN (SELECT o.customer_id FROM orders o WHERE o.id = 2)) t WHERE t.id = 2',
  },
  match: filteredWindows,
  guards: {
    keysAreNeverNull: ({ select, keys }, facts) => keys.every((key) => matchesItsOwnKey(facts, select, key)),
    filterIsDeterministic: ({ select, terms }, facts) =>
      [select, ...terms].every((node) => isDeterministic(facts, node)),
  },
  gain: 'possible',
  edits({ select, graph, keys, terms }, facts) {
    const column = ({ position }: SourceColumn) => outputSql(facts, facts.outputsOf(select)[position]!);
    const tests = terms.map((term) => movedSql(facts, term, { column }));
    return changeTerms(facts, select, { add: [amongKeysSql(facts, graph, keys, tests)] });
  },
});
