import { isConstant, isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { mayPassAsNull } from '../../facts/nulls.js';
import { hasSubquery, isPlainSelect, windowCallsOf } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { columnType, fits, sameType } from '../../facts/types.js';
import { identifiesRows } from '../../facts/unique.js';
import { quoteName } from '../../sql/quote.js';
import type { Call, Select } from '../../sql/tree.js';
import { conjuncts } from '../../sql/walk.js';
import { changeTerms, remove, replace } from '../edit.js';
import { sortsAsItCompares } from '../paging/edge.js';
import { isSteadyDate } from '../paging/trend.js';
import { testsOf } from '../predicates/tests.js';
import { bodySql, movedSql } from '../restate.js';
import { defineRule } from '../rule.js';
import { anyOf, columnSql, nameMaker } from '../text.js';
import { innersOf, termsOn, type Inner } from './inner.js';
import { windowOf } from './windows.js';

/** Each wanted row costs one pass over its partition. More of them cost more than one sort. */
const MOST_ROWS = 5;

/** A ranking whose keys are all columns that compare as they sort. */
function rankBy(facts: Facts, select: Select, call: Call) {
  const { partitionBy, orderBy } = windowOf(select, call);
  const keys = [...partitionBy, ...orderBy.map(({ expression }) => expression)];
  const columns = keys.flatMap((key) => facts.columnOf(key) ?? []);
  if (
    !/^(ROW_NUMBER|RANK|DENSE_RANK)$/.test(call.name) ||
    orderBy.length === 0 ||
    columns.length < keys.length
  )
    return [];
  const partition = columns.slice(0, partitionBy.length);
  const order = orderBy.map(({ descending }, at) => ({
    descending,
    column: columns[partition.length + at]!,
  }));
  const isSteady = keys.every(
    (key, at) => columnType(columns[at]!).family !== 'timestamp' || isSteadyDate(facts, key),
  );
  const isPlain =
    partition.map(columnType).every((type) => sameType(type, type)) &&
    order.every(({ column }) => sortsAsItCompares(column));
  return isSteady && isPlain ? { call, columns, partition, order } : [];
}

/** The host's terms that hold a column of the source to a few constants. */
function pinsOf(facts: Facts, inner: Inner) {
  return termsOn(facts, inner)
    .flatMap(testsOf)
    .flatMap(({ node, subject, operator, values }) => {
      const tested = facts.columnOf(subject);
      const column = tested?.source === inner.source && facts.outputsOf(inner.query)[tested.position]!.column;
      const isPin =
        column &&
        operator === 'IN' &&
        values.every((value) => isConstant(facts, value) && fits(facts, value, columnType(column)));
      return isPin ? { node, column, count: values.length } : [];
    });
}

function* ranksOfFewRows(facts: Facts) {
  for (const inner of innersOf(facts)) {
    const { query: select } = inner;
    if (!isPlainSelect(select, 'window', 'orderBy') || select.from.kind !== 'table') continue;
    const calls = windowCallsOf(select);
    const ranks = calls.flatMap((call) => rankBy(facts, select, call));
    const isPlain =
      select.from.partitions.length === 0 &&
      !(select.where && hasSubquery(select.where)) &&
      facts.sourcesUsedBy(select).length === 0;
    if (calls.length === 0 || ranks.length < calls.length || !isPlain) continue;
    const pins = pinsOf(facts, inner);
    const isFew =
      identifiesRows(
        facts,
        select,
        pins.map(({ column }) => column),
      ) && pins.reduce((rows, { count }) => rows * count, 1) <= MOST_ROWS;
    if (pins[0] && isFew) yield { node: pins[0].node, select, table: select.from, ranks, pins };
  }
}

/** A row's rank is one more than the number of rows, or of distinct keys, that sort before it. No NULL is `<` anything. */
export const rankToCount = defineRule({
  id: 'rank-to-count',
  summary: {
    en: 'Count the rows that come before the wanted one, instead of ranking them all',
    zh: '统计排在目标行之前的行数，而不是对所有行排名',
  },
  trigger: 'has_window',
  undoneBy: ['running-aggregate-to-window', 'aggregate-by-outer-values', 'aggregate-subqueries-to-join'],
  example: {
    before:
      'SELECT t.place FROM (SELECT o.id, RANK() OVER (ORDER BY o.total DESC) AS place FROM orders o) t WHERE t.id = 2',
    after:
      'SELECT t.place FROM (SELECT o.id, (SELECT COUNT(*) + 1 FROM orders peer WHERE peer.total > o.total) AS place FROM orders o WHERE o.id = 2) t WHERE t.id = 2',
  },
  match: ranksOfFewRows,
  guards: {
    sortKeysAreNeverNull: ({ ranks }, facts) =>
      ranks.every(({ order }) => !order.some(({ column }) => mayPassAsNull(facts, column))),
    rowNumberHasNoTies: ({ select, ranks }, facts) =>
      ranks.every(
        ({ call, columns }) => call.name !== 'ROW_NUMBER' || identifiesRows(facts, select, columns),
      ),
    sourceIsDeterministic: ({ select }, facts) => isDeterministic(facts, select),
  },
  gain: 'possible',
  edits({ select, table, ranks, pins }, facts) {
    const alias = nameMaker(facts)('peer');
    const peer = ({ name }: SourceColumn) => `${alias}.${quoteName(name)}`;
    const compared = (column: SourceColumn, operator: string) =>
      `${peer(column)} ${operator} ${columnSql(facts, column)}`;
    const counts = ranks.map(({ call, partition, order }) => {
      const before = order.map(({ column, descending }, at) =>
        [
          ...order.slice(0, at).map((tied) => compared(tied.column, '=')),
          compared(column, descending ? '>' : '<'),
        ].join(' AND '),
      );
      const where = [
        ...conjuncts(select.where).map((term) => movedSql(facts, term, { column: peer })),
        ...partition.map((column) => compared(column, mayPassAsNull(facts, column) ? '<=>' : '=')),
        anyOf(facts, before),
      ];
      const counted =
        call.name === 'DENSE_RANK' ? `DISTINCT ${order.map(({ column }) => peer(column)).join(', ')}` : '*';
      const from = `${facts.text({ start: table.start, end: table.name.end })} ${alias}`;
      return replace(facts, call, `(SELECT COUNT(${counted}) + 1 ${bodySql(facts, { from, where })})`);
    });
    const add = pins.map(({ node, column }) =>
      movedSql(facts, node, { column: () => columnSql(facts, column) }),
    );
    return [
      ...counts,
      ...changeTerms(facts, select, { add }),
      ...(select.clauses.window ? [remove(facts, select.clauses.window)] : []),
    ];
  },
});
