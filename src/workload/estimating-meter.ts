import { memoize, sumBy } from 'es-toolkit';
import type { Index, Table } from '../catalog/catalog.js';
import { sameTable } from '../database/table-names.js';
import type { IndexDefinition } from '../engines/engine.js';
import { Estimator } from '../facts/cost/estimate.js';
import { conditionsOf } from '../facts/cost/seeks.js';
import { analyse, type Context, type Facts } from '../facts/facts.js';
import { asIndex } from '../indexes/definition.js';
import type { Meter } from './index-set.js';

/**
 * The cost model for one group, which asked for the indexes `own`. The model takes the cheapest plan, so by itself it
 * never sees an index do harm. A server comes to harm when it reads a new index in ORDER BY order, betting that rows
 * which pass the other conditions come early. Where the index is another group's, that bet is counted as lost.
 */
export function estimatingMeter(context: Context, own: readonly IndexDefinition[]): Meter<IndexDefinition> {
  const factsOf = memoize((sql: string) => analyse(sql, context));
  const known = new Map<string, number>();
  return {
    cost(sql, indexes) {
      const facts = factsOf(sql);
      const supposed = indexes.flatMap((definition) =>
        facts.tables
          .filter((table) => sameTable({ schema: definition.schema, name: definition.table }, table))
          .map((table) => ({ table, index: asIndex(definition), isOwn: own.includes(definition) })),
      );
      const key = JSON.stringify([sql, supposed.map(({ table, index }) => [table.name, index])]);
      if (!known.has(key)) known.set(key, costWith(facts, supposed));
      return Promise.resolve(known.get(key)!);
    },
  };
}

function costWith(facts: Facts, supposed: readonly { table: Table; index: Index; isOwn: boolean }[]): number {
  const estimator = new Estimator();
  const expected = estimator.statement(facts, supposed);
  const lostBets = sumBy([...estimator.orders], ([block, { cost, orders }]) => {
    const access = orders[0]?.[0]?.access;
    const isForeign = supposed.some(({ index, isOwn }) => index === access?.index && !isOwn);
    // The blocks of a view belong to other facts.
    if (!access || !isForeign || block.orderBy.length === 0 || !facts.nodes.includes(block)) return 0;
    const filters = conditionsOf(facts, block).conditions.some(
      ({ term, sources }) => sources.length === 1 && !access.seeks.some(({ terms }) => terms.includes(term)),
    );
    return filters ? Math.max(0, access.cost - cost) : 0;
  });
  return expected + lostBets;
}
