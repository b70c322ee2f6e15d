import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import * as z from 'zod';
import { findConfirmedKeys } from '../database/shard-keys-file.js';
import { UserError } from '../support/errors.js';
import { adviseWorkload } from '../workload/advise.js';
import { rankWorkload } from '../workload/rank.js';
import { withoutValues, type SharedReport } from '../workload/without-values.js';
import { countsLongEnough, duration, percent, servedList, wordsIn } from '../workload/words.js';
import { clipped, firstOf, lines, saveAnswer } from './answers.js';
import { readSchemaInput, schemaInput } from './sql-input.js';
import { defineTool } from './tool.js';

const LISTED = 10;

export const analyzeWorkload = defineTool({
  name: 'analyze_workload',
  title: 'Analyze a workload',
  description:
    "Rank a slow log's statements by total time. With the user's database or a schema, also advise one index set for them all and list needless indexes. Shows no values.",
  local: false,
  input: {
    log: z.string().optional().describe("A slow log's path. Default: the database's performance_schema."),
    schema: schemaInput,
    top: z.int().min(0).optional().describe('How many groups to optimize. Default: 10.'),
    max_indexes: z.int().min(0).optional(),
  },
  async run({ log: name, schema, top, max_indexes: maxIndexes }, context) {
    const { folder, language, database } = context;
    const log = name ? resolve(folder, name) : undefined;
    // A device may be the stream that this call came on.
    if (log && !(await stat(log).catch(() => undefined))?.isFile())
      throw new UserError(`Cannot read ${name}: there is no such file.`);
    const { settings: connection, engine = context.engine, budgetSeconds } = (await database()) ?? {};
    const files = {
      log,
      schemas: await readSchemaInput(schema, context),
      confirmedKeys: await findConfirmedKeys(folder),
    };
    const request = { ...files, top, maxIndexes, language, connection, engine, budgetSeconds };
    const ranked = await rankWorkload(request, context);
    const report = withoutValues(
      connection || schema?.length ? await adviseWorkload(ranked, request, context) : ranked,
    );
    return {
      text: describe(report),
      artifact: await saveAnswer('workload', report),
      data: { create_index_ddl: report.create_index_ddl },
    };
  },
});

function describe(report: SharedReport): string {
  const words = wordsIn('en');
  const { groups, indexes, index_check: check } = report;
  const groupLines = groups.map(({ rank, share, calls, total_ms, fingerprint, analysable, alone }) =>
    lines(
      `#${rank} ${percent(share)}, ${calls} calls, mean ${duration(total_ms / calls)}: ${clipped(fingerprint, 300)}`,
      !analysable && '  Not analysed: it is cut short, or does not fit the schema.',
      alone?.rewrite_fingerprint && `  Faster form: ${clipped(alone.rewrite_fingerprint, 300)}`,
    ),
  );
  const indexLines = indexes.map(({ ddl, saves_share, serves, may_slow }) => {
    const saves = words.saves(percent(saves_share), servedList(serves, words.onceRewritten));
    return lines(`${ddl}; -- ${saves}`, may_slow.length > 0 && `  ${words.maySlow(may_slow)}`);
  });
  const drops = [
    ...report.duplicate_indexes.map(({ drop_ddl }) => `Duplicate: ${drop_ddl};`),
    ...((countsLongEnough(report) && report.unused_indexes) || []).map(
      ({ drop_ddl }) => `Unread since the server started: ${drop_ddl};`,
    ),
  ];
  const keyLines = report.shard_keys.map(({ table, keys }) => {
    const shares = keys.map(
      ({ columns, current, calls_share }) =>
        `${columns.join('+')}${current ? ' (current)' : ''} ${percent(calls_share)}`,
    );
    return `Calls on ${table} that a key sends to one shard: ${shares.join(', ')}`;
  });
  return lines(
    words.totals(String(report.calls), String(groups.length), duration(report.total_ms)),
    ...firstOf(groupLines, LISTED),
    groups.some(({ alone }) => alone?.rewrite_fingerprint) &&
      'A faster form has lost its values. For SQL to use, give optimize_sql the statement from the source.',
    ...indexLines,
    check && (indexes.length > 0 ? words.checked(check) : words.noIndex),
    ...firstOf(drops, LISTED),
    ...firstOf(keyLines, LISTED),
    ...firstOf(report.warnings, 3).map((warning) => `Warning: ${clipped(warning, 400)}`),
  );
}
