import { columnNamed, type Catalog, type Column, type Relation, type Table } from '../../catalog/catalog.js';
import type { SqlMode } from '../../sql/mode.js';
import { parseStatement } from '../../sql/parse.js';
import type { Column as ColumnNode, Statement } from '../../sql/tree.js';
import { contains, descendants, factorsOf, findAll, isBlock } from '../../sql/walk.js';
import { nameOf, storedTableRefs, type TableName } from '../table-names.js';

export interface Field {
  readonly table: Table;
  readonly column: Column;
}

/** The part of a catalog that some statements need. */
export interface Usage {
  /** The statements, and the queries of the views that they read. */
  readonly statements: readonly Statement[];
  /** What they read, and the parents of its foreign keys. A view comes after what it reads. */
  readonly relations: readonly Relation[];
  readonly database: string;
  /** A statement spells a table's name in another case than its DDL does. */
  readonly foldsCase: boolean;
  placeOf(relation: Relation): Required<TableName>;
}

export function usageOf(catalog: Catalog, given: readonly Statement[], mode?: SqlMode): Usage {
  const statements: Statement[] = [];
  const named = new Map<Relation, TableName>();
  const relations: Relation[] = [];
  let foldsCase = false;

  function read(statement: Statement): void {
    statements.push(statement);
    for (const ref of storedTableRefs(statement.root)) add(nameOf(ref));
  }
  function add(name: TableName): void {
    const relation = catalog.find(name);
    foldsCase ||= relation !== undefined && relation.name !== name.name;
    if (!relation || named.has(relation)) return;
    named.set(relation, name);
    if (relation.kind === 'view') read(parseStatement(relation.query, mode));
    else
      for (const { parent } of relation.foreignKeys)
        add({ ...parent, schema: parent.schema ?? relation.schema });
    relations.push(relation);
  }
  given.forEach(read);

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

/**
 * The stored column that a name most likely means: in the nearest block that has one, else, as for a name that
 * comes through a derived table or a view, in any table. A miss only makes the rows less like the real ones.
 */
export function fieldFinder(catalog: Catalog, statements: readonly Statement[], tables: readonly Table[]) {
  const blocks = new Map(statements.map((each) => [each, descendants(each.root).filter(isBlock).reverse()]));
  const renamed = statements.flatMap((statement) =>
    findAll(statement.root, 'selectItem').flatMap(({ alias, expression }) =>
      alias ? { statement, alias, expression } : [],
    ),
  );
  const nearest = (statement: Statement, node: ColumnNode) =>
    blocks
      .get(statement)!
      .filter((block) => contains(block, node))
      .flatMap((block) => factorsOf(block.from))
      .filter((factor) => factor.kind === 'table')
      .filter((ref) => !node.table || (ref.alias ?? ref.name).key === node.table.key)
      .flatMap((ref) => fieldOf(catalog.find(nameOf(ref)), node.name.text) ?? [])[0];
  const anywhere = (node: ColumnNode) => tables.flatMap((table) => fieldOf(table, node.name.text) ?? [])[0];
  return (statement: Statement, node: ColumnNode): Field | undefined => {
    const near = nearest(statement, node);
    const item = renamed.find(({ alias }) => alias.key === node.name.key);
    if (near || !item) return near ?? anywhere(node);
    const source = item.expression;
    return source.kind === 'column' ? (nearest(item.statement, source) ?? anywhere(source)) : undefined;
  };
}

export function fieldOf(table: Relation | undefined, name: string): Field | undefined {
  if (table?.kind !== 'table') return undefined;
  const column = columnNamed(table, name);
  return column && { table, column };
}
