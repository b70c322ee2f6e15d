import { sameName } from '../../catalog/catalog.js';
import type { ShardEvidence } from '../../catalog/shard-evidence.js';
import { isBlock } from '../../sql/walk.js';
import type { Facts } from '../facts.js';
import { hasSubquery } from '../shape.js';
import type { Source, SourceColumn } from '../sources.js';
import { columnType } from '../types.js';
import { fixedBy } from '../unique.js';
import { isWritten } from '../write-target.js';
import { valuesOf, type Text } from './key-values.js';
import { comparedBy, equatedWith, termsOn } from './links.js';
import { shardsHolding, type Values } from './placement.js';
import { probesPerRow } from './probes.js';
import type { TableRoute } from './routing.js';

type Route = Pick<TableRoute, 'reach' | 'shards_touched' | 'reason'>;

const named = ({ columns }: Source, names: readonly string[]) =>
  names.flatMap((name) => columns.filter((column) => sameName(column.name, name)));

/** The columns of a source that pick a row's shard. None unless it is a table with a known key. */
export const shardKeysOf = (source: Source): SourceColumn[] =>
  named(source, source.table?.shards?.shard_keys ?? []);

const outermost = (text: Text): Text => (text.reader ? outermost(text.reader.text) : text);

/** The shards that the statement reads one stored table on. */
export function routeOf(text: Text, source: Source): Route {
  const evidence = source.table?.shards;
  if (!evidence || evidence.shard_key_source === 'missing')
    return { reach: 'unknown', reason: 'key_missing' };
  const { shard_key_source, distribution_marker, shard_count: count } = evidence;
  const all = (reason: Route['reason']): Route => ({ reach: 'all', shards_touched: count, reason });
  const upTo = (touched: number, reason: Route['reason']): Route =>
    touched >= (count ?? Infinity) && touched > 1
      ? all(reason)
      : { reach: touched > 1 ? 'some' : 'one', shards_touched: touched, reason };

  const { context, statement } = outermost(text).facts;
  const told = context.target.engine.sharding?.shardsNamedBy?.(statement.text);
  if (told) return upTo(told, 'routing_comment');
  if (shard_key_source === 'broadcast')
    return isWritten(text.facts, source) ? all('broadcast_table') : upTo(1, 'broadcast_table');
  if (shard_key_source === 'no_shard_key')
    return isSingle(distribution_marker)
      ? upTo(1, 'single_table')
      : { reach: 'unknown', reason: 'no_shard_key' };

  const keys = shardKeysOf(source);
  const values = keys.map((key) => valuesOf(text, key, probesPerRow(text.facts)));
  const [first] = values;
  if (values.every((each) => each?.kind === 'list')) {
    const touched = values.reduce(
      (product, each) => product * shardsHolding(placementFor(evidence, keys, each), each),
      1,
    );
    return upTo(touched, values.every((each) => each.values.length === 1) ? 'key_equality' : 'key_list');
  }

  const looked = lookedUp(text, source);
  if (looked)
    return looked.unique ? upTo(looked.count, 'global_index') : { reach: 'some', reason: 'global_index' };
  if (first && keys.length === 1) {
    const placed = placementFor(evidence, keys, first);
    if (placed.placement?.kind === 'ordered') return { reach: 'some', reason: 'key_range' };
    const route = upTo(shardsHolding(placed, first), 'key_range');
    if (route.reach !== 'all' || !isJoined(text.facts, keys[0]!)) return route;
  }
  const joined = keys.every((key) => isJoined(text.facts, key));
  if (joined && hasOneKey(text.facts, source, keys)) return upTo(1, 'key_from_join');
  if (keys.some((key) => isHidden(text.facts, key))) return all('key_hidden');
  return all(joined ? 'key_from_join' : 'no_key_filter');
}

export const isSingle = (marker: string | undefined): boolean =>
  marker === 'single' || marker === 'coordinator';

/** Text sorts by its collation, which only the server knows: '10' may come before '9'. */
function placementFor(
  evidence: ShardEvidence,
  keys: readonly SourceColumn[],
  allowed: Values,
): ShardEvidence {
  if (keys.length > 1) return { ...evidence, placement: undefined };
  if (columnType(keys[0]!).family !== 'text') return evidence;
  const { kind } = evidence.placement ?? {};
  if (kind === 'range') return { ...evidence, placement: { kind: 'ordered' } };
  return kind === 'list' && allowed.kind === 'range' ? { ...evidence, placement: undefined } : evidence;
}

/** How many values a global index or a lookup table is asked for, when one serves the statement. */
function lookedUp(text: Text, source: Source): { count: number; unique: boolean } | undefined {
  const { shards, indexes } = source.table!;
  const global = indexes
    .filter(({ name }) => shards!.indexes.some((each) => each.name === name && each.index_scope === 'global'))
    .map(({ kind, parts }) => ({
      column: parts[0]?.column ?? '',
      unique: kind !== 'plain' && parts.length === 1,
    }));
  const served = [...global, ...(shards!.lookup_columns ?? [])].flatMap(({ column, unique }) =>
    named(source, [column]).flatMap((each) => {
      const values = valuesOf(text, each, false);
      return values?.kind === 'list' ? { count: values.values.length, unique } : [];
    }),
  );
  return served.find(({ unique }) => unique) ?? served[0];
}

const isJoined = (facts: Facts, key: SourceColumn) =>
  equatedWith(facts, key).some(({ source }) => source !== key.source) ||
  facts.all('inQuery').some((node) => comparedBy(facts, node).some((pair) => pair.includes(key)));

/** Whether the key comes from at most one row of the tables that are read before. */
function hasOneKey(facts: Facts, source: Source, keys: readonly SourceColumn[]): boolean {
  const { block } = source;
  if (!probesPerRow(facts) || !isBlock(block) || facts.sourcesUsedBy(block).length > 0) return false;
  const fixed = fixedBy(facts, block, []);
  return keys.every((key) =>
    equatedWith(facts, key).some((other) => other.source !== source && fixed.sources.has(other.source)),
  );
}

const isHidden = (facts: Facts, key: SourceColumn) =>
  termsOn(facts, key.source).some((term) => {
    const columns = facts.columnsIn(term);
    const picks =
      term.kind === 'comparison' ? term.operator === '=' : term.kind === 'inList' && !term.negated;
    return (
      picks &&
      !hasSubquery(term) &&
      columns.includes(key) &&
      columns.every(({ source }) => source === key.source)
    );
  });
