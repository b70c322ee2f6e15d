import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCli, tempFile } from '../support/cli.js';
import { serverUrl } from '../support/client.js';
import { scratchDatabase } from '../support/database.js';

// Faults that users of other tools reported. Each line links its report, and restates it on model-written tables.
const CASES = readFileSync(new URL('reported-faults.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

const INDEXES = {
  B01: ['clip (owner, ready)'],
  B02: ['parcel (depot, lane)'],
  B04: [],
  B05: ['feature_role (feature_id)'],
  B20: [],
  B23: [],
};

const vschema = (keys: Record<string, string>) =>
  JSON.stringify({
    sharded: true,
    vindexes: { hash: { type: 'hash' } },
    tables: Object.fromEntries(
      Object.entries(keys).map(([table, column]) => [table, { column_vindexes: [{ column, name: 'hash' }] }]),
    ),
  });
const SHARD_RULES = {
  B16: vschema({ bill: 'tenant_id', bill_line: 'tenant_id' }),
  B17: vschema({ ticket: 'org_id', label: 'pool_id' }),
  B19: `rules:
- !SHARDING
  tables:
    cart: { actualDataNodes: 'ds_\${0..1}.cart' }
    cart_item: { actualDataNodes: 'ds_\${0..1}.cart_item' }
  defaultDatabaseStrategy:
    standard:
      shardingColumn: cart_id
  bindingTables: ['cart, cart_item']`,
};

test.each(CASES)('$id: $expect.outcome', async ({ id, schema, sql, expect: right }) => {
  const [file, ddl] = [tempFile(sql), tempFile(schema)];
  const rules = id in SHARD_RULES ? ['--schema', tempFile(SHARD_RULES[id], 'rules')] : [];
  const { statements } = (
    await runCli(['optimize', file, '--schema', ddl, ...rules, '--engine', right.engine, '--json'])
  ).json();
  const report = statements.at(-1);
  expect(report.verdict).toBe('unmeasured');

  const database = await scratchDatabase(schema.replace(/ shardkey=\w+/, ''));
  const asText = (rows: unknown[][]) => (right.ordered ? rows.map(String) : rows.map(String).sort());
  const offered = report.candidates.filter(({ status }) => status === 'chosen' || status === 'unmeasured');
  for (const text of new Set([report.optimized_sql, ...offered.map((each) => each.sql)])) {
    expect(asText(await database.rows(text)), text).toEqual(asText(right.rows));
  }

  const advised = statements.flatMap((each) =>
    each.create_index_ddl.map((text) => text.replace(/^.* ON |`/g, '')),
  );
  if (id in INDEXES) expect([...new Set(advised)]).toEqual(INDEXES[id]);
  const { tables, joins } = report.before.shard_routing ?? {};
  const offeredBy = (rule: string) => offered.filter(({ applied_rules }) => applied_rules.includes(rule));
  if (id === 'B16') expect(tables).toMatchObject([{ reach: 'one' }, { reach: 'one' }]);
  if (id === 'B16') expect(offeredBy('join-on-shard-keys')).not.toEqual([]);
  if (id === 'B17') expect(offeredBy('limit-before-join')[0].sql).toMatch(/LIMIT 1\) t .* LIMIT 1$/);
  if (id === 'B19') expect(joins).toMatchObject([{ movement: 'moved' }]);
  if (id === 'B20') expect([tables[0].reach, report.advice[0].id]).toEqual(['all', 'add-key-filter']);
  if (id === 'B22') expect(report.optimized_sql).toBe(right.valid_rewrite);
  if (id === 'B23') expect(report.advice).toMatchObject([{ id: 'text-compared-with-number' }]);

  const verify = async (rewrite: string) => {
    const args = ['verify', file, tempFile(rewrite), '--schema', ddl, '--db', serverUrl('mysql'), '--json'];
    return (await runCli(args)).json().result;
  };
  if (right.wrong_rewrite) expect(await verify(right.wrong_rewrite)).toBe('different');
  if (right.valid_rewrite) expect(await verify(right.valid_rewrite)).toBe('no_difference_found');
});
