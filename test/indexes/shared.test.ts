import { expect, test } from 'vitest';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { mysql } from '../../src/engines/mysql.js';
import { assumedTarget } from '../../src/engines/registry.js';
import { analyse } from '../../src/facts/facts.js';
import { adviseSharedIndexes } from '../../src/indexes/shared.js';

const { catalog } = readCatalog([
  'CREATE TABLE seat (id INT PRIMARY KEY, hall INT, tier INT, price INT, label CHAR(9))',
]);

test.each([
  [
    ['hall = 5', 'hall = 5 AND tier = 2'],
    ['hall,tier', 'hall,tier'],
  ],
  [
    ['hall = 5 AND tier = 2', 'hall = 5'],
    ['hall,tier', 'hall,tier'],
  ],
  [
    ['hall = 5', 'price = 2'],
    ['hall,label', 'price,label'],
  ],
])('statements on %j get %j', (conditions, expected) => {
  const statements = conditions.map((condition) => `SELECT label FROM seat WHERE ${condition}`);
  const advised = statements.flatMap((sql) =>
    adviseSharedIndexes(analyse(sql, { catalog, target: assumedTarget(mysql) }), statements)
      .filter(({ alternative }) => !alternative)
      .map(({ index }) => index.columns.map(({ name }) => name).join()),
  );
  expect(advised).toEqual(expected);
});
