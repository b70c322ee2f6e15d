import type { Facts } from '../../facts/facts.js';
import { same } from '../../facts/same.js';
import { aggregatesOf } from '../../facts/shape.js';
import type { Call, Expression } from '../../sql/tree.js';
import { noZeroDates } from '../predicates/text/assumptions.js';
import { defineRule } from '../rule.js';
import { aggregateSql, ignoresRowOrder, isOneAggregateRow, joinedValue } from './aggregate-value.js';
import { whereSql } from './correlation.js';
import type { RunningOrder } from './running-order.js';
import { keysSortAsTheyCompare, overSql, runningRowsOf } from './running-rows.js';
import {
  JOINED_SCALAR_GUARDS,
  JoinedTable,
  joiningAt,
  replacing,
  runsOnce,
  scalarsOf,
  tableName,
  type Scalar,
} from './scalar.js';

function* runningAggregates(facts: Facts) {
  for (const scalar of scalarsOf(facts)) {
    const rows = scalar.select.groupBy.length === 0 && runningRowsOf(facts, scalar);
    if (rows && isOneAggregateRow(facts, scalar)) yield { node: scalar.node, scalars: [scalar], ...rows };
  }
}

const isOfKey = (facts: Facts, { keys }: RunningOrder, { args }: Call) =>
  keys.length === 1 && args.length === 1 && same(facts, args[0]!, keys[0]!.inner);

function windowSql(facts: Facts, scalar: Scalar, order: RunningOrder, neighbour: boolean): string {
  const end = order.inclusive ? 'CURRENT ROW' : '1 PRECEDING';
  const frame = order.reach
    ? `RANGE BETWEEN ${order.reach} PRECEDING`
    : `ROWS BETWEEN ${neighbour ? end : 'UNBOUNDED PRECEDING'}`;
  // ONLY_FULL_GROUP_BY does not know a grouped expression when it meets it again in a window.
  const spell = (key: Expression) => (facts.columnOf(key) ? facts.text(key) : `MIN(${facts.text(key)})`);
  return `OVER (${overSql(facts, scalar, order, spell)} ${frame} AND ${end})`;
}

/** An interval before a zero date is NULL in a comparison, but not in a frame. */
const reachesOverDates = ({ reach }: RunningOrder) => reach?.startsWith('INTERVAL');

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
    keysSortAsTheyCompare,
  },
  gain({ scalars, order }, facts) {
    const isCheckable = !reachesOverDates(order) || facts.columnOf(order.keys[0]!.inner)?.stored;
    return facts.context.target.features.windows && isCheckable && !runsOnce(facts, scalars[0]!)
      ? 'possible'
      : undefined;
  },
  assumes: ({ order }, facts) =>
    reachesOverDates(order) ? noZeroDates(facts.columnOf(order.keys[0]!.inner)!) : undefined,
  edits({ scalars, order, only, filters }, facts) {
    const scalar = scalars[0]!;
    const keys = [...scalar.links, ...order.keys];
    const table = new JoinedTable(facts, `${tableName(facts, scalar)}_running`);
    const on = table.keys(keys);
    const value = joinedValue(facts, scalar, table, (call, name) => {
      const folded = aggregateSql(facts, scalar, scalar, call, name, only);
      const nearest = name === (order.keys[0]!.descending ? 'MIN' : 'MAX') && isOfKey(facts, order, call);
      const over = windowSql(facts, scalar, order, nearest && only.length === 0);
      return name === 'COUNT' ? `CAST(SUM(${folded}) ${over} AS SIGNED)` : `${name}(${folded}) ${over}`;
    });
    const groups = keys.map(({ inner }) => facts.text(inner)).join(', ');
    const query = `SELECT ${table.items} FROM ${scalar.from}${whereSql(facts, filters)} GROUP BY ${groups}`;
    return [...joiningAt(facts, scalar, `(${query}) ${table.alias}`, on), replacing(facts, scalar, value)];
  },
});
