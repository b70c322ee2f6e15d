import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli, tempFile, tempFolder } from '../support/cli.js';
import { ONE_DAY, ONE_PAGE, optimizeText, SLOW_SCHEMA } from './support.js';

const schema = ['--schema', tempFile(SLOW_SCHEMA, 'schema.sql')];

describe('from DDL alone', () => {
  test('takes the rewrites that should not lose, advises indexes, and measures nothing', async () => {
    const { reports, code } = await optimizeText(
      `${ONE_DAY};\n\n${ONE_PAGE};\nSELECT * FROM pages WHERE id = 1`,
      schema,
    );
    expect(code).toBe(0);
    expect(reports.map(({ line, verdict, speedup }) => [line, verdict, speedup])).toEqual([
      [1, 'unmeasured', null],
      [3, 'unmeasured', null],
      [4, 'unmeasured', null],
    ]);
    const [day, page, optimal] = reports;
    expect(day!.optimized_sql).toMatch(/at >= '2021-03-04'/);
    expect(day!.certainty?.level).toBe('rule');
    expect(day!.matched_rule_entries.join()).toContain(`## ${day!.applied_rules[0]}`);
    expect(page!.optimized_sql).toBe(ONE_PAGE);
    expect(page!.create_index_ddl).toEqual([
      expect.stringMatching(/^CREATE INDEX `llm_idx_\w+` ON `visits` \(`page`/),
    ]);
    expect(optimal).toMatchObject({
      need_optimization: false,
      create_index_ddl: [],
      optimized_sql: optimal!.original_sql,
    });
  });

  test('takes a rewrite that depends on the data only when it should do far less work', async () => {
    const either = (test: string) =>
      `SELECT id, page FROM visits v WHERE page = 7 OR page IN (SELECT id FROM pages WHERE ${test})`;
    const indexed = `CREATE INDEX by_page ON visits (page); CREATE UNIQUE INDEX by_title ON pages (title)`;
    const sql = `${indexed};\n${either("title = 'home'")};\n${either("title <> 'home'")}`;
    const { reports } = await optimizeText(sql, schema);
    expect(reports.map((report) => report.optimized_sql !== report.original_sql)).toEqual([true, false]);
    expect(reports[0]!.risk_assessment.generation.join()).toMatch(/estimate/);
  });

  test('tables of one name in two databases each get their index', async () => {
    const create = (name: string) => `CREATE TABLE ${name}.t (id INT PRIMARY KEY, n INT NOT NULL);`;
    const sql = 'SELECT id FROM one.t WHERE n = 1 UNION ALL SELECT id FROM two.t WHERE n = 2';
    const { report } = await optimizeText(`${create('one')} ${create('two')} ${sql}`, []);
    expect(report.create_index_ddl.map((ddl) => /ON (\S+)/.exec(ddl)![1]).sort()).toEqual([
      '`one`.`t`',
      '`two`.`t`',
    ]);
  });

  test('--no-indexes advises none, and routes to the rewriter alone', async () => {
    const { report } = await optimizeText(ONE_PAGE, [...schema, '--no-indexes']);
    expect(report).toMatchObject({
      create_index_ddl: [],
      indexes: [],
      routing: { needs_index_evidence: false },
    });
  });

  test('gives each bad statement one message, and goes on', async () => {
    const sql = `SELECT id\nFORM visits WHERE;\nSELECT 1 FROM nowhere;\nSELECT nope FROM pages;\nSELECT /*! 1, */ id FROM pages;\n${ONE_DAY}`;
    const { reports, code } = await optimizeText(sql, schema);
    expect(code).toBe(0);
    expect(reports.map(({ reason }) => reason)).toEqual([
      expect.stringMatching(/^Line 2: Syntax error/),
      'Line 3: Unknown table nowhere.',
      'Line 4: Unknown column nope.',
      expect.stringMatching(/^Line 5: .*\/\*! comment/),
      undefined,
    ]);
    for (const report of reports.slice(0, 4))
      expect(report).toMatchObject({
        verdict: 'unsupported',
        optimized_sql: report.original_sql,
        failed: false,
      });
    expect(reports[4]!.need_optimization).toBe(true);
  });

  test('leaves the text of a locking read alone, and says why', async () => {
    const { report } = await optimizeText(`${ONE_DAY} FOR UPDATE`, schema);
    expect(report.optimized_sql).toBe(report.original_sql);
    expect(report.summary).toMatch(/locks/);
  });

  test('with no schema at all, says what to give', async () => {
    const { report } = await optimizeText(ONE_DAY, []);
    expect(report).toMatchObject({
      verdict: 'unmeasured',
      optimized_sql: ONE_DAY,
      evidence: { kind: 'none' },
    });
    expect(report.warnings.join()).toMatch(/CREATE TABLE/);
  });

  test("shows a rewrite of the user's, and never takes it untested", async () => {
    const own = 'SELECT id, at FROM visits WHERE page = 78';
    const { report } = await optimizeText(ONE_PAGE, [...schema, '--candidate', tempFile(own)]);
    expect(report.optimized_sql).toBe(ONE_PAGE);
    expect(report.candidates).toContainEqual(
      expect.objectContaining({ sql: own, origin: 'user', status: 'unmeasured' }),
    );
  });

  test('writes every artifact into the case folder', async () => {
    const { report, home } = await optimizeText(ONE_DAY, [...schema, '--max-rounds', '5']);
    const folder = join(home, 'cases', report.case_id!);
    const artifacts =
      `workflow_state baseline table_ctx rule_match routing dml_advisor index_advisor generation precheck
      execute review round_handoff report`.split(/\s+/);
    expect(readdirSync(folder).sort()).toEqual(
      [...artifacts.map((name) => `${name}.json`), 'user.sql'].sort(),
    );
    expect(readFileSync(join(folder, 'user.sql'), 'utf8')).toBe(ONE_DAY);
    expect(JSON.parse(readFileSync(join(folder, 'workflow_state.json'), 'utf8'))).toMatchObject({
      status: 'completed',
      settings: { mode: 'auto', threshold_percent: 20, max_rounds: 5, max_tables: 20 },
    });

    const again = await optimizeText(ONE_DAY, ['--table-ctx', join(folder, 'table_ctx.json')]);
    expect(again.report.optimized_sql).toBe(report.optimized_sql);
  });

  test('one index serves two statements of a file', async () => {
    const { reports } = await optimizeText(`${ONE_PAGE};\n${ONE_PAGE} AND visitor = 2`, schema);
    expect(new Set(reports.flatMap(({ create_index_ddl }) => create_index_ddl)).size).toBe(1);
  });

  test('--max-tables bounds the tables that get index advice', async () => {
    const sql = "SELECT v.id FROM visits v JOIN pages p ON p.id = v.page WHERE p.title = 'home'";
    const tables = async (...flags: string[]) =>
      new Set((await optimizeText(sql, [...schema, ...flags])).report.indexes.map(({ table }) => table)).size;
    expect(await tables()).toBe(2);
    expect(await tables('--max-tables', '1')).toBeLessThan(2);
  });
});

describe('the text', () => {
  const input = `${SLOW_SCHEMA};\n${ONE_DAY};\n${ONE_PAGE};`;

  test('comes from standard input with its own DDL, and shows the diff, the index and the risks', async () => {
    const { stdout } = await runCli(['optimize', '-'], { input });
    expect(stdout).toContain(`- ${ONE_DAY}\n+ SELECT`);
    expect(stdout).toMatch(/Indexes\n +CREATE INDEX/);
    expect(stdout).toMatch(/Risks\n[^]*not measured/);
  });

  test('gives a longer rewrite whole, names a line once, and says what to try next', async () => {
    const sql = ONE_DAY.replace(' WHERE', '\nWHERE');
    const { stdout } = await runCli(['optimize', '-', ...schema], { input: `SELEC 1;\n${sql}` });
    expect(stdout).toMatch(/^Line 1: Cannot be analysed\n {2}Syntax error/);
    expect(stdout).toMatch(/The new statement\n {2}SELECT id, page FROM visits\n {2}WHERE at >=/);
    expect(stdout).toMatch(/Next\n.*--db URL/);
  });

  test('follows the locale', async () => {
    const { stdout } = await runCli(['optimize', '-'], { input, env: { LC_ALL: 'zh_CN.UTF-8' } });
    expect(stdout).toContain('索引未经测量');
    expect(stdout).not.toMatch(/measured|Indexes/);
  });

  test('--migration writes a new file, and never over an old one', async () => {
    const path = join(tempFolder(), 'migration.sql');
    await runCli(['optimize', '-', '--migration', path], { input });
    expect(readFileSync(path, 'utf8')).toMatch(/CREATE INDEX[^]*-- DROP INDEX/);
    expect(await runCli(['optimize', '-', '--migration', path], { input })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('exists already'),
    });
  });

  test.each([
    [[], /Name a file/],
    [[tempFile('-- nothing\n')], /holds no SELECT/],
    [['-', '--sandbox'], /--sandbox needs --db/],
    [['-', '--engine', 'oracle'], /Unknown engine/],
    [['-', '--threshold-percent', '100'], /not including, 100/],
    [['-', '--shards', tempFile('hello')], /neither a Vitess VSchema/],
    [['-', '--explain', tempFile('hello')], /No plan was found/],
    [['-', '--rules', tempFile('| ID | Trigger |\n|-|-|\n| a | run() |', 'own.md')], /own\.md: .*line 3/],
    [['--resume', '../..'], /not the id of a case/],
  ])('a bad request %j gets one message', async (flags, message) => {
    const { code, stderr, stdout } = await runCli(['optimize', ...flags], { input: ONE_DAY });
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toMatch(message);
  });
});
