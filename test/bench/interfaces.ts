// Times every feature through the command line, MCP and the editor, at its usual size and at ten times that.
//
//   tsx test/bench/interfaces.ts [--stores SMALL,LARGE] [--clones SMALL,LARGE] [--jobs PATTERN] [--no-editor]
//
// A store is a folder that holds an opencode.db, and a clone is a git repository.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { median } from 'es-toolkit';
import { allow, connect } from '../editor/connect.js';
import { startEditor } from '../editor/editor.js';
import { startScriptedModel } from '../models/scripted-server.js';
import { provideServers } from '../servers/servers.js';
import { CLI, runCli, tempFolder, tempHome } from '../support/cli.js';
import { createScratch } from '../support/scratch.js';
import { clinicSchema, wardRows } from './interfaces/clinic.js';
import { type Job, jobsFor, type Setting, workspaceFiles } from './interfaces/jobs.js';
import { editorStopwatch, timed } from './stopwatch.js';

const RUNS = 3;
const { values: options } = parseArgs({
  options: {
    stores: { type: 'string' },
    clones: { type: 'string' },
    jobs: { type: 'string', default: '' },
    'no-editor': { type: 'boolean' },
  },
});

interface Bench extends Setting {
  readonly home: string;
  readonly url: string;
}

const scratch = (process.env.SHARDWISE_TEST_FOLDER = mkdtempSync(join(tmpdir(), 'interfaces-bench-')));
const stopServers = await provideServers('mysql');
const model = await startScriptedModel(() => ((model.requests.length = 0), 'Nothing stands out.'));
const chosen = (setting: Setting) => jobsFor(setting).filter(({ name }) => RegExp(options.jobs).test(name));

function flagsOf({ command: [name], connected }: Job, url: string) {
  if (name === 'analyze') return model.flags;
  return connected ? ['--db', url] : [];
}

async function report(through: string, { name }: Job, run: () => Promise<{ ms: number }>) {
  const times: number[] = [];
  while (times.length < RUNS) times.push(Math.round((await run()).ms));
  console.log(`  ${through.padEnd(13)} ${name.padEnd(32)} ${median(times)} ms (first ${times[0]} ms)`);
}

async function command(args: readonly string[], { home, folder }: { home: string; folder: string }) {
  const run = await runCli([...args, '--json'], { home, cwd: folder });
  if (run.code === 2) throw new Error(run.stderr + run.stdout);
  return run;
}

async function throughMcp(job: Job, { home, folder, url }: Bench) {
  const client = new Client({ name: 'bench', version: '1' }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept' }));
  const args = [CLI, 'mcp', ...flagsOf(job, url)];
  const env = { ...process.env, SHARDWISE_HOME: home };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: folder, env }));
  const [name, input] = job.tool;
  await report('MCP', job, async () => {
    const call = await timed(() => client.callTool({ name, arguments: input }, undefined, { timeout: 6e5 }));
    if (call.result.isError) throw new Error(JSON.stringify(call.result.content));
    return call;
  }).finally(() => client.close());
}

async function throughEditor(bench: Bench) {
  const editor = await startEditor({
    files: workspaceFiles(bench.scale),
    settings: { 'shardwise.previewPrompts': 'never' },
    env: { XDG_DATA_HOME: tempFolder(), OPENCODE_DB: join(bench.store ?? scratch, 'opencode.db') },
  });
  try {
    const jobs = chosen({ ...bench, folder: editor.folder });
    const until = await editorStopwatch(
      editor,
      jobs.map(({ done }) => done),
    );
    for (const job of jobs) {
      if (job === jobs.find(({ connected }) => connected)) {
        await connect(editor, bench.url);
        await editor.open('a.sql');
        await editor.command('Shardwise: Optimize');
        await allow(editor);
        await editor.view.locator('#export').waitFor({ timeout: 6e5 });
      }
      if (job.command[0] === 'analyze')
        await editor.configure({ 'shardwise.model': { ...model.config, api_key: undefined } });
      await report('editor', job, async () => {
        // A stored result is followed by a question.
        await editor.page.waitForTimeout(500);
        await editor.page.keyboard.press('Escape');
        await editor.reset();
        await editor.page.waitForTimeout(1000);
        await job.act(editor);
        return until(job.done, job.inWorkbench ? editor.page : editor.view);
      });
    }
  } finally {
    await editor.stop();
  }
}

try {
  for (const [at, scale] of [1, 10].entries()) {
    console.log(scale === 1 ? 'The usual size' : 'Ten times that');
    const database = await createScratch(clinicSchema(10 * scale) + wardRows(100_000 * scale));
    try {
      const place = { home: tempHome(), folder: tempFolder(workspaceFiles(scale)) };
      const url = await database.readOnlyUrl();
      const { resultRef } = (await command(['query', 'sample.sql', '--db', url], place)).json();
      const [store, clone] = [options.stores, options.clones].map((pair) => pair?.split(',')[at]);
      const bench = { ...place, scale, url, resultRef, store, clone };
      for (const job of chosen(bench)) {
        const args = [...job.command, ...flagsOf(job, url)];
        await report('command line', job, () => timed(() => command(args, place)));
        await throughMcp(job, bench);
      }
      if (!options['no-editor']) await throughEditor(bench);
    } finally {
      await database.drop();
    }
  }
} finally {
  await Promise.all([stopServers(), model.close()]);
  rmSync(scratch, { recursive: true, force: true });
}
