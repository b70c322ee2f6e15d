import { describe, expect, test } from 'vitest';
import { cleanUp } from '../../src/database/sandbox/cleanup.js';
import { ManualInterventionError } from '../../src/database/sandbox/journal.js';
import { parseConnectionUrl } from '../../src/database/settings.js';
import type { IndexDefinition } from '../../src/engines/engine.js';
import { stepsOf } from '../../src/engines/plan-steps.js';
import type { Gate } from '../../src/gate/gate.js';
import { connectClient } from '../support/client.js';
import { scratchDatabase, shopDatabase } from '../support/database.js';
import { indexOn, openGate } from '../support/gate.js';
import { stateOf } from '../support/snapshot.js';

const sandbox = true;
const byProduct = indexOn('order_items', 'product_id');
const byPrice = indexOn('order_items', 'unit_price');

async function indexesUsed(gate: Gate, sql: string, indexes: IndexDefinition[]) {
  const plan = await gate.explain({ sql, indexes });
  return stepsOf(plan!.root).flatMap((step) => step.index ?? []);
}

describe.each(['mysql', 'mariadb', 'spider'] as const)('trial indexes on %s', async (on) => {
  const shop = await shopDatabase({ on, shrink: 100 });
  const everywhere = () => Promise.all([shop.url, ...shop.shardUrls].map(stateOf));
  const sql =
    'SELECT i.id FROM order_items i JOIN orders o ON o.id = i.order_id WHERE product_id = 7 AND unit_price = 1';

  test('any subset can be switched on, and all are removed', async () => {
    const before = await everywhere();
    const gate = await openGate(shop.url, sql, { sandbox });
    const built = await gate.buildIndexes([byProduct, byPrice, indexOn('order_items', 'nope')]);
    expect(built.map(({ size_bytes }) => Boolean(size_bytes))).toEqual([true, true, false]);
    expect(built[2]!.refusal).toMatch(/nope/);
    for (const url of shop.shardUrls)
      expect(JSON.stringify((await stateOf(url)).order_items)).toContain('llm_idx_trial');

    const advised = async (indexes: IndexDefinition[]) =>
      (await indexesUsed(gate, sql, indexes)).filter((name) => name.startsWith('llm_idx_'));
    expect(await advised([byProduct])).toEqual([byProduct.name]);
    expect(await advised([byPrice])).toEqual([byPrice.name]);
    expect(await advised([])).toEqual([]);
    expect((await gate.confirm({ sql, indexes: [byProduct] })).outcome).toBe('same');
    await gate.close();
    expect(await everywhere()).toEqual(before);
  });
});

describe.each(['mysql', 'mariadb'] as const)('traps on %s', async (on) => {
  const db = await scratchDatabase(
    `CREATE TABLE parent (id INT PRIMARY KEY);
     CREATE TABLE child (id INT AUTO_INCREMENT PRIMARY KEY, parent_id INT, n INT, code CHAR(3) COLLATE utf8mb4_bin,
       FOREIGN KEY (parent_id) REFERENCES parent (id), KEY (code)) AUTO_INCREMENT = 500;
     INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1, 1, 1, 'a')`,
    { on },
  );
  const sql = 'SELECT id FROM child WHERE parent_id = 1 AND n = 1';

  test("a foreign key's own index survives a trial index that could replace it", async () => {
    const before = await stateOf(db.url);
    const gate = await openGate(db.url, sql, { sandbox });
    const race = await gate.race({ sql, indexes: [indexOn('child', 'parent_id', 'n')] }, 60_000);
    expect(race.outcome).toBe('same');
    await gate.close();
    expect(await stateOf(db.url)).toEqual(before);
  });

  test('a cancel still removes the indexes', async () => {
    const before = await stateOf(db.url);
    const cancel = new AbortController();
    const gate = await openGate(db.url, sql, { sandbox, signal: cancel.signal });
    await gate.buildIndexes([indexOn('child', 'n')]);
    cancel.abort(new Error('Cancelled.'));
    await expect(gate.baseline()).rejects.toThrow('Cancelled.');
    await gate.close();
    expect(await stateOf(db.url)).toEqual(before);
  });
});

