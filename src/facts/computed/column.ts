import type { Expression } from '../../sql/tree.js';
import { findAll } from '../../sql/walk.js';
import { cached, type Facts } from '../facts.js';
import type { Source, SourceColumn } from '../sources.js';
import { computedKey, storedKey, type ComputedKey } from './key.js';

/** The hidden column that the server makes for an index on an expression. Its name is the expression's SQL. */
export interface ComputedColumn extends SourceColumn {
  readonly key: ComputedKey;
}

export const isComputed = (column: SourceColumn): column is ComputedColumn => 'key' in column;

const columnsByKey = cached((facts, source: Source) => {
  const generated = source.columns.flatMap((column) => {
    const expression = column.stored?.generated?.expression;
    const key = expression && storedKey(source.table!, expression, facts.mode);
    return key ? [[key.sql, column] as const] : [];
  });
  return new Map<string, SourceColumn>(generated);
});

/** The server reads a generated column in the place of its expression, so such a column comes first. */
function columnFor(facts: Facts, source: Source, key: ComputedKey | undefined): SourceColumn | undefined {
  if (!key || !facts.context.target.features.functionalIndexes) return undefined;
  const known = columnsByKey(facts, source);
  const stored = { name: key.sql, type: key.type, nullable: true };
  const column: ComputedColumn = { source, name: key.sql, position: -1, stored, key };
  return known.get(key.sql) ?? known.set(key.sql, column).get(key.sql);
}

/** What an index would hold in order to serve a test of this expression. */
export const computedColumnOf = cached((facts, node: Expression): SourceColumn | undefined => {
  if (node.kind !== 'call' && node.kind !== 'binary') return undefined;
  const sources = findAll(node, 'column').map((each) =>
    facts.bindingOf(each)?.output ? undefined : facts.columnOf(each)?.source,
  );
  const [source] = sources;
  if (!source?.table || sources.some((each) => each !== source)) return undefined;
  return columnFor(facts, source, computedKey(source.table, node, facts.mode));
});

/** The same for an expression that is given as text, with bare column names. */
export const columnComputedBy = (facts: Facts, source: Source, sql: string): SourceColumn | undefined =>
  columnFor(facts, source, storedKey(source.table!, sql, facts.mode));
