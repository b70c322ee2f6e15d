import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { coordinatorOf } from '../../facts/routing/probes.js';
import { aggregatesOf, hasSubquery } from '../../facts/shape.js';
import { isExact, typeOf } from '../../facts/types.js';
import { replace } from '../edit.js';
import { defineRule } from '../rule.js';

/**
 * An exact average is its sum over its count, at the same scale, and NULL when there is nothing to count. Shards can
 * each give a sum and a count, but their averages cannot be merged.
 */
export const splitAverage = defineRule({
  id: 'split-average',
  summary: {
    en: 'Write AVG as SUM over COUNT, so that the shards send totals instead of rows',
    zh: '把 AVG 写成 SUM 除以 COUNT，使分片只返回汇总值而不是明细行',
  },
  trigger: 'is_sharded && has_avg',
  correctsPlans: true,
  example: {
    engine: 'spider',
    before: 'SELECT method, AVG(amount) AS mean FROM payments GROUP BY method',
    after: 'SELECT method, SUM(amount) / COUNT(amount) AS mean FROM payments GROUP BY method',
  },
  match: (facts: Facts) =>
    facts.all('select').flatMap((select) => {
      const calls = aggregatesOf(select).filter(({ name }) => name === 'AVG');
      const plain = calls.every(({ distinct, args }) => !distinct && !hasSubquery(args[0]!));
      return calls[0] && plain ? { node: calls[0], select, calls } : [];
    }),
  guards: {
    // A floating-point sum depends on the order in which it is added up.
    valuesAreExact: ({ calls }, facts) => calls.every(({ args }) => isExact(typeOf(facts, args[0]!))),
    valuesAreDeterministic: ({ calls }, facts) => calls.every((call) => isDeterministic(facts, call)),
  },
  gain: ({ select }, facts) =>
    coordinatorOf(facts) === 'server' && select.from?.kind === 'table' ? 'possible' : undefined,
  edits: ({ calls }, facts) =>
    calls.map((call) => {
      const value = facts.text(call.args[0]!);
      return replace(facts, call, `SUM(${value}) / COUNT(${value})`);
    }),
});
