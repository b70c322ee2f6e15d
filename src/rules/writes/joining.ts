import { sameName } from '../../catalog/catalog.js';
import type { Facts } from '../../facts/facts.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Block, Delete, Node, Update } from '../../sql/tree.js';
import { contains, findAll } from '../../sql/walk.js';
import { addJoin, insertAt, setClause } from '../edit.js';
import { maySeeItsOwnWrites } from '../sources/inner.js';
import { sourceSql } from '../text.js';

/** Whether a write has the same effect whatever order its rows and its assignments are taken in. */
export function isOrderFree(facts: Facts, write: Update | Delete): boolean {
  const sources = facts.sourcesOf(write.from);
  if (
    write.modifiers.some(({ key }) => key === 'ignore') ||
    sources.some(({ view, table }) => view ?? table?.hasTriggers)
  )
    return false;
  const refersToItself = sources.some(({ table }) =>
    table?.foreignKeys.some(({ parent }) => sameName(parent.name, table.name)),
  );
  if (write.kind === 'delete') return !refersToItself;
  const assigned = write.assignments.map(({ column }) => facts.columnOf(column));
  const isUnique = assigned.some((column) =>
    column?.source.table?.indexes.some(
      ({ kind, parts }) =>
        (kind === 'primary' || kind === 'unique') &&
        parts.some((part) => sameName(part.column ?? column.name, column.name)),
    ),
  );
  // One table's assignments see those before them. With a join they may or may not.
  const readsAnother = write.assignments.some(({ value }, position) =>
    facts
      .columnsIn(value)
      .some((read) =>
        assigned.some((column, at) => at !== position && (column === read || read.stored?.generated)),
      ),
  );
  return !isUnique && !readsAnother && new Set(assigned).size === assigned.length;
}

/** Whether a block can take one more table. `moved` are the parts of it that go into that table. */
export function takesJoin(facts: Facts, block: Block, moved: readonly Node[] = []): boolean {
  const queries = moved.flatMap((node) => findAll(node, 'select'));
  if (queries.some((query) => maySeeItsOwnWrites(facts, query))) return false;
  if (block.kind === 'select') return !block.rollup;
  const written = facts.sourcesOf(block.from).map(({ table }) => table);
  // MariaDB lets a subquery read the written table only while the write has no join.
  const readsItself = facts.sources.some(
    ({ table, node, block: reader }) =>
      table &&
      reader !== block &&
      written.includes(table) &&
      !moved.some((each) => contains(each, node)) &&
      !facts.ancestorsOf(node).some(({ kind }) => kind === 'derived' || kind === 'commonTable'),
  );
  return !block.limit && block.orderBy.length === 0 && !readsItself && isOrderFree(facts, block);
}

/** A DELETE with a join must name the table that it deletes from. */
function namingTarget(facts: Facts, block: Block): TextEdit[] {
  if (block.kind !== 'delete' || block.targets.length > 0) return [];
  const { end } = block.modifiers.at(-1) ?? block.hint ?? block.keyword;
  const target = facts.sourcesOf(block.from)[0]!;
  // A bare name would be looked for in the session's database.
  const schema = target.node.kind === 'table' && !target.node.alias && target.node.schema;
  return [insertAt(end, ` ${schema ? `${facts.text(schema)}.` : ''}${sourceSql(facts, target)}`)];
}

/** Adds `kind table ON on` to a SELECT, UPDATE or DELETE. List it before the edits of WHERE. */
export function joining(
  facts: Facts,
  block: Block,
  kind: 'JOIN' | 'LEFT JOIN',
  table: string,
  on: readonly string[],
): TextEdit[] {
  if (!block.from) return setClause(facts, block, 'from', table);
  const join = on.length > 0 ? `${kind} ${table} ON ${on.join(' AND ')}` : `CROSS JOIN ${table}`;
  return [...namingTarget(facts, block), ...addJoin(facts, block, join)];
}
