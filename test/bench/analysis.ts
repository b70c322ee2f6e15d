// Usage: node build.js && tsx test/bench/analysis.ts mysql://USER@HOST:PORT/DATABASE [ROWS]
// Stores ROWS generated rows (default a million) and analyses them with a scripted model, then kills and resumes a run.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startScriptedModel } from '../models/scripted-server.js';
import { startCli, tempFolder } from '../support/cli.js';

const [url, wanted = '1000000'] = process.argv.slice(2);
if (!url) {
  console.error('Give the URL of a MySQL 8 server. Nothing is written to it.');
  process.exit(2);
}

const digits = ['a', 'b', 'c', 'd', 'e', 'f', 'g'].slice(0, Math.ceil(Math.log10(Number(wanted))));
const home = tempFolder({
  'rows.sql': `
    WITH digit AS (${Array.from({ length: 10 }, (_, n) => `SELECT ${n} AS n`).join(' UNION ALL ')}),
    number AS (SELECT ${digits.map((name, at) => `${name}.n * ${10 ** at}`).join(' + ')} AS n FROM ${digits.map((name) => `digit ${name}`)})
    SELECT n AS id, ELT(n % 3 + 1, 'new', 'paid', 'sent') AS status, n % 9973 * 0.37 AS total,
      TIMESTAMP '2024-01-01 00:00:00' + INTERVAL n SECOND AS created, MD5(n) AS note
    FROM number LIMIT ${Number(wanted)}`,
  'peak.mjs': `import { writeFileSync } from 'node:fs';
    process.on('exit', () => writeFileSync(new URL('peak', import.meta.url), String(process.resourceUsage().maxRSS)));`,
});
const env = { NODE_OPTIONS: `--import=${pathToFileURL(join(home, 'peak.mjs'))}` };

async function measure(name: string, args: string[]) {
  const start = performance.now();
  const run = await startCli([...args, '--json'], { home, env }).finished;
  if (run.code !== 0) throw new Error(run.stderr);
  const megabytes = Number(readFileSync(join(home, 'peak'), 'utf8')) / 1024;
  console.log(
    `${name}: ${((performance.now() - start) / 1000).toFixed(1)} s, peak memory ${megabytes.toFixed(0)} MB`,
  );
  return run.json();
}

let steps: string[] = [];
let onCall = () => {};
const model = await startScriptedModel(({ prompt }) => {
  steps.push(prompt.slice(0, prompt.indexOf('\n')));
  model.requests.length = 0;
  onCall();
  return `See ${/#row-\d+/.exec(prompt)}. ${'Nothing else stands out on these rows. '.repeat(100)}`;
});

try {
  const { resultRef, rows, bytes } = await measure('query', ['query', join(home, 'rows.sql'), '--db', url]);
  console.log(`${rows} rows, ${(bytes / 2 ** 20).toFixed(0)} MB stored`);
  const args = ['analyze', resultRef, 'What stands out?', '--yes', ...model.flags];
  const { batchCount, callIds } = await measure('analyze', args);
  console.log(`${batchCount} batches, ${callIds.length} calls`);

  steps = [];
  const killed = startCli(args, { home });
  onCall = () => void (steps.length >= callIds.length / 2 && killed.child.kill('SIGKILL'));
  const [analysisRef] = /qa2_\S+/.exec((await killed.finished).stderr)!;
  await measure('resume after a kill half way', [...args, '--resume', analysisRef]);
  console.log(`Calls sent twice: ${steps.length - new Set(steps).size}, of the 4 that can be in flight`);
} finally {
  await model.close();
  rmSync(home, { recursive: true });
}
