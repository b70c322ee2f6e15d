import { sameName } from '../catalog/catalog.js';
import type { Column, CommonTable, Name, Query } from '../sql/tree.js';
import type { Binding, Output, Source, SourceColumn } from './sources.js';
import type { Visible } from './visible.js';

/** Where a name is looked for. */
export interface Scope {
  readonly visible: Visible;
  readonly outer?: Scope;
  readonly commons: readonly CommonTable[];
  /** The select list, where its names may be used. They come after the tables' columns unless `first`. */
  readonly outputs?: { readonly query: Query; readonly list: readonly Output[]; readonly first?: boolean };
  /** In HAVING: grouping columns, which win over the select list. */
  readonly grouped?: readonly SourceColumn[];
}

/** `opaque` when the name may belong to a table whose columns are unknown. */
type Found = Binding | 'ambiguous' | 'opaque' | undefined;

/** With `exact`, a qualifier must be spelled as its table is. */
export function lookUp(node: Column, scope: Scope | undefined, exact = false): Found {
  if (!scope) return undefined;
  const found = scope.outputs?.first
    ? (amongGrouped(node, scope) ?? amongOutputs(node, scope) ?? amongTables(node, scope, exact))
    : (amongTables(node, scope, exact) ?? amongOutputs(node, scope));
  return found ?? lookUp(node, scope.outer, exact);
}

/** The sources that a qualifier names. The exact spelling wins. */
export function sourcesCalled(sources: readonly Source[], table: Name, exact = false): Source[] {
  const named = sources.filter(({ name }) => name.key === table.key);
  const spelled = named.filter(({ name }) => name.text === table.text);
  return exact || spelled.length > 0 ? spelled : named;
}

function amongTables({ table, schema, name }: Column, { visible }: Scope, exact: boolean): Found {
  let { sources, columns } = visible;
  if (table) {
    const inSchema = ({ node }: Source) =>
      node.kind !== 'table' || !node.schema || node.schema.key === schema?.key;
    sources = sourcesCalled(schema ? sources.filter(inSchema) : sources, table, exact);
    columns = sources.flatMap((source) => source.columns);
  }
  const [column, other] = columns.filter((each) => sameName(each.name, name.text));
  if (other) return 'ambiguous';
  if (column) return { column };
  return sources.some(({ unknown }) => unknown) ? 'opaque' : undefined;
}

function amongGrouped({ table, name }: Column, { grouped }: Scope): Found {
  const column = table ? undefined : grouped?.find((each) => sameName(each.name, name.text));
  return column && { column };
}

function amongOutputs({ table, name }: Column, { outputs }: Scope): Found {
  if (table || !outputs) return undefined;
  const named = outputs.list.filter((each) => sameName(each.name, name.text));
  // The server takes the first computed item of that name at once, and compares only plain columns.
  const output = named.find(({ column }) => !column) ?? named[0];
  if (output?.column && named.some(({ column }) => column !== output.column)) return 'ambiguous';
  return output && { output, column: output.column, query: outputs.query };
}
