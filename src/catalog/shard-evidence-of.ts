import { declaredIndexScopes } from '../engines/ddl/index-scopes.js';
import type { Engine } from '../engines/engine.js';
import { SINGLE, type Layout, type Layouts } from '../engines/layout.js';
import { UserError } from '../support/errors.js';
import { sameName } from './catalog.js';
import type { Confirmation, ConfirmedKeys } from './shard-confirmations.js';
import type { IndexScope, ShardEvidence } from './shard-evidence.js';

export interface ShardSources {
  /** From the server or a rule file. */
  readonly layouts?: Layouts;
  readonly confirmed?: ConfirmedKeys;
}

interface DescribedTable {
  readonly name: string;
  /** Empty when the table's DDL could not be had. */
  readonly ddl: string;
  readonly columns: readonly { readonly name: string }[];
  readonly indexes: readonly { readonly name: string; readonly scope?: 'local' | 'global' }[];
}

type Distribution = Omit<ShardEvidence, 'metadata_status' | 'indexes'>;

const MISSING: Distribution = { shard_keys: [], shard_key_source: 'missing' };

/** All that is known about where a table's rows live. Undefined on an engine with no shards. */
export function shardEvidenceOf(
  { sharding }: Engine,
  table: DescribedTable,
  { layouts, confirmed = {} }: ShardSources = {},
): ShardEvidence | undefined {
  if (!sharding) return undefined;
  const stated = layouts?.get(table.name.toLowerCase()) ?? sharding.layoutOf(table.ddl);
  const confirmation = entryFor(confirmed, table.name);
  const layout = confirmation ? confirmedLayout(confirmation, stated, table) : stated;
  const distribution = layout ? distributionOf(layout, table) : { ...MISSING };
  if (layout !== stated && layout?.kind === 'sharded') distribution.shard_key_source = 'dba_confirmed';

  const declared = declaredIndexScopes(table.ddl);
  const vouched = (confirmation && 'index_scopes' in confirmation && confirmation.index_scopes) || {};
  const indexes = table.indexes.map(({ name, scope }) => {
    const known = scope ?? declared.get(name.toLowerCase()) ?? entryFor(vouched, name);
    // Unless it says otherwise, a primary key is stored with its rows.
    const isClustered = name.toUpperCase() === 'PRIMARY' && layout?.kind === 'sharded';
    const index_scope: IndexScope = known ?? (isClustered ? 'local' : sharding.defaultIndexScope(layout));
    return { name, index_scope };
  });

  const isMissing = distribution.shard_key_source === 'missing';
  const hasGaps = isMissing || indexes.some(({ index_scope }) => index_scope === 'local_unknown');
  const metadata_status = isMissing && table.ddl === '' ? 'unavailable' : hasGaps ? 'partial' : 'complete';
  return { ...distribution, metadata_status, indexes };
}

function entryFor<T>(entries: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.entries(entries).find(([key]) => sameName(key, name))?.[1];
}

function columnNamed({ columns }: DescribedTable, name: string): string | undefined {
  if (columns.length === 0) return name;
  return columns.find((column) => sameName(column.name, name))?.name;
}

/** A confirmation fills gaps and corrects guesses. It never overrules a shard clause: files go stale. */
function confirmedLayout(
  confirmation: Confirmation,
  stated: Layout | undefined,
  table: DescribedTable,
): Layout {
  if (stated?.kind === 'broadcast' || (stated?.kind === 'sharded' && stated.explicit)) return stated;
  if ('single' in confirmation) return SINGLE;
  if ('broadcast' in confirmation)
    return {
      kind: 'broadcast',
      marker: stated?.kind === 'unkeyed' && !stated.single ? stated.marker : undefined,
    };

  const { shard_keys: keys, colocation_group: group } = confirmation;
  const unknown = keys.find((key) => !columnNamed(table, key));
  if (unknown !== undefined)
    throw new UserError(`The confirmed shard key "${unknown}" is not a column of ${table.name}.`);
  const agrees = stated?.kind === 'sharded' && stated.keys.join().toLowerCase() === keys.join().toLowerCase();
  if (agrees) return { ...stated, group: group ?? stated.group };
  return { kind: 'sharded', keys, explicit: true, placement: { kind: 'hash' }, group };
}

function distributionOf(layout: Layout, table: DescribedTable): Distribution {
  if (layout.kind !== 'sharded') {
    const shard_key_source = layout.kind === 'broadcast' ? 'broadcast' : 'no_shard_key';
    const colocation_group = layout.kind === 'unkeyed' ? layout.group : undefined;
    return { shard_keys: [], shard_key_source, distribution_marker: layout.marker, colocation_group };
  }
  const shard_keys = layout.keys.flatMap((key) => columnNamed(table, key) ?? []);
  // A rule file that names a column which the table lacks describes some other table.
  if (shard_keys.length === 0 || shard_keys.length < layout.keys.length) return { ...MISSING };
  const secondLevel = layout.secondLevelKeys?.map((key) => columnNamed(table, key) ?? key) ?? [];
  return {
    shard_keys,
    shard_key_source: layout.explicit ? 'ddl_explicit' : 'inferred_from_partition',
    placement: layout.placement,
    shard_count: layout.shardCount,
    colocation_group: layout.group,
    second_level_keys: secondLevel.length > 0 ? secondLevel : undefined,
    lookup_columns: layout.lookupColumns?.length ? [...layout.lookupColumns] : undefined,
  };
}

/**
 * Whether a unique index is unique in the whole table. Each shard checks only its own rows, so it is
 * when the rows that it would reject are bound to meet there.
 */
export function isUniqueAcrossShards(
  { sharding }: Engine,
  shards: ShardEvidence | undefined,
  index: { readonly name: string; readonly columns: readonly string[] },
): boolean {
  if (!shards || sharding?.enforcesUniqueKeys) return true;
  if (shards.shard_key_source === 'missing') return false;
  const covers = (column: string) => index.columns.some((own) => sameName(own, column));
  return (
    shards.indexes.some(({ name, index_scope }) => name === index.name && index_scope === 'global') ||
    (shards.lookup_columns ?? []).some(({ column, unique }) => unique && covers(column)) ||
    [...shards.shard_keys, ...(shards.second_level_keys ?? [])].every(covers)
  );
}
