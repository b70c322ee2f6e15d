import type { Facts } from '../../facts/facts.js';
import { isAggregate } from '../../facts/functions.js';
import { same } from '../../facts/same.js';
import { aggregatesOf, hasSubquery, isPlainSelect, limitOf } from '../../facts/shape.js';
import { isExact, typeOf } from '../../facts/types.js';
import { identifiesRows } from '../../facts/unique.js';
import type { Call, Expression } from '../../sql/tree.js';
import { conjuncts, descendants } from '../../sql/walk.js';
import { replaceSpan } from '../edit.js';
import { valueOf } from '../predicates/ranges/value.js';
import { testsOf } from '../predicates/tests.js';
import { allOf, edited, sqlOf } from '../text.js';
import { inNamesOf, readsInside, readsOutside } from './correlation.js';
import { baseName, readAt, type JoinedTable, type Scalar } from './scalar.js';

/** Whether a subquery folds its rows into one, and its value reads them through aggregates alone. */
export function isOneAggregateRow(facts: Facts, { select, value, links }: Scalar): boolean {
  if (!isPlainSelect(select, 'aggregate', 'groupBy', 'orderBy', 'limit', 'distinct')) return false;
  const limit = select.limit && limitOf(select.limit);
  const isLinked = (key: Expression) => links.some(({ inner }) => same(facts, inner, key));
  const outside = descendants(value, (node) => !isAggregate(node));
  const aggregates = aggregatesOf(value);
  return (
    aggregates.length > 0 &&
    (!select.limit || (!!limit?.count && limit.offset === 0)) &&
    (select.groupBy.length === 0 || (select.groupBy.every(isLinked) && isAggregate(value))) &&
    !outside.some(
      (node) =>
        node.kind === 'subquery' ||
        node.kind === 'exists' ||
        node.kind === 'inQuery' ||
        node.kind === 'quantified',
    ) &&
    !outside.some((node) => node.kind === 'column' && readsInside(facts, select, node)) &&
    !aggregates.some((call) => readsOutside(facts, select, call) || hasSubquery(call))
  );
}

/** Whether an aggregate gives the same value whatever order its rows come in. A sum of floats does not. */
export function ignoresRowOrder(
  facts: Facts,
  { select, links }: Scalar,
  { name, args, orderBy }: Call,
): boolean {
  if (name === 'COUNT') return true;
  const type = typeOf(facts, args[0]!);
  if (name === 'SUM' || name === 'AVG') return isExact(type);
  if (name === 'MIN' || name === 'MAX') return !['other', 'json', 'bit'].includes(type.family);
  const keys = orderBy.map(({ expression }) => expression);
  const columns = [...keys, ...links.map(({ inner }) => inner)].flatMap((key) => facts.columnOf(key) ?? []);
  const sorted =
    args.every((arg) => keys.some((key) => same(facts, key, arg))) || identifiesRows(facts, select, columns);
  return name === 'GROUP_CONCAT' && keys.length > 0 && sorted;
}

/** The SQL of an aggregate, or of `name` with its arguments, over only the rows that pass `only`. */
export function aggregateSql(
  facts: Facts,
  model: Scalar,
  scalar: Scalar,
  call: Call,
  name: string,
  only: readonly string[],
): string {
  const sqlFor = (node: Expression) => inNamesOf(facts, model.select, scalar.select, node);
  const when = (sql: string) => (only.length > 0 ? `CASE WHEN ${allOf(facts, only)} THEN ${sql} END` : sql);
  if (name === 'GROUP_CONCAT') {
    const keys = call.orderBy.map(({ expression }) => replaceSpan(expression, sqlFor(expression)));
    return edited(facts, call, [...call.args.map((arg) => replaceSpan(arg, when(sqlFor(arg)))), ...keys]);
  }
  const args =
    call.args.length > 0 ? call.args.map((arg) => when(sqlFor(arg))) : [only.length > 0 ? when('1') : '*'];
  return `${name}(${call.distinct ? 'DISTINCT ' : ''}${args.join(', ')})`;
}

/** Whether the host drops a row whose count is 0 just as it drops one whose count is NULL. */
function rejectsZero(facts: Facts, { node, host, value }: Scalar): boolean {
  const test = conjuncts(host.where)
    .flatMap(testsOf)
    .find(({ subject }) => subject === node);
  const least =
    test && isAggregate(value)
      ? test.values.map((each) => valueOf(facts, each).number?.valueOf() ?? NaN)
      : [NaN];
  if (test?.operator === '>') return least[0]! >= 0;
  return !test?.operator.startsWith('<') && least.every((number) => number > 0);
}

/** The subquery's value from the columns of a joined table, which `compute` gives the SQL of. */
export function joinedValue(
  facts: Facts,
  scalar: Scalar,
  table: JoinedTable,
  compute: (call: Call, name: string) => string,
): string {
  const { select, links, rest } = scalar;
  return sqlOf(facts, scalar.value, (node) => {
    if (!isAggregate(node)) return undefined;
    const read = (name: string) =>
      readAt(facts, scalar, table.column(compute(node, name), `${name.toLowerCase()}_${baseName(node)}`));
    // An average is rounded when it is stored, and is not in a subquery.
    if (node.name === 'AVG') return `${read('SUM')} / ${read('COUNT')}`;
    const mayBeMissing = links.length + rest.length > 0 && select.groupBy.length === 0;
    return node.name === 'COUNT' && mayBeMissing && !rejectsZero(facts, scalar)
      ? `COALESCE(${read('COUNT')}, 0)`
      : read(node.name);
  });
}
