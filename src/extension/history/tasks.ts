import { join } from 'node:path';
import { readCatalog } from '../../catalog/read-catalog.js';
import { caseFolder, readCaseReport, readCaseState, STATEMENT_FILE } from '../../optimizer/cases.js';
import { tableContextSchema } from '../../optimizer/table-context.js';
import { graphOfCallLog } from '../../sessions/graph.js';
import { readStored } from '../../support/stored-json.js';
import { readTextFile } from '../../support/text-file.js';
import { type Case, EDITOR_FILE, editorFileSchema } from '../optimize/case.js';

export { deleteCase, listCases } from '../../optimizer/cases.js';

/** Those that have been deleted are left out. */
export async function read(ids: readonly string[]): Promise<Case[]> {
  const cases: Case[] = [];
  for (const id of ids) {
    const state = await readCaseState(id);
    if (!state) continue;
    cases.push({
      id,
      sql: await readTextFile(join(caseFolder(id), STATEMENT_FILE)),
      line: state.line,
      status: state.status === 'running' ? 'interrupted' : state.status,
      report: await readCaseReport(id),
      steps: [],
      ...(await readStored(join(caseFolder(id), EDITOR_FILE), editorFileSchema)),
    });
  }
  return cases;
}

export function tokenGraph(id: string) {
  return graphOfCallLog(join(caseFolder(id), 'calls'));
}

export async function columnsOf({ id, table }: { id: string; table: string }): Promise<string[]> {
  const context = await readStored(join(caseFolder(id), 'table_ctx.json'), tableContextSchema);
  const relation = readCatalog(context?.tables.map(({ ddl }) => ddl) ?? []).catalog.find({ name: table });
  return relation?.kind === 'table' ? relation.columns.map(({ name }) => name) : [];
}
