import { sumBy } from 'es-toolkit';
import { sameName, type Index, type KeyPart, type Table } from '../../catalog/catalog.js';
import { columnComputedBy } from '../computed/column.js';
import { cached, type Facts } from '../facts.js';
import { coordinatorOf, sendsBatches } from '../routing/probes.js';
import type { Source, SourceColumn } from '../sources.js';
import type { Seek } from './seeks.js';
import { rowsOf } from './selectivity.js';

/** In units of one row of a table scan. The ratios are those of InnoDB with its pages in memory. */
export const COST = {
  /** Parsing, planning and the round trip. */
  statement: 600,
  indexRow: 0.6,
  dive: 5,
  /** From a secondary index to the row. */
  fetch: 6,
  hashRow: 1.5,
  temporaryRow: 4,
  sortRow: 2,
  sendRow: 3,
  subqueryRun: 8,
  /** One statement to one shard, and one row from it. */
  remoteCall: 800,
  remoteRow: 3,
  /** One key of a statement that looks up many. */
  batchedKey: 80,
};

export interface SortKey {
  readonly column: SourceColumn;
  readonly descending: boolean;
}

/** One way to read a table. */
export interface Access {
  /** For one set of outer values. */
  readonly cost: number;
  /** Paid once. */
  readonly setUp: number;
  readonly index?: Index;
  readonly seeks: readonly Seek[];
  /** The columns that its rows are sorted by, after those that equalities fix. */
  readonly order: readonly SortKey[];
  readonly covering?: boolean;
}

/** The columns of a table that the statement reads. */
export const neededColumns = cached((facts, source: Source): readonly SourceColumn[] => {
  // The list of an EXISTS is never read.
  const unread = facts.parentOf(source.block)?.kind === 'exists';
  return [
    ...new Set(
      facts.usesOf(source).flatMap(({ node, column }) => (unread && node.kind === 'star' ? [] : column)),
    ),
  ];
});

export const primaryOf = (table: Table): Index | undefined =>
  table.indexes.find(({ kind }) => kind === 'primary');

/** An index's parts, followed by the primary key that InnoDB appends to it. */
export function storedParts(table: Table, { parts }: Index): KeyPart[] {
  const carried = primaryOf(table)?.parts.filter(
    ({ column }) => !parts.some((part) => sameName(part.column ?? '', column ?? '')),
  );
  return [...parts, ...(carried ?? [])];
}

export const isBtree = ({ kind, invisible }: Index): boolean =>
  kind !== 'fulltext' && kind !== 'spatial' && !invisible;

/** A scan, and each way to use one of `indexes` with the seeks at hand. */
export function accessesOf(
  facts: Facts,
  source: Source,
  indexes: readonly Index[],
  seeks: readonly Seek[],
): Access[] {
  const table = source.table!;
  const scan = { cost: rowsOf(table), setUp: 0, seeks: [], order: [] };
  const all = [scan, ...indexes.flatMap((index) => throughIndex(facts, source, index, seeks))];
  if (!table.shards) return all;
  // A coordinator that takes the rows for its own probes an index whenever it can, whatever a probe costs.
  const probes = all.filter((access) => access.seeks.some(({ needs }) => needs.length > 0));
  const forced = coordinatorOf(facts) === 'server' && probes.length > 0;
  return (forced ? probes : all).map((access) => remote(facts, table, access, seeks));
}

type Layout = ReturnType<typeof layoutOf>;
const layouts = cached<Source, Map<Index, Layout>>(() => new Map());

/** An index's parts as this use of the table names them, followed by the primary key that it carries. */
function layoutOf(facts: Facts, source: Source, index: Index) {
  const primary = primaryOf(source.table!);
  const parts = storedParts(source.table!, index).map((part) => ({
    ...part,
    column: part.expression
      ? columnComputedBy(facts, source, part.expression)
      : source.columns.find(({ name }) => sameName(name, part.column!)),
  }));
  const stored = (column: SourceColumn) => parts.some((part) => part.column === column && !part.length);
  return { parts, stored, covering: index === primary || neededColumns(facts, source).every(stored) };
}

