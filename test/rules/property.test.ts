// More statements: SHARDWISE_TEST_SEEDS=1000-2000 vitest run test/rules/property.test.ts
import { expect, it } from 'vitest';
import { analyse } from '../../src/facts/facts.js';
import { searchRewrites } from '../../src/rules/search.js';
import { scratchDatabase } from '../support/database.js';
import { contextOf } from '../support/facts.js';
import { compareOnServer } from './compare.js';
import { SCHEMA, statementFor } from './statements.js';

const [first, last] = (process.env.SHARDWISE_TEST_SEEDS ?? '0-36').split('-').map(Number) as [number, number];
const TRIALS = 48;
const setting = { schema: SCHEMA };
const context = contextOf(setting);
const database = await scratchDatabase(SCHEMA);

const cases = [];
for (let seed = first; seed < last; seed++) {
  const sql = statementFor(seed);
  if (!(await database.query(`EXPLAIN ${sql}`).catch(() => false))) continue;
  const facts = analyse(sql, context);
  const rewrites = searchRewrites(facts).rewrites.filter(({ assumptions }) => assumptions.length === 0);
  if (rewrites.length > 0) cases.push({ seed, sql, facts, rewrites });
}
const outcomes: string[] = [];

it.each(cases)('every rewrite of statement $seed gives its result', async ({ sql, facts, rewrites }) => {
  for (const rewrite of rewrites) {
    const { outcome, detail } = await compareOnServer(facts, rewrite.sql, setting, TRIALS);
    outcomes.push(outcome);
    expect(outcome, `${rewrite.rules.join(' → ')}\n${sql}\n${rewrite.sql}\n${detail}\n`).toMatch(
      /same|undecided/,
    );
  }
});

it('the statements reach many rules, alone and together, and most searches decide', () => {
  const paths = cases.flatMap(({ rewrites }) => rewrites.map(({ rules }) => rules));
  expect(new Set(paths.flat()).size).toBeGreaterThan(8);
  expect(paths.filter((rules) => rules.length > 1).length).toBeGreaterThan(3);
  expect(outcomes.filter((outcome) => outcome === 'same').length).toBeGreaterThan(0.7 * outcomes.length);
});
