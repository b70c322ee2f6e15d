import { jsonKey } from '../../src/rules/keys/json-key.js';
import { suffixKey } from '../../src/rules/keys/suffix-key.js';
import { checkRule } from './check-rule.js';

const schema = `
  CREATE TABLE docs (id INT PRIMARY KEY, body JSON, raw TEXT);
  CREATE TABLE people (id INT PRIMARY KEY, phone VARCHAR(20), code CHAR(8) COLLATE utf8mb4_bin, zip INT,
    town VARCHAR(20) COLLATE utf8mb4_czech_ci, email VARCHAR(40), KEY ((RIGHT(email, 4))))`;

checkRule(jsonKey, {
  schema,
  fires: [
    `SELECT id FROM docs WHERE JSON_EXTRACT(body, '$."a"') = JSON_EXTRACT('"cy"', '$')`,
    "SELECT id FROM docs WHERE JSON_UNQUOTE(JSON_EXTRACT(body, '$.a.b[0]')) IN ('x', 'null')",
    "SELECT d.id FROM people p JOIN docs d ON 'x' = JSON_EXTRACT(d.body, '$.\"a\"')",
    {
      sql: "DELETE FROM docs WHERE body->'$.n' = 7",
      want: "DELETE FROM docs WHERE body->'$.n' = 7 AND JSON_VALUE(body, '$.n' RETURNING DOUBLE) = 7e0",
    },
  ],
  blockedBy: {
    valuesFitTheKey: {
      sql: `SELECT id FROM docs WHERE body->>'$.a' = '${'x'.repeat(65)}'`,
      unseen: 'generated documents hold no such long value',
    },
  },
  leavesAlone: [
    "SELECT id FROM docs WHERE body->'$.a' IN ('x', 'y')",
    `SELECT id FROM docs WHERE body->>'$.a' = JSON_EXTRACT('"cy"', '$')`,
    "SELECT id FROM docs WHERE body->>'$.n' = 7",
    "SELECT id FROM docs WHERE body->>'$.a' = ?",
    "SELECT id FROM docs WHERE body->>'$[*]' = 'x'",
    "SELECT id FROM docs WHERE raw->>'$.a' = 'x'",
    "SELECT body->>'$.a' = 'x' FROM docs",
    "SELECT id FROM docs WHERE body->>'$.a' = 'x' AND LEFT(body->>'$.a', 64) = 'x'",
    { sql: "SELECT id FROM docs WHERE JSON_EXTRACT(body, '$.a') = 'x'", engine: 'mariadb' },
  ],
});

checkRule(suffixKey, {
  schema,
  fires: [
    "SELECT id FROM people WHERE code LIKE '%a_b%Cd'",
    "SELECT id FROM people WHERE phone LIKE '%公司'",
    {
      sql: "SELECT id FROM people WHERE email LIKE '%@a.org'",
      want: "SELECT id FROM people WHERE email LIKE '%@a.org' AND RIGHT(email, 4) = '.org'",
    },
  ],
  blockedBy: {
    noLettersCombine: {
      sql: "SELECT id FROM people WHERE town LIKE '%ch'",
      unseen: "generated text has no 'cH'",
    },
  },
  leavesAlone: [
    "SELECT id FROM people WHERE phone LIKE '%12%'",
    "SELECT id FROM people WHERE phone LIKE '13%12'",
    "SELECT id FROM people WHERE phone LIKE '%a\\\\%12'",
    "SELECT id FROM people WHERE phone LIKE '%12 '",
    "SELECT id FROM people WHERE phone NOT LIKE '%12'",
    "SELECT id FROM people WHERE zip LIKE '%12'",
  ],
});
