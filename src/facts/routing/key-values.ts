import type * as tree from '../../sql/tree.js';
import { childrenOf, conjuncts, contains, isQuery } from '../../sql/walk.js';
import type { Facts } from '../facts.js';
import { canonical } from '../same.js';
import { hasSubquery, leavesOf, sidesOf, windowCallsOf } from '../shape.js';
import type { SourceColumn } from '../sources.js';
import { columnType, fits } from '../types.js';
import { comparedBy, equatedWith, termsOn } from './links.js';
import { compareValues, type Value, type Values } from './placement.js';
import { coordinatorOf, probesPerRow } from './probes.js';

/** Whether a value is the same for every row, is known in time to pick a shard, and is compared in the column's own terms. */
export const isConstantFor = (facts: Facts, value: tree.Expression, column: SourceColumn): boolean =>
  facts.sourcesUsedBy(value).length === 0 &&
  (coordinatorOf(facts) !== 'router' || probesPerRow(facts) || !hasSubquery(value)) &&
  (value.kind === 'variable' || fits(facts, value, columnType(column)));

/** What one term lets a column be. Undefined when the term does not tell. */
export function valuesLetBy(facts: Facts, term: tree.Expression, column: SourceColumn): Values | undefined {
  const isColumn = (node: tree.Expression) => facts.columnOf(node) === column;
  const known = (value: tree.Expression) => (value.kind === 'literal' ? value.value : undefined);
  const constant = (...values: tree.Expression[]) =>
    values.every((each) => isConstantFor(facts, each, column));
  const list = (values: readonly tree.Expression[]): Values | undefined =>
    values.every((each) => constant(each)) && !mixesTextAndNumbers(values)
      ? {
          kind: 'list',
          values: values.map((each) => ({
            text: known(each) ?? canonical(facts, each),
            literal: known(each),
          })),
        }
      : undefined;

  switch (term.kind) {
    case 'comparison': {
      const side = sidesOf(term).find(({ subject, other }) => isColumn(subject) && constant(other));
      if (!side || side.operator === '<>') return undefined;
      if (side.operator === '=' || side.operator === '<=>') return list([side.other]);
      const below = side.operator.startsWith('<');
      const strict = side.operator.length === 1;
      const end = known(side.other);
      if (strict && columnType(column).family === 'integer' && /^-?\d+$/.test(end ?? ''))
        return { kind: 'range', [below ? 'high' : 'low']: String(BigInt(end!) + (below ? -1n : 1n)) };
      return below ? { kind: 'range', high: end, below: strict } : { kind: 'range', low: end };
    }
    case 'between':
      return !term.negated && isColumn(term.operand) && constant(term.low, term.high)
        ? { kind: 'range', low: known(term.low), high: known(term.high) }
        : undefined;
    case 'inList':
      return !term.negated && isColumn(term.operand) ? list(term.items) : undefined;
    case 'is':
      return !term.negated && term.test === 'NULL' && isColumn(term.operand) && !column.source.nullExtended
        ? { kind: 'list', values: [{ text: 'NULL' }] }
        : undefined;
    case 'and':
      return narrowest(conjuncts(term).map((each) => valuesLetBy(facts, each, column)));
    case 'or':
      return joinedLists(term.terms.map((each) => valuesLetBy(facts, each, column)));
    default:
      return undefined;
  }
}

/** MariaDB picks no partition by such a list. */
function mixesTextAndNumbers(values: readonly tree.Expression[]): boolean {
  const types = new Set(values.map((each) => each.kind === 'literal' && each.type));
  return types.has('string') && types.has('integer');
}

/** What `(a, b) = (…)` or `(a, b) IN (…)` lets a column be. A router does not look inside rows. */
function valuesInRows(facts: Facts, term: tree.Expression, column: SourceColumn): Values | undefined {
  const compares =
    term.kind === 'comparison' ? term.operator === '=' : term.kind === 'inList' && !term.negated;
  const [subject, ...rows] = compares && coordinatorOf(facts) !== 'router' ? childrenOf(term) : [];
  const position =
    subject?.kind === 'row' ? subject.items.findIndex((each) => facts.columnOf(each) === column) : -1;
  if (position < 0) return undefined;
  const items = rows.flatMap((row) => (row.kind === 'row' && row.items[position]) || []);
  const operand = (subject as tree.Row).items[position]!;
  return items.length === rows.length
    ? valuesLetBy(
        facts,
        { kind: 'inList', operand, items, negated: false, start: term.start, end: term.end },
        column,
      )
    : undefined;
}

