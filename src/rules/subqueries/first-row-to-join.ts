import { isConstant, isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { hasSubquery, isPlainSelect, limitOf } from '../../facts/shape.js';
import { hasLooseColumns, isTotalOrder } from '../../facts/unique.js';
import type { Expression, Select } from '../../sql/tree.js';
import { childrenOf, findAll } from '../../sql/walk.js';
import { groupsOf } from '../../support/groups.js';
import { defineRule, type Assumption } from '../rule.js';
import { sqlOf } from '../text.js';
import { narrowings } from './carried-filters.js';
import { inNamesOf, kinOf, leadsAnIndex, readsOutside, shapeOf, whereSql } from './correlation.js';
import {
  baseName,
  JOINED_SCALAR_GUARDS,
  joiningAt,
  JoinedTable,
  kinOrAlone,
  readAt,
  replacing,
  runsOnce,
  scalarsOf,
  tableName,
  type Scalar,
} from './scalar.js';

/** Groups stay as they are once the linked values are among their keys. */
const isFirstGroup = (facts: Facts, select: Select) =>
  isPlainSelect(select, 'groupBy', 'aggregate', 'orderBy', 'limit') &&
  select.groupBy.length > 0 &&
  select.groupBy.every((key) => facts.columnOf(key)?.source.block === select) &&
  !hasLooseColumns(facts, select) &&
  isTotalOrder(facts, select);

function isFirstRow(facts: Facts, { select, links, rest, value }: Scalar): boolean {
  const usesAlias = (part: Expression) =>
    findAll(part, 'column').some((column) => facts.bindingOf(column)?.output && !facts.columnOf(column));
  const parts = [value, ...select.orderBy.map(({ expression }) => facts.meaningOf(expression))];
  return (
    (isPlainSelect(select, 'orderBy', 'limit') || isFirstGroup(facts, select)) &&
    select.orderBy.length > 0 &&
    !!select.limit &&
    limitOf(select.limit)?.count === 1 &&
    links.length > 0 &&
    rest.length === 0 &&
    parts.every((part) => !readsOutside(facts, select, part) && !hasSubquery(part) && !usesAlias(part)) &&
    parts.slice(1).every((part) => !isConstant(facts, part))
  );
}

function* firstRows(facts: Facts) {
  const { windows, lateral } = facts.context.target.features;
  function keyOf(scalar: Scalar): string {
    const { select, local } = scalar;
    const shapes = [...local, ...select.groupBy, ...select.orderBy, select.limit!].map((node) =>
      shapeOf(facts, select, node),
    );
    return kinOrAlone(scalar, [kinOf(facts, scalar), ...shapes].join('|'));
  }
  for (const scalars of groupsOf(
    scalarsOf(facts).filter((scalar) => isFirstRow(facts, scalar)),
    keyOf,
  )) {
    const [{ node, links }] = scalars as [Scalar];
    const isLookedUp = links.some(({ inner }) => leadsAnIndex(facts, inner));
    if (lateral && isLookedUp && scalars[0]!.select.groupBy.length === 0 && scalars.length > 1)
      yield { node, scalars, narrowing: undefined };
    if (windows) for (const narrowing of narrowings(facts, scalars[0]!)) yield { node, scalars, narrowing };
  }
}

function noTies(facts: Facts, { select, links, local, from }: Scalar): Assumption {
  const keys = [...links.map(({ inner }) => inner), ...select.orderBy.map(({ expression }) => expression)];
  const list = keys.map((key) => sqlOf(facts, key)).join(', ');
  const known = local
    .filter((term) => findAll(term, 'placeholder').length === 0)
    .map((term) => facts.text(term));
  const common =
    facts.all('commonTable').length > 0 &&
    'clauses' in facts.statement.root &&
    facts.statement.root.clauses.with;
  return {
    statement: {
      en: `No two rows agree on ${list}. Of two that do, either may be picked, by the original too.`,
      zh: `没有两行的 ${list} 相同；若相同，则可能取到其中任意一行，原语句也是如此。`,
    },
    check: `${common ? `${facts.text(common)} ` : ''}SELECT 1 FROM ${from}${whereSql(facts, known)} GROUP BY ${list} HAVING COUNT(*) > 1 LIMIT 1`,
  };
}

/** The first row of each key is the one that ROW_NUMBER calls 1. With ties, each subquery may pick another row. */
export const firstRowToJoin = defineRule({
  id: 'first-row-to-join',
  summary: {
    en: 'Find the first row for each key once, instead of sorting again for each row and column',
    zh: '为每个键只查找一次首行，而不是为每行每列重复排序',
  },
  trigger: 'has_scalar_subq && has_order_limit',
  example: {
    before:
      'SELECT p.id, (SELECT r.rating FROM reviews r WHERE r.product_id = p.id ORDER BY r.id DESC LIMIT 1) AS latest FROM products p',
    after:
      'SELECT p.id, reviews_first.first_rating AS latest FROM products p LEFT JOIN (SELECT r.rating AS first_rating, r.product_id AS product_id_key, ROW_NUMBER() OVER (PARTITION BY r.product_id ORDER BY r.id DESC) AS place FROM reviews r) reviews_first ON reviews_first.product_id_key = p.id AND reviews_first.place = 1',
  },
  match: firstRows,
  guards: {
    ...JOINED_SCALAR_GUARDS,
    subqueryIsDeterministic: ({ scalars }, facts) =>
      scalars.every(({ select }) => childrenOf(select).every((part) => isDeterministic(facts, part))),
  },
  assumes: ({ scalars }, facts) =>
    scalars.every(({ node }) => isDeterministic(facts, node)) ? undefined : noTies(facts, scalars[0]!),
  gain: ({ scalars }, facts) =>
    scalars.length === 1 && runsOnce(facts, scalars[0]!) ? undefined : 'possible',
  edits({ scalars, narrowing }, facts) {
    const model = scalars[0]!;
    const { select, links } = model;
    const table = new JoinedTable(facts, `${tableName(facts, model)}_first`);
    const values = scalars.map((scalar) => {
      const column = table.column(
        inNamesOf(facts, select, scalar.select, scalar.value),
        `first_${baseName(scalar.value)}`,
      );
      return replacing(facts, scalar, readAt(facts, scalar, column));
    });
    const order = select.orderBy
      .map(({ expression, descending }) => sqlOf(facts, expression) + (descending ? ' DESC' : ''))
      .join(', ');
    if (!narrowing) {
      const rows = facts.text({ start: select.clauses.from!.start, end: (select.where ?? select.from).end });
      const query = `SELECT ${table.items} ${rows} ORDER BY ${order} ${facts.text(select.limit!)}`;
      return [...joiningAt(facts, model, `LATERAL (${query}) ${table.alias}`, ['TRUE']), ...values];
    }
    const on = table.keys(links);
    const partition = links.map(({ inner }) => facts.text(inner)).join(', ');
    on.push(
      `${table.column(`ROW_NUMBER() OVER (PARTITION BY ${partition} ORDER BY ${order})`, 'place')} = ${limitOf(select.limit!)!.offset + 1}`,
    );
    const filters = [...model.local.map((term) => facts.text(term)), ...narrowing];
    const groups = select.groupBy.map((key) => sqlOf(facts, key)).join(', ');
    const query = `SELECT ${table.items} FROM ${model.from}${whereSql(facts, filters)}${groups && ` GROUP BY ${partition}, ${groups}`}`;
    return [...joiningAt(facts, model, `(${query}) ${table.alias}`, on), ...values];
  },
});
