// Usage: tsx test/bench/twin.ts [FOLDER…]
// Builds a twin from DDL alone for each statement, and counts those that find rows on it. By default the shop's
// cases. A FOLDER holds schema.sql, and queries.jsonl (with `sql` fields) or queries/*.sql.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { median } from 'es-toolkit';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { withSession } from '../../src/database/session.js';
import { startTwin } from '../../src/database/twin/twin.js';
import { parseStatement } from '../../src/sql/parse.js';
import { installMysql } from '../servers/install.js';
import { tempHome } from '../support/cli.js';
import { SHOP_CASES, SHOP_SCHEMA } from '../support/shop.js';

function workloadIn(folder: string) {
  const read = (...path: string[]) => readFileSync(join(folder, ...path), 'utf8');
  const sqls: string[] = existsSync(join(folder, 'queries'))
    ? readdirSync(join(folder, 'queries')).map((file) => read('queries', file))
    : read('queries.jsonl')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).sql);
  return { name: basename(folder), schema: read('schema.sql'), sqls };
}

const folders = process.argv.slice(2);
const shop = SHOP_CASES.filter(({ engine }) => engine === 'mysql').map(({ sql }) => sql);
const workloads =
  folders.length > 0 ? folders.map(workloadIn) : [{ name: 'shop', schema: SHOP_SCHEMA, sqls: shop }];
const program = await installMysql();
const mostRows = Number(process.env.TWIN_ROWS) || undefined;
process.env.SHARDWISE_HOME = tempHome();

const results = [];
for (const { name, schema, sqls } of workloads) {
  const { catalog } = readCatalog([schema]);
  const tally = { name, statements: sqls.length, built: 0, with_warnings: 0, found_rows: 0 };
  const seconds: number[] = [];
  for (const sql of sqls) {
    const report = (problem: string) =>
      console.error(`${name}: ${problem}\n  ${sql.replace(/\s+/g, ' ').slice(0, 300)}`);
    try {
      const started = performance.now();
      const twin = await startTwin({ catalog, statements: [parseStatement(sql)], program, mostRows });
      seconds.push((performance.now() - started) / 1000);
      tally.built++;
      if (twin.warnings.length > 0) tally.with_warnings++;
      for (const { en } of twin.warnings) report(en);
      const run = withSession(twin.settings, { writable: true }, (session) =>
        session.run(sql, { limitMs: 5000 }),
      );
      if ((await run.finally(twin.stop)).rowCount > 0) tally.found_rows++;
      else report('No rows.');
    } catch (error) {
      report(String(error));
    }
  }
  results.push({ ...tally, median_build_s: median(seconds).toFixed(1) });
}
console.table(results);
rmSync(process.env.SHARDWISE_HOME, { recursive: true });
