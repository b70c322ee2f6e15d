import { parseArgs } from 'node:util';
import { provideServers } from '../servers/servers.js';
import { runCli, tempFile } from '../support/cli.js';
import { check } from './speedup/check.js';
import { folderWorkload, shopWorkload, type BenchCase, type Workload } from './speedup/workloads.js';

const USAGE = `npm run bench -- [SET…] [--folder DIR [--data DIR | --db URL]] [--cases REGEX] [--show]

  rewrites   --db --no-indexes       the default sets are rewrites, indexes and spider
  indexes    --db --sandbox
  advised    --db, with the indexes that it advises unmeasured
  ddl        --schema alone
  spider     --db --no-indexes, on the Spider cluster
  spider-indexes   --db --sandbox, on the Spider cluster

  --folder   another workload: schema.sql, queries/*.sql and, if there is one, data.sql
  --data     a folder of TABLE.tsv files to load
  --db       a database that is loaded already; indexes are built there and dropped again`;

interface BenchSet {
  readonly on: 'mysql' | 'spider';
  readonly flags: (workload: Workload) => string[];
}

const rewritesOnly = ({ url }: Workload) => ['--db', url, '--no-indexes'];
const sandbox = ({ url }: Workload) => ['--db', url, '--sandbox'];
const SETS: Record<string, BenchSet> = {
  rewrites: { on: 'mysql', flags: rewritesOnly },
  indexes: { on: 'mysql', flags: sandbox },
  advised: { on: 'mysql', flags: ({ url }) => ['--db', url] },
  ddl: { on: 'mysql', flags: ({ schemaPath }) => ['--schema', schemaPath] },
  spider: { on: 'spider', flags: rewritesOnly },
  'spider-indexes': { on: 'spider', flags: sandbox },
};

const text = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  options: { folder: text, data: text, db: text, cases: text, show: { type: 'boolean' } },
  allowPositionals: true,
});
const names =
  positionals.length > 0 ? positionals : ['rewrites', 'indexes', ...(values.folder ? [] : ['spider'])];
if (names.some((name) => !SETS[name])) {
  console.error(USAGE);
  process.exit(2);
}

const figure = (value: number) => String(Number(value.toPrecision(3)));
const meanOf = (speedups: number[]) =>
  Math.exp(
    speedups.reduce((sum, each) => sum + Math.log(Math.min(100, Math.max(1, each))), 0) / speedups.length,
  );

/** The product's own figure is printed beside ours, and counts for nothing. */
async function runCase(set: BenchSet, workload: Workload, { id, sql, ordered }: BenchCase) {
  const started = performance.now();
  const { stdout, stderr, code } = await runCli([
    'optimize',
    tempFile(sql),
    '--json',
    ...set.flags(workload),
  ]);
  const seconds = (performance.now() - started) / 1000;
  if (code !== 0) throw new Error(`${id}: ${stderr}${stdout}`);
  const [answer] = JSON.parse(stdout).statements;
  const { speedup, originalMs, same } = await check(workload, sql, answer, ordered);
  const verdict = !same ? 'WRONG' : speedup < 0.8 ? 'SLOWER' : '';
  const columns = [
    id.padEnd(12),
    `${figure(speedup)}x`.padStart(8),
    `${figure(originalMs)} ms`.padStart(11),
    `reported ${answer.speedup === null ? '-' : `${answer.speedup}x`}`.padEnd(16),
    `answer in ${seconds.toFixed(1)} s`.padEnd(18),
    verdict,
    answer.reason ?? [...answer.applied_rules, ...answer.create_index_ddl.map(() => 'index')].join(' + '),
  ];
  console.log(columns.filter(Boolean).join('  '));
  if (values.show) console.log([...answer.create_index_ddl, answer.optimized_sql, ''].join(';\n'));
  return { speedup: same ? speedup : 1, verdict };
}

const stopServers = await provideServers(...new Set(values.db ? [] : names.map((name) => SETS[name]!.on)));
const workloads = new Map<string, Workload>();
try {
  for (const name of names) {
    const set = SETS[name]!;
    const workload =
      workloads.get(set.on) ??
      (await (values.folder
        ? folderWorkload({ ...values, folder: values.folder })
        : shopWorkload(set.on, values.db)));
    workloads.set(set.on, workload);
    console.log(`\n${name}`);
    const results = [];
    for (const each of workload.cases.filter(({ id }) => new RegExp(values.cases ?? '').test(id)))
      results.push({ ...each, ...(await runCase(set, workload, each)) });

    const report = (label: string, some: typeof results) =>
      console.log(
        `Geometric mean of ${some.length} ${label}, each floored at 1x and capped at 100x: ${figure(meanOf(some.map(({ speedup }) => speedup)))}x`,
      );
    if (results.length > 0) report('cases', results);
    const unconditional = results.filter(({ assumes }) => !assumes);
    if (unconditional.length < results.length) report('cases that need no assumption', unconditional);
    const count = (verdict: string) => results.filter((result) => result.verdict === verdict).length;
    console.log(`Wrong results: ${count('WRONG')}. Slower than the original: ${count('SLOWER')}.`);
    if (count('WRONG') > 0) process.exitCode = 1;
  }
} finally {
  for (const workload of workloads.values()) await workload.drop();
  await stopServers();
}
