import { describe, expect, it } from 'vitest';
import { TimeLimitError } from '../../src/database/failures.js';
import { refusedSyntax } from '../../src/engines/accepts.js';
import { discoverLayouts } from '../../src/engines/discover.js';
import { operatorsOf, shardsTouchedBy } from '../../src/engines/plan-steps.js';
import { assumedTarget } from '../../src/engines/registry.js';
import { tdsql } from '../../src/engines/tdsql.js';
import { scratchDatabase } from '../support/database.js';
import { openSession } from '../support/session.js';
import { startTdsqlProxy, type ProxyOptions } from './tdsql-proxy.js';

const database = await scratchDatabase(`
  CREATE TABLE trips (id INT, rider INT, fare INT, PRIMARY KEY (id, rider));
  CREATE TABLE notes (id INT PRIMARY KEY);
  INSERT INTO trips VALUES (1, 1, 5), (2, 1, 6), (3, 2, 7);`);

async function connect(options: Partial<ProxyOptions> = {}) {
  const proxy = await startTdsqlProxy(database, { clauses: { trips: 'shardkey=rider' }, ...options });
  return { proxy, session: await openSession(proxy.url) };
}

describe('through a scripted proxy', () => {
  it('is recognized, and its features are probed', async () => {
    const { target } = (await connect()).session.environment;
    expect(target.engine.name).toBe('tdsql');
    expect(target.features).toMatchObject({ cte: true, windows: true, lateral: false, indexHints: false });
  });

  it('takes a centralized instance for a plain MySQL', async () => {
    expect((await connect({ centralized: true })).session.engine.name).toBe('mysql');
  });

  it('counts the sets in a plan, and keeps none of the SQL sent to them', async () => {
    const { session } = await connect();
    const scatter = await session.explain('SELECT * FROM trips WHERE fare = 98765');
    expect([shardsTouchedBy(scatter), operatorsOf(scatter)]).toEqual([2, ['Gather', 'ALL']]);
    expect(JSON.stringify(scatter)).not.toContain('98765');
    expect(shardsTouchedBy(await session.explain('SELECT * FROM trips WHERE rider = 1'))).toBe(1);
  });

  it('sends a routing comment first, where the proxy reads it', async () => {
    const { session, proxy } = await connect();
    await session.query('/*shardkey:1*/SELECT * FROM trips');
    expect(shardsTouchedBy(await session.explain('/*shardkey:1*/ SELECT * FROM trips'))).toBe(1);
    const sent = proxy.received.filter((sql) => sql.includes('FROM trips'));
    expect(sent.map((sql) => sql.slice(0, 14))).toEqual(['/*shardkey:1*/', '/*shardkey:1*/']);
  });

  it('learns the number of sets, and which tables are single', async () => {
    const { session } = await connect({ singles: ['notes'] });
    const layouts = await discoverLayouts(tdsql, session.query, [
      { name: 'trips', ddl: 'CREATE TABLE trips (rider INT) shardkey=rider' },
      { name: 'notes', ddl: 'CREATE TABLE notes (id INT)' },
      { name: 'unlisted', ddl: 'CREATE TABLE unlisted (id INT)' },
    ]);
    expect(Object.fromEntries(layouts)).toEqual({
      trips: expect.objectContaining({ keys: ['rider'], shardCount: 2 }),
      notes: expect.objectContaining({ single: true }),
    });
  });

  it('stops its own statement on the set that runs it, and no other', async () => {
    const { session, proxy } = await connect();
    const bystander = database.rows('SELECT SLEEP(1)');
    await expect(session.query('SELECT SLEEP(60)', 100)).rejects.toThrow(TimeLimitError);
    expect(proxy.received.filter((sql) => sql.includes('KILL'))).toEqual([
      `/*sets:set_100_1*/KILL QUERY ${session.connectionId}`,
    ]);
    expect(await bystander).toEqual([[0]]);
    expect(await session.query('SELECT 1 AS n')).toEqual([{ n: '1' }]);
  });
});

describe('refused syntax', () => {
  const target = assumedTarget(tdsql);

  it.each([
    ['SELECT * FROM t FORCE INDEX (i)', 'index hints'],
    ['SELECT STRAIGHT_JOIN * FROM t, u', 'STRAIGHT_JOIN'],
    ['SELECT @n := @n + 1 FROM t', 'user variables'],
    ["SELECT _utf8mb4'x' FROM t", 'character set introducers'],
    ['DELETE FROM t', 'UPDATE or DELETE without WHERE'],
    ['INSERT INTO t SELECT f(a) FROM u', 'INSERT without a column list'],
    ['WITH c AS (SELECT 1) SELECT * FROM c', 'WITH'],
    ['SET STATEMENT join_cache_level = 6 FOR SELECT 1', 'SET STATEMENT'],
  ])('%s', (sql, construct) => {
    expect(refusedSyntax(target, sql)).toEqual([construct]);
    expect(refusedSyntax(target, sql, sql)).toEqual([]);
  });

  it.each([
    "SELECT @@version, 'a@b FORCE INDEX', `with` FROM t /* STRAIGHT_JOIN */ GROUP BY a WITH ROLLUP",
    'INSERT INTO t (a) SELECT a FROM u',
  ])('passes %s', (sql) => expect(refusedSyntax(target, sql)).toEqual([]));
});
