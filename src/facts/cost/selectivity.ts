import type { Table } from '../../catalog/catalog.js';
import type * as tree from '../../sql/tree.js';
import { findAll } from '../../sql/walk.js';
import { computedColumnOf, isComputed } from '../computed/column.js';
import type { Facts } from '../facts.js';
import { leavesOf, sidesOf } from '../shape.js';
import type { SourceColumn } from '../sources.js';
import { columnType, hasDate } from '../types.js';
import { keysOf } from '../unique.js';
import { sampledShare } from './column-tests.js';

// With no statistics, every table is taken to be large and names hint at what a column holds.
const ASSUMED_ROWS = 100_000;
const FEW_VALUES =
  /(^|_)(status|state|type|kind|flag|active|enabled|deleted|gender|level|priority|mode|method|role|rating|is|has)(_|$)|flag$|status$/i;
const OPEN_RANGE = 0.15;
/** The most rows that a test is taken to keep when no row of the sample passed it. */
const UNSEEN = 0.01;
const CLOSED_RANGE = 0.02;
const EDGE_RANGE = 0.001;
const UNKNOWN_VALUES = 100;
const ASSUMED_DAYS = 1500;

export const rowsOf = ({ statistics }: Table): number => Math.max(statistics?.rows ?? ASSUMED_ROWS, 1);

/** The stored column that a column of a derived table passes on, if it does. */
export function storedOrigin(column: SourceColumn | undefined): SourceColumn | undefined {
  if (!column?.source.body) return column?.stored && column;
  const { facts, query } = column.source.body;
  return storedOrigin(facts.outputsOf(leavesOf(query)[0]!)[column.position]?.column);
}

const testedColumn = (facts: Facts, subject: tree.Expression) =>
  facts.columnOf(subject) ?? computedColumnOf(facts, subject);

export function distinctOf(facts: Facts, of: SourceColumn | undefined): number {
  if (of && isComputed(of)) return of.key.distinct ?? UNKNOWN_VALUES;
  const column = storedOrigin(of);
  if (!column) return UNKNOWN_VALUES;
  const table = column.source.table!;
  const rows = rowsOf(table);
  if (keysOf(facts, column.source).some((key) => key.length === 1 && key[0] === column)) return rows;
  const sampled = table.statistics?.columns[column.name]?.distinct;
  if (sampled !== undefined) return Math.max(sampled, 1);
  const { values, name, family, length = 99 } = columnType(column);
  if (values) return values.length;
  if (name === 'tinyint' || family === 'bit' || length === 1) return 4;
  if (FEW_VALUES.test(column.name)) return 6;
  return Math.max(Math.min(rows / 10, length <= 3 && family === 'text' ? 50 : rows), 1);
}

function nullShare(of: SourceColumn | undefined): number {
  const column = storedOrigin(of);
  if (column && !column.stored!.nullable) return of!.source.nullExtended ? 0.2 : 0.001;
  return (
    column?.source.table!.statistics?.columns[column.name]?.null_fraction ??
    (/delete/i.test(of?.name ?? '') ? 0.9 : 0.3)
  );
}

/** The share of a column's rows between two bounds. Either may be missing. */
function rangeShare(
  facts: Facts,
  column: SourceColumn | undefined,
  low?: tree.Expression,
  high?: tree.Expression,
): number {
  const known = 1 - (storedOrigin(column)?.source.table!.statistics ? nullShare(column) : 0);
  const [from, to] = [low, high].map((bound) => (bound?.kind === 'literal' ? bound.value : undefined));
  const type = column && columnType(column);
  const distinct = distinctOf(facts, column);
  let share = NaN;
  if (type && hasDate(type))
    share = (Date.parse(to ?? '') - Date.parse(from ?? '')) / 86_400_000 / ASSUMED_DAYS;
  // Whole numbers are taken to be dense from 1, as ids are.
  if (type?.family === 'integer') share = (Number(to) - Number(low ? from : 1) + 1) / distinct;
  // A bound read from the first few rows of a sort leaves about as few.
  const isEdge = (bound?: tree.Expression) =>
    bound && findAll(bound, 'derived').length > 0 && findAll(bound, 'limit').length > 0;
  if (isEdge(low) || isEdge(high)) share = EDGE_RANGE;
  if (!(share >= 0)) share = low && high ? CLOSED_RANGE : OPEN_RANGE;
  return known * Math.min(Math.max(share, 1 / distinct), 0.9);
}

