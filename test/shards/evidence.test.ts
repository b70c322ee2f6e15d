import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { ConfirmedKeys } from '../../src/catalog/shard-confirmations.js';
import { distributedContextOf, missingContextOf, whyNotAutomatic } from '../../src/catalog/shard-context.js';
import { isUniqueAcrossShards, shardEvidenceOf } from '../../src/catalog/shard-evidence-of.js';
import { confirmShardKey, findConfirmedKeys, SHARD_KEYS_FILE } from '../../src/database/shard-keys-file.js';
import { engineNamed } from '../../src/engines/registry.js';
import { tempFolder } from '../support/cli.js';

function table(engine: string, options: string, confirmed?: ConfirmedKeys, indexOptions = '') {
  const described = {
    name: 'Trips',
    ddl: `CREATE TABLE Trips (id INT, Rider INT, day DATE, KEY by_day (day) ${indexOptions}) ${options}`,
    columns: [{ name: 'id' }, { name: 'Rider' }, { name: 'day' }],
    indexes: [{ name: 'by_day' }],
  };
  return { name: 'Trips', shards: shardEvidenceOf(engineNamed(engine), described, { confirmed }) };
}

const byRider = { trips: { shard_keys: ['rider'] } };
const partitioned = 'PARTITION BY HASH (rider) PARTITIONS 4';

it.each([
  ['shardkey=RIDER', undefined, 'ddl_explicit', ['Rider']],
  [partitioned, undefined, 'inferred_from_partition', ['Rider']],
  ['', undefined, 'missing', []],
  ['shardkey=elsewhere', undefined, 'missing', []],
  ['', byRider, 'dba_confirmed', ['Rider']],
  ['shardkey=id', byRider, 'ddl_explicit', ['id']],
  ['shardkey=noshardkey_allset', undefined, 'no_shard_key', []],
  ['shardkey=noshardkey_allset', { trips: { broadcast: true } }, 'broadcast', []],
  ['', { TRIPS: { single: true } }, 'no_shard_key', []],
] as const)('TDSQL with "%s" and %j is %s', (options, confirmed, shard_key_source, shard_keys) => {
  const trips = table('tdsql', options, confirmed as ConfirmedKeys);
  const isMissing = shard_key_source === 'missing';
  expect(trips.shards).toMatchObject({
    shard_key_source,
    shard_keys,
    metadata_status: isMissing ? 'partial' : 'complete',
  });
  expect(whyNotAutomatic(trips) !== undefined).toBe(isMissing);
  expect(missingContextOf(distributedContextOf(engineNamed('tdsql'), [trips]))).toEqual(
    isMissing ? ['Trips'] : [],
  );
});

it("keeps the DDL's marker", () => {
  expect(table('tdsql', 'shardkey=noshardkey_allset').shards?.distribution_marker).toBe('noshardkey_allset');
});

it('refuses a confirmed key that is no column', () => {
  expect(() => table('tdsql', '', { trips: { shard_keys: ['ryder'] } })).toThrow(
    /"ryder" is not a column of Trips/,
  );
});

it('finds nothing missing on a plain MySQL', () => {
  const trips = table('mysql', partitioned);
  expect([trips.shards, whyNotAutomatic(trips)]).toEqual([undefined, undefined]);
  expect(distributedContextOf(engineNamed('mysql'), [trips])).toMatchObject({ tables: [], missing_info: [] });
});

it('gates a table whose index has an unknown scope, until the DDL or the user tells', () => {
  const unknown = table('oceanbase', partitioned);
  const context = distributedContextOf(engineNamed('oceanbase'), [unknown, { name: 'unseen' }]);
  expect(context.missing_info).toEqual(['Trips.by_day.index_scope', 'unseen.shard_key', 'plan']);
  expect(context.tables.map((each) => each.metadata_status)).toEqual(['partial', 'unavailable']);
  expect(whyNotAutomatic(unknown)?.en).toMatch(/local or global/);

  const vouched = { trips: { shard_keys: ['rider'], index_scopes: { by_day: 'global' as const } } };
  for (const known of [
    table('oceanbase', partitioned, vouched),
    table('oceanbase', partitioned, {}, 'GLOBAL'),
  ]) {
    expect(known.shards).toMatchObject({ indexes: [{ index_scope: 'global' }], shard_count: 4 });
    expect(whyNotAutomatic(known)).toBeUndefined();
  }
});

it.each([
  ['tdsql', 'shardkey=rider', '', ['id', 'rider'], true],
  ['tdsql', 'shardkey=rider', '', ['id'], false],
  ['tdsql', 'shardkey=rider PARTITION BY LIST (day) (PARTITION p VALUES IN (1))', '', ['id', 'rider'], false],
  ['tdsql', 'shardkey=noshardkey_allset', '', ['id'], true],
  ['tdsql', '', '', ['id'], false],
  ['polardbx', partitioned, '', ['day'], false],
  ['polardbx', partitioned, 'GLOBAL', ['day'], true],
  ['tidb', partitioned, '', ['id'], true],
])('on %s with "%s" %s, a unique %j holds across shards: %s', (engine, options, scope, columns, holds) => {
  const { shards } = table(engine, options, {}, scope);
  expect(isUniqueAcrossShards(engineNamed(engine), shards, { name: 'by_day', columns })).toBe(holds);
});

describe(SHARD_KEYS_FILE, () => {
  it('is made at the root, found from below, and keeps the other tables', async () => {
    const root = tempFolder({ '.git/HEAD': '', 'sql/q.sql': '' });
    const folder = join(root, 'sql');
    expect(await findConfirmedKeys(folder)).toEqual({});
    await confirmShardKey(folder, 'trips', { shard_keys: ['id'] }, root);
    await confirmShardKey(folder, 'cities', { broadcast: true }, root);
    const path = await confirmShardKey(folder, 'TRIPS', { shard_keys: ['rider'] }, root);
    expect(path).toBe(join(root, SHARD_KEYS_FILE));
    expect(Object.entries(await findConfirmedKeys(folder))).toEqual([
      ['cities', { broadcast: true }],
      ['TRIPS', { shard_keys: ['rider'] }],
    ]);
  });

  it('is not looked for outside the repository', async () => {
    const outer = tempFolder({
      [SHARD_KEYS_FILE]: JSON.stringify({ tables: byRider }),
      'repo/.git/HEAD': '',
    });
    expect(await findConfirmedKeys(join(outer, 'repo'))).toEqual({});
  });

  it('is read as Windows saves it', async () => {
    const bytes = Buffer.from(`\ufeff${JSON.stringify({ tables: byRider })}\r\n`, 'utf16le');
    expect(await findConfirmedKeys(tempFolder({ [SHARD_KEYS_FILE]: bytes }))).toEqual(byRider);
  });

  it.each([
    ['{"tables": {"trips": {"shard_key": "id"}}}', /tables\.trips/],
    ['{"format_version": 99, "tables": {}}', /newer Shardwise/],
    ['{"tables": ', /Cannot read .*shardwise\.keys\.json/],
  ])('is never overwritten when it reads %s', async (text, message) => {
    const folder = tempFolder({ [SHARD_KEYS_FILE]: text });
    await expect(confirmShardKey(folder, 'trips', { single: true })).rejects.toThrow(message);
    expect(readFileSync(join(folder, SHARD_KEYS_FILE), 'utf8')).toBe(text);
  });
});
