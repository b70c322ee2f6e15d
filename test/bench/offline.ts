import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { median } from 'es-toolkit';
import { CLI, runCli, tempFile, tempHome } from '../support/cli.js';
import { SHOP_CASES, shopPath } from '../support/shop.js';
import { casesIn } from './speedup/workloads.js';
import { timed } from './stopwatch.js';

// Time to an answer from DDL alone. Arguments: folders that hold schema.sql and queries/*.sql.

const ms = (value: number) => `${value.toFixed(0)} ms`;

async function command(...args: string[]) {
  const { code, stdout, stderr } = await runCli([...args, '--json']);
  if (code === 2) throw new Error(stderr + stdout);
}

async function throughMcp(schema: string, statements: string[]) {
  const client = new Client({ name: 'bench', version: '1' });
  const env = { ...process.env, SHARDWISE_HOME: tempHome() };
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env }));
  const times = [];
  for (const sql of [...statements, ...statements]) {
    const call = { name: 'optimize_sql', arguments: { sql, schema: [schema] } };
    const { result, ms } = await timed(() => client.callTool(call));
    if (result.isError) throw new Error(JSON.stringify(result.content));
    times.push(ms);
  }
  await client.close();
  return times.slice(statements.length);
}

const workloads = [
  {
    name: 'shop',
    schema: shopPath('schema.sql'),
    statements: SHOP_CASES.filter(({ engine }) => engine === 'mysql').map(({ sql }) => sql),
  },
  ...process.argv.slice(2).map((folder) => ({
    name: folder,
    schema: join(folder, 'schema.sql'),
    statements: casesIn(folder).map(({ sql }) => sql),
  })),
];

for (const { name, schema, statements } of workloads) {
  const single = [];
  for (const sql of statements)
    single.push((await timed(() => command('optimize', tempFile(sql), '--schema', schema))).ms);
  const warm = await throughMcp(schema, statements);
  console.log(`${name}: ${statements.length} statements`);
  console.log(`  one command each: median ${ms(median(single))}, longest ${ms(Math.max(...single))}`);
  console.log(`  MCP, warm:        median ${ms(median(warm))}, longest ${ms(Math.max(...warm))}`);
  for (const copies of [1, 10]) {
    const file = tempFile(`${statements.join(';\n')};\n`.repeat(copies));
    for (const name of ['optimize', 'check']) {
      const { ms: time } = await timed(() => command(name, file, '--schema', schema));
      console.log(`  ${name}, ${copies * statements.length} in one file: ${ms(time)}`);
    }
  }
}
