import { randomBytes } from 'node:crypto';
import { connectClient, runSql, serverUrl, shardUrls, withDatabase } from './client.js';

export type ServerKind = 'mysql' | 'mariadb' | 'spider';
export type Scratch = Awaited<ReturnType<typeof createScratch>>;

export interface ScratchOptions {
  /** `mariadb` is the Spider head alone. `spider` also makes the database on each shard. */
  readonly on?: ServerKind;
  /** Another server than the shared one. */
  readonly server?: string;
}

/** An empty database with a unique name, then `sql` run in it. The caller drops it; tests use `scratchDatabase`. */
export async function createScratch(sql = '', { on = 'mysql', server }: ScratchOptions = {}) {
  server ??= serverUrl(on === 'mysql' ? 'mysql' : 'spider');
  const name = `scratch_${randomBytes(5).toString('hex')}`;
  const shards = on === 'spider' ? await shardUrls(server) : [];
  const collation = on === 'mysql' ? 'utf8mb4_0900_ai_ci' : 'utf8mb4_general_ci';
  for (const host of [server, ...shards]) await runSql(host, `CREATE DATABASE ${name} COLLATE ${collation}`);

  const url = withDatabase(server, name);
  const client = await connectClient(url);
  const accounts: string[] = [];

  /** Runs a script as root. One SELECT gives its rows as objects. */
  async function query<Row = Record<string, unknown>>(script: string, values?: unknown[]) {
    return (await client.query(script, values))[0] as Row[];
  }

  /** The URL of a new account, with a password, that holds `privileges` on `tables` of this database. */
  async function account(privileges: string, tables = '*') {
    const user = `${name}_${accounts.length}`;
    const password = randomBytes(9).toString('hex');
    // MariaDB prefers its anonymous local account to one for any host.
    const grantee = `${user}@localhost, ${user}@'127.0.0.1'`;
    accounts.push(grantee);
    await query(`CREATE USER ${grantee.replace(/,|$/g, ` IDENTIFIED BY '${password}'$&`)}`);
    await query(`GRANT ${privileges} ON ${name}.${tables} TO ${grantee}`);
    return Object.assign(new URL(url), { username: user, password }).href;
  }

  /** Spider tables made with `onHead` reach the same-named tables that this makes on every shard. */
  async function onShards(script: string) {
    return Promise.all(shards.map((shard) => runSql(withDatabase(shard, name), script)));
  }

  /** Runs DDL on the head, pointing each `wrapper "mysql"` comment at this database on the shards. */
  function onHead(script: string) {
    return query(script.replaceAll('wrapper "mysql"', `$&, database "${name}"`));
  }

  async function drop() {
    for (const grantee of accounts) await query(`DROP USER ${grantee}`);
    await client.end();
    for (const host of [server!, ...shards]) await runSql(host, `DROP DATABASE ${name}`);
  }

  if (sql.trim()) await query(sql);
  return {
    name,
    /** Connects as root to this database. */
    url,
    shardUrls: shards.map((shard) => withDatabase(shard, name)),
    query,
    /** The rows of one SELECT, as arrays. */
    rows: async (select: string) =>
      (await client.query({ sql: select, rowsAsArray: true }))[0] as unknown[][],
    account,
    readOnlyUrl: () => account('SELECT, SHOW VIEW'),
    onShards,
    onHead,
    drop,
  };
}
