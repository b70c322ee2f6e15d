import { describe, expect, it } from 'vitest';
import { declaredIndexScopes } from '../../src/engines/ddl/index-scopes.js';
import { discoverLayouts } from '../../src/engines/discover.js';
import type { Row } from '../../src/engines/engine.js';
import { detectTarget, engineNamed, engineOfDdl, readShardRules } from '../../src/engines/registry.js';

const table = (options: string) => `CREATE TABLE t (id INT, a INT, b DATE, PRIMARY KEY (id, a)) ${options}`;
const layoutOf = (engine: string, options: string) => engineNamed(engine).sharding!.layoutOf(table(options));
const hash = { kind: 'hash' };

it.each([
  ['tdsql', 'ENGINE=InnoDB shardkey=a', { keys: ['a'], explicit: true, placement: hash }],
  ['tdsql', "COMMENT='shardkey=b' SHARDKEY = `a`", { keys: ['a'] }],
  ['tdsql', 'shardkey=(id, a)', { keys: ['id', 'a'] }],
  ['tdsql', 'shardkey=broadcast', { keys: ['broadcast'] }],
  ['tdsql', 'TDSQL_DISTRIBUTED BY HASH(`a`)', { keys: ['a'], placement: hash, group: 'HASH' }],
  ['tdsql', 'shardkey=noshardkey_allset', { kind: 'unkeyed', marker: 'noshardkey_allset', single: false }],
  [
    'tdsql',
    'TDSQL_DISTRIBUTED BY RANGE(a) (s1 VALUES LESS THAN (-5), s2 VALUES LESS THAN (50))',
    { placement: { kind: 'range', bounds: ['-5', '50'] }, shardCount: 2 },
  ],
  [
    'tdsql',
    'PARTITION BY LIST (id) (PARTITION p0 VALUES IN (9)) TDSQL_DISTRIBUTED BY LIST(a) (s1 VALUES IN (1,2), s2 VALUES IN (3))',
    { keys: ['a'], secondLevelKeys: ['id'], placement: { kind: 'list', values: [['1', '2'], ['3']] } },
  ],
  [
    'tdsql',
    'shardkey=a PARTITION BY RANGE (month(b)) (PARTITION p0 VALUES LESS THAN (202501))',
    { keys: ['a'], secondLevelKeys: ['b'] },
  ],
  [
    'tdsql',
    'TDSQL_DISTRIBUTED BY HASH(a) TDSQL_PARTITION BY RANGE (TDSQL_MONTH(b)) (PARTITION p0 VALUES LESS THAN (202501))',
    { keys: ['a'], secondLevelKeys: ['b'], shardCount: undefined },
  ],
  [
    'tdsql',
    '/*!50100 PARTITION BY HASH (a) PARTITIONS 8 */',
    { keys: ['a'], explicit: false, shardCount: 8 },
  ],
  ['spider', `ENGINE=SPIDER COMMENT='table "t", srv "s0 s1"'`, { kind: 'broadcast' }],
  ['spider', "ENGINE=SPIDER `REMOTE_SERVER`='s0'", { single: true }],
  [
    'spider',
    `ENGINE=Spider PARTITION BY HASH (a) (PARTITION p0 COMMENT='srv "x"', PARTITION p1 REMOTE_SERVER=y)`,
    { keys: ['a'], placement: { kind: 'modulo' }, group: 'HASH(?) 2 on x,y' },
  ],
  ['spider', 'ENGINE=SPIDER PARTITION BY KEY () PARTITIONS 2', { keys: ['id', 'a'], placement: hash }],
  ['spider', 'ENGINE=SPIDER PARTITION BY LINEAR HASH (a) PARTITIONS 3', { placement: hash }],
  [
    'spider',
    'ENGINE=SPIDER PARTITION BY RANGE (EXTRACT(YEAR FROM b)) (PARTITION p0 VALUES LESS THAN MAXVALUE)',
    { keys: ['b'], placement: { kind: 'ordered' } },
  ],
  ['tidb', '', { kind: 'unkeyed', single: false }],
  ['tidb', 'PARTITION BY HASH (a) PARTITIONS 4', { keys: ['a'], shardCount: 4 }],
  ['oceanbase', "DUPLICATE_SCOPE = 'cluster'", { kind: 'broadcast' }],
  ['oceanbase', "TABLEGROUP = 'g' partition by key(a) partitions 3", { group: 'g KEY(?) 3' }],
  [
    'oceanbase',
    'PARTITION BY HASH(a) SUBPARTITION BY KEY(id) SUBPARTITIONS 2 PARTITIONS 5',
    { keys: ['a'], secondLevelKeys: ['id'], shardCount: 5, group: undefined },
  ],
  ['polardbx', 'BROADCAST', { kind: 'broadcast' }],
  ['polardbx', 'SINGLE', { single: true }],
  ['polardbx', 'PARTITION BY KEY(a, id) PARTITIONS 16', { keys: ['a'], shardCount: 16 }],
  ['polardbx', 'PARTITION BY HASH(a) PARTITIONS 16', { placement: hash }],
  [
    'polardbx',
    'dbpartition by hash(a) tbpartition by YYYYMM(b) tbpartitions 12',
    { keys: ['a'], explicit: true, secondLevelKeys: ['b'] },
  ],
])('%s reads %s', (engine, options, layout) => {
  expect({ shardCount: undefined, ...layoutOf(engine, options) }).toMatchObject(layout);
});

