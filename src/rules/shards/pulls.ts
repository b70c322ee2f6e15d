import { rowsOf } from '../../facts/cost/selectivity.js';
import type { Facts } from '../../facts/facts.js';
import { linksOf, movementOf } from '../../facts/routing/join-route.js';
import { isWritten, routeOf } from '../../facts/routing/table-route.js';
import { isPlainSelect, isRecursive } from '../../facts/shape.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import { columnType, hasDate } from '../../facts/types.js';
import type { Expression, Node } from '../../sql/tree.js';
import { isBlock, isQuery, ownNodes } from '../../sql/walk.js';
import { whereSql } from '../subqueries/correlation.js';
import { columnSql } from '../text.js';
import { leadsIndex } from './carry-key-filter.js';
import { carriedTo, coordinatorOf, limitsOn, ownFilters, partnersOf } from './implied.js';

/** One table to read ahead of its join. */
export interface Pull {
  readonly source: Source;
  readonly own: readonly Expression[];
  /** Filters that the other tables imply. */
  readonly implied: readonly string[];
}

/** A table this many times smaller than the largest is cheap to read whole. */
const SMALL_RATIO = 3;

/** Whether the coordinator may read the source once for each row of another table. */
export function isProbed(facts: Facts, source: Source): boolean {
  const { block } = source;
  if (!isBlock(block)) return false;
  const joinsSubquery = (node: Node) => node.kind === 'inQuery' && !node.negated;
  const isListed = facts.parentOf(block)?.kind === 'inQuery' && isPlainSelect(block, 'distinct');
  return (
    block.from?.kind === 'join' ||
    isListed ||
    facts.sourcesUsedBy(block).length > 0 ||
    (!!block.where && ownNodes(block.where).some(joinsSubquery))
  );
}

function canBePulled(facts: Facts, source: Source): boolean {
  const { table, body, common, node } = source;
  if (table) {
    const { shard_key_source, distribution_marker } = table.shards ?? { shard_key_source: 'missing' };
    return (
      shard_key_source !== 'missing' && distribution_marker !== 'coordinator' && !isTarget(facts, source)
    );
  }
  // The server merges a derived table into the join, or runs it for each row, unless it has a LIMIT.
  const isOpen = !!body && body.query.kind === 'select' && !!body.query.from && !body.query.limit;
  const isOwn = facts.sourcesUsedBy(node).length === 0 && !(common && isRecursive(facts, common));
  return isOpen && isOwn && !isWritten(facts, source) && coordinatorOf(facts) === 'server';
}

/** Whether the statement writes this table, under any name. */
const isTarget = (facts: Facts, { table }: Source) =>
  !isQuery(facts.statement.root) &&
  facts.sources.some((each) => each.table === table && isWritten(facts, each));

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

const carriedSql = (facts: Facts, { columns }: Source) =>
  columns.flatMap((column) => carriedTo(facts, column).map(({ sql }) => sql));

/** A column lies between the least and the greatest value that a filtered partner has. Ids grow with time, so that is often narrow. */
function boundsOn(facts: Facts, column: SourceColumn): string[] {
  const type = columnType(column);
  if (!(type.family === 'integer' || hasDate(type)) || !leadsIndex(column)) return [];
  if ([column, ...partnersOf(facts, column)].some((each) => limitsOn(facts, each).length > 0)) return [];
  return partnersOf(facts, column)
    .flatMap((partner) => {
      const { source } = partner;
      if (!source.table || isTarget(facts, source)) return [];
      const filters = [
        ...ownFilters(facts, source).map((term) => facts.text(term)),
        ...carriedSql(facts, source),
      ];
      const end = (aggregate: string) =>
        `(SELECT ${aggregate}(${columnSql(facts, partner)}) FROM ${facts.text(source.node)}${whereSql(facts, filters)})`;
      return isRanged(facts, source)
        ? `${columnSql(facts, column)} BETWEEN ${end('MIN')} AND ${end('MAX')}`
        : [];
    })
    .slice(0, 1);
}

/** Only a filter that an index serves makes the two ends cheap to find. */
const isRanged = (facts: Facts, { columns }: Source) =>
  columns.some(
    (column) => leadsIndex(column) && limitsOn(facts, column).length + carriedTo(facts, column).length > 0,
  );

/** The sets of tables that are worth a race: all, with and without bounds, and only those that are filtered or small. */
export function pullSetsOf(facts: Facts): Pull[][] {
  const plain = candidatesOf(facts).map((source): Pull => ({
    source,
    own: ownFilters(facts, source),
    implied: carriedSql(facts, source),
  }));
  if (coordinatorOf(facts) !== 'server') return plain.length > 0 ? [plain] : [];
  const bounded = plain.map((pull) => {
    const bounds = pull.source.columns.flatMap((column) => boundsOn(facts, column));
    return bounds.length > 0 ? { ...pull, implied: [...pull.implied, ...bounds] } : pull;
  });
  const largest = Math.max(...facts.tables.map(rowsOf));
  const isCheap = ({ source: { table }, own, implied }: Pull) =>
    own.length + implied.length > 0 ||
    !table ||
    table.shards?.shard_key_source === 'broadcast' ||
    rowsOf(table) * SMALL_RATIO < largest;
  const sets = [bounded, bounded.filter(isCheap), plain, plain.filter(isCheap)];
  const isSame = (one: Pull[], other: Pull[]) =>
    one.length === other.length && one.every((pull, at) => pull === other[at]);
  return sets.filter((set, at) => set.length > 0 && sets.findIndex((other) => isSame(set, other)) === at);
}
