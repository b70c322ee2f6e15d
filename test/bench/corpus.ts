// How much of outside SQL is read and resolved: tsx test/bench/corpus.ts FOLDER…
// Takes .sql files, and .jsonl files whose lines have `sql`, `reference_sql`, `a` or `b`.
// The DDL is a line's `schema`, or else the nearest schema.sql.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { mysql } from '../../src/engines/mysql.js';
import { assumedTarget } from '../../src/engines/registry.js';
import { analyse } from '../../src/facts/facts.js';
import { workOfFile } from '../../src/sql/file.js';
import { messageOf } from '../../src/support/errors.js';

function scriptsIn(path: string): { schema: string; script: string }[] {
  const text = readFileSync(path, 'utf8');
  const nearest = [dirname(path), dirname(dirname(path))]
    .map((folder) => join(folder, 'schema.sql'))
    .find(existsSync);
  const shared = nearest ? readFileSync(nearest, 'utf8') : '';
  if (path.endsWith('.sql')) return [{ schema: shared, script: text }];
  const lines = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return lines.flatMap(({ schema = shared, sql, reference_sql, a, b }) =>
    [sql, reference_sql, a, b].filter(Boolean).map((script) => ({ schema, script })),
  );
}

const counts = { total: 0, parsed: 0, resolved: 0 };
for (const folder of process.argv.slice(2)) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    /\.(sql|jsonl)$/.test(name),
  );
  for (const file of files) {
    for (const { schema, script } of scriptsIn(join(folder, file))) {
      const context = { catalog: readCatalog([schema]).catalog, target: assumedTarget(mysql) };
      for (const { text, mode } of workOfFile(script)) {
        counts.total++;
        try {
          const [problem] = analyse(text, { ...context, mode }).problems;
          counts.parsed++;
          if (problem) throw new Error(problem.message);
          counts.resolved++;
        } catch (error) {
          console.log(`${file}: ${messageOf(error)}\n  ${text.replace(/\s+/g, ' ').slice(0, 400)}`);
        }
      }
    }
  }
}
const share = (count: number) => `${count} (${((100 * count) / counts.total).toFixed(2)}%)`;
console.log(
  `Of ${counts.total} statements, parsed ${share(counts.parsed)}, resolved ${share(counts.resolved)}.`,
);
