import { sameName } from '../catalog/catalog.js';
import type { Expression, Node, Select } from '../sql/tree.js';
import { childrenOf, contains, findAll, isExpression, unwrap } from '../sql/walk.js';
import { isDeterministic } from './deterministic.js';
import { survivesStorage } from './equal-values.js';
import { cached, type Facts } from './facts.js';
import { storesNull } from './nulls.js';
import { aggregatesOf, filtersOf, isGrouped, isStored, leavesOf, picksRows } from './shape.js';
import type { SourceColumn } from './sources.js';
import { columnType, hasDate, typeOf, type ValueType } from './types.js';
import { hasLooseColumns } from './unique.js';

/** A recursive common table would be followed without end. */
const MOST_LEVELS = 6;

/** Whether the server converts a literal to this value's type only while the value is a bare column. */
function isConvertedForColumn(facts: Facts, subject: Expression, literal: Expression): boolean {
  if (literal.kind !== 'literal') return false;
  const isText = literal.type === 'string';
  const isNumber = literal.type === 'integer' || literal.type === 'decimal';
  const type = typeOf(facts, subject);
  // Beside anything else, a quoted number is a double, which has too few digits.
  if (type.family === 'integer' && isText) return /\d{16}/.test(literal.value);
  // In a list, -1 equals the greatest unsigned BIGINT.
  if (type.family === 'integer')
    return !!type.unsigned && type.name === 'bigint' && literal.value.startsWith('-');
  if (type.family === 'float') return type.scale !== undefined && literal.type === 'float';
  if (type.family === 'year') return (isText || isNumber) && !/^\d{4}$/.test(literal.value);
  // As text, '100:00:00' is less than '20:00:00'.
  if (type.family === 'time') return isText;
  if (type.family === 'bit') return isText;
  // An index finds the member '' but not the error value, whose text is '' too.
  if (type.family === 'enum') return isText && literal.value === '' && !!type.values?.includes('');
  return hasDate(type) && (isNumber || (isText && isUnstorable(literal.value, type)));
}

/** Beside a column, such a date is refused, rounded or read as the zero timestamp. */
function isUnstorable(text: string, { family, scale = 0 }: ValueType): boolean {
  const fraction = /:\d\d\.(\d*[1-9])/.exec(text)?.[1] ?? '';
  return (
    /^\d{4}-(00|\d\d-00)/.test(text) ||
    fraction.length > scale ||
    (family === 'timestamp' && /^\d{4}-/.test(text) && text < '1970')
  );
}

function* convertedLiterals(facts: Facts) {
  for (const node of [...facts.all('comparison'), ...facts.all('between'), ...facts.all('inList')]) {
    const [first, ...others] = childrenOf(node) as [Expression, ...Expression[]];
    for (const other of others) {
      const [subject, literal] = first.kind === 'literal' ? [other, first] : [first, other];
      const isBare = facts.columnOf(subject) && (node.kind !== 'inList' || subject === first);
      if (isConvertedForColumn(facts, subject, literal))
        yield `${facts.text(literal)} beside ${isBare ? columnReading(facts, node, subject) : 'a value'}`;
    }
  }
}

/** A lookup in an index stores the literal in the column's type, and so finds other rows than a comparison passes. */
function columnReading(facts: Facts, test: Expression, subject: Expression): string {
  const column = facts.columnOf(subject)!;
  const type = columnType(column);
  const isEquality =
    test.kind === 'inList' || (test.kind === 'comparison' && /^(=|<=>)$/.test(test.operator));
  const differs = type.family === 'bit' || (isEquality && (type.family === 'enum' || hasDate(type)));
  const isIndexed =
    column.source.table?.indexes.some(({ parts }) =>
      parts.some((part) => part.column && sameName(part.column, column.name)),
    ) ?? true;
  if (!differs || !isIndexed) return 'a column';
  let term: Node = test;
  while (facts.parentOf(term)!.kind === 'and') term = facts.parentOf(term)!;
  const standsAlone = !isExpression(facts.parentOf(term)!) && /^(where|on)$/.test(facts.placeOf(test) ?? '');
  return `a column that is ${standsAlone ? 'looked up' : 'compared'}`;
}

/**
 * In a filter of WHERE or of an inner join, and nowhere else, IS NULL is also true of a zero date in a NOT NULL column.
 * A stored source's copy of the column counts as one, and a merged source's does not.
 */
