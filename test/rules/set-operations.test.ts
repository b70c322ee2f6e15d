import { expect, it } from 'vitest';
import { setOperationToExists } from '../../src/rules/sources/set-operation-to-exists.js';
import { scratchDatabase } from '../support/database.js';
import { checkRule, random } from './check-rule.js';

const INTERSECTION = 'SELECT x FROM a INTERSECT SELECT y FROM a';

checkRule(setOperationToExists, {
  fires: [
    "SELECT customer_id, product_id FROM events WHERE type = 'a' INTERSECT SELECT customer_id, product_id FROM events WHERE id > 1 ORDER BY 1, product_id",
    'SELECT customer_id FROM events EXCEPT (SELECT customer_id FROM orders) EXCEPT SELECT DISTINCT referrer_id FROM customers',
    'SELECT order_no FROM orders INTERSECT SELECT txn_ref FROM payments',
    { schema: 'CREATE TABLE a (x CHAR(8), y CHAR(8)) COLLATE utf8mb4_general_ci', sql: INTERSECTION },
  ],
  blockedBy: {
    branchesHaveOneType: [
      'SELECT id FROM orders EXCEPT SELECT txn_ref FROM payments',
      {
        schema: 'CREATE TABLE a (x INT(4) ZEROFILL, y INT(4) ZEROFILL)',
        sql: INTERSECTION,
        unseen: 'only the text of the numbers differs',
      },
    ],
    equalTextsMatch: ['', 'CHARSET utf8mb4'].map((charset) => ({
      schema: `CREATE TABLE a (x CHAR(8), y CHAR(8)) ${charset}`,
      sql: INTERSECTION,
      unseen: 'the next test shows it',
    })),
    branchesAreDeterministic: random(
      'SELECT id FROM orders EXCEPT SELECT id FROM payments WHERE RAND() < 0.5',
    ),
  },
});

it.each([
  ['CHAR(8) COLLATE utf8mb4_0900_ai_ci', []],
  ['CHAR(8) COLLATE utf8mb4_general_ci', [['a']]],
  ['VARCHAR(8) COLLATE utf8mb4_0900_ai_ci', [['a']]],
])('MySQL intersects equal texts of two lengths in %s as %j', async (type, rows) => {
  const database = await scratchDatabase(
    `CREATE TABLE a (x ${type}, y ${type}); INSERT INTO a VALUES ('a', 'á')`,
  );
  expect(await database.rows('SELECT x FROM a WHERE x = y')).toEqual([['a']]);
  expect(await database.rows(INTERSECTION)).toEqual(rows);
});
