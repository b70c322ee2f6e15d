// Times the editor in a real VS Code: activation, lenses, the host's longest pause, and the first advice.
//
//   node build.js && tsx test/bench/editor.ts [--runs N]
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { median } from 'es-toolkit';
import { allow, connect } from '../editor/connect.js';
import { startEditor } from '../editor/editor.js';
import { runInHost } from '../editor/in-host.js';
import { provideServers } from '../servers/servers.js';
import { createShop, SHOP_CASES, SHOP_SCHEMA } from '../support/shop.js';
import { editorStopwatch } from './stopwatch.js';

const runs = Number(parseArgs({ options: { runs: { type: 'string', default: '5' } } }).values.runs);
const scratch = (process.env.SHARDWISE_TEST_FOLDER = mkdtempSync(join(tmpdir(), 'editor-bench-')));

/** VS Code's merge-conflict extension reads the whole text at each edit, and its pauses would count as ours. */
const QUIET = { 'merge-conflict.codeLens.enabled': false, 'merge-conflict.decorators.enabled': false };
const [ADVICE, END] = ['#answer .sql.ins', '#export'];

/** Statements of five lines each, no two alike. */
function script(lines: number) {
  const statement = (n: number) =>
    `SELECT o.id, o.total\nFROM orders o\nWHERE DATE(o.created_at) = '2024-06-15'\n  AND o.total > ${n};\n\n`;
  return Array.from({ length: lines / 5 }, (_, n) => statement(n)).join('');
}

/** VS Code hands an extension no file over 50 MB, so this is the largest that it can meet. */
function dump(megabytes: number) {
  const row = `INSERT INTO categories VALUES ${Array.from({ length: 100 }, (_, n) => `(${n},NULL,'category')`)};\n`;
  return SHOP_SCHEMA + row.repeat((megabytes * 1e6) / row.length);
}

/** From the click on a lens to the first rewrite in the inspector, and to the end of the run. */
async function timeFirstAdvice(url?: string) {
  const statements = SHOP_CASES.filter(({ engine, sql }) => engine === 'mysql' && /DATE\(/.test(sql)).slice(
    0,
    1,
  );
  const editor = await startEditor({
    files: { 'schema.sql': SHOP_SCHEMA, 'query.sql': `${statements[0]!.sql};` },
  });
  const { page, view } = editor;
  try {
    if (url) {
      await connect(editor, url);
      await editor.open('query.sql');
      await editor.lens('Optimize').click();
      await allow(editor);
      await view.locator('#export').waitFor();
      await editor.reset();
    } else console.log(`.vsix: ${(statSync(editor.vsix).size / 1e6).toFixed(2)} MB`);
    const until = await editorStopwatch(editor, [ADVICE, END]);
    async function click() {
      await page.waitForTimeout(3000);
      await editor.lens('Optimize').click();
      const [end, advice] = [await until(END), await until(ADVICE)];
      return { advice: advice.ms, end: end.ms, frame: advice.frameMs };
    }
    await editor.open('query.sql');
    const first = await click();
    const later = [];
    while (later.length < runs) later.push(await click());
    console.log(url ? 'On the million-row shop' : 'From the schema alone');
    console.log(
      `  first click: advice after ${first.advice} ms (VS Code made the frame at ${first.frame} ms), done after ${first.end} ms`,
    );
    console.log(
      `  inspector open: advice after ${median(later.map(({ advice }) => advice))} ms, done after ${median(later.map(({ end }) => end))} ms`,
    );
  } finally {
    await editor.stop();
  }
}

const stopServers = await provideServers('mysql');
try {
  const files = {
    'schema.sql': SHOP_SCHEMA,
    'long.sql': script(25_000),
    'longer.sql': script(190_000),
    'dump.sql': dump(49),
  };
  await runInHost(new URL('editor.in-host.ts', import.meta.url), {
    files,
    settings: QUIET,
    env: { RUNS: String(runs) },
  });
  await timeFirstAdvice();
  const shop = await createShop({ shrink: 1 });
  await timeFirstAdvice(shop.url).finally(shop.drop);
} finally {
  await stopServers();
  rmSync(scratch, { recursive: true, force: true });
}