function joinedLists(all: readonly (Values | undefined)[]): Values | undefined {
  const lists = all.flatMap((each) => (each?.kind === 'list' ? [each.values] : []));
  return lists.length > 0 && lists.length === all.length ? { kind: 'list', values: lists.flat() } : undefined;
}

/** Values that cover all that every one of these allows. */
function narrowest(all: readonly (Values | undefined)[]): Values | undefined {
  const lists = all.filter((each) => each?.kind === 'list');
  if (lists.length > 0)
    return lists.reduce((one, other) => (other.values.length < one.values.length ? other : one));
  const ranges = all.filter((each) => each?.kind === 'range');
  const ends = (end: 'low' | 'high') =>
    ranges.flatMap((range) => range[end] ?? []).sort((one, other) => compareValues(one, other) ?? 0);
  const [high] = ends('high');
  const below = ranges.some((range) => range.high === high && range.below);
  return ranges.length > 0 ? { kind: 'range', low: ends('low').at(-1), high, below } : undefined;
}

/** The statement, or one of the views that it reads, with the source that reads that view. */
export interface Text {
  readonly facts: Facts;
  readonly reader?: { readonly text: Text; readonly columns: readonly SourceColumn[] };
}

/**
 * The values that a column has in the rows that the statement needs. Conditions on other columns count as far as an
 * engine carries them: one value always, and lists and ranges where `carriesAll`.
 */
export function valuesOf(text: Text, start: SourceColumn, carriesAll: boolean): Values | undefined {
  const found = new Map<SourceColumn, Values | undefined>();
  const carried = (values?: Values) =>
    carriesAll || (values?.kind === 'list' && values.values.length === 1) ? values : undefined;

  function visit(at: Text, column: SourceColumn): Values | undefined {
    if (found.has(column)) return found.get(column);
    found.set(column, undefined);
    const { facts } = at;
    const terms = termsOn(facts, column.source);
    const members = terms.flatMap((term) => {
      const inner = term.kind === 'inQuery' && !term.negated ? comparedBy(facts, term) : [];
      return joinedLists(inner.flatMap(([outer, each]) => (outer === column ? [visit(at, each)] : [])));
    });
    const values = narrowest([
      ...terms.map((term) => valuesLetBy(facts, term, column) ?? valuesInRows(facts, term, column)),
      ...[...equatedWith(facts, column).map((other) => visit(at, other)), ...members].map(carried),
      fromBody(at, column),
      fromReaders(at, column),
    ]);
    found.set(column, values);
    return values;
  }

  function fromBody(at: Text, { source: { body, columns }, position }: SourceColumn): Values | undefined {
    if (!body) return undefined;
    const inner = body.facts === at.facts ? at : { facts: body.facts, reader: { text: at, columns } };
    const branches = leavesOf(body.query).map((leaf) => body.facts.outputsOf(leaf)[position]?.column);
    const values = branches.map((each) => each && visit(inner, each));
    return values.length === 1 ? values[0] : joinedLists(values);
  }

  function fromReaders(at: Text, column: SourceColumn): Values | undefined {
    const { facts, reader } = at;
    const { block } = column.source;
    if (block.kind !== 'select' || block.rollup || windowCallsOf(block).length > 0) return undefined;
    const position = facts.outputsOf(block).findIndex((output) => output.column === column);
    const around = [block, ...facts.ancestorsOf(block)];
    const queries = around.slice(0, around.findIndex((each) => !isQuery(each)) >>> 0).filter(isQuery);
    if (position < 0 || queries.some(({ limit }) => limit)) return undefined;
    const holder = around[queries.length];
    if (!holder) return reader && visit(reader.text, reader.columns[position]!);
    if (holder.kind === 'inQuery' && !holder.negated)
      return carried(
        narrowest(
          comparedBy(facts, holder).map(([outer, inner]) =>
            inner === column ? visit(at, outer) : undefined,
          ),
        ),
      );
    const readers = facts.sources.filter(
      ({ query }) => query && contains(query, block) && queries.includes(query),
    );
    const values = readers.map(({ columns }) => columns[position] && visit(at, columns[position]));
    return values.length === 1 ? values[0] : joinedLists(values);
  }

  return visit(text, start);
}

/** The one value that a column has, when it has only one. */
export function onlyValueOf(text: Text, column: SourceColumn): Value | undefined {
  const values = valuesOf(text, column, false);
  return values?.kind === 'list' && values.values.length === 1 ? values.values[0] : undefined;
}
