import { describe, expect, it } from 'vitest';
import { readPastedPlan } from '../../src/engines/pasted-plan.js';
import { operatorsOf, shardsTouchedBy, stepsOf } from '../../src/engines/plan-steps.js';
import type { Plan, PlanStep } from '../../src/engines/plan.js';
import { engineNamed } from '../../src/engines/registry.js';
import { shopDatabase } from '../support/database.js';
import { openSession } from '../support/session.js';

/** A tree on one line: `operator:kind table index ×shards flags(children)`. */
function outline({ operator, kind, table, index, shards_touched, flags, children }: PlanStep): string {
  const own = [`${operator}:${kind}`, table, index, shards_touched && `×${shards_touched}`, ...flags];
  return own.filter(Boolean).join(' ') + (children.length > 0 ? `(${children.map(outline).join(', ')})` : '');
}

// Model-written, in the shape of each engine's output. 4242 stands for a row value.
describe.each([
  [
    'tdsql',
    'a boxed table',
    `MySQL [rides]> explain select * from trips where note = 'a | 4242';
+----+-------------+-------+------+------+------+-------+------+
| id | select_type | table | type | key  | rows | Extra | info |
+----+-------------+-------+------+------+------+-------+------+
|  1 | SIMPLE      | trips | ALL  | NULL |   70 |       | set_9_1,explain select * from trips where note = 'a | 4242' |
|  1 | SIMPLE      | trips | ALL  | NULL |   72 |       | set_9_3,explain select * from trips where note = 'a | 4242' |
+----+-------------+-------+------+------+------+-------+------+
2 rows in set (0.01 sec)`,
    'Gather:gather ×2(ALL:full_scan trips)',
  ],
  [
    'tdsql',
    '\\G rows',
    `*************************** 1. row ***************************
         id: 1
select_type: SIMPLE
      table: trips
       type: ref
        key: by_rider
      Extra: Using index
       info: set_9_1,explain select id
from trips where rider = 4242`,
    'Pushdown:pushdown ×1(ref:lookup trips by_rider covering)',
  ],
  [
    'tdsql',
    'a tree',
    `-> Gather (sets: 4)
    -> Hash join (t.a = 4242)
        -> Shuffle by t.a
            -> TDSQLSetRewrite on trips
        -> Table scan on stops  (cost=2.5 rows=20)`,
    'Gather:gather ×4(Hash join:join(Shuffle:shuffle(TDSQLSetRewrite:pushdown trips), Table scan:full_scan stops))',
  ],
  [
    'tdsql',
    'JSON operators',
    '{"plan": {"operator": "Gather", "children": [{"operator": "TDSQLSetRewrite", "table": "trips", "sql": "4242"}]}}',
    'Gather:gather(TDSQLSetRewrite:pushdown trips)',
  ],
  [
    'spider',
    'tab-separated lines',
    'id\tselect_type\ttable\ttype\tExtra\n1\tPUSHED SELECT\tNULL\tNULL\tNULL',
    'Pushdown:pushdown',
  ],
  [
    'tidb',
    'a boxed tree',
    `+---------------------------+---------+-----------+------------------------------+---------------+
| id                        | estRows | task      | access object                | operator info |
+---------------------------+---------+-----------+------------------------------+---------------+
| IndexLookUp_9             | 8.00    | root      | partition:p1,p2              |               |
| ├─IndexRangeScan_7(Build) | 8.00    | cop[tikv] | table:trips, index:by_day(d) | range:[4242,4242], stats:pseudo |
| └─TableRowIDScan_8(Probe) | 8.00    | cop[tikv] | table:trips                  | keep order:false |
+---------------------------+---------+-----------+------------------------------+---------------+`,
    'IndexLookUp:lookup ×2(IndexRangeScan:range trips by_day guessed_rows, TableRowIDScan:lookup trips)',
  ],
  [
    'tidb',
    'JSON',
    '[{"id": "TableReader_3", "taskType": "root", "subOperators": [{"id": "TableFullScan_2", "accessObject": "table:trips"}]}]',
    'TableReader:gather(TableFullScan:full_scan trips)',
  ],
  [
    'oceanbase',
    'drawn text',
    `+------------+
| Query Plan |
+------------+
| |ID|OPERATOR                   |NAME         |EST.ROWS|EST.TIME(us)| |
| |0 |PX COORDINATOR             |             |90      |700         | |
| |1 |└─EXCHANGE OUT DISTR (HASH)|:EX10000     |90      |650         | |
| |2 |  └─TABLE RANGE SCAN       |trips(by_day)|90      |600         | |
| Outputs & filters: |
|   0 - output([trips.id]), filter(nil) |
|   2 - output([trips.id]), filter([trips.a = 4242]) |
|       access([trips.id]), partitions(p[0-2], p7) |
|       is_index_back=true, is_global_index=true, |
+------------+`,
    'PX COORDINATOR:gather(EXCHANGE OUT DISTR (HASH):shuffle(TABLE RANGE SCAN:range trips by_day ×4 global_index))',
  ],
  [
    'polardbx',
    'an indented tree',
    `BKAJoin(condition="id = id", type="inner")
  IndexScan(tables="by_code[p5]", sql="SELECT id FROM by_code WHERE code = 4242")
  Gather(concurrent=true)
    LogicalView(tables="[0000-0001].trips_[0-7]", shardCount=8, sql="SELECT fare FROM trips")
HitCache:false`,
    'BKAJoin:join(IndexScan:pushdown by_code ×1 global_index, Gather:gather(LogicalView:pushdown trips ×8))',
  ],
  [
    'vitess',
    'JSON',
    JSON.stringify({
      OperatorType: 'Join',
      JoinVars: { t_city: 0 },
      Inputs: [
        { OperatorType: 'Route', Variant: 'Scatter', Keyspace: {}, Table: 'trips' },
        { OperatorType: 'Route', Variant: 'EqualUnique', Keyspace: {}, Table: 'cities', Values: ['4242'] },
      ],
    }),
    'Join:join(Route Scatter:gather trips, Route EqualUnique:pushdown cities ×1 dependent)',
  ],
  [
    'shardingsphere',
    'JSON rows',
    JSON.stringify([
      { data_source_name: 'a', actual_sql: 'SELECT 4242 FROM t_0 UNION ALL SELECT 4242 FROM t_1' },
      { data_source_name: 'b', actual_sql: 'SELECT 4242 FROM t_0 GROUP BY a LIMIT 0, 2147483647' },
    ]),
    'Merge:gather ×3(Route:pushdown ×2, Route without LIMIT:pushdown ×1)',
  ],
])('%s, %s', (engine, _form, text, expected) => {
  const read = (pasted: string) => readPastedPlan(pasted, engineNamed(engine));

  it('is read, without its values', () => {
    expect(outline(read(text).root)).toBe(expected);
    expect(JSON.stringify(read(text))).not.toContain('4242');
  });

  it('is read the same from a chat message on Windows', () => {
    expect(read(`\`\`\`\n${text}\n\`\`\`\n\n`.replaceAll('\n', '\r\n'))).toEqual(read(text));
  });
});

