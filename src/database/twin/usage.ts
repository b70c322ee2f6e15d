import type { Column, Relation, RelationName, Table } from '../../catalog/catalog.js';
import { analyse, Facts, type Context } from '../../facts/facts.js';
import type { SourceColumn } from '../../facts/sources.js';
import type { Statement } from '../../sql/tree.js';
import { nameOf, storedTableRefs, type TableName } from '../table-names.js';

export interface Field {
  readonly table: Table;
  readonly column: Column;
}

/** The part of a catalog that some statements need. */
export interface Usage {
  /** The statements, and the queries of the views that they read. */
  readonly statements: readonly Facts[];
  /** What they read, and the parents of its foreign keys. A view comes after what it reads. */
  readonly relations: readonly Relation[];
  readonly database: string;
  /** A statement spells a table's name in another case than its DDL does. */
  readonly foldsCase: boolean;
  placeOf(relation: Relation): Required<RelationName>;
}

export function usageOf(given: readonly Statement[], context: Context): Usage {
  const { catalog } = context;
  const statements: Facts[] = [];
  const named = new Map<Relation, TableName>();
  const relations: Relation[] = [];
  let foldsCase = false;

  function read(facts: Facts): void {
    statements.push(facts);
    for (const ref of storedTableRefs(facts.statement.root)) add(nameOf(ref));
  }
  function add(name: TableName): void {
    const relation = catalog.find(name);
    foldsCase ||= relation !== undefined && relation.name !== name.name;
    if (!relation || named.has(relation)) return;
    named.set(relation, name);
    if (relation.kind === 'view') read(analyse(relation.query, context));
    else
      for (const { parent } of relation.foreignKeys)
        add({ ...parent, schema: parent.schema ?? relation.schema });
    relations.push(relation);
  }
  for (const statement of given) read(new Facts(statement, context));

  const unqualified = [...named].find(([{ schema }, name]) => schema && !name.schema)?.[0];
  const database =
    unqualified?.schema ??
    catalog.database ??
    [...named.values()].find(({ schema }) => schema)?.schema ??
    'twin';
  const placeOf = (relation: Relation) => ({
    schema: relation.schema ?? named.get(relation)?.schema ?? database,
    name: relation.name,
  });
  return { statements, relations, database, foldsCase, placeOf };
}

/** The stored column behind a source's column, through derived tables and views. */
export function fieldBehind(
  column: SourceColumn | undefined,
  seen: readonly SourceColumn[] = [],
): Field | undefined {
  if (!column || seen.includes(column)) return undefined;
  const { table, body } = column.source;
  if (table && column.stored) return { table, column: column.stored };
  return fieldBehind(body?.facts.outputsOf(body.query)[column.position]?.column, [...seen, column]);
}
