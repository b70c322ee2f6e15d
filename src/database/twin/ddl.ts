import type { Column, Index, Table, View } from '../../catalog/catalog.js';
import { printDefinitions } from '../../catalog/print-table.js';
import { tokenize } from '../../sql/lexer.js';
import { backquote, qualified } from '../../sql/quote.js';
import type { Link } from './links.js';
import type { Usage } from './usage.js';

interface DdlOptions {
  readonly usage: Usage;
  readonly foreignKeys: readonly Link[];
  /** The local server's. Another is left to its default. */
  readonly collations: ReadonlySet<string>;
  /** Leaves out what a server of another make may refuse: all but columns and plain keys. */
  readonly bare: boolean;
}

const names = (columns: readonly string[]) => `(${columns.map(backquote).join(', ')})`;

/**
 * A table's DDL, written from the catalog. The user's own text lacks later ALTERs, and may hold shard clauses,
 * a DATA DIRECTORY, or an engine such as Spider or FEDERATED that would send the twin's rows to a real server.
 */
export function createTable(table: Table, options: DdlOptions): string {
  const { usage, foreignKeys, bare } = options;
  const isPlain = ({ kind, parts }: Index) => kind !== 'spatial' && parts.every(({ column }) => column);
  const lines = [
    ...printDefinitions({
      ...table,
      columns: table.columns.map((column) => adapted(column, options)),
      indexes: table.indexes.filter(
        (index) => (!index.invisible || index.kind === 'unique') && (!bare || isPlain(index)),
      ),
      checks: bare ? [] : table.checks,
    }),
    ...(bare ? [] : foreignKeys).flatMap(({ key, parent }) =>
      key
        ? `FOREIGN KEY ${names(key.columns)} REFERENCES ${qualified(usage.placeOf(parent))} ${names(key.parentColumns)}` +
          `${key.onDelete ? ` ON DELETE ${key.onDelete}` : ''}${key.onUpdate ? ` ON UPDATE ${key.onUpdate}` : ''}`
        : [],
    ),
  ];
  const engine = table.engine === 'myisam' ? 'MyISAM' : 'InnoDB';
  return `CREATE TABLE ${qualified(usage.placeOf(table))} (\n  ${lines.join(',\n  ')}\n) ENGINE = ${engine} ${bare ? '' : partitioning(table)}`;
}

export function createView(view: View, usage: Usage): string {
  return `CREATE VIEW ${qualified(usage.placeOf(view))} ${view.columnNames ? names(view.columnNames) : ''} AS ${view.query}`;
}

function adapted(column: Column, { collations, bare }: DdlOptions): Column {
  const known = collations.has(column.type.collation ?? '');
  const type = known ? column.type : { ...column.type, collation: undefined };
  if (!bare) return { ...column, type };
  const nullable = column.nullable || column.generated !== undefined;
  return { ...column, type, nullable, default: undefined, onUpdate: undefined };
}

/** The PARTITION BY clause of a table on one server, unless it places a partition anywhere but in InnoDB. */
function partitioning({ ddl, partitioned, shards, engine = 'innodb' }: Table): string {
  if (!partitioned || shards || engine !== 'innodb') return '';
  const tokens = tokenize(ddl).filter(
    ({ kind }) => !['comment', 'executable', 'space', 'end'].includes(kind),
  );
  const start = tokens.findIndex(({ key }, at) => key === 'PARTITION' && tokens[at + 1]?.key === 'BY');
  const clause = tokens.slice(start).filter(({ key }) => key !== ';');
  const words = clause.map(({ key }) => key).join(' ');
  const placed = /\b(DIRECTORY|CONNECTION|TABLESPACE|SELECT)\b|\bENGINE (?!(= )?INNODB\b)/.test(words);
  return start < 0 || placed ? '' : ddl.slice(clause[0]!.start, clause.at(-1)!.end);
}
