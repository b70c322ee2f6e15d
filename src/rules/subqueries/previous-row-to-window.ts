import type { Facts } from '../../facts/facts.js';
import { same } from '../../facts/same.js';
import { hasSubquery, isPlainSelect, limitOf } from '../../facts/shape.js';
import { identifiesRows } from '../../facts/unique.js';
import { defineRule } from '../rule.js';
import { readsOutside, whereSql } from './correlation.js';
import { keysSortAsTheyCompare, overSql, runningRowsOf } from './running-rows.js';
import {
  baseName,
  JOINED_SCALAR_GUARDS,
  JoinedTable,
  joiningAt,
  readAt,
  replacing,
  runsOnce,
  scalarsOf,
  tableName,
} from './scalar.js';

function* neighbours(facts: Facts) {
  for (const scalar of scalarsOf(facts)) {
    const { node, select, value } = scalar;
    const limit = select.limit && limitOf(select.limit);
    if (
      limit?.count !== 1 ||
      !isPlainSelect(select, 'orderBy', 'limit') ||
      hasSubquery(value) ||
      readsOutside(facts, select, value)
    )
      continue;
    const rows = runningRowsOf(facts, scalar);
    if (!rows || rows.order.inclusive || rows.order.reach || rows.only.length > 0) continue;
    const isNearestFirst = rows.order.keys.every(({ inner, descending }, at) => {
      const item = select.orderBy[at];
      return item?.descending === !descending && same(facts, item.expression, inner);
    });
    if (isNearestFirst) yield { node, scalars: [scalar], ...rows, distance: limit.offset + 1 };
  }
}

/** Where no two rows tie, the nearest row before the one outside is its LAG. A tied row is not before it, but LAG would take it. */
export const previousRowToWindow = defineRule({
  id: 'previous-row-to-window',
  summary: {
    en: 'Read the previous or next row with a window, instead of searching for it from each row',
    zh: '用窗口函数读取上一行或下一行，而不是从每一行出发去查找',
  },
  trigger: 'has_scalar_subq && has_order_limit',
  example: {
    before:
      'SELECT p.id, (SELECT q.amount FROM payments q WHERE q.id < p.id ORDER BY q.id DESC LIMIT 1) AS last FROM payments p',
    after:
      'SELECT p.id, payments_near.near_amount AS last FROM payments p LEFT JOIN (SELECT q.id AS id_key, LAG(q.amount, 1) OVER (ORDER BY q.id) AS near_amount FROM payments q) payments_near ON payments_near.id_key = p.id',
  },
  match: neighbours,
  guards: {
    ...JOINED_SCALAR_GUARDS,
    keysSortAsTheyCompare,
    noRowsTie: ({ scalars: [scalar], order }, facts) =>
      identifiesRows(
        facts,
        scalar!.select,
        order.keys.flatMap(({ inner }) => facts.columnOf(inner) ?? []),
      ),
  },
  gain: ({ scalars }, facts) =>
    facts.context.target.features.windows && !runsOnce(facts, scalars[0]!) ? 'possible' : undefined,
  edits({ scalars, order, filters, distance }, facts) {
    const scalar = scalars[0]!;
    const table = new JoinedTable(facts, `${tableName(facts, scalar)}_near`);
    const on = table.keys([...scalar.links, ...order.keys]);
    const lag = `LAG(${facts.text(scalar.value)}, ${distance}) OVER (${overSql(facts, scalar, order)})`;
    const column = table.column(lag, `near_${baseName(scalar.value)}`);
    const query = `SELECT ${table.items} FROM ${scalar.from}${whereSql(facts, filters)}`;
    return [
      ...joiningAt(facts, scalar, `(${query}) ${table.alias}`, on),
      replacing(facts, scalar, readAt(facts, scalar, column)),
    ];
  },
});
