import { sumBy } from 'es-toolkit';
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
  const analysed = new Map<string, Facts>();
  return {
    cost(sql, indexes) {
      const facts = analysed.get(sql) ?? analyse(sql, context);
      analysed.set(sql, facts);
      const supposed = indexes.flatMap((definition) =>
        facts.tables
          .filter((table) => sameTable({ schema: definition.schema, name: definition.table }, table))
          .map((table) => ({ table, index: asIndex(definition), isOwn: own.includes(definition) })),
      );
      const estimator = new Estimator();
      const expected = estimator.statement(facts, supposed);
      const lostBets = sumBy([...estimator.orders], ([block, { cost, orders }]) => {
        const access = orders[0]?.[0]?.access;
        const isForeign = supposed.some(({ index, isOwn }) => index === access?.index && !isOwn);
        // The blocks of a view belong to other facts.
        if (!access || !isForeign || block.orderBy.length === 0 || !facts.nodes.includes(block)) return 0;
        const filters = conditionsOf(facts, block).conditions.some(
          ({ term, sources }) =>
            sources.length === 1 && !access.seeks.some(({ terms }) => terms.includes(term)),
        );
        return filters ? Math.max(0, access.cost - cost) : 0;
      });
      return Promise.resolve(expected + lostBets);
    },
  };
}
