import type { Engine, Query } from './engine.js';
import type { Layouts } from './layout.js';

/** What a server tells about some tables beyond their DDL. */
export async function discoverLayouts(
  { sharding }: Engine,
  query: Query,
  tables: readonly { name: string; ddl: string }[],
): Promise<Layouts> {
  if (!sharding?.discover) return new Map();
  const fromDdl = new Map(
    tables.flatMap(({ name, ddl }) => {
      const layout = sharding.layoutOf(ddl);
      return layout ? [[name.toLowerCase(), layout] as const] : [];
    }),
  );
  const names = tables.map(({ name }) => name);
  return sharding.discover(query, names, fromDdl);
}
