import type { Model } from '../models/model.js';
import { estimatePromptTokens, estimateTokens } from '../models/tokens.js';
import { UserError } from '../support/errors.js';
import type { AnalysisLimits, Estimate, Plan } from './contracts.js';
import { columnsLine, FINAL_SYSTEM, promptOf, rowLabel, statisticsText, stepName } from './prompts.js';
import { rowLines, type StoredResult } from './results/store.js';

const MAX_PAGE_BYTES = 64_000;
const MIN_PAGE_BYTES = 400;
const MAX_STATISTICS_TOKENS = 6000;
/** No text costs more, so a page that is bounded by bytes always fits. */
const MOST_TOKENS_PER_BYTE = 1.25;
/** Our token count runs above a provider's, by which summaries are limited. */
const SUMMARY_SLACK = 1.5;
/** The headings of the statistics and of each note. */
const HEADING_TOKENS = 20;
const SAMPLED_ROWS = 500;
const LARGE = { calls: 200, tokens: 2_000_000 };

/** Cuts the result into pages and sizes every call to the model's context. */
export async function planAnalysis(
  result: StoredResult,
  instruction: string,
  model: Model,
  limits: AnalysisLimits,
  signal: AbortSignal,
): Promise<Plan> {
  const mostOutput = Math.min(model.maxOutputTokens, Math.floor(model.contextTokens / 8));
  const batchOutputMaxTokens = Math.min(limits.batchOutputMaxTokens, mostOutput);
  const reduceOutputMaxTokens = Math.min(limits.reduceOutputMaxTokens, mostOutput);
  const output = Math.max(batchOutputMaxTokens, reduceOutputMaxTokens);
  const statisticsTokens = Math.min(MAX_STATISTICS_TOKENS, Math.floor(model.contextTokens / 5));
  const statistics = estimateTokens(statisticsText(result, statisticsTokens).text);
  const bare = promptOf(stepName(0, result.rows), [columnsLine(result)], instruction, output);
  const frame = estimatePromptTokens({ system: FINAL_SYSTEM, prompt: bare }) + HEADING_TOKENS;
  const room = model.contextTokens - frame - statistics - output;

  const pageBytes = Math.min(MAX_PAGE_BYTES, Math.floor(room / MOST_TOKENS_PER_BYTE));
  if (pageBytes < MIN_PAGE_BYTES) {
    throw new UserError(
      `The ${model.contextTokens}-token context of ${model.name} has no room for rows beside the instruction and the column names.`,
    );
  }
  const reduceGroupSize = Math.max(
    2,
    Math.min(limits.reduceGroupSize, Math.floor(room / (output * SUMMARY_SLACK + HEADING_TOKENS))),
  );
  const summaryTokens = Math.floor(room / reduceGroupSize) - HEADING_TOKENS;

  const { pages, tokens } = await cutPages(result, pageBytes, limits.batchRows, signal);
  const reductions = reductionsOf(pages.length, reduceGroupSize);
  const calls = pages.length + reductions;
  const maxOutputTokens = pages.length * batchOutputMaxTokens + reductions * reduceOutputMaxTokens;
  const reread = reductions > 0 ? maxOutputTokens - reduceOutputMaxTokens : 0;
  const inputTokens = calls && tokens + calls * frame + statistics + reread;
  const estimate = { rows: result.rows, calls, inputTokens, maxOutputTokens };
  return {
    batchOutputMaxTokens,
    reduceOutputMaxTokens,
    reduceGroupSize,
    pageBytes,
    statisticsTokens,
    summaryTokens,
    pages,
    estimate,
  };
}

async function cutPages(result: StoredResult, pageBytes: number, pageRows: number, signal: AbortSignal) {
  const pages: number[] = [];
  const stride = Math.ceil(result.rows / SAMPLED_ROWS);
  const sample = { bytes: 0, tokens: 0 };
  let [row, used, total] = [0, Infinity, 0];
  for await (const line of rowLines(result)) {
    const label = rowLabel(++row);
    const bytes = Math.min(pageBytes, label.length + Buffer.byteLength(line) + 1);
    if (used + bytes > pageBytes || pages.at(-1) === pageRows) {
      signal.throwIfAborted();
      pages.push(0);
      used = 0;
    }
    pages[pages.length - 1]!++;
    used += bytes;
    total += bytes;
    if (row % stride === 0) {
      sample.bytes += bytes;
      sample.tokens += estimateTokens(`${label}${line.slice(0, pageBytes)}\n`);
    }
  }
  if (row !== result.rows)
    throw new UserError(`${result.resultRef} is damaged: it holds ${row} of its ${result.rows} rows.`);
  return { pages, tokens: total && Math.ceil((total * sample.tokens) / sample.bytes) };
}

/** A summary that is alone in its group moves up with no call. */
function reductionsOf(summaries: number, groupSize: number): number {
  if (summaries <= 1) return 0;
  const groups = Math.ceil(summaries / groupSize);
  return groups - (summaries % groupSize === 1 ? 1 : 0) + reductionsOf(groups, groupSize);
}

export function isLarge({ calls, inputTokens }: Estimate): boolean {
  return calls > LARGE.calls || inputTokens > LARGE.tokens;
}

export function describeEstimate({ rows, calls, inputTokens, maxOutputTokens }: Estimate): string {
  const [a, b, c, d] = [rows, calls, inputTokens, maxOutputTokens].map((count) => count.toLocaleString('en'));
  return `Rows: ${a}. Model calls: ${b}, with about ${c} tokens in and at most ${d} out.`;
}