function throughIndex(facts: Facts, source: Source, index: Index, available: readonly Seek[]): Access[] {
  const table = source.table!;
  const known = layouts(facts, source);
  const { parts, stored, covering } =
    known.get(index) ?? known.set(index, layoutOf(facts, source, index)).get(index)!;
  const perRow = index.kind === 'primary' ? 1 : COST.indexRow + 0.04 * index.parts.length;

  function using(choices: readonly Seek[]): Access {
    const seeks: Seek[] = [];
    for (const { column } of parts) {
      const [best] = choices
        .filter((seek) => seek.column === column)
        .sort((one, other) => rank(one) - rank(other));
      if (best) seeks.push(best);
      if (!best || best.kind === 'range') break;
    }
    const fixed = seeks.findIndex(({ kind }) => kind !== 'equal');
    const equalities = fixed < 0 ? seeks.length : fixed;
    const single = index.kind !== 'plain' && equalities >= index.parts.length;
    const matching = rowsOf(table) * combinedShare(seeks);
    const rows = single ? Math.min(matching, 1) : matching;
    const pushed = choices.filter(
      ({ column }) => stored(column) && !seeks.some((seek) => seek.column === column),
    );
    const fetched = covering ? 0 : rows * combinedShare(pushed);
    const dives = seeks.reduce((product, seek) => product * seek.dives, 1);
    const sorted = parts.slice(equalities);
    const unsorted = sorted.findIndex(({ column, length }) => !column || length);
    return {
      cost: dives * COST.dive + rows * perRow + fetched * COST.fetch,
      setUp: sumBy(seeks, ({ setUp = 0 }) => setUp),
      order: sorted
        .slice(0, unsorted < 0 ? undefined : unsorted)
        .map(({ column, descending }) => ({ column: column!, descending: !!descending })),
      ...{ index, seeks, covering },
    };
  }

  const ready = available.filter(({ setUp }) => setUp === undefined);
  return ready.length < available.length ? [using(ready), using(available)] : [using(ready)];
}

const rank = ({ kind, share }: Seek) => share * (kind === 'range' ? 4 : 1);

/** Conditions are taken as independent, but several columns joined to one table match at least as often as its key would. */
export function combinedShare(seeks: readonly Seek[]): number {
  if (seeks.length < 2) return seeks[0]?.share ?? 1;
  // A column may be equal to those of several tables. It counts once, with the table that most columns are joined to.
  const columnsJoinedTo = (partner?: Source) =>
    new Set(seeks.flatMap(({ needs, column }) => (needs[0] === partner ? column : []))).size;
  const weight = ({ needs: [partner], share }: Seek) =>
    partner ? share - columnsJoinedTo(partner) + 1 : share;
  const byColumn = new Map<SourceColumn, Seek>();
  for (const seek of seeks) {
    const rival = byColumn.get(seek.column);
    if (!rival || weight(seek) < weight(rival)) byColumn.set(seek.column, seek);
  }
  const byPartner = new Map<Source | undefined, number>();
  for (const { share, needs, column } of byColumn.values()) {
    const [partner] = needs;
    const sizes = [partner?.table, column.source.table].flatMap((table) =>
      partner && table ? rowsOf(table) : [],
    );
    const floor =
      sizes.length > 0 && byPartner.has(partner)
        ? Math.min(1 / Math.min(...sizes), byPartner.get(partner)!)
        : 0;
    byPartner.set(partner, Math.max((byPartner.get(partner) ?? 1) * share, floor));
  }
  return [...byPartner.values()].reduce((product, share) => product * share, 1);
}

/** Adds a call to each shard that may hold the rows. */
function remote(facts: Facts, { shards }: Table, access: Access, seeks: readonly Seek[]): Access {
  const { shard_keys: keys, shard_count: count = 4 } = shards!;
  const usable = seeks.filter(
    (seek) => seek.kind === 'equal' && (seek.needs.length === 0 || access.seeks.includes(seek)),
  );
  const routed = keys.every((key) => usable.some(({ column }) => sameName(column.name, key)));
  const perRow = access.seeks.some(({ needs }) => needs.length > 0);
  // Other engines send a colocated join to the shards whole.
  if (perRow && routed && !facts.context.target.engine.sharding?.probesPerRow) return access;
  const dives = Math.max(1, ...access.seeks.map((seek) => (seek.setUp === undefined ? 1 : seek.dives)));
  const scanned = routed && keys.length > 0 && access.seeks.length === 0 ? access.cost / count : access.cost;
  const joins = perRow || access.seeks.some(({ setUp }) => setUp !== undefined);
  const call = joins && sendsBatches(facts) ? COST.batchedKey : COST.remoteCall;
  return { ...access, cost: scanned + dives * call * (routed ? 1 : count) };
}