it.each(['tdsql', 'spider', 'polardbx', 'vitess', 'shardingsphere'])(
  '%s guesses nothing from plain DDL',
  (engine) => {
    expect(layoutOf(engine, "ENGINE=InnoDB COMMENT='shardkey=a broadcast'")).toBeUndefined();
  },
);

it("keeps a Spider link's address and password out of the layout", () => {
  const partition = (n: number) =>
    `PARTITION p${n} COMMENT='host "192.0.2.${n}", port "3306", password "hunter2"'`;
  const layout = layoutOf('spider', `ENGINE=SPIDER PARTITION BY HASH (a) (${partition(1)}, ${partition(2)})`);
  expect(layout).toMatchObject({ shardCount: 2 });
  expect(JSON.stringify(layout)).not.toMatch(/192\.0|hunter2/);
});

it.each([
  [table('shardkey=a'), 'tdsql'],
  [table('ENGINE=Spider'), 'spider'],
  [table('dbpartition by hash(a)'), 'polardbx'],
  [table('BROADCAST;'), 'polardbx'],
  [table('REPLICA_NUM = 3'), 'oceanbase'],
  ['CREATE TABLE t (id BIGINT, PRIMARY KEY (id) /*T![clustered_index] CLUSTERED */)', 'tidb'],
  [
    "CREATE TABLE single (shardkey INT, broadcast INT) COMMENT 'ENGINE=SPIDER' PARTITION BY HASH (shardkey)",
    'mysql',
  ],
  ['CREATE TABLE t (shardkey INT); UPDATE t SET shardkey = 1; DROP TABLE IF EXISTS broadcast;', 'mysql'],
])('tells the engine of %s', (ddl, engine) => expect(engineOfDdl(ddl).name).toBe(engine));

it('reads the scope of an index wherever its engine writes it', () => {
  const scopes = declaredIndexScopes(`CREATE TABLE t (a INT, \`global\` INT UNIQUE, PRIMARY KEY (a) CLUSTERED,
    UNIQUE GLOBAL KEY g1 (a) COVERING (b), KEY \`G2\` (a) /*T![global_index] GLOBAL */, CLUSTERED INDEX g3 (a),
    KEY l1 (a) BLOCK_SIZE 16384 LOCAL, KEY plain (\`global\`))`);
  expect(Object.fromEntries(scopes)).toEqual({ g1: 'global', g2: 'global', g3: 'global', l1: 'local' });
});

it.each([
  ['mysql', undefined],
  ['tdsql', undefined],
  ['tidb', 'CREATE INDEX `i` ON `t` (`a`) GLOBAL'],
  ['oceanbase', 'CREATE INDEX `i` ON `t` (`a`) GLOBAL'],
  ['polardbx', 'CREATE GLOBAL INDEX `i` ON `t` (`a`) PARTITION BY KEY(`a`)'],
])('%s writes a global index as %s', (engine, ddl) => {
  expect(
    engineNamed(engine).createIndex({ name: 'i', table: 't', columns: [{ name: 'a' }], scope: 'global' }),
  ).toBe(ddl);
});

