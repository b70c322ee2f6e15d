import type { Facts } from '../../facts/facts.js';
import { columnType, isNumeric } from '../../facts/types.js';
import { defineRule } from '../rule.js';
import { bandWithin, numberOf } from './ranges/sphere.js';
import { exposing, filterTests, gainOfExposing } from './tests.js';

/** In radians. Far more than the server's arithmetic can lose, and about a kilometre on the Earth. */
const SLACK = 0.0002;
/** In radians. A wider band leaves out too little. */
const WIDEST = 0.3;

function* boundedDistances(facts: Facts) {
  for (const { node, subject, operator, values } of filterTests(facts)) {
    if (!operator.startsWith('<') && operator !== 'BETWEEN') continue;
    const band = bandWithin(facts, subject, numberOf(values.at(-1)));
    if (!band || !(band.reach >= 0 && band.reach < WIDEST)) continue;
    const { latitude, centre } = band;
    const reach = band.reach * 1.001 + SLACK;
    const [name, column] = [facts.text(latitude.node!), latitude.column!];
    const [south, north, pole] = [centre - reach, centre + reach, Math.PI / 2].map((angle) =>
      Number((angle / latitude.scale).toPrecision(8)),
    ) as [number, number, number];
    const sql = `${name} BETWEEN ${south} AND ${north} OR ${name} < ${-pole} OR ${name} > ${pole}`;
    yield { node, column, sql, exact: false };
  }
}

/**
 * Two places are at least as far apart as their latitudes. A latitude beyond a pole is no place, yet the formulas give
 * it a distance, so it is let through to the original test.
 */
export const distanceToBand = defineRule({
  id: 'distance-to-band',
  summary: {
    en: 'Look for nearby places in a band of latitude, instead of working out the distance to every row',
    zh: '先在纬度带内查找附近的地点，而不是为每一行计算距离',
  },
  trigger: 'has_function',
  example: {
    schema: 'CREATE TABLE stores (id INT PRIMARY KEY, lat DECIMAL(4,2), lng DECIMAL(4,2), KEY (lat))',
    before:
      'SELECT id FROM stores WHERE 6371 * ACOS(SIN(RADIANS(1)) * SIN(RADIANS(lat)) + COS(RADIANS(1)) * COS(RADIANS(lat)) * COS(RADIANS(lng - 1))) < 200',
    after:
      'SELECT id FROM stores WHERE (lat BETWEEN -0.81190101 AND 2.811901 OR lat < -90 OR lat > 90) AND 6371 * ACOS(SIN(RADIANS(1)) * SIN(RADIANS(lat)) + COS(RADIANS(1)) * COS(RADIANS(lat)) * COS(RADIANS(lng - 1))) < 200',
  },
  match: boundedDistances,
  guards: {},
  // No index on text serves a comparison with numbers.
  gain: (match, facts) => (isNumeric(columnType(match.column)) ? gainOfExposing(match, facts) : undefined),
  edits: (match, facts) => exposing(match, facts),
});
