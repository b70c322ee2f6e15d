import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sqlModeOf } from '../../src/sql/mode.js';
import { parseExpression } from '../../src/sql/parse.js';
import { scratchDatabase } from '../support/database.js';
import { grouped } from './print.js';

const INFIX = 'OR,||,XOR,AND,&&,=,<>,<,>=,<=>,|,&,<<,>>,+,-,*,/,DIV,MOD,%,^,LIKE,NOT LIKE'.split(',');
const SUFFIX = ['IS NULL', 'IS NOT TRUE', 'IS FALSE', 'IN (1, b)', 'NOT IN (0, 2)'];

/** Operators are strung together with no regard for how they group. */
const { run } = fc.letrec<{ run: string }>((tie) => ({
  run: fc.oneof(
    { maxDepth: 3, depthSize: 'large' },
    fc.constantFrom('a', 'b', 'c', '1', '2'),
    { weight: 8, arbitrary: joined(tie('run'), fc.constantFrom(...INFIX), tie('run')) },
    { weight: 2, arbitrary: joined(fc.constantFrom('NOT', '!', '-', '~'), tie('run')) },
    joined(tie('run'), fc.constantFrom(...SUFFIX)),
    joined(tie('run'), fc.constantFrom('BETWEEN', 'NOT BETWEEN'), tie('run'), fc.constant('AND'), tie('run')),
    joined(fc.constant('('), tie('run'), fc.constant(')')),
  ),
}));

function joined(...parts: fc.Arbitrary<string>[]) {
  return fc.tuple(...parts).map((words) => words.join(' '));
}

test.each(['', 'PIPES_AS_CONCAT', 'HIGH_NOT_PRECEDENCE'])(
  'operators group as on MySQL under "%s"',
  async (mode) => {
    const database = await scratchDatabase(`
    CREATE TABLE v (n INT); INSERT INTO v VALUES (NULL), (0), (1), (2), (3);
    CREATE TABLE t AS SELECT x.n a, y.n b, z.n c FROM v x, v y, v z;
    SET sql_mode = '${mode}'`);
    const values = (sql: string) => database.rows(`SELECT ${sql} FROM t`).then(String, (error) => error.code);
    let compared = 0;
    for (const sql of new Set(fc.sample(run, { seed: 20, numRuns: 1200 }))) {
      const expected = await values(sql);
      if (expected === 'ER_PARSE_ERROR') continue;
      const tree = grouped(parseExpression(sql, sqlModeOf(mode)), sql);
      expect(await values(tree), `${sql} was read as ${tree}`).toBe(expected);
      compared++;
    }
    expect(compared).toBeGreaterThan(500);
  },
);