describe('on MySQL', async () => {
  const shop = await shopDatabase({ shrink: 100 });
  await shop.query(`CREATE VIEW items AS SELECT * FROM order_items;
    CREATE INDEX users_own ON order_items (unit_price, product_id) INVISIBLE`);
  const condition = 'WHERE product_id = 7 AND unit_price = 1';

  test("other connections never see a trial index, and the user's invisible index stays unused", async () => {
    const sql = `SELECT id FROM order_items ${condition}`;
    const gate = await openGate(shop.url, sql, { sandbox });
    expect(await indexesUsed(gate, sql, [byProduct])).toEqual([byProduct.name]);
    expect(JSON.stringify(await shop.query(`EXPLAIN ${sql}`))).not.toContain('llm_idx');
    for (const name of [byPrice.name, 'llm_idx_单价']) {
      const hinted = `SELECT id FROM order_items FORCE INDEX (${name}) ${condition}`;
      expect(await indexesUsed(gate, hinted, [{ ...byPrice, name }, byProduct])).toEqual([name]);
    }
  });

  test.each(['SELECT id FROM items WHERE product_id = 7', 'DELETE FROM order_items WHERE product_id = 7'])(
    'an index is switched off where no hint reaches: %s',
    async (sql) => {
      const gate = await openGate(shop.url, sql, { sandbox });
      expect(await indexesUsed(gate, sql, [byProduct])).toEqual([byProduct.name]);
      expect((await indexesUsed(gate, sql, [byPrice])).join()).not.toMatch(/trial|product_id/);
      expect(await indexesUsed(gate, sql, [byProduct])).toEqual([byProduct.name]);
    },
  );

  test('two expressions that differ only in the case of a literal are two indexes', async () => {
    const key = (letter: string) => `(concat(product_id, '${letter}'))`;
    const indexes = ['a', 'A'].map((letter, at) => ({
      name: `llm_idx_${at}`,
      table: 'order_items',
      columns: [{ name: key(letter), computed: true as const }],
    }));
    const gate = await openGate(shop.url, 'SELECT 1 FROM order_items', { sandbox });
    await gate.buildIndexes(indexes);
    expect(
      JSON.stringify(await shop.rows('SHOW CREATE TABLE order_items')).match(/llm_idx_trial/g),
    ).toHaveLength(2);
  });

  test('a second run waits for the first', async () => {
    const first = await openGate(shop.url, 'SELECT 1', { sandbox });
    const order: string[] = [];
    const second = openGate(shop.url, 'SELECT 2', { sandbox }).then(() => order.push('second opens'));
    await first.buildIndexes([byProduct]);
    order.push('first closes');
    await first.close();
    await second;
    expect(order).toEqual(['first closes', 'second opens']);
  });

  test('a metadata lock is not waited on for long, and what it keeps us from removing is reported', async () => {
    const before = await stateOf(shop.url);
    const gate = await openGate(shop.url, 'SELECT 1 FROM order_items', { sandbox });
    await gate.buildIndexes([byProduct]);
    const other = await connectClient(shop.url);
    await other.query('BEGIN; SELECT 1 FROM order_items LIMIT 1');
    const closing = gate.close();
    await expect(closing).rejects.toThrow(
      /manual_intervention[^]*DROP INDEX `llm_idx_trial_\w+` ON `order_items`;/,
    );
    await other.end();

    await expect(openGate(shop.url, 'SELECT 1', { sandbox })).rejects.toThrow(ManualInterventionError);
    expect(await cleanUp(parseConnectionUrl(shop.url))).toMatchObject([{ status: 'completed' }]);
    expect(await stateOf(shop.url)).toEqual(before);
  });
});
