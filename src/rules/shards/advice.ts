import { distinctOf, rowsOf } from '../../facts/cost/selectivity.js';
import type { Facts } from '../../facts/facts.js';
import { linksOf, movementOf } from '../../facts/routing/join-route.js';
import { valuesLetBy } from '../../facts/routing/key-values.js';
import { termsOn } from '../../facts/routing/links.js';
import { routeOf, shardKeysOf } from '../../facts/routing/table-route.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import { keysOf } from '../../facts/unique.js';
import type { Localized } from '../../support/language.js';
import type { Advice } from '../advice.js';

interface ShardAdvice extends Advice {
  /** DDL that would do it, where the engine has some. */
  readonly sql?: string;
}

/** A column with fewer values than this matches rows on every shard anyway. */
const LEAST_DISTINCT = 500;
const MOST_BROADCAST_ROWS = 100_000;

const listed = (columns: readonly SourceColumn[]) => columns.map(({ name }) => name).join(', ');

/** What would keep a statement off shards that it has no need of, where no rewrite can. Each piece once. */
export function shardAdviceFor(facts: Facts): ShardAdvice[] {
  if (!facts.context.target.engine.sharded || facts.problems.length > 0) return [];
  const stored = facts.sources.filter(({ table }) => table);
  const all = [...stored.flatMap((source) => [...onTable(facts, source)]), ...onJoins(facts)];
  return all.filter(({ text }, at) => all.findIndex((each) => each.text.en === text.en) === at);
}

function* onTable(facts: Facts, source: Source): Iterable<ShardAdvice> {
  const { node, block } = source;
  const { name } = source.table!;
  const { reach, reason } = routeOf({ facts }, source);
  if (reason === 'key_missing') {
    const text = {
      en: `Nothing tells how ${name} is sharded, so its routing is unknown and no index is created on it. Confirm its shard key in the inspector or in shardwise.keys.json.`,
      zh: `无法得知 ${name} 的分片方式，因此其路由未知，也不会在其上创建索引。请在检查器或 shardwise.keys.json 中确认其分片键。`,
    };
    yield { id: 'confirm-shard-key', node, text };
  }
  if (
    reach !== 'all' ||
    reason === 'broadcast_table' ||
    reason === 'routing_comment' ||
    block.kind === 'insert'
  )
    return;
  const keys = shardKeysOf(source);
  const [picked] = source.columns
    .filter((column) => !keys.includes(column) && distinctOf(facts, column) >= LEAST_DISTINCT)
    .filter((column) =>
      termsOn(facts, source).some((term) => valuesLetBy(facts, term, column)?.kind === 'list'),
    )
    .sort((one, other) => distinctOf(facts, other) - distinctOf(facts, one));
  if (!picked) return;
  const text = {
    en: `${name} is searched by ${picked.name}, not by its shard key, so every shard is asked. If the caller knows ${listed(keys)}, filter on that too and one shard will do.`,
    zh: `${name} 按 ${picked.name} 而非分片键查找，因此要访问所有分片。若调用方知道 ${listed(keys)}，请同时按它过滤，即可只访问一个分片。`,
  };
  yield { id: 'add-key-filter', node, text };
  yield globalLookup(facts, picked);
}

function globalLookup(facts: Facts, column: SourceColumn): ShardAdvice {
  const { engine } = facts.context.target;
  const { name: table, shards } = column.source.table!;
  const key = listed(shardKeysOf(column.source));
  const means: Localized = {
    global_index: {
      en: `A global index on ${table} (${column.name})`,
      zh: `${table} (${column.name}) 上的全局索引`,
    },
    lookup_vindex: {
      en: `A lookup vindex on ${table} (${column.name})`,
      zh: `${table} (${column.name}) 上的 lookup vindex`,
    },
    lookup_table: {
      en: `A table of your own that maps ${table}.${column.name} to ${key}, sharded by ${column.name},`,
      zh: `一张按 ${column.name} 分片、把 ${table}.${column.name} 映射到 ${key} 的自建查找表`,
    },
  }[engine.sharding!.globalLookup];
  return {
    id: 'global-index',
    node: column.source.node,
    text: {
      en: `${means.en} would find the rows without asking every shard. Each write must then reach a second shard.`,
      zh: `${means.zh}可以在不访问所有分片的情况下找到这些行。代价是每次写入都要多访问一个分片。`,
    },
    sql: engine.createIndex({
      ...{
        name: `llm_idx_${table}_${column.name}_global`.slice(0, 64),
        table,
        columns: [{ name: column.name }],
      },
      ...{ scope: 'global', hasShardClause: shards!.shard_key_source === 'ddl_explicit' },
    }),
  };
}

function* onJoins(facts: Facts): Iterable<ShardAdvice> {
  for (const link of linksOf(facts)) {
    const sides = [link.left, link.right];
    const movable = link.columns.length > 0 && link.left.table !== link.right.table;
    if (!movable || movementOf({ facts }, link) !== 'moved') continue;
    if (sides.some(({ table }) => table!.shards?.shard_key_source === 'broadcast')) continue;
    for (const [at, source] of sides.entries()) {
      const other = sides[1 - at]!;
      const [{ name }, { name: partner }] = [source.table!, other.table!];
      const own = link.columns.map((pair) => pair[at]!);
      // A table inside a view has no place in this text.
      const node = facts.sources.includes(source) ? source.node : facts.statement.root;
      if (isSmallLookup(facts, source, own, other)) {
        const text = {
          en: `Rows move between shards to join ${name} with ${partner}. If ${name} is small and seldom written, make it a broadcast table, so that every shard has a copy.`,
          zh: `连接 ${name} 与 ${partner} 需要跨分片移动数据。若 ${name} 较小且很少写入，可改为广播表，使每个分片都有一份副本。`,
        };
        yield { id: 'broadcast-table', node, text };
      }
      const matching = shardKeysOf(other).map(
        (key) => link.columns.find((pair) => pair[1 - at] === key)?.[at],
      );
      const keys = matching.filter((each) => each !== undefined);
      if (keys.length === 0 || keys.length < matching.length || shardKeysOf(source).length === 0) continue;
      const text = {
        en: `Rows move between shards to join ${name} with ${partner}. With ${name} sharded by ${listed(keys)} just as ${partner} is, they would be together. Weigh that against the statements that rely on its present key, ${listed(shardKeysOf(source))}.`,
        zh: `连接 ${name} 与 ${partner} 需要跨分片移动数据。若 ${name} 以与 ${partner} 相同的方式按 ${listed(keys)} 分片，相关的行就在同一分片上。请权衡依赖其现有分片键 ${listed(shardKeysOf(source))} 的语句。`,
      };
      yield { id: 'change-shard-key', node, text };
    }
  }
}

/** With no statistics, a table that is looked up by its own key is the likelier to be small. */
function isSmallLookup(
  facts: Facts,
  source: Source,
  columns: readonly SourceColumn[],
  other: Source,
): boolean {
  const [table, partner] = [source.table!, other.table!];
  if (table.statistics && partner.statistics)
    return rowsOf(table) <= Math.min(MOST_BROADCAST_ROWS, rowsOf(partner) / 10);
  return keysOf(facts, source).some((key) => key.every((column) => columns.includes(column)));
}
