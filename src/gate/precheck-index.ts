import { columnNamed, type Table } from '../catalog/catalog.js';
import type { IndexDefinition } from '../engines/engine.js';
import { computedKey } from '../facts/computed/key.js';
import type { Facts } from '../facts/facts.js';
import { Cursor } from '../sql/parser/cursor.js';
import { expression } from '../sql/parser/expression.js';
import { SqlError } from '../sql/sql-error.js';
import type { Localized } from '../support/language.js';

type IndexReading =
  { readonly index: IndexDefinition; readonly table: Table } | { readonly refusal: Localized };

/**
 * Reads a model's DDL, which must be one plain CREATE INDEX on known columns of a table that the statement uses.
 * The text itself is never run: the engine prints the definition anew.
 */
export function precheckIndex(facts: Facts, ddl: string): IndexReading {
  try {
    return readIndex(facts, new Cursor(ddl, facts.mode));
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    return { refusal: { en: `The index was refused. ${error.message}`, zh: `索引被拒绝：${error.message}` } };
  }
}

function readIndex(facts: Facts, cursor: Cursor): IndexReading {
  const scopeWord = () => (['global', 'local'] as const).find((word) => cursor.accept(word.toUpperCase()));
  cursor.expect('CREATE');
  let scope = scopeWord();
  cursor.expect('INDEX');
  const name = cursor.name().text;
  if (!/^llm_idx_(?!trial_)[\p{L}\p{N}_]{1,56}$/u.test(name))
    throw new SqlError('Its name must be llm_idx_ and up to 56 letters, digits and underscores.');

  cursor.expect('ON');
  const first = cursor.name().text;
  const named = cursor.accept('.') ? { schema: first, name: cursor.name().text } : { name: first };
  const table = facts.tables.find((each) => each === facts.context.catalog.find(named));
  if (!table) throw new SqlError(`The statement uses no table ${named.name} whose definition is known.`);

  cursor.expect('(');
  const columns = cursor.list(() =>
    cursor.at('(') ? readExpression(facts, cursor, table) : readPart(cursor, table),
  );
  cursor.expect(')');
  cursor.accept('USING', 'BTREE');
  scope ??= scopeWord();
  cursor.accept(';');
  if (!cursor.atEnd) cursor.fail('the end of the statement');

  const { engine } = facts.context.target;
  const hasShardClause = table.shards?.shard_key_source === 'ddl_explicit';
  const index = { name, schema: named.schema, table: table.name, columns, scope, hasShardClause };
  if (!engine.createIndex(index)) throw new SqlError(`${engine.title} has no ${scope} index.`);
  return { index, table };
}

function readPart(cursor: Cursor, table: Table): IndexDefinition['columns'][number] {
  const { text } = cursor.name();
  const column = columnNamed(table, text);
  if (!column) throw new SqlError(`${table.name} has no column ${text}.`);
  let length: number | undefined;
  if (cursor.accept('(')) {
    if (!/^[1-9]\d{0,3}$/.test(cursor.token.text)) cursor.fail('a prefix length');
    length = Number(cursor.next().text);
    cursor.expect(')');
  }
  const descending = !cursor.accept('ASC') && Boolean(cursor.accept('DESC'));
  return { name: column.name, length, descending };
}

function readExpression(facts: Facts, cursor: Cursor, table: Table): IndexDefinition['columns'][number] {
  const key = computedKey(table, expression(cursor), facts.mode);
  if (!key || !facts.context.target.features.functionalIndexes)
    throw new SqlError('The server cannot index this expression, or an index on it could make a write fail.');
  return { name: key.sql, computed: true };
}
