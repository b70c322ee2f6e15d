// Times `shardwise sessions` beside ccusage, and the editor's list and tree. Needs GNU time and a build.
//
//   tsx test/bench/sessions.ts [--ccusage PROGRAM] [--runs N] [--no-editor] FOLDER...
//
// Each FOLDER holds an opencode.db. ccusage runs offline, with an empty home folder.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { median } from 'es-toolkit';
import type { SessionSummary } from '../../src/sessions/logs.js';
import { startEditor } from '../editor/editor.js';
import { CLI, tempFolder } from '../support/cli.js';
import { editorStopwatch } from './stopwatch.js';

const { values: options, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: {
    ccusage: { type: 'string' },
    runs: { type: 'string', default: '7' },
    'no-editor': { type: 'boolean' },
  },
});
if (folders.length === 0) throw new Error('Name a folder that holds an opencode.db.');

const scratch = (process.env.SHARDWISE_TEST_FOLDER = mkdtempSync(join(tmpdir(), 'sessions-bench-')));
const PARTS = { list: 'tbody tr', totals: 'tbody td:nth-child(4):not(:empty)', tree: 'token-chart canvas' };
const seconds = (since: number) => (performance.now() - since) / 1000;

function run(command: string[], folder: string) {
  const home = tempFolder();
  const started = performance.now();
  const { status, stdout, stderr, error } = spawnSync('time', ['-f', '%U %S %M', ...command], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, OPENCODE_DATA_DIR: folder },
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const wall = seconds(started);
  if (status !== 0) throw error ?? new Error(stderr);
  const [user, system, kilobytes] = stderr.trim().split('\n').at(-1)!.split(' ').map(Number);
  return { wall, cpu: user! + system!, megabytes: kilobytes! / 1024, stdout };
}

/** The commands take turns, after one round that warms the file cache. */
function compare(commands: Record<string, string[]>, folder: string) {
  const round = () => Object.values(commands).map((command) => run(command, folder));
  const rounds = Array.from({ length: Number(options.runs) + 1 }, round).slice(1);
  return Object.keys(commands).map((name, index) => {
    const runs = rounds.map((each) => each[index]!);
    const [wall, cpu] = [median(runs.map((one) => one.wall)), median(runs.map((one) => one.cpu))];
    const peak = Math.max(...runs.map((one) => one.megabytes));
    console.log(`  ${name.padEnd(30)} ${wall.toFixed(2)} s, CPU ${cpu.toFixed(2)} s, ${peak.toFixed(0)} MB`);
    return { wall, stdout: runs[0]!.stdout };
  });
}

/** The roots of the trees with the median and the largest number of calls. */
function typicalTrees(sessions: SessionSummary[]) {
  const trees: { id: string; calls: number }[] = [];
  for (const { id, parent_id, api_calls } of sessions) {
    if (parent_id === null || trees.length === 0) trees.push({ id, calls: 0 });
    trees.at(-1)!.calls += api_calls;
  }
  trees.sort((a, b) => a.calls - b.calls);
  return [trees[trees.length >> 1]!, trees.at(-1)!];
}

async function timeEditor(folder: string, trees: { id: string; calls: number }[]) {
  const editor = await startEditor({
    env: { XDG_DATA_HOME: tempFolder(), OPENCODE_DB: join(folder, 'opencode.db') },
  });
  const { view, page } = editor;
  try {
    const until = await editorStopwatch(editor, Object.values(PARTS));
    for (const when of ['first opening', 'opened again']) {
      await editor.reset();
      await page.waitForTimeout(2000);
      await editor.command('Shardwise: Open session logs');
      const [list, totals] = [await until(PARTS.list), await until(PARTS.totals)];
      console.log(
        `  editor list, ${when}: ${list.ms} ms (VS Code made the frame at ${list.frameMs} ms), totals ${totals.ms} ms`,
      );
    }
    for (const { id, calls } of trees) {
      await view.locator('#search input').fill(id);
      await view.locator(`#row-${id}`).click();
      console.log(`  editor tree of ${calls} calls: ${(await until(PARTS.tree)).ms} ms`);
      await view.locator('#back').click();
    }
  } finally {
    await editor.stop();
  }
}

try {
  for (const folder of folders.map((path) => resolve(path))) {
    console.log(folder);
    const ours = [process.execPath, CLI, 'sessions', folder, '--json'];
    const theirs = options.ccusage && {
      ccusage: [resolve(options.ccusage), 'opencode', 'session', '--offline', '--json'],
    };
    const [shardwise, ccusage] = compare({ 'shardwise sessions': ours, ...theirs }, folder);
    if (ccusage) console.log(`  ${(ccusage.wall / shardwise!.wall).toFixed(2)}x as fast as ccusage`);

    const sessions: SessionSummary[] = JSON.parse(shardwise!.stdout).sessions;
    const sum = (field: 'api_calls' | 'sum_effective' | 'output') =>
      sessions.reduce((all, one) => all + one[field], 0);
    console.log(
      `  ${sessions.length} sessions, ${sum('api_calls')} calls, ${sum('sum_effective')} prompt and ${sum('output')} output tokens`,
    );

    const trees = typicalTrees(sessions);
    compare(
      Object.fromEntries(
        trees.map(({ id, calls }) => [`--id, a tree of ${calls} calls`, [...ours, '--id', id]]),
      ),
      folder,
    );
    const { wall, megabytes } = run([...ours, '--findings'], folder);
    console.log(`  --findings, once: ${wall.toFixed(1)} s, ${megabytes.toFixed(0)} MB`);
    if (!options['no-editor']) await timeEditor(folder, trees);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
