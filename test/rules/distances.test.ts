import { beforeAll, expect, it } from 'vitest';
import { distanceToBand } from '../../src/rules/predicates/distance-to-band.js';
import { searchRewrites } from '../../src/rules/search.js';
import { scratchDatabase } from '../support/database.js';
import { factsOf } from '../support/facts.js';
import { checkRule } from './check-rule.js';

const schema =
  'CREATE TABLE places (id INT AUTO_INCREMENT PRIMARY KEY, lat DECIMAL(9,6), lng DOUBLE, KEY (lat))';

const COSINES =
  'COS(RADIANS(-33.9)) * COS(RADIANS(lat)) * COS(RADIANS(lng) - RADIANS(151.2)) + SIN(RADIANS(-33.9)) * SIN(RADIANS(lat))';
const haversines = (half: string) =>
  `ASIN(SQRT(POW(SIN(${half}), 2) + COS(-33.9 * PI() / 180) * COS(lat * PI() / 180) * POWER(SIN((151.2 - lng) * PI() / 180 / 2), 2)))`;
const where = (term: string) => `SELECT id FROM places WHERE ${term}`;

checkRule(distanceToBand, {
  schema,
  fires: [],
  blockedBy: {},
  leavesAlone: [
    `6371 * ACOS(${COSINES}) > 25`,
    `-6371 * ACOS(${COSINES}) < 25`,
    `6371 * ACOS(${COSINES}) < ?`,
    `6371 * ACOS(${COSINES.replace('-33.9', '-35')}) < 25`,
    `6371 * ACOS(${COSINES.replaceAll('-33.9', '151.2')}) < 25`,
    `6371 * ACOS(2 * ${COSINES}) < 25`,
    `12742 * ${haversines('(-33.9 - lat) * PI() / 180 / 4')} < 25`,
  ].map(where),
});

let database: Awaited<ReturnType<typeof scratchDatabase>>;
beforeAll(async () => {
  const line = Array.from({ length: 400 }, (_, at) => `(${-34.3 + at / 500}, 151.2)`);
  database = await scratchDatabase(
    `${schema}; INSERT INTO places (lat, lng) VALUES ${line.join()}, (NULL, 1)`,
  );
});

it.each([
  `SELECT id, 3959 * ACOS(${COSINES}) AS miles FROM places HAVING miles < 15 ORDER BY miles, id LIMIT 300`,
  where(`DEGREES(ACOS(LEAST(1, ${COSINES}))) * 111.045 BETWEEN 1 AND 25`),
  where(`6371 * 2 * ${haversines('(-33.9 - lat) * PI() / 180 / 2')} <= 25`),
  where(`ROUND(12742 * ${haversines('(RADIANS(lat) - RADIANS(-33.9)) / 2')}) <= 25`),
  where('ST_Distance_Sphere(POINT(lng, lat), POINT(151.2, -33.9)) / 1000 < 25'),
])('finds the same places for %s', async (sql) => {
  const rewrite = searchRewrites(factsOf(sql, { schema })).rewrites.find(({ rules }) =>
    rules.includes(distanceToBand.id),
  );
  expect(rewrite!.sql).toMatch(/lat BETWEEN -34\.1\d* AND -33\.6/);
  const wanted = (await database.rows(sql)).map(String).sort();
  expect(wanted.length).toBeGreaterThan(200);
  expect((await database.rows(rewrite!.sql)).map(String).sort()).toEqual(wanted);
});

it('finds a place whose latitude runs on beyond the pole', async () => {
  const odd = await scratchDatabase(`${schema}; INSERT INTO places VALUES (1, -146.11, 331.2)`);
  const sql = where(`6371 * ACOS(${COSINES}) < 25`);
  const [rewrite] = searchRewrites(factsOf(sql, { schema })).rewrites;
  expect(await odd.rows(sql)).toEqual([[1]]);
  expect(await odd.rows(rewrite!.sql)).toEqual([[1]]);
});
