// How many of the fixes that developers made to slow statements, as WeTune collected them, the rules find from DDL alone.
// A fix counts as found when a rewrite has its structure: the same tables, subqueries, outer joins, unions and clauses.
// So a fix that changes none of those is never counted.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { assumedTarget, engineNamed } from '../../src/engines/registry.js';
import { analyse, type Context } from '../../src/facts/facts.js';
import { searchRewrites } from '../../src/rules/search.js';

const USAGE = `tsx test/bench/wetune.ts FOLDER [--show]

  FOLDER holds wetune-APPLICATION/schema.sql and queries.jsonl`;

interface Fix {
  readonly id: string;
  readonly kind: string;
  readonly sql: string;
  readonly reference_sql: string | null;
  readonly reference_check: string;
}

function structureOf(sql: string, context: Context): string {
  const facts = analyse(sql, context);
  const selects = facts.all('select');
  return JSON.stringify([
    facts.sources.flatMap(({ table }) => table?.name ?? []).sort(),
    selects.length,
    facts.all('setOperation').length,
    facts.all('join').filter(({ type }) => type !== 'inner').length,
    facts.all('inQuery').length,
    selects.filter(({ distinct }) => distinct).length,
    selects.filter(({ groupBy }) => groupBy.length > 0).length,
    selects.filter(({ orderBy }) => orderBy.length > 0).length,
  ]);
}

function outcomeOf({ sql, reference_sql }: Fix, context: Context) {
  const { rewrites } = searchRewrites(analyse(sql, context));
  const unconditional = rewrites.filter(({ assumptions }) => assumptions.length === 0);
  // The rules may go on from the developers' form, so what they make of that form counts too.
  const further = searchRewrites(analyse(reference_sql!, context)).rewrites.filter(({ safeBet }) => safeBet);
  const wanted = [reference_sql!, ...further.map((each) => each.sql)].map((each) =>
    structureOf(each, context),
  );
  const isNew = (structure: string) => wanted.includes(structure) && structure !== structureOf(sql, context);
  const found = unconditional.find((each) => isNew(structureOf(each.sql, context)));
  const outcome = found ? 'found' : unconditional.length > 0 ? 'other rewrite' : 'no rewrite';
  return { outcome, rules: (found ?? unconditional[0])?.rules ?? [] };
}

const {
  values,
  positionals: [folder],
} = parseArgs({ options: { show: { type: 'boolean' } }, allowPositionals: true });
if (!folder) throw new Error(USAGE);

const counts = new Map<string, number>();
for (const application of readdirSync(folder).filter((name) => name.startsWith('wetune-'))) {
  const read = (name: string) => readFileSync(join(folder, application, name), 'utf8');
  const context = {
    catalog: readCatalog([read('schema.sql')]).catalog,
    target: assumedTarget(engineNamed('mysql')),
  };
  const fixes = read('queries.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Fix);
  for (const fix of fixes.filter(({ reference_check }) => reference_check.startsWith('no difference'))) {
    const { outcome, rules } = outcomeOf(fix, context);
    counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
    console.log([fix.id.padEnd(14), outcome.padEnd(14), fix.kind.padEnd(28), rules.join(' ')].join(' '));
    if (values.show && outcome !== 'found') console.log(`  ${fix.sql}\n  ${fix.reference_sql}`);
  }
}
const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
console.log(
  `\nOf ${total} fixes with no known difference: ${[...counts].map(([outcome, count]) => `${outcome} ${count}`).join(', ')}`,
);
