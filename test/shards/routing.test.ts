import { describe, expect, it } from 'vitest';
import { shardRoutingOf } from '../../src/facts/routing/analysis.js';
import { shardAdviceFor } from '../../src/rules/shards/advice.js';
import { factsOf, type Setting } from '../support/facts.js';
import { SHOP_SPIDER_SCHEMA } from '../support/shop.js';

const SPIDER = {
  engine: 'spider',
  schema: `${SHOP_SPIDER_SCHEMA}; CREATE VIEW big AS SELECT id, customer_id AS who FROM orders WHERE total > 9;
    ${['s0', 's0', 's1'].map((server, n) => `CREATE TABLE whole${n} (id INT) ENGINE=SPIDER COMMENT 'srv "${server}"'`).join(';')}`,
};
const TDSQL = {
  engine: 'tdsql',
  schema: `CREATE TABLE bill (id INT, tenant INT NOT NULL, ref VARCHAR(30), PRIMARY KEY (id, tenant)) shardkey=tenant;
    CREATE TABLE line (id INT, bill_id INT, tenant INT NOT NULL, city_id INT, PRIMARY KEY (id, tenant)) shardkey=tenant;
    CREATE TABLE city (id INT PRIMARY KEY, name TEXT) shardkey=id;
    CREATE TABLE kinds (id INT PRIMARY KEY) shardkey=noshardkey_allset;
    CREATE TABLE job (code VARCHAR(9) PRIMARY KEY) shardkey=code;
    CREATE TABLE log (id INT PRIMARY KEY) TDSQL_DISTRIBUTED BY RANGE(id) (s1 VALUES LESS THAN (100), s2 VALUES LESS THAN (200), s3 VALUES LESS THAN (300));
    CREATE TABLE zone (id INT PRIMARY KEY) TDSQL_DISTRIBUTED BY LIST(id) (s1 VALUES IN (1, 2), s2 VALUES IN (3), s3 VALUES IN (4));
    CREATE VIEW jobs AS SELECT code FROM job;
    CREATE TABLE loose (id INT PRIMARY KEY)`,
};
const TIDB = {
  engine: 'tidb',
  schema: `CREATE TABLE t (id INT PRIMARY KEY, email VARCHAR(50), phone VARCHAR(20), UNIQUE KEY u (email) GLOBAL)
    PARTITION BY HASH (id) PARTITIONS 8`,
};

function routes(sql: string, setting: Setting): string {
  const { tables, joins } = shardRoutingOf(factsOf(sql, setting))!;
  return [
    ...tables.map(
      ({ alias, reach, shards_touched, reason }) =>
        `${alias} ${reach === 'some' ? (shards_touched ?? reach) : reach} ${reason}`,
    ),
    ...joins.map(({ left, right, movement }) => `${left}-${right} ${movement}`),
  ].join('; ');
}

