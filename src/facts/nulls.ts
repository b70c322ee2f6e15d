import type * as tree from '../sql/tree.js';
import { childrenOf } from '../sql/walk.js';
import { cached, type Facts } from './facts.js';
import { CLOCKS, isAggregate, strictArgumentsOf } from './functions.js';
import { filtersOf, isGrouped, isRecursive, leavesOf } from './shape.js';
import type { Output, SourceColumn } from './sources.js';

type IsNull = (column: SourceColumn) => boolean;

/** Whether an expression is surely NULL once the columns that `isNull` picks are. */
export function becomesNull(facts: Facts, node: tree.Node, isNull: IsNull): boolean {
  const column = facts.columnOf(node);
  if (column) return isNull(column);
  const nulls = (each: tree.Node) => becomesNull(facts, each, isNull);
  switch (node.kind) {
    case 'comparison':
      return node.operator !== '<=>' && (nulls(node.left) || nulls(node.right));
    case 'not':
    case 'unary':
    case 'cast':
    case 'collate':
    case 'between':
    case 'inList':
      return nulls(node.operand);
    case 'like':
      return nulls(node.operand) || nulls(node.pattern);
    case 'binary':
    case 'interval':
      return childrenOf(node).some(nulls);
    case 'call':
      if (node.name === 'COALESCE' || node.name === 'IFNULL') return node.args.every(nulls);
      return strictArgumentsOf(node).some(nulls);
    default:
      return false;
  }
}

/** Whether a predicate cannot be true once the columns that `isNull` picks are NULL. */
export function rejectsNull(facts: Facts, predicate: tree.Expression, isNull: IsNull): boolean {
  const nulls = (each: tree.Node) => becomesNull(facts, each, isNull);
  switch (predicate.kind) {
    case 'and':
      return predicate.terms.some((term) => rejectsNull(facts, term, isNull));
    case 'or':
      return predicate.terms.every((term) => rejectsNull(facts, term, isNull));
    case 'is':
      return predicate.negated === ['NULL', 'UNKNOWN'].includes(predicate.test) && nulls(predicate.operand);
    case 'not': {
      const { operand } = predicate;
      const isNullTest = operand.kind === 'is' && operand.test === 'NULL' && !operand.negated;
      return nulls(isNullTest ? operand.operand : operand);
    }
    case 'between':
      return (predicate.negated ? [predicate.operand] : childrenOf(predicate)).some(nulls);
    case 'inQuery':
      return !predicate.negated && nulls(predicate.operand);
    default:
      return nulls(predicate);
  }
}

/** Whether a column may be NULL in its source's own rows, before any outer join. */
export function storesNull({ source, stored, position }: SourceColumn): boolean {
  if (stored) return stored.nullable;
  if (!source.body || (source.common && isRecursive(source.body.facts, source.common))) return true;
  return nullableOutputs(source.body.facts, source.body.query)[position] ?? true;
}

const nullableOutputs = cached((facts, query: tree.Query) =>
  facts.outputsOf(query).map((_, position) => outputMayBeNull(facts, query, position)),
);

/** Whether a column may be NULL in the rows that pass its block's joins and WHERE. */
export function mayPassAsNull(facts: Facts, column: SourceColumn): boolean {
  const { block, nullExtended } = column.source;
  if (!nullExtended && !storesNull(column)) return false;
  if (block.kind === 'insert') return true;
  const ofSource: IsNull = (each) => each.source === column.source;
  const isNull: IsNull = storesNull(column) ? (each) => each === column : ofSource;
  return !filtersOf(facts, block).some((filter) => rejectsNull(facts, filter, isNull));
}

export function outputMayBeNull(facts: Facts, query: tree.Query, position: number): boolean {
  return leavesOf(query).some((leaf) => {
    const output: Output | undefined = facts.outputsOf(leaf)[position];
    if (leaf.kind === 'values' || !output) return true;
    if (output.expression) return mayBeNull(facts, output.expression);
    return addsNullRow(leaf) || mayPassAsNull(facts, output.column!);
  });
}

/** ROLLUP's totals, and the one row of an aggregate over nothing, hold NULL in every plain column. */
const addsNullRow = (block: tree.Select) => block.rollup || (block.groupBy.length === 0 && isGrouped(block));

/** Whether an expression may be NULL where it stands. When in doubt it may. */
export function mayBeNull(facts: Facts, node: tree.Expression): boolean {
  const may = (each: tree.Expression) => mayBeNull(facts, each);
  const meaning = facts.meaningOf(node);
  if (meaning !== node) return may(meaning);
  if (facts.bindingOf(node)) return columnMayBeNull(facts, node);
  switch (node.kind) {
    case 'literal':
      return node.type === 'null';
    case 'exists':
    case 'is':
      return false;
    case 'comparison':
      return node.operator !== '<=>' && (may(node.left) || may(node.right));
    case 'binary':
      return !['+', '-', '*'].includes(node.operator) || may(node.left) || may(node.right);
    case 'and':
    case 'or':
    case 'not':
    case 'unary':
    case 'between':
    case 'inList':
    case 'row':
      return (childrenOf(node) as tree.Expression[]).some(may);
    case 'case':
      return !node.otherwise || may(node.otherwise) || node.branches.some(({ result }) => may(result));
    case 'call':
      return callMayBeNull(facts, node);
    default:
      return true;
  }
}

function columnMayBeNull(facts: Facts, node: tree.Expression): boolean {
  const column = facts.columnOf(node);
  if (!column) return true;
  const { block } = column.source;
  const path = [node, ...facts.ancestorsOf(node)];
  const below = path.slice(0, path.indexOf(block));
  const place = facts.placeOf(below.at(-1) ?? node);
  if (block.kind !== 'select' || place === 'where' || place === 'from') {
    return column.source.nullExtended || storesNull(column);
  }
  return (addsNullRow(block) && !below.some(isAggregate)) || mayPassAsNull(facts, column);
}

function callMayBeNull(facts: Facts, call: tree.Call): boolean {
  const may = (each: tree.Expression) => mayBeNull(facts, each);
  const { name, args } = call;
  if (CLOCKS.has(name) || /^(COUNT|ROW_NUMBER|(DENSE_)?RANK|ISNULL)$/.test(name)) return false;
  if (name === 'COALESCE' || name === 'IFNULL') return args.every(may);
  if (name === 'IF') return args.slice(1).some(may);
  if (/^(SUM|AVG|MIN|MAX)$/.test(name) && !call.over) {
    const block = facts.blockOf(call);
    return block?.kind !== 'select' || block.groupBy.length === 0 || args.some(may);
  }
  return !/^(LOWER|UPPER|LEFT|RIGHT|ABS|(CHAR_)?LENGTH)$/.test(name) || args.some(may);
}
