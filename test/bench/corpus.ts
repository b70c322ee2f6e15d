// How much of outside SQL is read: tsx test/bench/corpus.ts FOLDER…
// Takes .sql files, and .jsonl files whose lines have `sql`, `reference_sql`, `a` or `b`.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { statementsOfFile } from '../../src/sql/file.js';
import { parseStatement } from '../../src/sql/parse.js';
import { messageOf } from '../../src/support/errors.js';

function scriptsIn(path: string): string[] {
  const text = readFileSync(path, 'utf8');
  if (path.endsWith('.sql')) return [text];
  const lines = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return lines.flatMap(({ sql, reference_sql, a, b }) => [sql, reference_sql, a, b].filter(Boolean));
}

let total = 0;
let read = 0;
for (const folder of process.argv.slice(2)) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    /\.(sql|jsonl)$/.test(name),
  );
  for (const file of files) {
    const statements = scriptsIn(join(folder, file)).flatMap((script) => statementsOfFile(script));
    for (const { text, mode } of statements.filter(({ kind }) => kind === 'work')) {
      total++;
      try {
        parseStatement(text, mode);
        read++;
      } catch (error) {
        console.log(`${file}: ${messageOf(error)}\n  ${text.replace(/\s+/g, ' ').slice(0, 200)}`);
      }
    }
  }
}
console.log(`Parsed ${read} of ${total} statements (${((100 * read) / total).toFixed(2)}%).`);
