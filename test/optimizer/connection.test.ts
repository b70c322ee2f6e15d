import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { parseConnectionUrl } from '../../src/database/settings.js';
import { optimize } from '../../src/optimizer/optimize.js';
import type { Progress } from '../../src/optimizer/request.js';
import { runCli, startCli, tempFile } from '../support/cli.js';
import { scratchDatabase } from '../support/database.js';
import {
  OBSCURE,
  OBSCURE_REWRITE,
  ONE_DAY,
  ONE_PAGE,
  optimizeText,
  SLOW_ROWS,
  SLOW_SCHEMA,
} from './support.js';

const db = await scratchDatabase(`${SLOW_SCHEMA}; ${SLOW_ROWS};
  CREATE TABLE codes (id INT PRIMARY KEY, code VARCHAR(12) NOT NULL, KEY by_code (code));
  INSERT INTO codes SELECT id, -id FROM visits; ANALYZE TABLE codes`);
const url = await db.readOnlyUrl();
const plain = ['--db', url];
const own = (sql: string) => ['--candidate', tempFile(sql)];
const ENDLESS = 'SELECT MAX(a.page * b.page + a.id % b.id) AS endless FROM visits a, visits b';
const running = () =>
  db.query<{ ID: number }>(
    "SELECT ID FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND INFO LIKE '/* shardwise%AS endless%'",
  );

