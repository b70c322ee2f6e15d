import type { Facts } from '../../facts/facts.js';
import { coordinatorOf } from '../../facts/routing/probes.js';
import { aggregatesOf, hasSubquery, isPlainSelect } from '../../facts/shape.js';
import { isExact, typeOf } from '../../facts/types.js';
import { quoteName } from '../../sql/quote.js';
import type { Call } from '../../sql/tree.js';
import { contains } from '../../sql/walk.js';
import { replace, replaceSpan } from '../edit.js';
import { defineRule } from '../rule.js';
import { nameMaker, sourceSql } from '../text.js';

/** How an aggregate is worked out from its values for parts of the rows. */
const MERGED: Partial<Record<string, (part: string) => string>> = {
  COUNT: (part) => `CAST(COALESCE(SUM(${part}), 0) AS SIGNED)`,
  SUM: (part) => `SUM(${part})`,
  MIN: (part) => `MIN(${part})`,
  MAX: (part) => `MAX(${part})`,
};

function* distinctAggregates(facts: Facts) {
  for (const select of facts.all('select')) {
    if (!isPlainSelect(select, 'groupBy', 'aggregate', 'having', 'orderBy', 'limit')) continue;
    const [source] = facts.sourcesOf(select.from);
    if (select.from.kind !== 'table' || !source?.table || facts.sourcesUsedBy(select).length > 0) continue;
    const calls = aggregatesOf(select);
    const [distinct, others] = [true, false].map((wanted) =>
      calls.filter((call) => call.distinct === wanted),
    ) as [Call[], Call[]];
    const inner = [...select.groupBy, ...distinct.flatMap(({ args }) => args)];
    const keys = [...new Set(inner.flatMap((key) => facts.columnOf(key) ?? []))];
    const moved = [...others, ...(select.where ? [select.where] : [])];
    const readsOnlyKeys = facts
      .usesOf(source)
      .every(({ node, column }) => keys.includes(column) || moved.some((part) => contains(part, node)));
    const fits =
      inner.every((key) => facts.columnOf(key)) &&
      others.every((call) => MERGED[call.name] && !hasSubquery(call));
    if (distinct[0] && fits && readsOnlyKeys) yield { node: distinct[0], select, source, keys, others };
  }
}

/** Grouping by the distinct values as well leaves each of them once, and the other aggregates add up from the parts. */
export const distinctOnShards = defineRule({
  id: 'distinct-on-shards',
  summary: {
    en: 'Group by the distinct values first, so that the shards send each of them once',
    zh: '先按去重的值分组，使分片对每个值只返回一次',
  },
  trigger: 'is_sharded && has_distinct && has_aggregate',
  correctsPlans: true,
  example: {
    engine: 'spider',
    before: 'SELECT status, COUNT(DISTINCT coupon_code) AS n FROM orders GROUP BY status',
    after:
      'SELECT status, COUNT(DISTINCT coupon_code) AS n FROM (SELECT status, coupon_code FROM orders GROUP BY status, coupon_code) orders GROUP BY status',
  },
  match: distinctAggregates,
  guards: {
    // A floating-point sum depends on the order in which it is added up.
    sumsAreExact: ({ others }, facts) =>
      others.every(({ name, args }) => name !== 'SUM' || isExact(typeOf(facts, args[0]!))),
  },
  gain: (_, facts) => (coordinatorOf(facts) === 'optimizer' ? undefined : 'possible'),
  edits({ select, source, keys, others }, facts) {
    const name = nameMaker(facts);
    const parts = others.map((call) => ({ call, alias: name(`${call.name.toLowerCase()}_part`) }));
    const grouped = keys.map((key) => quoteName(key.name));
    const items = [...grouped, ...parts.map(({ call, alias }) => `${facts.text(call)} AS ${alias}`)];
    const rows = { start: source.node.start, end: (select.where ?? source.node).end };
    const inner = `SELECT ${items.join(', ')} FROM ${facts.text(rows)} GROUP BY ${grouped.join(', ')}`;
    return [
      replaceSpan(rows, `(${inner}) ${sourceSql(facts, source)}`),
      ...parts.map(({ call, alias }) => replace(facts, call, MERGED[call.name]!(alias))),
    ];
  },
});
