import { columnNamed, sameName, type Column, type Index, type Table } from '../catalog/catalog.js';
import { unlessRefused } from '../database/failures.js';
import type { Session } from '../database/session.js';
import type { Context, Facts } from '../facts/facts.js';
import { serves } from '../indexes/definition.js';
import { tokenize, valueOf } from '../sql/lexer.js';
import type { Node } from '../sql/tree.js';
import type { NeedlessIndex, WorkloadReport } from './report.js';

/** The duplicate and the unused indexes that can all be dropped together. Only a server knows which are unused. */
export async function needlessIndexes(
  context: Context,
  workload: readonly Facts[],
  session?: Session,
): Promise<Pick<WorkloadReport, 'duplicate_indexes' | 'unused_indexes' | 'uptime_seconds'>> {
  // A statement fails once an index that its hint names is gone.
  const hinted = new Set(workload.flatMap(hintedNames));
  const isFree = ({ index }: NeedlessIndex) => !hinted.has(index.toLowerCase());
  const duplicates = duplicateIndexes(context).filter(isFree);
  const { indexes: unread, uptimeSeconds } =
    (session && (await unreadIndexes(session, context, workload))) ?? {};
  const isIn = (list: readonly NeedlessIndex[], { drop_ddl }: NeedlessIndex) =>
    list.some((each) => each.drop_ddl === drop_ddl);
  const takesOverReads = ({ table, index }: NeedlessIndex) =>
    duplicates.some((each) => each.table === table && each.covered_by === index && !isIn(unread ?? [], each));
  return {
    duplicate_indexes: duplicates,
    unused_indexes:
      unread?.filter((each) => isFree(each) && !isIn(duplicates, each) && !takesOverReads(each)) ?? null,
    uptime_seconds: uptimeSeconds,
  };
}

function hintedNames(facts: Facts): string[] {
  const hints = facts.all('table').flatMap(({ indexHints }) => indexHints);
  return hints.flatMap(({ start, end }) =>
    tokenize(facts.statement.text.slice(start, end), facts.mode).map((token) => valueOf(token).toLowerCase()),
  );
}

/** Indexes whose every lookup another index of the table does as well. Of two that are the same, the later. */
export function duplicateIndexes({ catalog, target }: Context): NeedlessIndex[] {
  return catalog.tables.flatMap((table) => {
    const kept = new Set(table.indexes);
    return (
      table.indexes
        .toReversed()
        .filter((index) => {
          const isCovered = [...kept].some((each) => each !== index && standsIn(table, each, index));
          return isCovered && kept.delete(index);
        })
        .reverse()
        // What covered an index may have gone since, in favour of a wider one.
        .map((index) => ({
          ...described(table, index, { catalog, target }),
          covered_by: [...kept].find((each) => standsIn(table, each, index))?.name,
        }))
    );
  });
}

function standsIn(table: Table, other: Index, index: Index): boolean {
  const scopeOf = ({ name }: Index) => table.shards?.indexes.find((each) => each.name === name)?.index_scope;
  if (index.kind === 'primary' || other.invisible || scopeOf(index) !== scopeOf(other)) return false;
  if (index.kind === 'plain') return serves(table, other, index);
  const same = JSON.stringify(index.parts) === JSON.stringify(other.parts);
  return same && (other.kind === index.kind || (index.kind === 'unique' && other.kind === 'primary'));
}

function described(table: Table, { name, parts }: Index, { catalog, target }: Context): NeedlessIndex {
  const columns = parts.map(({ column, expression }) => column ?? expression ?? '');
  const schema = table.schema === catalog.database ? undefined : table.schema;
  const drop_ddl = target.engine.dropIndex({ schema, table: table.name, name });
  return { table: table.name, index: name, columns, drop_ddl };
}

/**
 * The plain indexes that the server has not read since it started and that the workload has no use for, or undefined
 * when the server does not count. A slow log alone cannot tell: it lacks the statements that an index serves.
 */
async function unreadIndexes(session: Session, context: Context, workload: readonly Facts[]) {
  const { tables } = context.catalog;
  const searched = new Set(workload.flatMap(searchedColumns));
  // A coordinator's counters say nothing of its shards.
  if (session.engine.sharded) return undefined;
  const counted = await unlessRefused(
    session.query(
      `SELECT OBJECT_NAME AS name, INDEX_NAME AS key_name, COUNT_STAR AS uses
       FROM performance_schema.table_io_waits_summary_by_index_usage WHERE OBJECT_SCHEMA = DATABASE()`,
    ),
  );
  if (!counted?.some(({ uses }) => Number(uses) > 0)) return undefined;
  const [uptime] = (await unlessRefused(session.query("SHOW GLOBAL STATUS LIKE 'Uptime'"))) ?? [];
  const own = tables.filter(({ schema }) => schema === undefined || schema === session.environment.database);
  const indexes = own.flatMap((table) => {
    const rows = counted.filter(({ name }) => name === table.name);
    // A table that nothing has touched says nothing about its indexes.
    if (!rows.some(({ uses }) => Number(uses) > 0)) return [];
    const unread = ({ name }: Index) =>
      rows.some(({ key_name, uses }) => key_name === name && Number(uses) === 0);
    const wanted = ({ parts: [first] }: Index) =>
      !first?.column || searched.has(columnNamed(table, first.column));
    return table.indexes
      .filter((index) => !wanted(index))
      .filter((index) => index.kind === 'plain' && unread(index) && !isRequired(table, index, tables))
      .map((index) => described(table, index, context));
  });
  return { indexes, uptimeSeconds: uptime && Number(uptime.Value) };
}

/** The stored columns that a statement does more with than return. */
function searchedColumns(facts: Facts): (Column | undefined)[] {
  return facts.sources.flatMap((source) => {
    // What a derived table or a view returns may be searched from outside it.
    const isReturned = (node: Node) =>
      source.block === facts.statement.root &&
      (node.kind === 'star' || facts.parentOf(node)?.kind === 'selectItem');
    const behind = source.view ? (source.body?.facts.tables.flatMap(({ columns }) => columns) ?? []) : [];
    return [
      ...behind,
      ...facts.usesOf(source).flatMap(({ node, column }) => (isReturned(node) ? [] : [column.stored])),
    ];
  });
}

/** A foreign key, on either side, and AUTO_INCREMENT need an index that no counter sees them use. */
function isRequired(table: Table, { parts }: Index, tables: readonly Table[]): boolean {
  const referenced = tables
    .flatMap(({ foreignKeys }) => foreignKeys)
    .filter(({ parent }) => sameName(parent.name, table.name));
  return [
    ...table.foreignKeys.map(({ columns }) => columns),
    ...referenced.map(({ parentColumns }) => parentColumns),
    ...table.columns.filter(({ autoIncrement }) => autoIncrement).map(({ name }) => [name]),
  ].some((columns) => columns.every((column, at) => sameName(column, parts[at]?.column ?? '')));
}
