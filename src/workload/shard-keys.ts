import { sumBy } from 'es-toolkit';
import type { Table } from '../catalog/catalog.js';
import type { Facts } from '../facts/facts.js';
import { onlyValueOf } from '../facts/routing/key-values.js';
import type { Member } from './members.js';
import type { ShardKeyShares } from './report.js';

const MOST_KEYS = 6;

/** For each sharded table, how much of its work each possible key would send to one shard. */
export function shardKeyShares(members: readonly Member[]): ShardKeyShares[] {
  const tables = new Set(members.flatMap(({ facts }) => facts.tables));
  return [...tables].flatMap((table) => {
    const current = table.shards?.shard_keys ?? [];
    if (current.length === 0 && table.shards?.shard_key_source !== 'missing') return [];
    const uses = members
      .filter(({ facts }) => facts.tables.includes(table))
      .map(({ group, facts }) => ({ ...group, pinned: pinnedColumns(facts, table) }));
    const sum = (some: typeof uses, field: 'calls' | 'share') => sumBy(some, (each) => each[field]);
    const sharesOf = (columns: string[]) => {
      const routed = uses.filter(({ pinned }) => columns.every((column) => pinned.includes(column)));
      const [calls_share, time_share] = [
        sum(routed, 'calls') / sum(uses, 'calls'),
        sum(routed, 'share') / sum(uses, 'share') || 0,
      ];
      return { columns, current: columns === current, calls_share, time_share };
    };
    const others = [...new Set(uses.flatMap(({ pinned }) => pinned))].filter(
      (column) => column !== current.join(),
    );
    const keys = [...(current.length > 0 ? [current] : []), ...others.map((column) => [column])]
      .map(sharesOf)
      .sort((a, b) => b.calls_share - a.calls_share)
      .filter((key, position) => key.current || position < MOST_KEYS);
    return { table: table.name, calls: sum(uses, 'calls'), keys };
  });
}

/** The columns of a table that have one and the same value wherever the statement reads it. */
function pinnedColumns(facts: Facts, table: Table): string[] {
  const sources = facts.sources.filter((source) => source.table === table);
  return table.columns.flatMap(({ name }, position) => {
    const found = new Set(sources.map(({ columns }) => onlyValueOf({ facts }, columns[position]!)?.text));
    return found.size === 1 && !found.has(undefined) ? name : [];
  });
}
