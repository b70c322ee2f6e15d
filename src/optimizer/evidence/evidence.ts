import { sameName, type Catalog, type Relation } from '../../catalog/catalog.js';
import { shardEvidenceOf, type ShardSources } from '../../catalog/shard-evidence-of.js';
import { withoutPasswords } from '../../database/passwords.js';
import type { Session } from '../../database/session.js';
import { sameTable } from '../../database/table-names.js';
import type { Engine } from '../../engines/engine.js';
import type { Context, Facts } from '../../facts/facts.js';
import { backquote } from '../../sql/quote.js';
import type { TableContext } from '../table-context.js';

/** What is known about one statement's tables, and the server that told it. */
export interface Evidence {
  readonly context: Context;
  /** What the server or a `table_ctx.json` gave. Empty for plain DDL. */
  readonly tables: TableContext['tables'];
  readonly warnings: readonly string[];
  readonly session?: Session;
}

/** The tables' DDL as one script. */
export function scriptOf({ tables }: Pick<TableContext, 'tables'>): string {
  const use = (schema?: string) => (schema ? `USE ${backquote(schema)};\n` : '');
  return tables.map(({ schema, ddl }) => `${use(schema)}${ddl}\n;`).join('\n');
}

/** Adds statistics and shard evidence to the tables. A confirmed key overrules what a snapshot says. */
export function enrich(
  catalog: Catalog,
  engine: Engine,
  snapshot: Pick<TableContext, 'tables' | 'distributed_context'>,
  sources: ShardSources,
): Catalog {
  return catalog.mapTables((table) => {
    const { rows, column_selectivity: columns = {} } =
      snapshot.tables.find((each) => sameTable(each, table)) ?? {};
    const isConfirmed = Object.keys(sources.confirmed ?? {}).some((name) => sameName(name, table.name));
    const recorded = snapshot.distributed_context?.tables.find((each) => sameName(each.table, table.name));
    return {
      ...table,
      ddl: withoutPasswords(table.ddl),
      statistics: rows === undefined ? undefined : { rows, columns },
      shards: recorded && !isConfirmed ? recorded : shardEvidenceOf(engine, table, sources),
    };
  });
}

/** The tables and views that a statement uses, each view after what it reads. */
export function relationsOf(facts: Facts): Relation[] {
  const behind = facts.sources.flatMap(({ table, view, body }) =>
    view ? [...(body ? relationsOf(body.facts) : []), view] : (table ?? []),
  );
  return [...new Set(behind)];
}

/** The columns of a table or view that a statement reads, through views too. */
export function usedColumns(facts: Facts, relation: Relation): string[] {
  const names = facts.sources.flatMap((source) => [
    ...((source.table ?? source.view) === relation
      ? facts.usesOf(source).map(({ column }) => column.name)
      : []),
    ...(source.view && source.body ? usedColumns(source.body.facts, relation) : []),
  ]);
  return [...new Set(names)];
}

/** The part of the evidence that concerns one statement, as `table_ctx.json` holds it. */
export function tablesOf(facts: Facts, evidence: Evidence): TableContext['tables'] {
  return relationsOf(facts).map((relation) => ({
    column_selectivity: {},
    ...evidence.tables.find((each) => sameTable(each, relation)),
    schema: relation.schema,
    name: relation.name,
    kind: relation.kind,
    ddl: relation.ddl,
    indexes: (relation.kind === 'table' ? relation.indexes : []).map(({ name, parts }) => ({
      name,
      columns: parts.map(({ column, expression }) => column ?? expression ?? ''),
    })),
  }));
}