describe('rule files', () => {
  const layoutsIn = (text: string) => Object.fromEntries(readShardRules(text)!.layouts);

  it('reads a VSchema', () => {
    const rides = {
      sharded: true,
      vindexes: { xx: { type: 'xxhash' }, by_code: { type: 'consistent_lookup_unique' } },
      tables: {
        Trips: {
          column_vindexes: [
            { column: 'rider', name: 'xx' },
            { columns: ['code'], name: 'by_code' },
          ],
        },
        cities: { type: 'reference' },
      },
    };
    expect(
      layoutsIn(JSON.stringify({ keyspaces: { rides, main: { tables: { cities: {}, notes: {} } } } })),
    ).toMatchObject({
      trips: { keys: ['rider'], group: 'rides xxhash', lookupColumns: [{ column: 'code', unique: true }] },
      cities: { kind: 'broadcast' },
      notes: { single: true },
    });
    expect(() => readShardRules('{"sharded": true, "tables": []}')).toThrow(/VSchema is not valid/);
  });

  const yaml = `
dataSources:
  ds_0: { password: hunter2 }
rules:
- !SHARDING
  defaultDatabaseStrategy:
    standard: { shardingColumn: rider }
  tables:
    trips:
      actualDataNodes: ds_\${0..2}.trips_$->{0..1}
      tableStrategy:
        standard: { shardingColumn: id }
    stops:
      actualDataNodes: ds_\${0..2}.stops
    hinted:
      actualDataNodes: ds_\${0..2}.hinted
      databaseStrategy: { hint: { shardingAlgorithmName: h } }
    half_hinted:
      actualDataNodes: ds_\${0..2}.half_hinted_\${0..1}
      databaseStrategy: { hint: { shardingAlgorithmName: h } }
      tableStrategy:
        standard: { shardingColumn: id }
  autoTables:
    fares:
      shardingStrategy:
        standard: { shardingColumn: trip }
  bindingTables: [ "trips, stops" ]
- !BROADCAST
  tables: [cities]
- !SINGLE
  tables: [ds_0.notes]
`;

  it("reads ShardingSphere's YAML, and none of its data sources", () => {
    const layouts = layoutsIn(yaml.replaceAll('\n', '\r\n'));
    expect(layouts).toEqual({
      trips: expect.objectContaining({
        keys: ['rider'],
        secondLevelKeys: ['id'],
        shardCount: 3,
        group: 'trips,stops',
      }),
      stops: expect.objectContaining({ keys: ['rider'], group: 'trips,stops' }),
      fares: expect.objectContaining({ keys: ['trip'], group: undefined }),
      cities: { kind: 'broadcast' },
    });
    expect(() => readShardRules(yaml.replace('hunter2 }', 'hunter2'))).toThrow(/^[^]*at line \d+\.$/);
  });

  it('reads DistSQL', () => {
    expect(
      layoutsIn(`CREATE SHARDING TABLE RULE IF NOT EXISTS trips (STORAGE_UNITS(a, b), SHARDING_COLUMN=rider, TYPE(NAME="hash_mod")),
          stops (DATANODES("ds_\${0..3}.stops"), DATABASE_STRATEGY(TYPE="standard", SHARDING_COLUMN=rider));
        CREATE SHARDING TABLE REFERENCE RULE r (trips, stops);
        CREATE BROADCAST TABLE RULE cities, zones;`),
    ).toMatchObject({
      trips: { keys: ['rider'], group: 'trips,stops' },
      stops: { shardCount: 4 },
      zones: { kind: 'broadcast' },
    });
  });

  it('leaves DDL alone', () => expect(readShardRules(table("COMMENT 'shardingColumn: a'"))).toBeUndefined());
});

describe('servers, with model-written replies', () => {
  const replying = (replies: Record<string, Row[]>) => async (sql: string) => {
    const reply = Object.entries(replies).find(([start]) => sql.startsWith(start))?.[1];
    if (!reply) throw new Error('refused');
    return reply;
  };

  it.each([
    ['8.0.11-TiDB-v7.5.1', 'tidb'],
    ['5.7.25-OceanBase_CE-v4.2.1.0', 'oceanbase'],
    ['8.0.32-PXC-5.4.19-SNAPSHOT', 'polardbx'],
    ['8.0.30-Vitess', 'vitess'],
    ['5.7.22-ShardingSphere-Proxy 5.5.0', 'shardingsphere'],
    ['8.0.33-v24-txsql', 'mysql'],
  ])('takes %s for %s', async (version, engine) => {
    expect((await detectTarget(replying({ 'SELECT VERSION()': [{ version }] }))).engine.name).toBe(engine);
  });

  it('asks Vitess for its vindexes', async () => {
    const query = replying({
      'SELECT DATABASE()': [{ name: 'rides@primary' }],
      'SHOW VITESS_SHARDS': ['rides/-80', 'rides/80-', 'main/0'].map((Shards) => ({ Shards })),
      'SHOW VSCHEMA VINDEXES ON `trips`': [{ Columns: 'rider', Type: 'hash' }],
    });
    const tables = ['trips', 'other'].map((name) => ({ name, ddl: '' }));
    expect([...(await discoverLayouts(engineNamed('vitess'), query, tables))]).toMatchObject([
      ['trips', { keys: ['rider'], shardCount: 2 }],
    ]);
  });

  it('asks ShardingSphere for its rules', async () => {
    const query = replying({
      'SHOW SHARDING TABLE RULES': [
        { table: 'trips', database_sharding_column: '', table_sharding_column: 'id' },
      ],
      'SHOW BROADCAST': [{ broadcast_table: 'cities' }],
    });
    expect(Object.fromEntries(await discoverLayouts(engineNamed('shardingsphere'), query, []))).toMatchObject(
      {
        trips: { keys: ['id'] },
        cities: { kind: 'broadcast' },
      },
    );
  });
});
