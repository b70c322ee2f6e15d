import { createHash } from 'node:crypto';
import { layoutOfPartitions, partitioningAfter } from './ddl/partitioning.js';
import { optionOf, tableParts, type Terms } from './ddl/terms.js';
import type { Engine, Row } from './engine.js';
import { cell } from './explain/cells.js';
import { readMysqlTable, tableRowStep } from './explain/mysql-table.js';
import { SINGLE, type Layout } from './layout.js';
import { explainUnderSettings, mariadb } from './mariadb.js';
import { readMysqlPlan } from './mysql.js';
import { planStep, type Plan, type PlanStep } from './plan.js';

/** The servers that a table or a partition names, in either of Spider's two notations. */
function serversIn(options: Terms): string[] {
  const connection = `${optionOf(options, 'COMMENT') ?? ''},${optionOf(options, 'CONNECTION') ?? ''}`;
  const setting = (name: string) =>
    new RegExp(`\\b(?:${name})\\s*=?\\s*["']([^"']*)`, 'i').exec(connection)?.[1];
  const listed = (text?: string) => text?.split(/\s+/).filter(Boolean);
  const hosts = listed(optionOf(options, 'REMOTE_HOST') ?? setting('host')) ?? [];
  const ports = listed(optionOf(options, 'REMOTE_PORT') ?? setting('port')) ?? [];
  return (
    listed(optionOf(options, 'REMOTE_SERVER') ?? setting('srv|server')) ??
    Array.from(
      { length: Math.max(hosts.length, ports.length) },
      (_, n) => `${hosts[n] ?? hosts[0]}:${ports[n] ?? ports[0]}`,
    )
  );
}

function layoutOf(createTable: string): Layout | undefined {
  const { definitions, options } = tableParts(createTable);
  if (optionOf(options, 'ENGINE')?.toUpperCase() !== 'SPIDER') return undefined;
  const partitioning = partitioningAfter(options, 'PARTITION BY');
  const own = serversIn(options);
  if (!partitioning)
    return own.length > 1 ? { kind: 'broadcast' } : { ...SINGLE, group: own[0] && groupOf('whole', own) };
  const servers = partitioning.definitions.map(
    (definition) => serversIn(definition).join('+') || own.join('+'),
  );
  return { ...layoutOfPartitions(partitioning, definitions), group: groupOf(partitioning.shape, servers) };
}

/** Addresses must not reach a prompt, so a server with no name of its own gets a digest. */
function groupOf(shape: string, servers: readonly string[]): string {
  const digest = (address: string) => createHash('sha256').update(address).digest('hex').slice(0, 8);
  return `${shape} on ${servers.map((server) => (server.includes(':') ? digest(server) : server)).join(',')}`;
}

function stepOf(row: Row): PlanStep {
  const wholly = /Storage engine handles GROUP BY|PUSHED /.test(
    `${cell(row, 'extra')} ${cell(row, 'select_type')}`,
  );
  if (wholly && cell(row, 'type') === undefined) return planStep('Pushdown', 'pushdown');
  const step = tableRowStep(row);
  const shards_touched = cell(row, 'partitions')?.split(',').length;
  if (shards_touched === undefined) return step;
  // The inner table of a join lists every partition, even when each probe goes to one.
  const probed =
    cell(row, 'ref')
      ?.split(',')
      .some((source) => source !== 'const') ?? false;
  const batched = /BKA/.test(cell(row, 'extra') ?? '');
  if (probed && !batched)
    return planStep('Remote probe', 'gather', { shards_touched, flags: ['dependent'], children: [step] });
  return shards_touched > 1
    ? planStep('Gather', 'gather', { shards_touched, children: [step] })
    : { ...step, shards_touched };
}

function readPlan(rows: readonly Row[]): Plan | undefined {
  return readMysqlTable(rows, stepOf) ?? readMysqlPlan(rows);
}

/** Spider sends these to the shards as something else, most of them with no error. */
const GARBLED: readonly (readonly [RegExp, string])[] = [
  [/\b18446744073709551615\b/, 'LIMIT 18446744073709551615'],
  [/\bEXTRACT \(/, 'EXTRACT'],
  [/\bESCAPE '/, 'LIKE … ESCAPE'],
  [/\bWITH ROLLUP\b/, 'WITH ROLLUP'],
];

export const spider: Engine = {
  ...mariadb,
  name: 'spider',
  title: 'MariaDB Spider',
  sharded: true,
  // A server that only has the plug-in installed is a plain MariaDB.
  async recognizesServer(banner, query) {
    const usesSpider = `SELECT 1 FROM information_schema.TABLES WHERE ENGINE = 'SPIDER' AND`;
    if (!(await mariadb.recognizesServer(banner, query))) return false;
    const [current = {}] = await query('SELECT DATABASE() AS name');
    const where = cell(current, 'name') === undefined ? 'TRUE' : 'TABLE_SCHEMA = DATABASE()';
    return (await query(`${usesSpider} ${where} LIMIT 1`)).length > 0;
  },
  recognizesDdl: (words) => /\bENGINE (= )?SPIDER\b/.test(words),
  refuses: (words) => [
    ...mariadb.refuses!(words),
    ...GARBLED.flatMap(([syntax, construct]) => (syntax.test(words) ? construct : [])),
  ],
  explain: explainUnderSettings('EXPLAIN PARTITIONS', readPlan),
  readPlan,
  sharding: {
    layoutOf,
    // A table in any other storage engine lives on the head.
    async discover(query, tables, fromDdl) {
      const rows = await query(
        "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND ENGINE <> 'SPIDER'",
      );
      const local = new Set(rows.map((row) => cell(row, 'table_name')?.toLowerCase()));
      const names = tables
        .map((table) => table.toLowerCase())
        .filter((name) => local.has(name) && !fromDdl.has(name));
      return new Map(names.map((name) => [name, { kind: 'unkeyed', marker: 'coordinator', single: true }]));
    },
    defaultIndexScope: () => 'local',
    enforcesUniqueKeys: false,
    globalLookup: 'lookup_table',
    coordinator: 'server',
    probesPerRow: true,
    indexesEachShard: true,
  },
};