describe('routing', () => {
  it.each([
    ['SELECT 1 FROM orders WHERE customer_id = ?', 'orders one key_equality'],
    ['SELECT 1 FROM orders WHERE customer_id IN (1, 5, -9)', 'orders one key_list'],
    ['SELECT 1 FROM orders WHERE customer_id = 1 OR (customer_id = 2 AND id = 3)', 'orders 2 key_list'],
    ['SELECT 1 FROM orders WHERE customer_id = 1 OR id = 3', 'orders all no_key_filter'],
    ['SELECT 1 FROM orders WHERE customer_id > 7 AND customer_id < 10', 'orders 2 key_range'],
    ['SELECT 1 FROM orders WHERE customer_id + 0 = 7', 'orders all key_hidden'],
    ['SELECT 1 FROM orders WHERE customer_id NOT IN (7)', 'orders all no_key_filter'],
    ['SELECT 1 FROM big WHERE who = 7', 'orders one key_equality'],
    [
      'SELECT 1 FROM (SELECT customer_id FROM orders LIMIT 9) d WHERE customer_id = 7',
      'orders all no_key_filter',
    ],
    ['UPDATE products SET stock = 1 WHERE id = 7', 'products all broadcast_table'],
    [
      'SELECT 1 FROM customers c JOIN orders o ON o.customer_id = c.id WHERE c.id = 7',
      'c one key_equality; o one key_equality; c-o colocated',
    ],
    [
      'SELECT 1 FROM customers c LEFT JOIN orders o ON o.customer_id = c.id AND o.customer_id = 7',
      'c all no_key_filter; o one key_equality; c-o colocated',
    ],
    [
      'SELECT 1 FROM orders o JOIN order_items i ON i.order_id = o.id JOIN products p ON p.id = i.product_id',
      'o all no_key_filter; i all key_from_join; p one broadcast_table; o-i moved; i-p broadcast',
    ],
    [
      'SELECT 1 FROM products p LEFT JOIN reviews r ON r.product_id = p.id',
      'p one broadcast_table; r all no_key_filter; p-r moved',
    ],
    [
      'SELECT 1 FROM orders WHERE customer_id = 3 AND customer_id IN (SELECT customer_id FROM orders)',
      'orders one key_equality; orders#2 one key_equality; orders-orders#2 colocated',
    ],
    [
      'SELECT 1 FROM orders o JOIN customers c ON c.id = o.customer_id OR c.id = o.id',
      'o all no_key_filter; c all no_key_filter; o-c moved',
    ],
    [
      'WITH RECURSIVE r AS (SELECT id FROM customers WHERE id = 1 UNION SELECT c.id FROM customers c JOIN r ON c.referrer_id = r.id) SELECT * FROM r',
      'customers one key_equality; c all no_key_filter; c-customers moved',
    ],
    [
      'SELECT 1 FROM products p WHERE NOT EXISTS (SELECT 1 FROM reviews r WHERE r.product_id = p.id)',
      'p one broadcast_table; r all no_key_filter; p-r moved',
    ],
    [
      'SELECT 1 FROM products p LEFT JOIN (SELECT product_id FROM reviews) r ON r.product_id = p.id',
      'p one broadcast_table; reviews all no_key_filter; p-reviews moved',
    ],
    [
      'SELECT 1 FROM reviews r WHERE product_id NOT IN (SELECT id FROM products)',
      'r all no_key_filter; products one broadcast_table; r-products broadcast',
    ],
    [
      'SELECT 1 FROM whole0 a JOIN whole1 b ON b.id = a.id JOIN whole2 c ON c.id = a.id',
      'a one single_table; b one single_table; c one single_table; a-b colocated; a-c moved',
    ],
  ])('on Spider: %s', (sql, want) => expect(routes(sql, SPIDER)).toBe(want));

  it.each([
    [
      'SELECT 1 FROM bill b JOIN line l ON l.bill_id = b.id WHERE b.tenant = 8 AND l.tenant = 8',
      'b one key_equality; l one key_equality; b-l colocated',
    ],
    [
      'SELECT 1 FROM bill b JOIN line l ON l.bill_id = b.id WHERE b.tenant = ? AND l.tenant = ?',
      'b one key_equality; l one key_equality; b-l moved',
    ],
    [
      'SELECT 1 FROM bill JOIN line USING (tenant)',
      'bill all key_from_join; line all key_from_join; bill-line colocated',
    ],
    ['/*sets:set_1,set_2*/ SELECT 1 FROM job', 'job 2 routing_comment'],
    ["/*sets:allsets*/ SELECT 1 FROM job WHERE code = 'a'", 'job all routing_comment'],
    ['/*sets:set_1*/ SELECT 1 FROM jobs', 'job one routing_comment'],
    ['SELECT 1 FROM bill WHERE (id, tenant) = (1, 2)', 'bill all key_hidden'],
    [
      'SELECT 1 FROM bill WHERE tenant = (SELECT MAX(id) FROM city)',
      'bill all no_key_filter; city all no_key_filter',
    ],
    ['SELECT 1 FROM job WHERE code = 7', 'job all key_hidden'],
    ['SELECT 1 FROM log WHERE id BETWEEN 150 AND 200', 'log 2 key_range'],
    ['SELECT 1 FROM log WHERE id < 100', 'log one key_range'],
    ['SELECT 1 FROM zone WHERE id IN (1, 2)', 'zone one key_list'],
    [
      'SELECT 1 FROM log JOIN city USING (id)',
      'log all key_from_join; city all key_from_join; log-city moved',
    ],
    [
      'SELECT 1 FROM city JOIN loose USING (id) WHERE id = 1',
      'city one key_equality; loose unknown key_missing; city-loose unknown',
    ],
    [
      'SELECT 1 FROM city LEFT JOIN kinds USING (id)',
      'city all no_key_filter; kinds unknown no_shard_key; city-kinds unknown',
    ],
  ])('on TDSQL: %s', (sql, want) => expect(routes(sql, TDSQL)).toBe(want));

  it('follows a global index', () =>
    expect(routes("SELECT * FROM t WHERE email = 'a'", TIDB)).toBe('t one global_index'));

  it('has nothing to say with no shards', () =>
    expect(shardRoutingOf(factsOf('SELECT 1 FROM orders'))).toBeUndefined());
});

describe('advice', () => {
  it.each([
    ["SELECT * FROM bill WHERE ref = 'x'", ['add-key-filter', 'global-index']],
    ["SELECT * FROM bill WHERE ref = 'x' AND tenant = 1", []],
    ['SELECT COUNT(*) FROM bill', []],
    ['SELECT 1 FROM line l JOIN city c ON c.id = l.city_id', ['change-shard-key', 'broadcast-table']],
    ['SELECT 1 FROM line JOIN bill USING (tenant)', []],
    ['SELECT 1 FROM loose', ['confirm-shard-key']],
  ])('%s', (sql, ids) => expect(shardAdviceFor(factsOf(sql, TDSQL)).map(({ id }) => id)).toEqual(ids));

  it('gives DDL for a global index only where the engine has some', () => {
    const ddl = (sql: string, setting: Setting) => shardAdviceFor(factsOf(sql, setting))[1]!.sql;
    expect(ddl("SELECT * FROM t WHERE phone = '1'", TIDB)).toBe(
      'CREATE INDEX `llm_idx_t_phone_global` ON `t` (`phone`) GLOBAL',
    );
    expect(ddl("SELECT * FROM bill WHERE ref = 'x'", TDSQL)).toBeUndefined();
  });
});
