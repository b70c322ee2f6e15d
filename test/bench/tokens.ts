// Usage: tsx test/bench/tokens.ts [TPCH_FOLDER]
// Runs all five sub-agents on the shop statements, and on a folder that has schema.sql and queries/*.sql, for two rounds.
// Prompts are counted with real tokenizers. Replies are scripted, so each counts as the most that the call allows.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from 'es-toolkit';
import { countTokens as cl100k } from 'gpt-tokenizer/encoding/cl100k_base';
import { countTokens as o200k } from 'gpt-tokenizer/encoding/o200k_base';
import { parseConnectionUrl } from '../../src/database/settings.js';
import { optimize } from '../../src/optimizer/optimize.js';
import { startScriptedModel } from '../models/scripted-server.js';
import { provideServers } from '../servers/servers.js';
import { tempHome } from '../support/cli.js';
import { createScratch, type Scratch } from '../support/scratch.js';
import { createShop, SHOP_CASES } from '../support/shop.js';

const LIMITS = { call: 5000, round: 15_000 };

const home = (process.env.SHARDWISE_HOME = tempHome());
const stopServers = await provideServers('mysql', 'spider');

let round = 1;
let statement = '';
let calls: { round: number; prompt: number; allowed: number }[] = [];
const server = await startScriptedModel(({ system, prompt, body }) => {
  const text = `${system}\n${prompt}`;
  calls.push({ round, prompt: Math.max(cl100k(text), o200k(text)), allowed: body.max_tokens });
  const routing = { skills: [], needs_dml_rewrite: true, needs_index_evidence: true, reason: prompt };
  // The same statement in other words gains nothing, and so brings on a second round with a history.
  const dml_candidate_sql = statement.replace(/\bSELECT\b/i, '$& ALL').replace(/ ALL(\s+DISTINCT)/i, '$1ROW');
  const json = {
    matched_rule_ids: [],
    ...routing,
    dml_candidate_sql,
    create_index_ddl: [],
    verdict: 'approved',
  };
  return { json };
});

async function measure(name: string, database: Scratch, statements: string[]) {
  const [all, rounds]: [typeof calls, (typeof calls)[]] = [[], []];
  try {
    for (statement of statements) {
      calls = [];
      const [report] = await optimize(
        {
          statements: [{ text: statement, line: 1 }],
          connection: parseConnectionUrl(database.url),
          settings: { all_agents: true, max_rounds: 2, threshold_percent: 99.9 },
          model: server.config,
        },
        { onProgress: (event) => void (event.kind === 'step' && (round = event.round)) },
      );
      if (calls.length === 0) throw new Error(`No call was made for ${statement}: ${report.reason}`);
      all.push(...calls);
      rounds.push(
        ...[1, 2].map((each) => calls.filter((call) => call.round === each)).filter(({ length }) => length),
      );
    }
  } finally {
    await database.drop();
  }
  const whole = ({ prompt, allowed }: (typeof calls)[number]) => prompt + allowed;
  const prompts = rounds.map((each) => sum(each.map(({ prompt }) => prompt))).sort((a, b) => a - b);
  return {
    set: name,
    statements: statements.length,
    rounds: rounds.length,
    calls: all.length,
    'largest prompt': Math.max(...all.map(({ prompt }) => prompt)),
    'prompts of the median round': prompts[prompts.length >> 1],
    'largest call': Math.max(...all.map(whole)),
    'largest round': Math.max(...rounds.map((each) => sum(each.map(whole)))),
  };
}

const rows = [];
try {
  for (const on of ['mysql', 'spider'] as const) {
    const statements = SHOP_CASES.filter(({ engine }) => engine === on).map(({ sql }) => sql);
    rows.push(await measure(`shop on ${on}`, await createShop({ on }), statements));
  }
  const [folder] = process.argv.slice(2);
  if (folder) {
    const read = (...path: string[]) => readFileSync(join(folder, ...path), 'utf8');
    const statements = readdirSync(join(folder, 'queries')).map((file) =>
      read('queries', file).trim().replace(/;$/, ''),
    );
    rows.push(
      await measure('the folder, on empty tables', await createScratch(read('schema.sql')), statements),
    );
  }
} finally {
  await server.close();
  await stopServers();
  rmSync(home, { recursive: true });
}
console.table(rows);
console.log(`Limits: ${LIMITS.call} for a call and ${LIMITS.round} for a round, replies included.`);
process.exitCode = Number(
  rows.some((row) => row['largest call'] > LIMITS.call || row['largest round'] > LIMITS.round),
);
