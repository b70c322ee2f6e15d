import type { Facts } from '../facts.js';
import type { Source } from '../sources.js';
import { linksOf, movementOf } from './join-route.js';
import type { Text } from './key-values.js';
import type { ShardRouting } from './routing.js';
import { routeOf } from './table-route.js';

/** The statement and each view under it. */
function textsOf(text: Text): Text[] {
  const views = text.facts.sources.flatMap(({ view, body, columns }) =>
    view && body ? textsOf({ facts: body.facts, reader: { text, columns } }) : [],
  );
  return [text, ...views];
}

/** Which shards each table is read on, and where the rows of each join meet. Undefined on an engine with no shards. */
export function shardRoutingOf(facts: Facts): ShardRouting | undefined {
  if (!facts.context.target.engine.sharded) return undefined;
  const texts = textsOf({ facts });
  const uses = texts.flatMap((text) =>
    text.facts.sources
      .filter(({ table }) => table)
      .sort((one, other) => one.node.start - other.node.start)
      .map((source) => ({ text, source })),
  );
  const aliases = new Map<Source, string>();
  const counts = new Map<string, number>();
  for (const { source } of uses) {
    const count = (counts.get(source.name.key) ?? 0) + 1;
    counts.set(source.name.key, count);
    aliases.set(source, count > 1 ? `${source.name.text}#${count}` : source.name.text);
  }
  return {
    tables: uses.map(({ text, source }) => ({
      table: source.table!.name,
      alias: aliases.get(source)!,
      shard_keys: source.table!.shards?.shard_keys ?? [],
      shard_count: source.table!.shards?.shard_count,
      ...routeOf(text, source),
    })),
    joins: texts.flatMap((text) =>
      linksOf(text.facts).map((link) => ({
        left: aliases.get(link.left)!,
        right: aliases.get(link.right)!,
        movement: movementOf(text, link),
        columns: link.columns.map(([left, right]) => ({ left: left.name, right: right.name })),
      })),
    ),
  };
}
