import type { Facts } from '../../facts/facts.js';
import { becomesNull } from '../../facts/nulls.js';
import { hasSubquery, isPlainSelect, limitOf } from '../../facts/shape.js';
import { matchesAtMostOnce } from '../../facts/unique.js';
import { conjuncts } from '../../sql/walk.js';
import { groupsOf } from '../../support/groups.js';
import { defineRule } from '../rule.js';
import { allOf, nameMaker, sqlOf } from '../text.js';
import { quoteName } from '../../sql/quote.js';
import type { Expression } from '../../sql/tree.js';
import { isRowValue, shapeOf } from './correlation.js';
import {
  JOINED_SCALAR_GUARDS,
  joiningAt,
  readAt,
  replacing,
  runsOnce,
  scalarsOf,
  tableName,
  type Scalar,
} from './scalar.js';

function isLookup(facts: Facts, { select, links, host }: Scalar): boolean {
  // Joined to its own table, a write would read rows that it has changed.
  const written = host.kind === 'select' ? [] : facts.sourcesOf(host.from).map(({ table }) => table);
  const limit = select.limit && limitOf(select.limit);
  return (
    isPlainSelect(select, 'limit', 'distinct') &&
    select.from.kind === 'table' &&
    select.from.partitions.length === 0 &&
    (!select.limit || (!!limit?.count && limit.offset === 0)) &&
    !written.includes(facts.sourceOf(select.from).table) &&
    links.length > 0 &&
    !hasSubquery(select) &&
    isRowValue(facts, select.where!)
  );
}

function* lookups(facts: Facts) {
  const keyOf = ({ host, select, join }: Scalar) =>
    [
      host.start,
      join?.keyword.start,
      shapeOf(facts, select, select.from),
      shapeOf(facts, select, select.where!),
    ].join('|');
  for (const scalars of groupsOf(
    scalarsOf(facts).filter((scalar) => isLookup(facts, scalar)),
    keyOf,
  ))
    yield { node: scalars[0]!.node, scalars };
}

/** A lookup by a unique key finds one row or none, just as an outer join does. With no key, a second row is an error. */
export const lookupToJoin = defineRule({
  id: 'lookup-to-join',
  summary: {
    en: 'Join to a row that subqueries look up, so that it is read once and its filters can lead',
    zh: '连接子查询所查找的行，使其只读取一次，且其条件可用于驱动查询',
  },
  trigger: 'has_scalar_subq',
  example: {
    before:
      "SELECT o.id FROM orders o WHERE (SELECT c.email FROM customers c WHERE c.id = o.customer_id) = 'a'",
    after:
      "SELECT o.id FROM orders o LEFT JOIN customers customers_row ON customers_row.id = o.customer_id WHERE customers_row.email = 'a'",
  },
  match: lookups,
  guards: {
    subqueryIsDeterministic: JOINED_SCALAR_GUARDS.subqueryIsDeterministic,
    hostTakesAJoin: JOINED_SCALAR_GUARDS.hostTakesAJoin,
    keyIsUnique: ({ scalars: [first] }, facts) =>
      matchesAtMostOnce(facts, facts.sourcesOf(first!.select.from)[0]!, conjuncts(first!.select.where)),
    valueIsNullWithoutARow: ({ scalars }, facts) =>
      scalars.every(
        ({ select, value }) =>
          isRowValue(facts, value) && becomesNull(facts, value, ({ source }) => source.block === select),
      ),
  },
  gain({ scalars }, facts) {
    const filters = scalars.some(({ node }) => facts.placeOf(node) === 'where');
    const unindexed = !facts.sourcesOf(scalars[0]!.select.from)[0]!.table;
    const pays = filters || unindexed || scalars.length > 1 || facts.context.target.engine.sharded;
    return pays && !runsOnce(facts, scalars[0]!) ? 'possible' : undefined;
  },
  edits({ scalars }, facts) {
    const model = scalars[0]!;
    const alias = nameMaker(facts)(`${tableName(facts, model)}_row`);
    const renamed = (scalar: Scalar, root: Expression, read = (sql: string) => sql) =>
      sqlOf(facts, root, (node) => {
        const column = facts.columnOf(node);
        return column?.source.block === scalar.select
          ? read(`${alias}.${quoteName(column.name)}`)
          : undefined;
      });
    const { from } = model.select;
    const table = from.kind === 'table' ? facts.text({ start: from.start, end: from.name.end }) : '';
    const on = allOf(
      facts,
      conjuncts(model.select.where).map((term) => renamed(model, term)),
    );
    return [
      ...joiningAt(facts, model, `${table} ${alias}`, [on]),
      ...scalars.map((scalar) =>
        replacing(
          facts,
          scalar,
          renamed(scalar, scalar.value, (sql) => readAt(facts, scalar, sql)),
        ),
      ),
    ];
  },
});
