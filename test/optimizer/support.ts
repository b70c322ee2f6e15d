import { expect } from 'vitest';
import { reportSchema } from '../../src/optimizer/report.js';
import { runCli, tempFile, type CliOptions } from '../support/cli.js';

/** Runs `shardwise optimize --json` on a text, and holds each report to its schema. */
export async function optimizeText(sql: string, flags: string[], options?: CliOptions) {
  const run = await runCli(['optimize', tempFile(sql), '--json', ...flags], options);
  expect(run.json(), run.stderr).toHaveProperty('statements');
  const reports = reportSchema.array().parse(run.json().statements);
  return { ...run, reports, report: reports[0]! };
}

/** Read whole by every plan, and a hundred times slower than it need be, so no load can hide the gain. */
export const SLOW_SCHEMA = `
  CREATE TABLE visits (id INT PRIMARY KEY, page INT NOT NULL, visitor INT NULL, at DATETIME NOT NULL, KEY by_time (at));
  CREATE TABLE pages (id INT PRIMARY KEY, title VARCHAR(20) NOT NULL)`;

export const SLOW_ROWS = `
  SET cte_max_recursion_depth = 100000;
  INSERT INTO visits WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
    SELECT i, i % 5000, i % 70, '2020-01-01' + INTERVAL i HOUR FROM n;
  INSERT INTO pages SELECT id, CONCAT('page ', id) FROM visits WHERE id <= 100;
  ANALYZE TABLE visits, pages`;

export const ONE_DAY = "SELECT id, page FROM visits WHERE DATE(at) = '2021-03-04'";
export const ONE_PAGE = 'SELECT id, at FROM visits WHERE page = 77';
/** No rule sees through it. */
export const OBSCURE = 'SELECT id, page FROM visits WHERE id * id = 49 AND SIGN(id) = 1';
export const OBSCURE_REWRITE = 'SELECT id, page FROM visits WHERE id = 7';
