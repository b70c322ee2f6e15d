// Usage: tsx test/bench/pairs.ts [--sandbox] [--mariadb] [--seed N] [--only TEXT] [FILE.jsonl]…
// Runs the counterexample search on labelled pairs of statements, and replays every witness on real tables.
// A line is {id, schema, a, b, equivalent}, or a bug report {id, schema, sql, expect: {wrong_rewrite, valid_rewrite}}.
// By default it uses a read-only account, and the pairs of fixtures/pairs.
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { median } from 'es-toolkit';
import { readCatalog } from '../../src/catalog/read-catalog.js';
import { Sandbox } from '../../src/database/sandbox/sandbox.js';
import { withSession } from '../../src/database/session.js';
import { parseConnectionUrl } from '../../src/database/settings.js';
import { CounterexampleSearch } from '../../src/gate/counterexample/search.js';
import { provideServers } from '../servers/servers.js';
import { connectClient } from '../support/client.js';
import { PAIR_FILES, readPairs, type Pair } from '../support/pairs.js';
import { replay } from '../support/replay.js';
import { createScratch } from '../support/scratch.js';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    sandbox: { type: 'boolean', default: false },
    mariadb: { type: 'boolean', default: false },
    seed: { type: 'string', default: '0' },
    only: { type: 'string', default: '' },
  },
});
const on = options.mariadb ? 'mariadb' : 'mysql';
const stop = await provideServers(options.mariadb ? 'spider' : 'mysql');
const empty = await createScratch('', { on });
const settings = {
  ...parseConnectionUrl(options.sandbox ? empty.url : await empty.readOnlyUrl()),
  sandbox: options.sandbox,
};

function search({ schema, a, b }: Pair) {
  return withSession(settings, {}, async (session) => {
    const started = performance.now();
    const sandbox = options.sandbox ? await Sandbox.open(session, { throwAway: true }) : undefined;
    const context = { catalog: readCatalog([schema]).catalog, target: session.environment.target };
    const outcome = await new CounterexampleSearch(session, context, a, {
      sandbox,
      seed: Number(options.seed),
    }).check(b);
    await sandbox?.close();
    return { ...outcome, ms: performance.now() - started };
  });
}

async function replays({ schema, a, b }: Pair, witness: string[]) {
  const real = await createScratch(schema.replace(/ shardkey=\w+/g, ''), { on });
  const client = await connectClient(real.url);
  try {
    return await replay(client, witness, a, b).catch(
      (error: Error) => void console.log(`  ${error.message}`),
    );
  } finally {
    await client.end();
    await real.drop();
  }
}

type Row = Awaited<ReturnType<typeof search>> & { equivalent: boolean; replayed: boolean };

function summary(rows: Row[]) {
  const count = (test: (row: Row) => unknown) => rows.filter(test).length;
  const refuted = (row: Row) => row.result === 'different';
  const agreed = rows.filter(({ result }) => result === 'no_difference_found');
  return {
    'false refuted': `${count((row) => !row.equivalent && refuted(row))}/${count((row) => !row.equivalent)}`,
    'true refuted': `${count((row) => row.equivalent && refuted(row))}/${count((row) => row.equivalent)}`,
    'witnesses replayed': `${count((row) => row.replayed)}/${count(refuted)}`,
    undecided: count(({ result }) => result === 'undecided'),
    'trials with rows': `${Math.round(100 * median(agreed.map((row) => row.trialsWithRows / row.trials)))}%`,
    'median ms': Math.round(median(rows.map(({ ms }) => ms))),
  };
}

const byFile = new Map<string, Row[]>();
try {
  for (const file of positionals.length > 0 ? positionals : PAIR_FILES) {
    const rows: Row[] = [];
    for (const read of readPairs(file).filter(({ id }) => id.includes(options.only))) {
      const nearest = options.mariadb ? 'general_nopad_ci' : '$&';
      const pair = { ...read, schema: read.schema.replaceAll('0900_ai_ci', nearest) };
      const outcome = await search(pair);
      const witness = outcome.counterexample?.witness;
      const replayed = Boolean(witness && (await replays(pair, witness)));
      rows.push({ ...outcome, equivalent: pair.equivalent, replayed });
      if (pair.equivalent ? outcome.result === 'no_difference_found' : replayed) continue;
      const note = witness
        ? ` ${replayed ? 'Replays' : 'DOES NOT REPLAY'}: ${witness.join('; ').slice(0, 300)}`
        : '';
      console.log(
        `${pair.id} (${pair.equivalent}): ${outcome.result}, ${outcome.trialsWithRows}/${outcome.trials}. ${outcome.reason?.en ?? ''}${note}`,
      );
    }
    byFile.set(basename(file), rows);
  }
  byFile.set('all', [...byFile.values()].flat());
  console.table(Object.fromEntries([...byFile].map(([name, rows]) => [name, summary(rows)])));
} finally {
  await empty.drop();
  await stop();
}
