import { rowsOf } from '../../facts/cost/selectivity.js';
import type { Facts } from '../../facts/facts.js';
import { linksOf, movementOf } from '../../facts/routing/join-route.js';
import { coordinatorOf, isProbed } from '../../facts/routing/probes.js';
import { routeOf } from '../../facts/routing/table-route.js';
import { isWritten } from '../../facts/write-target.js';
import { isRecursive } from '../../facts/shape.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import { columnType, hasDate } from '../../facts/types.js';
import { comparableSql } from '../paging/edge.js';
import { isOfWrittenTable } from '../sources/inner.js';
import { whereSql } from '../subqueries/correlation.js';
import { columnSql } from '../text.js';
import { carriedTo, keyOutput, leadsIndex, limitsOn, ownFilters, partnersOf } from './implied.js';

/** A filter on one column that the other tables imply. */
interface Implied {
  readonly column: SourceColumn;
  readonly sql: string;
}

/** One source to read ahead of its join. */
export interface Pull {
  readonly source: Source;
  readonly implied: readonly Implied[];
}

/** A table this many times smaller than the largest is cheap to read whole. */
const SMALL_RATIO = 3;

function canBePulled(facts: Facts, source: Source): boolean {
  const { table, body, common, node } = source;
  if (table) {
    const { shard_key_source, distribution_marker } = table.shards ?? { shard_key_source: 'missing' };
    return (
      shard_key_source !== 'missing' &&
      distribution_marker !== 'coordinator' &&
      !isOfWrittenTable(facts, source)
    );
  }
  // The server merges a derived table into the join, or runs it for each row, unless it has a LIMIT.
  const isOpen = !!body && body.query.kind === 'select' && !!body.query.from && !body.query.limit;
  const isOwn = facts.sourcesUsedBy(node).length === 0 && !(common && isRecursive(facts, common));
  return isOpen && isOwn && !isWritten(facts, source) && coordinatorOf(facts) === 'server';
}

function candidatesOf(facts: Facts): Source[] {
  const sources = facts.sources.filter((source) => canBePulled(facts, source) && isProbed(facts, source));
  if (coordinatorOf(facts) === 'router') {
    const moved = linksOf(facts).filter((link) => movementOf({ facts }, link) === 'moved');
    return sources.filter((source) => moved.some(({ left, right }) => left === source || right === source));
  }
  // A statement that needs one shard is sent there whole.
  const isLocal = (source: Source) => !!source.table && routeOf({ facts }, source).reason === 'key_equality';
  return coordinatorOf(facts) === 'server' && !sources.every(isLocal) ? sources : [];
}

const isLimited = (facts: Facts, column: SourceColumn) =>
  [column, ...partnersOf(facts, column)].some((each) => limitsOn(facts, each).length > 0);

/** A column lies between the least and the greatest value that a filtered partner has. Ids grow with time, so that is often narrow. */
function boundsOn(facts: Facts, column: SourceColumn, tested: SourceColumn): string[] {
  const type = columnType(column);
  if (!(type.family === 'integer' || hasDate(type)) || !leadsIndex(column) || isLimited(facts, column))
    return [];
  // Only a filter that an index serves makes the two ends cheap to find.
  const partner = partnersOf(facts, column).find(
    ({ source }) =>
      source.table &&
      !isOfWrittenTable(facts, source) &&
      source.columns.some((each) => leadsIndex(each) && isLimited(facts, each)),
  );
  if (!partner) return [];
  const { source } = partner;
  const filters = [
    ...ownFilters(facts, source).map((term) => facts.text(term)),
    ...source.columns.flatMap((each) => carriedTo(facts, each).map(({ sql }) => sql)),
  ];
  const end = (aggregate: string) =>
    `(SELECT ${comparableSql(type, `${aggregate}(${columnSql(facts, partner)})`)} FROM ${facts.text(source.node)}${whereSql(facts, filters)})`;
  return [`${columnSql(facts, tested)} BETWEEN ${end('MIN')} AND ${end('MAX')}`];
}

/** A derived table's filters go inside it, where they reach the shards. */
function pullOf(facts: Facts, source: Source, bounded: boolean): Pull {
  const implied = source.columns.flatMap((outer) => {
    const { node } = source;
    const column = node.kind === 'derived' ? keyOutput(facts, node.query, outer.position) : outer;
    if (!column) return [];
    const carried = carriedTo(facts, outer, column).map(({ sql }) => sql);
    const bounds = bounded && column.stored ? boundsOn(facts, outer, column) : [];
    return [...carried, ...bounds].map((sql) => ({ column, sql }));
  });
  return { source, implied };
}

/** The sets of sources that are worth a race: all, with and without bounds, and only those that are filtered or small. */
export function pullSetsOf(facts: Facts): Pull[][] {
  const sources = candidatesOf(facts);
  const plain = sources.map((source) => pullOf(facts, source, false));
  if (coordinatorOf(facts) !== 'server') return plain.length > 0 ? [plain] : [];
  const bounded = sources.map((source) => pullOf(facts, source, true));
  const largest = Math.max(...facts.tables.map(rowsOf));
  const isCheap = ({ source, source: { table }, implied }: Pull) =>
    !table ||
    ownFilters(facts, source).length + implied.length > 0 ||
    table.shards?.shard_key_source === 'broadcast' ||
    rowsOf(table) * SMALL_RATIO < largest;
  const sets = [bounded, bounded.filter(isCheap), plain, plain.filter(isCheap)].filter(
    ({ length }) => length > 0,
  );
  const keyOf = (set: Pull[]) =>
    set.map(({ source, implied }) => `${source.node.start}:${implied.length}`).join();
  return [...new Map(sets.map((set) => [keyOf(set), set])).values()];
}
