import { expect, it } from 'vitest';
import { analyse } from '../../src/facts/facts.js';
import { matchesAtMostOnce } from '../../src/facts/unique.js';
import { scratchDatabase } from '../support/database.js';
import { contextOf } from '../support/facts.js';

const TYPES = [
  ...[
    'INT',
    'BIGINT',
    'BIGINT UNSIGNED',
    'DECIMAL(30,10)',
    'FLOAT',
    'DOUBLE',
    'DOUBLE(20,1)',
    'DOUBLE(20,4)',
    'BIT(8)',
    'YEAR',
  ],
  ...['DATE', 'DATETIME', 'DATETIME(3)', 'TIMESTAMP', 'TIME', 'TIME(3)', 'VARBINARY(30)', 'BINARY(3)'],
  ...['utf8mb4_bin', 'utf8mb4_general_ci', 'utf8mb4_unicode_ci', 'latin1_bin'].map(
    (name) => `VARCHAR(30) COLLATE ${name}`,
  ),
  ...['CHAR(30) COLLATE utf8mb4_general_ci', "ENUM('1','01','a')", "ENUM('a','1')", "SET('1','a')"],
];
/** Model-written values that some types tell apart and others do not. */
const VALUES = [
  ...[
    '0',
    '1',
    '01',
    '1.0',
    '1.01',
    '1.02',
    '1e0',
    '-1',
    '24',
    '2024',
    '9007199254740992',
    '9007199254740993',
    '18446744073709551615',
  ],
  ...[
    '',
    'a',
    'A',
    'a ',
    'á',
    'ss',
    'ß',
    '2024-01-01',
    '2024-1-1',
    '20240101',
    '2024-01-01 00:00:00.1',
    '2024-01-01 00:00:00.2',
  ],
  ...['2024-01-01 10:00:00', '10:00:00', '10:00:00.1', '10:00:00.2'],
];
const schema = TYPES.map((type, n) => `CREATE TABLE t${n} (v ${type} NULL UNIQUE);`).join('\n');
const rows = TYPES.map(
  (_, n) => `INSERT IGNORE INTO t${n} VALUES ${VALUES.map((value) => `('${value}')`)};`,
).join('\n');

it.each(['mysql', 'mariadb'] as const)('a key said to match at most once does so on %s', async (on) => {
  const database = await scratchDatabase(schema + rows, { on });
  const context = contextOf({ schema, engine: on });
  const constants = VALUES.flatMap((value) =>
    /^[-\d.e]+$/.test(value) ? [`'${value}'`, value] : `'${value}'`,
  );
  const others = [
    ...TYPES.flatMap((_, n) =>
      ['o.v', 'o.v + 0', 'COALESCE(o.v, o.v)', 'LOWER(o.v)'].map((value) => [`t${n}`, value]),
    ),
    ...constants.map((value) => ['t0', value]),
  ];
  const repeated: string[] = [];
  let claims = 0;
  for (const [n, type] of TYPES.entries()) {
    for (const [table, value] of others) {
      // Without its index, the server compares every pair of values.
      const sql = `SELECT (SELECT COUNT(*) FROM t${n} k IGNORE INDEX (v) WHERE k.v = ${value}) FROM ${table} o`;
      const facts = analyse(sql, context);
      const lookup = facts.all('select')[1]!;
      if (!matchesAtMostOnce(facts, facts.sourcesOf(lookup.from)[0]!, [lookup.where!])) continue;
      const counts = await database.rows(sql).catch(() => []);
      if (counts.length > 0) claims++;
      if (counts.some(([count]) => Number(count) > 1))
        repeated.push(`${type} = ${value} of ${TYPES[table!.slice(1)]}`);
    }
  }
  expect(repeated).toEqual([]);
  expect(claims).toBeGreaterThan(300);
});
