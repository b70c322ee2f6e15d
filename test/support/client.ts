import { createConnection } from 'mysql2/promise';

/** A plain driver connection for arranging and checking, independent of the product's own. */
export function connectClient(url: string) {
  return createConnection({ uri: url, multipleStatements: true, dateStrings: true, charset: 'utf8mb4' });
}

/** Runs a script on a connection of its own. One SELECT gives its rows as objects. */
export async function runSql<Row = Record<string, unknown>>(url: string, sql: string) {
  const client = await connectClient(url);
  try {
    return (await client.query(sql))[0] as Row[];
  } finally {
    await client.end();
  }
}

/** The running test server. `spider` is a MariaDB, so it also serves for plain MariaDB tables. */
export function serverUrl(kind: 'mysql' | 'spider') {
  const variable = `SHARDWISE_TEST_${kind.toUpperCase()}`;
  const url = process.env[variable];
  if (!url) throw new Error(`${variable} is not set. Call provideServers('${kind}') first.`);
  return url;
}

export function withDatabase(url: string, database: string) {
  return Object.assign(new URL(url), { pathname: database }).href;
}

/** The shards s0 to s3 behind a Spider head, with no database chosen. */
export async function shardUrls(head = serverUrl('spider')) {
  const shards = await runSql(
    head,
    "SELECT Host, Port FROM mysql.servers WHERE Server_name RLIKE '^s[0-3]$' ORDER BY Server_name",
  );
  return shards.map((shard) => `mysql://root@${shard.Host}:${shard.Port}`);
}
