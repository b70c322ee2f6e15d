import type { TableShape } from '../../database/table-shapes.js';
import { applyEdits, type TextEdit } from '../../sql/edits.js';
import { backquote } from '../../sql/quote.js';
import type { Column, Update } from '../../sql/tree.js';
import { contains, factorsOf, findAll, ownNodes } from '../../sql/walk.js';
import { aliasOf, hasColumn, shapeOf, type WriteTarget } from './write-targets.js';

/** A value as a column of this type would store it. Undefined where no cast does the same. */
function asStored(value: string, type: string): string | undefined {
  const [, name = '', size = '', scale = '0'] = /^(\w+)(?:\((\d+)(?:,(\d+))?\))?/.exec(type) ?? [];
  // Storing rounds, and CAST AS SIGNED would cut a string's fraction off.
  if (/^(\w*int|decimal)$/.test(name)) return `CAST(${value} AS DECIMAL(65, ${scale}))`;
  if (/^(datetime|timestamp|time)$/.test(name)) {
    return `CAST(${value} AS ${name === 'time' ? 'TIME' : 'DATETIME'}(${size || 0}))`;
  }
  if (name === 'date') return `CAST(${value} AS DATE)`;
  return /^(varchar|\w*text)$/.test(name) ? `CONCAT(${value})` : undefined;
}

interface UpdateContext {
  readonly text: string;
  readonly update: Update;
  readonly tables: readonly TableShape[];
  readonly targets: readonly WriteTarget[];
  /** MariaDB's SIMULTANEOUS_ASSIGNMENT: every value is read from the old row. */
  readonly simultaneous: boolean;
}

/**
 * What each assigned column becomes, by lower-case name, as an expression over the old row. In a single-table
 * UPDATE an assignment sees those before it. Undefined where that cannot be written out, or where the server
 * leaves it open, as between the assignments of a multi-table UPDATE.
 */
export function newValuesOf(target: WriteTarget, context: UpdateContext): Map<string, string> | undefined {
  const { text, update } = context;
  const alias = aliasOf(target.ref);
  const values = new Map<string, string>();
  const uncast = new Set<string>();
  for (const assignment of target.assignments) {
    const { column, value } = assignment;
    const own = new Set(ownNodes(value));
    const edits: TextEdit[] = [];
    for (const read of findAll(value, 'column')) {
      if (context.simultaneous || !readsChangedValue(read, assignment.start, context)) continue;
      const earlier = values.get(read.name.key);
      if (update.from.kind === 'join' || !own.has(read) || !earlier || uncast.has(read.name.key))
        return undefined;
      edits.push({ start: read.start, end: read.end, text: `(${earlier})` });
    }
    const written =
      value.kind === 'default'
        ? `DEFAULT(${backquote(alias.text)}.${backquote(column.name.text)})`
        : `(${applyEdits(text, edits, value)})`;
    const type = target.table.columns.find(({ name }) => name.toLowerCase() === column.name.key)?.type;
    const stored = asStored(written, type ?? '');
    if (!stored) uncast.add(column.name.key);
    values.set(column.name.key, stored ?? written);
  }
  return values;
}

/** Whether a column may mean one that an assignment before `position` changes, directly or by generating it. */
function readsChangedValue(
  read: Column,
  position: number,
  { update, tables, targets }: UpdateContext,
): boolean {
  const { key } = read.name;
  const answeredInside = findAll(update, 'select').some(
    (select) =>
      contains(select, read) &&
      factorsOf(select.from).some(
        (factor) =>
          factor.kind === 'table' &&
          (read.table ? aliasOf(factor).key === read.table.key : hasColumn(shapeOf(factor, tables), key)),
      ),
  );
  if (answeredInside) return false;
  return targets.some(({ ref, table, assignments }) => {
    if (read.table && read.table.key !== aliasOf(ref).key) return false;
    const earlier = assignments.filter(({ start }) => start < position);
    const generated = table.columns.some((column) => column.generated && column.name.toLowerCase() === key);
    return earlier.some(({ column }) => generated || column.name.key === key);
  });
}
