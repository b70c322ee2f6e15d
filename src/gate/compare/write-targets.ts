import { nameOf, sameTable, storedTableRefs } from '../../database/table-names.js';
import type { TableShape } from '../../database/table-shapes.js';
import { isTrivia, tokenize } from '../../sql/lexer.js';
import type { Assignment, Root, Statement, TableRef } from '../../sql/tree.js';
import { factorsOf, isQuery } from '../../sql/walk.js';

/** A table that a statement writes to. */
export interface WriteTarget {
  readonly ref: TableRef;
  readonly table: TableShape;
  /** Those of an UPDATE that set its columns, in order. */
  readonly assignments: readonly Assignment[];
}

export const aliasOf = (ref: TableRef) => ref.alias ?? ref.name;

export function shapeOf(ref: TableRef, tables: readonly TableShape[]): TableShape | undefined {
  const found = tables.filter((table) => sameTable(table, nameOf(ref)));
  return found.length > 1
    ? found.find(({ name, schema }) => name === ref.name.text && schema === ref.schema?.text)
    : found[0];
}

export const hasColumn = (table: TableShape | undefined, key: string) =>
  table?.columns.some(({ name }) => name.toLowerCase() === key) ?? false;

/** In the order of their names. Undefined when one is not among `tables`, as a view is not, or is written under two aliases. */
export function writeTargetsOf(root: Root, tables: readonly TableShape[]): WriteTarget[] | undefined {
  if (isQuery(root)) return [];
  const stored = new Set(storedTableRefs(root));
  const refs =
    root.kind === 'insert' ? [root.table] : factorsOf(root.from).filter((factor) => factor.kind === 'table');
  const named = (key: string) => refs.find((ref) => aliasOf(ref).key === key);
  const ownerOf = ({ column }: Assignment) =>
    column.table
      ? named(column.table.key)
      : refs.find((ref) => hasColumn(shapeOf(ref, tables), column.name.key));

  const assignments = root.kind === 'update' ? root.assignments : [];
  let written: (TableRef | undefined)[] = refs;
  if (root.kind === 'update') written = assignments.map(ownerOf);
  if (root.kind === 'delete' && root.targets.length > 0) written = root.targets.map(({ key }) => named(key));

  const targets: WriteTarget[] = [];
  for (const ref of new Set(written)) {
    const table = ref && stored.has(ref) ? shapeOf(ref, tables) : undefined;
    if (!ref || !table || targets.some((target) => target.table === table)) return undefined;
    targets.push({ ref, table, assignments: assignments.filter((each) => ownerOf(each) === ref) });
  }
  return targets.sort((a, b) => a.table.name.localeCompare(b.table.name));
}

export function assignedColumns({ assignments }: WriteTarget): string[] {
  return [...new Set(assignments.map(({ column }) => column.name.key))].sort();
}

/** All about a write that its stand-ins do not show. Two writes can be compared only when this is equal. */
export function writeShapeOf({ root, text }: Statement, tables: readonly TableShape[]): string {
  if (isQuery(root)) return 'select';
  const targets = writeTargetsOf(root, tables)?.map((target) => [
    target.table.schema,
    target.table.name,
    assignedColumns(target),
  ]);
  const ignores = root.modifiers.some(({ key }) => key === 'ignore');
  if (root.kind !== 'insert') return JSON.stringify([root.kind, ignores, targets]);
  const onDuplicate = root.onDuplicate.flatMap(({ start, end }) =>
    tokenize(text.slice(start, end)).flatMap((token) => (isTrivia(token) ? [] : token.key || token.text)),
  );
  return JSON.stringify([
    root.kind,
    ignores,
    targets,
    root.replace,
    root.columns?.map(({ key }) => key),
    onDuplicate,
  ]);
}
