import colors from 'picocolors';
import type { AnalysisAnswer } from '../analysis/contracts.js';
import { describeResult, type Library } from '../analysis/library.js';
import type { readPage } from '../analysis/results/page.js';
import type { ColumnStatistics } from '../analysis/results/statistics.js';
import type { StoredResult } from '../analysis/results/store.js';
import { inColumns } from './columns.js';
import type { Outcome } from './run.js';

export function storedOutcome(result: StoredResult): Outcome {
  const heading = `${colors.bold(result.resultRef)}  ${result.rows} rows from ${result.source}`;
  return {
    json: { ...describeResult(result), statistics: result.columns },
    text: () => [heading, ...result.columns.map(columnText)].join('\n'),
  };
}

function columnText(column: ColumnStatistics): string {
  const { name, count, nulls, distinct, sum, mean, min, max, not_a_number: odd } = column;
  const figures = Object.entries({ count, nulls, distinct, sum, mean, min: min?.value, max: max?.value })
    .filter(([, figure]) => figure !== undefined)
    .map(([label, figure]) => `${label} ${figure}`);
  const warning =
    odd && colors.yellow(`no sum: ${JSON.stringify(odd.value)} in #row-${odd.row} is not a plain number`);
  return `  ${name}: ${[...figures, ...(warning ? [warning] : [])].join(', ')}`;
}

export function pageText({ items, firstRow }: Awaited<ReturnType<typeof readPage>>): string {
  return items
    .map((item, at) => `${colors.bold(`#row-${firstRow + at}`)} ${JSON.stringify(item, null, 2)}`)
    .join('\n');
}

export function libraryText({ results, analyses }: Library): string {
  const lines = [
    ...inColumns(
      results.map(({ resultRef, createdAt, rows, source, sql = '' }) => [
        resultRef,
        createdAt,
        `${rows} rows`,
        source,
        brief(sql),
      ]),
      (column) => column === 2,
    ),
    ...inColumns(
      analyses.map(({ analysisRef, resultRef, finished, finishedCalls, calls = '?', instruction }) => {
        const state = finished ? 'finished' : `${finishedCalls} of ${calls} calls`;
        return [analysisRef, resultRef, state, brief(instruction)];
      }),
    ),
  ];
  return lines.join('\n') || 'Nothing is stored. Use "shardwise query" or "shardwise results import".';
}

const brief = (text: string) => text.replace(/\s+/g, ' ').slice(0, 80);

export function answerText(answer: AnalysisAnswer): string {
  const { analysisRef, resultRef, rowCount, batchCount, callIds, citedRows, rejectedCitations, clippedRows } =
    answer;
  const notes = [
    `${analysisRef}: rows ${rowCount}, batches ${batchCount}, calls ${callIds.length}${answer.resumed ? ', resumed' : ''}`,
    rejectedCitations > 0 &&
      `Citations taken out, of rows that the model had not been shown: ${rejectedCitations}`,
    clippedRows > 0 && `Rows too long for a page, and read only in part: ${clippedRows}`,
    citedRows.length > 0 && `Open a row: shardwise results show ${resultRef} ${citedRows[0]}`,
    callIds.length > 0 && `Open a call: shardwise sessions --id ${callIds[0]}`,
  ];
  return `${answer.summary}\n\n${colors.dim(notes.filter(Boolean).join('\n'))}`;
}
