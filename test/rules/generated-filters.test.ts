import { decodeWantedText } from '../../src/rules/predicates/decode-wanted-text.js';
import { dropTruthTest } from '../../src/rules/predicates/drop-truth-test.js';
import { narrowExactText } from '../../src/rules/predicates/narrow-exact-text.js';
import { orToNullSafeEqual } from '../../src/rules/predicates/or-to-null-safe-equal.js';
import { splitBetween } from '../../src/rules/predicates/split-between.js';
import { checkRule, random } from './check-rule.js';

// Filters as ORMs and query builders write them.

const schema = `
  CREATE TABLE devices (id INT PRIMARY KEY, uuid BINARY(16), tag VARBINARY(4), ip INT UNSIGNED,
    name VARCHAR(9) CHARSET latin1, seen TIMESTAMP NULL, sold DATE NOT NULL, lost DATE,
    KEY (uuid), KEY (tag), KEY (name), KEY (seen))`;
const uuid = "'6ccd780c-baba-1026-9564-5b8c656024db'";

checkRule(narrowExactText, {
  fires: [
    {
      sql: "SELECT id FROM customers WHERE email LIKE BINARY 'a\\\\_b_c%'",
      want: "SELECT id FROM customers WHERE email LIKE 'a\\\\_b%' AND email LIKE BINARY 'a\\\\_b_c%'",
    },
    {
      sql: 'SELECT id FROM customers WHERE BINARY email = :email',
      want: 'SELECT id FROM customers WHERE email = :email AND BINARY email = :email',
    },
    "SELECT id FROM customers WHERE CAST(email AS BINARY) IN ('a', '张三')",
    'SELECT o.id FROM orders o LEFT JOIN customers c ON c.email = BINARY o.address',
    { schema, sql: "SELECT id FROM devices WHERE BINARY name = 'a'" },
  ],
  blockedBy: {
    valuesHaveTheColumnsEncoding: {
      schema,
      sql: "SELECT id FROM devices WHERE BINARY name = 'é'",
      unseen: 'no generated text is the UTF-8 of another read as Latin-1',
    },
  },
  leavesAlone: [
    "SELECT id FROM customers WHERE email LIKE BINARY '%a'",
    "SELECT id FROM customers WHERE email NOT LIKE BINARY 'a%'",
    "SELECT id FROM customers WHERE BINARY email > 'a'",
    "SELECT id FROM customers WHERE email LIKE 'a%' AND email LIKE BINARY 'a%'",
    'SELECT id FROM customers WHERE email LIKE BINARY ?',
  ],
});

checkRule(dropTruthTest, {
  fires: [
    {
      sql: 'SELECT id FROM events WHERE customer_id IS TRUE',
      want: 'SELECT id FROM events WHERE customer_id <> 0',
    },
    'SELECT id FROM events WHERE customer_id IS FALSE',
    'SELECT id FROM events WHERE id > 1 AND (customer_id = 5 OR product_id = 2) IS TRUE',
    'SELECT id FROM events WHERE 0 = (customer_id < 5 AND product_id = 2)',
    'SELECT id FROM customers WHERE (referrer_id IN (SELECT customer_id FROM events)) = FALSE',
    'DELETE FROM orders WHERE EXISTS (SELECT 1 FROM payments p WHERE p.order_id = orders.id) <> 1',
  ],
  blockedBy: {
    indexFindsEveryMatch: {
      schema,
      sql: "SELECT id FROM devices WHERE (seen < '2024-11-03 01:20:00') = TRUE",
      unseen: 'it takes a zone whose clocks change',
    },
  },
  leavesAlone: [
    'SELECT id FROM events WHERE customer_id = TRUE',
    'SELECT id FROM events WHERE (customer_id = 5) IS NOT TRUE',
    'SELECT id FROM events WHERE NOT ((customer_id = 5) IS TRUE)',
    'SELECT (customer_id = 5) IS TRUE FROM events',
  ],
});

checkRule(orToNullSafeEqual, {
  fires: [
    {
      sql: 'SELECT r.id FROM reviews r LEFT JOIN events e ON (r.product_id IS NULL AND e.product_id IS NULL) OR e.product_id = r.product_id',
      want: 'SELECT r.id FROM reviews r LEFT JOIN events e ON e.product_id = r.product_id',
    },
    'SELECT a.id FROM events a WHERE NOT EXISTS (SELECT 1 FROM events b WHERE b.id < a.id AND (a.product_id = b.product_id OR a.product_id IS NULL AND b.product_id IS NULL))',
    'SELECT c.id FROM customers c LEFT JOIN orders o ON o.id = c.id JOIN events e ON e.customer_id = o.customer_id OR e.customer_id IS NULL AND o.customer_id IS NULL',
  ],
  blockedBy: {
    columnsHaveOneType: {
      sql: 'SELECT o.id FROM orders o JOIN events e ON e.customer_id = o.coupon_code OR e.customer_id IS NULL AND o.coupon_code IS NULL',
      unseen: 'a key converts a value in another way than a comparison only in some plans',
    },
    nullMeansNull: {
      schema,
      sql: 'SELECT a.id FROM devices a, devices b WHERE a.sold = b.lost OR a.sold IS NULL AND b.lost IS NULL',
      unseen: 'generated dates are valid',
    },
  },
  leavesAlone: [
    'SELECT a.id FROM events a JOIN events b ON a.product_id = b.product_id OR a.product_id IS NULL',
    'SELECT a.id FROM events a JOIN events b ON a.product_id = b.product_id OR a.product_id IS NULL AND b.customer_id IS NULL',
  ],
});

checkRule(decodeWantedText, {
  schema,
  fires: [
    {
      sql: `SELECT id FROM devices WHERE BIN_TO_UUID(uuid, 1) = ${uuid}`,
      want: `SELECT id FROM devices WHERE uuid = UUID_TO_BIN(${uuid}, 1) AND BIN_TO_UUID(uuid, 1) = ${uuid}`,
    },
    "SELECT id FROM devices WHERE LOWER(HEX(tag)) IN ('61', '4a')",
  ],
  blockedBy: {},
  leavesAlone: [
    "SELECT id FROM devices WHERE HEX(ip) = '61'",
    "SELECT id FROM devices WHERE HEX(tag) IN ('61', '6')",
    "SELECT id FROM devices WHERE BIN_TO_UUID(uuid) = 'none'",
    "SELECT id FROM devices WHERE INET_NTOA(ip) = '10.0.0.256'",
  ],
});

checkRule(splitBetween, {
  fires: ['SELECT id FROM events WHERE 2 BETWEEN customer_id - 1 AND product_id'],
  blockedBy: {
    termIsDeterministic: random('SELECT id FROM events WHERE (RAND() < 0.5) BETWEEN customer_id - 1 AND id'),
    valuesHaveOneType: "SELECT id FROM orders WHERE '10' BETWEEN id - 1 AND order_no",
  },
  leavesAlone: ['SELECT id FROM orders WHERE 5 BETWEEN id AND customer_id'],
});