function* zeroDateTests(facts: Facts) {
  for (const node of facts.all('is')) {
    const column = node.test === 'NULL' && !node.negated ? facts.columnOf(node.operand) : undefined;
    if (!column || storesNull(column) || !['date', 'datetime'].includes(columnType(column).family)) continue;
    const { body } = column.source;
    const isFilter =
      picksRows(facts, node) && filtersOf(facts, facts.blockOf(node)!).some((term) => contains(term, node));
    const holder = !body ? 'table' : isStored(unwrap(body.query)) ? 'stored source' : 'merged source';
    yield `${column.name} of a ${holder} IS NULL ${isFilter ? 'or zero' : 'alone'}`;
  }
}

/** For a column that holds a quotient: whether a temporary table has rounded it. */
function isRounded({ source, position }: SourceColumn, depth = 0): boolean | undefined {
  const { body } = source;
  if (!body || depth > MOST_LEVELS) return undefined;
  const states = leavesOf(body.query).map((leaf) => {
    const { column, expression } = body.facts.outputsOf(leaf)[position] ?? {};
    if (column) return column.source === source ? undefined : isRounded(column, depth + 1);
    return expression && !survivesStorage(expression) ? false : undefined;
  });
  if (states.every((state) => state === undefined)) return undefined;
  return states.includes(true) || isStored(unwrap(body.query));
}

function* quotientsComputedWith(facts: Facts) {
  const isOnlyShown = (node: Node) => /^(select|selectItem|orderItem|is)$/.test(facts.parentOf(node)!.kind);
  for (const source of facts.sources.filter(({ body }) => body)) {
    for (const { node, column } of facts.usesOf(source)) {
      const rounded = isOnlyShown(node) ? undefined : isRounded(column);
      if (rounded !== undefined && columnType(column).family !== 'float')
        yield `${column.name.toLowerCase()} ${rounded ? 'rounded' : 'with hidden digits'}`;
    }
  }
}

/** Merged into its host, a source calls RAND() anew at each use, and may lose the order that its host relies on. */
function* mergedSources(facts: Facts) {
  for (const { query: written, columns, name, block } of facts.sources) {
    const query = written && unwrap(written);
    if (!query || isStored(query)) continue;
    for (const [position, { expression }] of facts.outputsOf(query).entries()) {
      if (expression && !isDeterministic(facts, expression))
        yield `${columns[position]?.name.toLowerCase()} is worked out at each use`;
    }
    if (query.orderBy.length > 0 && block.kind === 'select' && reliesOnOrder(facts, block))
      yield `${name.key} loses its order`;
  }
}

const reliesOnOrder = (facts: Facts, select: Select) =>
  facts.parentOf(select)?.kind === 'insert' ||
  // Only MySQL hands the order on to a host that has none, and only from the host's one source.
  (select.orderBy.length === 0 &&
    (facts.context.target.engine.name !== 'mysql' || (select.from?.kind === 'join' && !isGrouped(select)))) ||
  hasLooseColumns(facts, select) ||
  aggregatesOf(select).some(
    ({ name, orderBy }) => /^(GROUP_CONCAT|JSON_\w+AGG)$/.test(name) && orderBy.length === 0,
  );

/** What the server refuses before ON DUPLICATE KEY UPDATE, or in it. */
function* duplicateKeyClashes(facts: Facts) {
  const { root } = facts.statement;
  if (root.kind !== 'insert' || root.onDuplicate.length === 0 || root.query.kind !== 'select') return;
  const { from, end } = root.query;
  if (from?.kind === 'join' && from.style === 'join' && from.end === end && from.right.end === end)
    yield 'ON after a join that has none';
  // The tables of a grouped SELECT cannot be read there.
  const read = isGrouped(root.query) ? [] : facts.sourcesOf(from).flatMap(({ columns }) => columns);
  for (const node of root.onDuplicate.flatMap(({ value }) => findAll(value, 'column'))) {
    const parent = facts.parentOf(node)!;
    const isBare = !node.table && !(parent.kind === 'call' && parent.name === 'VALUES');
    const isOfTarget = facts.columnOf(node)?.source.block === root;
    if (isBare && isOfTarget && read.some(({ name }) => sameName(name, node.name.text)))
      yield `${node.name.key} is ambiguous`;
  }
}

/**
 * The places where the server's answer depends on how something is written, and not only on what it means. A rewrite
 * that has one which its original lacks may give another result.
 */
export const quirksOf = cached<Node, ReadonlySet<string>>(
  (facts) =>
    new Set([
      ...convertedLiterals(facts),
      ...zeroDateTests(facts),
      ...quotientsComputedWith(facts),
      ...mergedSources(facts),
      ...duplicateKeyClashes(facts),
    ]),
);