it.each(['', 'SELECT 1', '{"a": 1}', '{"query_block": '])('refuses %j as a plan', (text) => {
  expect(() => readPastedPlan(text, engineNamed('mysql'))).toThrow(/No plan was found/);
});

const CORRELATED = `SELECT c.name, (SELECT MAX(total) FROM orders o WHERE o.customer_id = c.id)
  FROM customers c JOIN customers r ON r.id = c.referrer_id AND r.id = 3 WHERE c.country <> r.email`;

function expectCorrelatedPlan(plan: Plan) {
  const steps = stepsOf(plan.root);
  const subquery = steps.find((step) => step.flags.includes('dependent'));
  expect(stepsOf(subquery!)).toContainEqual(expect.objectContaining({ table: 'o', kind: 'lookup' }));
  expect(steps.map((step) => step.table)).toContain('c');
  // The server puts the constant row's address into the plan's conditions.
  expect(JSON.stringify(plan)).not.toContain('@');
}

describe.each(['mysql', 'mariadb'] as const)('on a real %s', async (on) => {
  const shop = await shopDatabase({ on, shrink: 500 });

  it('is recognized and explains', async () => {
    const session = await openSession(shop.url);
    expect(session.engine.name).toBe(on);
    expectCorrelatedPlan(await session.explain(CORRELATED));
  });

  const forms = on === 'mysql' ? ['', 'FORMAT=TREE', 'ANALYZE'] : [''];
  it.each(forms)('reads EXPLAIN %s', async (form) => {
    expectCorrelatedPlan(engineNamed(on).readPlan(await shop.query(`EXPLAIN ${form} ${CORRELATED}`))!);
  });

  if (on === 'mariadb') return;
  it('reads the second version of the JSON format', async () => {
    await shop.query('SET explain_json_format_version = 2');
    expectCorrelatedPlan(engineNamed(on).readPlan(await shop.query(`EXPLAIN FORMAT=JSON ${CORRELATED}`))!);
  });
});

describe('on a real Spider cluster', async () => {
  const shop = await shopDatabase({ on: 'spider', shrink: 200 });
  const join = 'SELECT o.total, i.quantity FROM orders o STRAIGHT_JOIN order_items i ON i.order_id = o.id';

  it('tells one shard from some, and a probe for each row from a batch', async () => {
    const session = await openSession(shop.url);
    expect(session.engine.name).toBe('spider');
    const orders = (filter: string) => session.explain(`SELECT * FROM orders WHERE ${filter}`);
    expect(operatorsOf(await orders('customer_id = 5'))).toEqual(['Pushdown']);
    expect(shardsTouchedBy(await orders('customer_id IN (5, 6)'))).toBe(2);
    expect(operatorsOf(await session.explain(join))).toContain('Remote probe');
    const batched = `SET STATEMENT join_cache_level = 6, optimizer_switch = 'mrr=on' FOR ${join}`;
    expect(operatorsOf(await session.explain(batched))).not.toContain('Remote probe');
  });
});
