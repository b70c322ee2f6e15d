import { join } from 'node:path';
import * as z from 'zod';
import { analyze } from '../analysis/analyze.js';
import { checkpointPath } from '../analysis/checkpoint.js';
import { analysisRequest, type Estimate } from '../analysis/contracts.js';
import { describeEstimate, isLarge } from '../analysis/plan.js';
import { pageRequest, readPage } from '../analysis/results/page.js';
import { runQuery } from '../analysis/results/run-query.js';
import { RESULT_FILE, resultFolder } from '../analysis/results/store.js';
import { withModel } from '../models/open.js';
import { UserError } from '../support/errors.js';
import { firstOf, lines } from './answers.js';
import { defineTool } from './tool.js';

export const runReadOnlyQuery = defineTool({
  name: 'run_query',
  title: 'Run a read-only query',
  description:
    "Run one read-only query on the user's database and store its rows. Returns a resultRef, the row count and the column names, but no rows.",
  local: false,
  input: { sql: z.string() },
  async run({ sql }, { database, signal, progress }) {
    const chosen = await database();
    if (!chosen) {
      throw new UserError(
        'No database is set up. The user can choose a connection in VS Code, or start "shardwise mcp" with --db.',
      );
    }
    const { settings, budgetSeconds } = chosen;
    const { resultRef, rows, columns } = await runQuery(sql, settings, { budgetSeconds, signal, progress });
    const names = columns.map(({ name }) => name);
    return {
      text: `resultRef=${resultRef}: ${rows} rows. Columns: ${firstOf(names, 100).join(', ')}.`,
      artifact: join(resultFolder(resultRef), RESULT_FILE),
      data: { resultRef, rows },
    };
  },
});

export const readQueryResult = defineTool({
  name: 'read_query_result',
  title: 'Read a stored result',
  description:
    'Read one page of the rows of a stored result. For a question about a whole result, use analyze_query_result.',
  local: true,
  input: pageRequest.shape,
  async run(request) {
    const page = await readPage(request);
    return { text: JSON.stringify(page), data: page };
  },
});

export const analyzeQueryResult = defineTool({
  name: 'analyze_query_result',
  title: 'Analyze a stored result',
  description:
    "Answer a question about a whole stored result of any size. Its rows go to the user's chosen model in batches, and only the summary comes back. #row-N in it is the row at cursor N.",
  local: false,
  input: analysisRequest.shape,
  async run(request, { model, confirm: askUser, readTool, signal, progress }) {
    // Where the user cannot be asked, the agent is told the cost, and resumes once they agree.
    const confirm = async (estimate: Estimate, seenBefore: boolean) =>
      !isLarge(estimate) ||
      ((await askUser(`Start this analysis? ${describeEstimate(estimate)}`)) ?? seenBefore);
    const answer = await withModel(await model(), (opened) =>
      analyze(request, { model: opened, confirm, readTool, signal, progress }),
    );
    const { analysisRef, resultRef, rowCount, batchCount, resumed, callIds, clippedRows } = answer;
    return {
      text: lines(
        answer.summary,
        `${analysisRef} on ${resultRef}: ${rowCount} rows in ${batchCount} batches${resumed ? ', resumed' : ''}.`,
        clippedRows > 0 && `Rows too long for a page, and read only in part: ${clippedRows}.`,
        callIds.length > 0 && `Calls: ${firstOf(callIds, 5).join(', ')}`,
      ),
      artifact: checkpointPath(analysisRef),
      data: answer,
    };
  },
});