/** The share of rows that a predicate keeps. */
export function selectivityOf(facts: Facts, term: tree.Expression): number {
  const sampled = sampledShare(facts, term);
  return sampled || Math.min(guessedShare(facts, term), sampled === 0 ? UNSEEN : 1);
}

/** The share of rows inside all of a column's bounds. */
export function boundedShare(facts: Facts, column: SourceColumn, bounds: readonly tree.Expression[]): number {
  const [low, high] = ['>', '<'].map((sign) =>
    bounds
      .flatMap((term) => sidesOf(term).map((sides) => ({ term, ...sides })))
      .find(({ subject, operator }) => testedColumn(facts, subject) === column && operator.startsWith(sign)),
  );
  if (!low || !high) return selectivityOf(facts, (low ?? high)!.term);
  const guess = rangeShare(facts, column, low.other, high.other);
  const [above, below] = [sampledShare(facts, low.term), sampledShare(facts, high.term)];
  if (above === undefined || below === undefined) return guess;
  const inside = above + below - (1 - nullShare(column));
  // The sample is runs of neighbouring rows, so it cannot measure a range narrower than their spacing.
  return inside > 4 * UNSEEN ? inside : Math.min(guess, 4 * UNSEEN);
}

function openShare(facts: Facts, term: tree.Comparison): number {
  const { subject, operator, other } =
    sidesOf(term).find((sides) => facts.columnOf(sides.subject)) ?? sidesOf(term)[0]!;
  return rangeShare(
    facts,
    facts.columnOf(subject),
    ...(operator.startsWith('>') ? [other] : [undefined, other]),
  );
}

function guessedShare(facts: Facts, term: tree.Expression): number {
  const flipped = (negated: boolean, share: number) => (negated ? Math.max(1 - share, 0.01) : share);
  const oneValue = (operand: tree.Expression): number =>
    operand.kind === 'row'
      ? Math.min(...operand.items.map(oneValue))
      : 1 / distinctOf(facts, testedColumn(facts, operand));
  switch (term.kind) {
    case 'and':
      return term.terms.reduce((share, each) => share * selectivityOf(facts, each), 1);
    case 'or':
      return 1 - term.terms.reduce((share, each) => share * (1 - selectivityOf(facts, each)), 1);
    case 'not':
      return flipped(true, selectivityOf(facts, term.operand));
    case 'is':
      return term.test === 'NULL' || term.test === 'UNKNOWN'
        ? flipped(term.negated, nullShare(facts.columnOf(term.operand)))
        : flipped(term.negated !== (term.test === 'FALSE'), selectivityOf(facts, term.operand));
    case 'inList':
      return flipped(term.negated, Math.min(term.items.length * oneValue(term.operand), 0.9));
    case 'between':
      return flipped(term.negated, rangeShare(facts, facts.columnOf(term.operand), term.low, term.high));
    case 'like':
      return flipped(term.negated, CLOSED_RANGE);
    case 'literal':
      return 1;
    case 'comparison': {
      const columns = sidesOf(term).flatMap(({ subject }) => testedColumn(facts, subject) ?? []);
      if (!['=', '<=>', '<>'].includes(term.operator))
        return columns.length === 2 ? 0.4 : openShare(facts, term);
      const distinct = Math.max(
        ...(columns.length > 0 ? columns : [undefined]).map((column) => distinctOf(facts, column)),
      );
      return flipped(term.operator === '<>', 1 / distinct);
    }
    default:
      return 0.5;
  }
}
