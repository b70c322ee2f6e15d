import { describe, expect, test } from 'vitest';
import { precheckIndex } from '../../src/gate/precheck-index.js';
import { precheck } from '../../src/gate/precheck.js';
import { secondReading } from '../../src/sql/second-reading.js';
import { factsOf } from '../support/facts.js';

const SELECT = 'SELECT id, total FROM orders WHERE customer_id = 7';
const UPDATE = "UPDATE orders SET status = 'paid' WHERE id = ? AND total > ?";

const refusal = async (original: string, candidate: string, engine?: string) =>
  (await precheck(factsOf(original, { engine }), candidate, false))?.en;

describe('the precheck of SQL', () => {
  test.each([
    'SELECT o.id, o.total FROM orders o FORCE INDEX (idx_orders_customer) WHERE o.customer_id <=> 7',
    'WITH mine AS (SELECT id, total FROM orders WHERE customer_id = 7) SELECT * FROM mine;',
    `SELECT /*+ SET_VAR(optimizer_switch = 'mrr=on') NO_ICP(orders) */ id, total FROM orders WHERE customer_id = 7`,
    '(SELECT id, total FROM orders WHERE customer_id = 7) UNION ALL (SELECT 1, 2 FROM DUAL WHERE FALSE)',
  ])('passes %s', async (candidate) => {
    expect(await refusal(SELECT, candidate)).toBeUndefined();
  });

  test.each([
    [`${SELECT}; DROP TABLE orders`, /more than one statement/],
    ['DROP TABLE orders', /Syntax error/],
    ['DELETE FROM orders WHERE customer_id = 7', /DELETE.*SELECT/],
    [`${SELECT} FOR UPDATE`, /lock/],
    [`${SELECT} INTO OUTFILE '/tmp/x'`, /INTO/],
    [`${SELECT} /*! AND id = 1 */`, /\/\*!/],
    ['SELECT id, total FROM order_archive', /Unknown table order_archive/],
    ['SELECT id, total FROM orders WHERE buyer = 7', /Unknown column buyer/],
    ['SELECT id, amount AS total FROM payments', /uses payments/],
    ['SELECT total, id FROM orders WHERE customer_id = 7', /columns are \(total, id\)/],
    ['SELECT id, total FROM orders WHERE customer_id = ?', /placeholders/],
    ["SELECT /*+ SET_VAR(sql_mode = '') */ id, total FROM orders", /sql_mode/],
    ['SELECT /*+ SET_VAR(sql_select_limit = 1) */ id, total FROM orders', /sql_select_limit/],
    ['SELECT /*+ MAX_EXECUTION_TIME(0) */ id, total FROM orders', /max_execution_time/],
    [`SET STATEMENT join_buffer_size = 1024 FOR ${SELECT}`, /does not take SET STATEMENT/],
  ])('refuses %s', async (candidate, reason) => {
    expect(await refusal(SELECT, candidate)).toMatch(reason);
  });

  test('holds a write to its kind, its modifiers and its placeholders', async () => {
    expect(await refusal(UPDATE, UPDATE.replace('orders', 'orders USE INDEX (PRIMARY)'))).toBeUndefined();
    expect(await refusal(UPDATE, UPDATE.replace('UPDATE', 'UPDATE IGNORE'))).toMatch(/UPDATE IGNORE/);
    expect(await refusal(UPDATE, UPDATE.replace(' AND total > ?', ''))).toMatch(/placeholders/);
  });

  test('refuses a literal in place of a variable', async () => {
    const original = SELECT.replace('7', '@buyer');
    expect(await refusal(original, SELECT)).toMatch(/variables/);
    expect(await refusal(original, SELECT.replace('= 7', 'IN (@BUYER)'))).toBeUndefined();
  });

  test("goes by the engine's own syntax and settings", async () => {
    expect(
      await refusal(SELECT, `SET STATEMENT join_cache_level = 6 FOR ${SELECT}`, 'spider'),
    ).toBeUndefined();
    expect(await refusal(SELECT, `SET STATEMENT sql_mode = '' FOR ${SELECT}`, 'spider')).toMatch(/sql_mode/);
    const lateral = 'SELECT o.id, t.total FROM orders o, LATERAL (SELECT o.total) t';
    expect(await refusal(SELECT, lateral, 'spider')).toMatch(/does not take LATERAL/);
  });

  test('refuses a text that two parsers read differently', async () => {
    // To MySQL `--1` is arithmetic, and what follows is a string. To the other parser it starts a comment.
    const text =
      "SELECT id, total FROM orders WHERE customer_id = 6--1 AND address <> '\n; DELETE FROM orders WHERE 1 -- '";
    expect((await secondReading(text))?.kinds).toEqual(['select', 'delete']);
    expect(await refusal(SELECT, text)).toMatch(/Two parsers disagree/);
  });
});

describe('the precheck of DDL', () => {
  const read = (ddl: string) => precheckIndex(factsOf(SELECT), ddl);

  test('reads an index as the table spells it', () => {
    expect(
      read('create index `llm_idx_a` on ORDERS (Customer_Id ASC, address(10), total DESC);'),
    ).toMatchObject({
      index: {
        name: 'llm_idx_a',
        table: 'orders',
        columns: [
          { name: 'customer_id' },
          { name: 'address', length: 10 },
          { name: 'total', descending: true },
        ],
      },
    });
  });

  test('takes a name in any script, as the advisor gives for such a table', () => {
    expect(read('CREATE INDEX `llm_idx_订单_金额` ON orders (total)')).toHaveProperty(
      'index.name',
      'llm_idx_订单_金额',
    );
  });

  test.each([
    ['DROP INDEX idx_orders_no ON orders', /expected CREATE/],
    ['CREATE UNIQUE INDEX llm_idx_a ON orders (total)', /expected INDEX/],
    ['CREATE INDEX idx_a ON orders (total)', /llm_idx_/],
    ['CREATE INDEX llm_idx_a ON payments (amount)', /no table payments/],
    ['CREATE INDEX llm_idx_a ON orders (amount)', /no column amount/],
    ['CREATE INDEX llm_idx_a ON orders (total); DROP TABLE orders', /end of the statement/],
    ['CREATE GLOBAL INDEX llm_idx_a ON orders (total)', /MySQL has no global index/],
  ])('refuses %s', (ddl, reason) => {
    expect(read(ddl)).toEqual({ refusal: { en: expect.stringMatching(reason), zh: expect.any(String) } });
  });
});
