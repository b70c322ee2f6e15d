import { nameLiteral, quoteString } from '../../sql/quote.js';
import { StatementError } from '../failures.js';
import type { Session } from '../session.js';
import type { TableName } from '../table-names.js';

/** One shard's part of a Spider table. */
export interface Shard {
  /** The name that CREATE SERVER gave it on the head. */
  readonly server: string;
  readonly table: TableName;
}

/**
 * The shards of a table, from the head's own metadata. None for a table that lives on the head. The head is asked
 * to reach them, so Shardwise reads no shard's address or password and opens no connection to one.
 */
export async function shardsOf(session: Session, { schema, name }: TableName): Promise<Shard[]> {
  if (!session.engine.sharding?.indexesEachShard) return [];
  const links = await session.query(
    `SELECT DISTINCT server, tgt_db_name, tgt_table_name, COALESCE(host, port, socket) IS NOT NULL AS addressed
     FROM mysql.spider_tables
     WHERE db_name = ${schema === undefined ? 'DATABASE()' : nameLiteral(schema)}
       AND SUBSTRING_INDEX(table_name, '#', 1) = ${nameLiteral(name)}
     ORDER BY 1, 2, 3`,
  );
  return links.map(({ server, tgt_db_name, tgt_table_name, addressed }) => {
    if (!server || !/^[\w.-]+$/.test(server) || addressed === '1') {
      throw new StatementError(
        `A shard of ${name} is not named by CREATE SERVER, so the head cannot be asked to reach it.`,
        0,
      );
    }
    return { server, table: { schema: tgt_db_name ?? undefined, name: tgt_table_name ?? name } };
  });
}

/** The statement that makes the head run `sql` on a shard, and put any rows in the temporary table `into`. */
export function onShard(session: Session, { server, table }: Shard, sql: string, into = ''): string {
  const limited = `SET STATEMENT lock_wait_timeout = 3 FOR ${sql}`;
  // The database that CREATE SERVER names need not exist.
  const database = /^[^"\\]+$/.test(table.schema ?? '') ? `, database "${table.schema}"` : '';
  const texts = [limited, into, `srv "${server}"${database}`];
  return `SELECT spider_direct_sql(${texts.map((text) => quoteString(text, session.environment.mode)).join(', ')})`;
}

/** The one value that a SELECT gives on each shard, or on the server itself when the table has no shards. */
export async function askWhereStored(
  session: Session,
  table: TableName,
  select: (table: TableName) => string,
) {
  const shards = await shardsOf(session, table);
  if (shards.length === 0) return (await session.rows(select(table))).rows.map(([cell]) => cell?.toString());
  await session.run('CREATE OR REPLACE TEMPORARY TABLE shardwise_answers (answer TEXT) ENGINE = Aria');
  for (const shard of shards)
    await session.run(onShard(session, shard, select(shard.table), 'shardwise_answers'));
  return (await session.rows('SELECT answer FROM shardwise_answers')).rows.map(([cell]) => cell?.toString());
}
