// Usage: tsx test/bench/comparison-memory.ts [ROWS]
// Compares results of ROWS rows (default ten million) in a process of their own, and prints its peak memory.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { provideServers } from '../servers/servers.js';
import { tempFolder } from '../support/cli.js';
import { createScratch } from '../support/scratch.js';

const rows = Number(process.argv[2] ?? 10_000_000);
const select = (tag: string) =>
  `SELECT a.n * 1000 + b.n AS id, b.n * 0.37 AS total, ${tag} AS tag FROM many a STRAIGHT_JOIN thousand b`;
const original = select("CONCAT('row ', a.n)");
const CANDIDATES = {
  'the same rows': select("CONCAT_WS(' ', 'row', a.n)"),
  'one value changed': select("IF(a.n = 0 AND b.n = 7, 'other', CONCAT('row ', a.n))"),
};

// Bundled as the product is, so that no TypeScript loader counts towards the peak.
const COMPARE = `
  import { ServerBudget } from '../../src/database/budget.js';
  import { withSession } from '../../src/database/session.js';
  import { parseConnectionUrl } from '../../src/database/settings.js';
  import { Gate } from '../../src/gate/gate.js';
  import { parseStatement } from '../../src/sql/parse.js';
  const [url, original, sql] = process.argv.slice(2);
  withSession(parseConnectionUrl(url), { budget: new ServerBudget(3600) }, async (session) => {
    const gate = await Gate.open({ session, statement: parseStatement(original), definitions: [] });
    const { rows } = await gate.baseline();
    const { outcome } = await gate.race({ sql }, 600000);
    console.log(JSON.stringify({ rows, outcome, peak_mb: Math.round(process.resourceUsage().maxRSS / 1024) }));
  });`;

const folder = tempFolder();
const outfile = join(folder, 'compare.cjs');
await build({
  stdin: { contents: COMPARE, resolveDir: import.meta.dirname },
  bundle: true,
  platform: 'node',
  outfile,
});
const stopServers = await provideServers('mysql');
const numbers = (count: number) => Array.from({ length: count }, (_, n) => `(${n})`).join();
const db = await createScratch(`
  CREATE TABLE thousand (n INT PRIMARY KEY); INSERT INTO thousand VALUES ${numbers(1000)};
  CREATE TABLE many (n INT PRIMARY KEY); INSERT INTO many VALUES ${numbers(Math.ceil(rows / 1000))}`);
try {
  const results = Object.entries(CANDIDATES).map(([candidate, sql]) => {
    const started = performance.now();
    const printed = execFileSync(process.execPath, [outfile, db.url, original, sql], { encoding: 'utf8' });
    return { candidate, ...JSON.parse(printed), seconds: Math.round((performance.now() - started) / 1000) };
  });
  console.table(results);
} finally {
  await db.drop();
  await stopServers();
  rmSync(folder, { recursive: true });
}
