import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { escape, escapeId } from 'mysql2';
import { onTestFinished } from 'vitest';
import type { Scratch } from '../support/scratch.js';

// A model-written imitation of a TDSQL proxy, from its manuals. It relays the MySQL protocol to a real
// MySQL, and swaps each statement that a proxy would answer itself for one that gives that answer.

const SETS = ['set_100_1', 'set_100_3'];
const COM_QUERY = 3;
const CLIENT_SSL = 0x800;
const REFUSED =
  /\bSTRAIGHT_JOIN\b|\b(USE|FORCE|IGNORE) INDEX\b|\bLATERAL\b|\bJSON_TABLE\b|FORMAT\s*=|^KILL\b/i;

export interface ProxyOptions {
  /** What SHOW CREATE TABLE ends with, by table. */
  readonly clauses: Record<string, string>;
  /** The tables that the proxy lists as having no shard key. */
  readonly singles?: string[];
  readonly centralized?: boolean;
}

/** Listens on loopback until the test ends. `received` gathers every statement as the client sent it. */
export async function startTdsqlProxy(
  database: Scratch,
  { clauses, singles = [], centralized }: ProxyOptions,
) {
  const received: string[] = [];
  const refused: string[] = [];

  async function answer(sql: string): Promise<string> {
    const routing = /^\/\*(proxy|sets:[\w,]+|shardkey:\w+)\*\//.exec(sql)?.[1];
    const bare = sql.replace(/\/\*(?!\+).*?\*\//gs, '').trim();
    if (routing === 'proxy') return proxyCommand(sql.slice('/*proxy*/'.length));
    if (routing === `sets:${SETS[1]}` && /PROCESSLIST/.test(bare)) return 'SELECT 1 AS Id LIMIT 0';
    if (!routing && REFUSED.test(bare)) return refuse(sql);
    if (/max_execution_time/.test(bare)) return 'DO 0';
    if (/^SELECT VERSION\(\)/.test(bare)) return literally([{ version: '8.0.30-v20-txsql-22.1.0' }]);

    const table = /^SHOW CREATE TABLE .*?(\w+)`?$/.exec(bare)?.[1];
    if (table && table in clauses) {
      const [row] = await database.query(`SHOW CREATE TABLE ${table}`);
      return literally([{ ...row, 'Create Table': `${row!['Create Table']} ${clauses[table]}` }]);
    }
    if (!/^EXPLAIN\b/.test(bare)) return sql;
    const rows = await database.query(bare).catch(() => undefined);
    if (!rows) return sql;
    const keys = Object.values(clauses).flatMap((clause) => /shardkey=(\w+)/.exec(clause)?.[1] ?? []);
    const isRouted = routing || keys.some((key) => new RegExp(`[ .]${key} = \\d`).test(bare));
    const sets = isRouted ? SETS.slice(0, 1) : SETS;
    return literally(sets.flatMap((set) => rows.map((row) => ({ ...row, info: `${set},${bare}` }))));
  }

  function proxyCommand(command: string) {
    if (command === 'show table without shardkey')
      return singles.length > 0
        ? literally(singles.map((name) => ({ db_table: `${database.name}.${name}` })))
        : 'DO 0';
    if (command !== 'show status') return refuse(command);
    const status = centralized
      ? { set: SETS[0], [SETS[0]!]: '192.0.2.1:4001;' }
      : { cluster: 'group_100_7', [`${SETS[0]}:ip`]: '192.0.2.1:4001;', set: `${SETS.join(',')} ` };
    return literally(Object.entries(status).map(([status_name, value]) => ({ status_name, value })));
  }

  function refuse(sql: string) {
    refused.push(sql);
    return "SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 664, MESSAGE_TEXT = 'Proxy ERROR:not supported'";
  }

  const sockets: Socket[] = [];
  const backend = new URL(database.url);
  const server = createServer((client) => {
    const upstream = connect(Number(backend.port), backend.hostname).setNoDelay();
    sockets.push(client.setNoDelay(), upstream);
    client.on('error', () => upstream.destroy()).on('close', () => upstream.destroy());
    upstream.on('error', () => client.destroy());
    upstream.once('data', (greeting: Buffer) => {
      // With TLS on offer the statements could not be read.
      const capabilities = greeting.indexOf(0, 5) + 14;
      greeting.writeUInt16LE(greeting.readUInt16LE(capabilities) & ~CLIENT_SSL, capabilities);
      client.write(greeting);
      upstream.pipe(client);
    });
    onPacket(client, async (packet) => {
      if (packet[3] !== 0 || packet[4] !== COM_QUERY) return void upstream.write(packet);
      // An empty list of query attributes may come before the text.
      const textStart = packet[5] === 0 ? 7 : 5;
      const sql = packet.subarray(textStart).toString();
      received.push(sql);
      const swapped = Buffer.concat([packet.subarray(0, textStart), Buffer.from(await answer(sql))]);
      swapped.writeUIntLE(swapped.length - 4, 0, 3);
      upstream.write(swapped);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const url = Object.assign(new URL(database.url), { port: (server.address() as AddressInfo).port }).href;
  return { url, received, refused };
}

function onPacket(socket: Socket, handle: (packet: Buffer) => Promise<void>) {
  let pending = Buffer.alloc(0);
  socket.on('data', (bytes: Buffer) => {
    pending = Buffer.concat([pending, bytes]);
    while (pending.length >= 4 && pending.length >= 4 + pending.readUIntLE(0, 3)) {
      const end = 4 + pending.readUIntLE(0, 3);
      void handle(pending.subarray(0, end));
      pending = pending.subarray(end);
    }
  });
}

/** A SELECT that returns these rows. */
function literally(rows: Record<string, unknown>[]) {
  const columnsOf = (row: object) =>
    Object.entries(row).map(([name, value]) => `${escape(value)} AS ${escapeId(name)}`);
  return rows.map((row) => `SELECT ${columnsOf(row).join(', ')}`).join(' UNION ALL ');
}