describe('on a read-only connection', () => {
  test('returns a measured, tested rewrite with the same rows', async () => {
    const { report, home } = await optimizeText(ONE_DAY, [...plain, '--no-indexes']);
    expect(report).toMatchObject({
      verdict: 'approved',
      stop_reason: 'approved',
      evidence: { kind: 'connection', method: 'direct' },
    });
    expect(report.speedup).toBeGreaterThan(2);
    expect(report.certainty).toMatchObject({ level: 'tested', real_data: 'same' });
    expect(report.certainty!.trials).toBeGreaterThan(0);
    expect(report.after.rows_examined).toBeLessThan(report.before.rows_examined! / 100);
    expect(await db.rows(report.optimized_sql)).toEqual(await db.rows(ONE_DAY));

    const folder = join(home, 'cases', report.case_id!);
    const stored = readdirSync(folder).map((file) => readFileSync(join(folder, file), 'utf8'));
    expect(stored.join()).not.toContain(new URL(url).password);
    expect(
      JSON.parse(readFileSync(join(folder, 'table_ctx.json'), 'utf8')).tables[0].column_selectivity,
    ).toHaveProperty('at');
  });

  test('leaves an optimal statement as it is', async () => {
    const { report } = await optimizeText('SELECT id, page FROM visits WHERE id BETWEEN 5 AND 900', plain);
    expect(report).toMatchObject({
      verdict: 'no_gain',
      speedup: 1,
      need_optimization: false,
      create_index_ddl: [],
    });
    expect(report.optimized_sql).toBe(report.original_sql);
  });

  test('advises an index, and says that it is not measured', async () => {
    const { report } = await optimizeText(ONE_PAGE, plain);
    expect(report).toMatchObject({
      verdict: 'unmeasured',
      speedup: null,
      indexes: [{ status: 'chosen', measured: false }],
    });
    expect(report.create_index_ddl[0]).toMatch(/ON `visits` \(`page`/);
  });

  test('gives a rewrite that pays only with an index, once it is tested to do no harm', async () => {
    const sql = 'SELECT id FROM visits WHERE page + 1 = 78';
    const { report } = await optimizeText(sql, plain);
    // A spoiled timing may keep the rewrite back, but an index is never advised for a text that cannot use it.
    const isRewritten = /page = /.test(report.optimized_sql);
    expect(report.create_index_ddl.some((ddl) => ddl.endsWith('(`page`)'))).toBe(isRewritten);
    expect(report.candidates.find((each) => /page = /.test(each.sql))?.certainty?.real_data).toBe('same');
  });

  test('times a write as a stand-in', async () => {
    const { report } = await optimizeText("DELETE FROM visits WHERE DATE(at) = '2021-03-04'", plain);
    expect(report).toMatchObject({ verdict: 'approved', evidence: { method: 'stand_in' } });
    expect(report.risk_assessment.dml.join()).toMatch(/stand-in/);
  });

  test("takes the user's rewrite when it is right and faster", async () => {
    const { report } = await optimizeText(OBSCURE, [...plain, ...own(OBSCURE_REWRITE)]);
    expect(report).toMatchObject({ verdict: 'approved', optimized_sql: OBSCURE_REWRITE });
  });

  test("refutes one that agrees only on today's data", async () => {
    const original = 'SELECT id FROM pages WHERE id NOT IN (SELECT visitor FROM visits)';
    const wrong = 'SELECT id FROM pages WHERE NOT EXISTS (SELECT 1 FROM visits WHERE visitor = pages.id)';
    expect(await db.rows(wrong)).toEqual(await db.rows(original));
    const { report } = await optimizeText(original, [...plain, ...own(wrong)]);
    expect(report.optimized_sql).not.toBe(wrong);
    const refuted = report.candidates.find(({ sql }) => sql === wrong)!;
    expect(refuted).toMatchObject({ status: 'refuted', verdict: 'functional_risk', ms: null });
    expect(refuted.counterexample!.witness.join()).toMatch(/INSERT INTO[^]*NULL/);
  });

  test('refutes a write that skips rows on which a trigger would fire', async () => {
    const audited =
      await scratchDatabase(`CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL); CREATE TABLE log (id INT);
      INSERT INTO t VALUES (1, 0), (2, 1);
      CREATE TRIGGER noted AFTER UPDATE ON t FOR EACH ROW INSERT INTO log VALUES (NEW.id)`);
    const skipping = 'UPDATE t SET n = 0 WHERE n <> 0';
    const { report } = await optimizeText('UPDATE t SET n = 0', ['--db', audited.url, ...own(skipping)]);
    expect(report.candidates.find(({ sql }) => sql === skipping)).toMatchObject({ status: 'refuted' });
  });

  test('names the table behind an alias, and warns of no order in a single row', async () => {
    const { report } = await optimizeText('SELECT v1_0.id FROM visits v1_0 WHERE v1_0.page = 77', plain);
    expect(report.performance_bottleneck).toMatch(/^It scans visits\./);
    const counted = await optimizeText('SELECT COUNT(*) FROM visits WHERE page = 77', [
      '--schema',
      tempFile(SLOW_SCHEMA),
    ]);
    expect(counted.report.create_index_ddl).toHaveLength(1);
    expect(counted.report.risk_assessment.generation).toEqual([]);
  });

  test('holds a conditional rewrite back until its assumption is accepted and checked', async () => {
    const sql = 'SELECT id FROM codes WHERE code = -123';
    const flags = [...plain, '--no-indexes'];
    const { report } = await optimizeText(sql, flags);
    const offered = report.candidates.find(({ status }) => status === 'conditional')!;
    expect(report.optimized_sql).not.toBe(offered.sql);
    expect(report.summary).toMatch(/if you accept its assumption/);
    expect(offered.assumptions).toMatchObject([{ holds: true, check_sql: expect.stringContaining('codes') }]);

    const accept = [...flags, '--accept', offered.assumptions[0]!.rule];
    expect((await optimizeText(sql, accept)).report).toMatchObject({
      optimized_sql: offered.sql,
      certainty: { level: 'conditional' },
    });
    await db.query("INSERT INTO codes VALUES (0, '-09')");
    expect((await optimizeText(sql, accept)).report.optimized_sql).not.toBe(offered.sql);
  });

  test('runs placeholders with sample values, and keeps them in the result', async () => {
    const sql = `${ONE_DAY} AND page > ? AND id <> :id`;
    const { report } = await optimizeText(sql, [...plain, '--param', '1=5', '--param', 'id=9']);
    expect(report).toMatchObject({
      verdict: 'approved',
      placeholders: { optimized: ['1', 'id'], changed: false },
    });
    expect(report.optimized_sql).toMatch(/page > \? AND id <> :id$/);

    const unbound = (await optimizeText(sql, plain)).report;
    expect(unbound).toMatchObject({ verdict: 'unmeasured', optimized_sql: report.optimized_sql });
    expect(unbound.warnings.join()).toMatch(/sample values .* 1, id/);
  });

  test('runs a statement under the settings and variables of its file', async () => {
    const sql = `SET sql_mode = 'ANSI_QUOTES'; SET @n = 3;\nSELECT "id" FROM "pages" WHERE "id" <= @n`;
    expect((await optimizeText(sql, plain)).report.baseline).toMatchObject({ rows: 3 });
  });

  test('only explains a statement with side effects', async () => {
    const { report } = await optimizeText(`${ONE_DAY} AND SLEEP(1) = 0`, plain);
    expect(report).toMatchObject({
      verdict: 'unmeasured',
      optimized_sql: report.original_sql,
      evidence: { method: 'explain_only' },
    });
  });

  test('answers "at least" when the original does not finish', async () => {
    const slow =
      'SELECT p.id FROM pages p WHERE (SELECT COUNT(*) FROM visits a, visits b WHERE a.id + b.id > p.id) > 0';
    const { report } = await optimizeText(slow, [...plain, '--no-indexes', '--budget', '6']);
    expect(report).toMatchObject({
      baseline: { timed_out: true },
      timing: { at_least: true },
      certainty: { real_data: 'undecided' },
    });
  });

  test('a join of twenty tables stays within the budget of the search for counterexamples', async () => {
    const joins = Array.from(
      { length: 19 },
      (_, at) => `JOIN visits v${at + 1} ON v${at + 1}.id = v${at}.page`,
    );
    const sql = `SELECT v0.id FROM visits v0 ${joins.join(' ')} WHERE DATE(v0.at) = '2021-03-04'`;
    const { report } = await optimizeText(sql, [...plain, '--no-indexes', '--budget', '30']);
    expect(report.candidates.some(({ timing }) => timing)).toBe(true);
  });

  test('gives its first advice before it runs the original', async () => {
    const events: Progress[] = [];
    const request = { statements: [{ text: ONE_DAY, line: 1 }], connection: parseConnectionUrl(url) };
    const [report] = await optimize(request, { onProgress: (event) => events.push(event) });
    const first = events.findIndex(({ kind }) => kind === 'report');
    expect(events[first]).toMatchObject({
      report: { final: false, speedup: null, optimized_sql: expect.stringContaining('>=') },
    });
    expect(first).toBeLessThan(
      events.findIndex((event) => event.kind === 'step' && event.step === 'baseline'),
    );
    expect(events.at(-1)).toEqual({ statement: 0, kind: 'report', report });
  });
});

describe('bad input', () => {
  test('an unknown table and a missing privilege each get a message, and the rest go on', async () => {
    const limited = await db.account('SELECT', 'pages');
    const { reports } = await optimizeText(`${ONE_DAY};\nSELECT nope FROM pages;\nSELECT id FROM pages`, [
      '--db',
      limited,
    ]);
    expect(reports.map(({ reason }) => reason)).toEqual([
      expect.stringMatching(/^Line 1: The account lacks a privilege/),
      expect.stringMatching(/^Line 2: Unknown column/),
      undefined,
    ]);
    expect((await optimizeText('SELECT 1 FROM nowhere', ['--db', db.url])).report.reason).toMatch(
      /nowhere' doesn't exist/,
    );
  });

  test('a wrong password gets one message', async () => {
    const wrong = Object.assign(new URL(url), { password: 'wrong' }).href;
    const { code, stderr } = await runCli(['optimize', tempFile(`${ONE_DAY}; ${ONE_PAGE}`), '--db', wrong]);
    expect(code).toBe(2);
    expect(stderr).toMatch(/^shardwise: Access denied .* wrong user name or password\.\n$/);
  });

  test('a connection lost mid-run fails that statement alone', async () => {
    const run = optimizeText(`${ENDLESS};\n${ONE_DAY}`, plain);
    const [victim] = await vi.waitUntil(async () => (await running()).length > 0 && running(), {
      timeout: 30_000,
    });
    await db.query(`KILL ${victim!.ID}`);
    const { reports, code } = await run;
    expect(code).toBe(2);
    expect(reports).toMatchObject([
      { failed: true, reason: expect.stringMatching(/Lost the connection/) },
      { verdict: 'approved' },
    ]);
  });

  test('Ctrl-C kills the query on the server, and marks the case', async () => {
    const { child, finished, home } = startCli(['optimize', tempFile(ENDLESS), ...plain]);
    await vi.waitUntil(async () => (await running()).length > 0, { timeout: 30_000 });
    child.kill('SIGINT');
    expect(await finished).toMatchObject({ code: 2, stderr: expect.stringContaining('Cancelled') });
    expect(await running()).toEqual([]);
    const [id] = readdirSync(join(home, 'cases'));
    expect(readFileSync(join(home, 'cases', id!, 'workflow_state.json'), 'utf8')).toContain('"cancelled"');
    expect((await finished).stderr).toContain(`--resume ${id}`);
  });
});
