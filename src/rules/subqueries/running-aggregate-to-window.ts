import type { Facts } from '../../facts/facts.js';
import { mayBeNull } from '../../facts/nulls.js';
import { canonical, same } from '../../facts/same.js';
import { aggregatesOf, filtersOf, hasSubquery } from '../../facts/shape.js';
import type { Source } from '../../facts/sources.js';
import { typeOf } from '../../facts/types.js';
import type { Call, Expression } from '../../sql/tree.js';
import { defineRule } from '../rule.js';
import { comparand } from '../text.js';
import { joining } from '../writes/joining.js';
import { aggregateSql, ignoresRowOrder, isOneAggregateRow, joinedValue } from './aggregate-value.js';
import { narrowings } from './carried-filters.js';
import { whereSql } from './correlation.js';
import { runningOrderOf, type Mirrors, type RunningOrder } from './running-order.js';
import {
  JOINED_SCALAR_GUARDS,
  JoinedTable,
  replacing,
  runsOnce,
  scalarsOf,
  tableName,
  type Scalar,
} from './scalar.js';

const relationOf = ({ table, common, view }: Source) => table ?? common ?? view;

function* runningAggregates(facts: Facts) {
  for (const scalar of scalarsOf(facts)) {
    const { node, host, select, links, rest } = scalar;
    if (rest.length === 0 || select.groupBy.length > 0 || !isOneAggregateRow(facts, scalar)) continue;
    const [own, another] = facts.sourcesOf(select.from) as [Source, Source?];
    const [twin] = facts.sourcesUsedBy(rest[0]!).filter((source) => source.block === host);
    if (another || !twin || !relationOf(own) || relationOf(own) !== relationOf(twin)) continue;
    if (own.node.kind === 'table' && own.node.partitions.length > 0) continue;
    const shape = (each: Expression, source: Source) =>
      canonical(facts, each, (read) => (read === source ? 'row' : undefined));
    const mirrors: Mirrors = (inner, outer) =>
      facts.sourcesUsedBy(inner).includes(own) &&
      !hasSubquery(inner) &&
      shape(inner, own) === shape(outer, twin);
    const order = runningOrderOf(facts, rest, mirrors);
    if (!order || !links.every(({ inner, outer }) => mirrors(inner, outer))) continue;
    // The row outside needs a group of its own, so a filter that it may fail cannot remove rows.
    const shared = scalar.local.filter((term) =>
      filtersOf(facts, host).some((filter) => mirrors(term, filter)),
    );
    yield { node, scalars: [scalar], order, shared, narrowing: narrowings(facts, host, links)[0]! };
  }
}

const isOfKey = (facts: Facts, { keys }: RunningOrder, { args }: Call) =>
  keys.length === 1 && args.length === 1 && same(facts, args[0]!, keys[0]!.inner);

function windowSql(
  facts: Facts,
  { links }: Scalar,
  { keys, inclusive, reach }: RunningOrder,
  neighbour: boolean,
): string {
  const partition =
    links.length > 0 ? `PARTITION BY ${links.map(({ inner }) => facts.text(inner)).join(', ')} ` : '';
  const order = keys
    .map(({ inner, descending }) => facts.text(inner) + (descending ? ' DESC' : ''))
    .join(', ');
  const end = inclusive ? 'CURRENT ROW' : '1 PRECEDING';
  const frame = reach
    ? `RANGE BETWEEN ${reach} PRECEDING`
    : `ROWS BETWEEN ${neighbour ? end : 'UNBOUNDED PRECEDING'}`;
  return `OVER (${partition}ORDER BY ${order} ${frame} AND ${end})`;
}

/**
 * A subquery over the rows of the same table that come before the row outside is a window over that table. Rows
 * that tie are folded into one first, so that a frame of whole rows can take in all of them or none.
 */
export const runningAggregateToWindow = defineRule({
  id: 'running-aggregate-to-window',
  summary: {
    en: 'Work out a running total or a rank with a window, instead of rereading the earlier rows for each row',
    zh: '用窗口函数计算累计值或排名，而不是为每一行重读之前的行',
  },
  trigger: 'has_scalar_subq && has_aggregate',
  example: {
    before:
      'SELECT p.id, (SELECT SUM(q.amount) FROM payments q WHERE q.id <= p.id) AS running FROM payments p',
    after:
      'SELECT p.id, payments_running.sum_amount AS running FROM payments p LEFT JOIN (SELECT q.id AS id_key, SUM(SUM(q.amount)) OVER (ORDER BY q.id ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS sum_amount FROM payments q GROUP BY q.id) payments_running ON payments_running.id_key = p.id',
  },
  match: runningAggregates,
  guards: {
    ...JOINED_SCALAR_GUARDS,
    aggregatesAddUp: ({ scalars: [scalar], order }, facts) =>
      aggregatesOf(scalar!.value).every(
        (call) =>
          call.name !== 'GROUP_CONCAT' &&
          ignoresRowOrder(facts, scalar!, call) &&
          (!call.distinct || (call.name === 'COUNT' && isOfKey(facts, order, call))),
      ),
    // An ENUM compares as text and sorts by position. A NULL in a later key sorts, but does not compare.
    keysSortAsTheyCompare: ({ order: { keys } }, facts) =>
      keys.every(
        ({ inner }, position) =>
          facts.columnOf(inner) &&
          !['enum', 'set', 'json', 'other'].includes(typeOf(facts, inner).family) &&
          (position === 0 || !mayBeNull(facts, inner)),
      ),
  },
  gain: ({ scalars }, facts) =>
    facts.context.target.features.windows && !runsOnce(facts, scalars[0]!) ? 'possible' : undefined,
  edits({ scalars, order, shared, narrowing }, facts) {
    const scalar = scalars[0]!;
    const keys = [...scalar.links, ...order.keys];
    const only = scalar.local.filter((term) => !shared.includes(term)).map((term) => facts.text(term));
    const table = new JoinedTable(facts, `${tableName(facts, scalar)}_running`);
    const on = table.keys(keys);
    const value = joinedValue(facts, scalar, table, (call, name) => {
      const folded = aggregateSql(facts, scalar, scalar, call, name, only);
      const nearest = name === (order.keys[0]!.descending ? 'MIN' : 'MAX') && isOfKey(facts, order, call);
      const over = windowSql(facts, scalar, order, nearest && only.length === 0);
      return name === 'COUNT' ? `CAST(SUM(${folded}) ${over} AS SIGNED)` : `${name}(${folded}) ${over}`;
    });
    const first = order.keys[0]!.inner;
    const filters = [
      ...shared.map((term) => facts.text(term)),
      ...(mayBeNull(facts, first) ? [`${comparand(facts, facts.text(first))} IS NOT NULL`] : []),
      ...narrowing,
    ];
    const groups = keys.map(({ inner }) => facts.text(inner)).join(', ');
    const query = `SELECT ${table.items} FROM ${scalar.from}${whereSql(facts, filters)} GROUP BY ${groups}`;
    return [
      ...joining(facts, scalar.host, 'LEFT JOIN', `(${query}) ${table.alias}`, on),
      replacing(facts, scalar, value),
    ];
  },
});
