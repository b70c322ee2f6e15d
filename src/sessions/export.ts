import { extname } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import writeFileAtomic from 'write-file-atomic';
import { promptTokens } from '../models/model.js';
import { messageOf, UserError } from '../support/errors.js';
import { FORMAT_VERSION } from '../support/stored-json.js';
import { contextTotalOf } from './model.js';
import type { SessionDetail } from './tree.js';

const CSV_COLUMNS = [
  'session_id',
  'parent_id',
  'agent',
  'title',
  'call',
  'call_id',
  'kind',
  'model',
  'started',
  'duration_ms',
  'ending',
  'inherited',
  'input',
  'cache_read',
  'cache_write',
  'output',
  'effective',
  'context_total',
  'cost',
  'tools',
  'findings',
];

const FORMATS: Record<string, (tree: readonly SessionDetail[]) => string> = {
  '.json': asJson,
  '.csv': asCsv,
};

/** Writes a tree in the format that the file's name ends with. */
export async function exportTree(tree: readonly SessionDetail[], path: string): Promise<void> {
  const format = FORMATS[extname(path).toLowerCase()];
  if (!format) throw new UserError(`Cannot export to ${path}: the name must end in .json or .csv.`);
  await writeFileAtomic(path, format(tree)).catch((error: unknown) => {
    throw new UserError(`Cannot write ${path}: ${messageOf(error)}`, { cause: error });
  });
}

function asJson(sessions: readonly SessionDetail[]): string {
  return `${JSON.stringify({ format_version: FORMAT_VERSION, sessions }, null, 2)}\n`;
}

/** A row per call. */
function asCsv(tree: readonly SessionDetail[]): string {
  const rows = tree.flatMap(({ id, parent_id, agent, title, calls, findings }) =>
    calls.map((call, index) => ({
      ...call,
      ...call.usage,
      session_id: id,
      parent_id,
      agent,
      title,
      call: index + 1,
      call_id: call.id,
      started: new Date(call.started).toJSON(),
      duration_ms: call.updated - call.started,
      inherited: String(call.inherited),
      effective: call.usage && promptTokens(call.usage),
      context_total: call.usage && contextTotalOf(call.usage),
      tools: call.tools.map((tool) => tool.name).join(' '),
      findings: findings.flatMap((finding) => (finding.call_id === call.id ? finding.kind : [])).join(' '),
    })),
  );
  // Spreadsheets need the mark to read UTF-8, and would run a title that starts with `=`.
  return stringify(rows, { columns: CSV_COLUMNS, header: true, bom: true, escape_formulas: true });
}
