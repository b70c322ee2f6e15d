import * as z from 'zod';

export const analysisRequest = z.object({
  resultRef: z.string().trim().min(1).describe('The stored result to read whole.'),
  instruction: z
    .string()
    .trim()
    .min(1, 'Give an instruction.')
    .max(4000, 'An instruction may have at most 4000 characters.')
    .describe('The question to answer.'),
  resumeAnalysisRef: z
    .string()
    .optional()
    .describe('Goes on with that analysis. The result and instruction must be the same.'),
});
export type AnalysisRequest = z.infer<typeof analysisRequest>;

/** The output limits only lower the model's own. */
export const analysisLimits = z.object({
  batchOutputMaxTokens: z.int().positive().default(1200),
  reduceOutputMaxTokens: z.int().positive().default(1600),
  reduceGroupSize: z.int().min(2).default(8),
  batchRows: z.int().positive().default(2000),
  /** Calls in flight at once. */
  concurrency: z.int().min(1).max(32).default(4),
});
export type AnalysisLimits = z.infer<typeof analysisLimits>;

export const estimate = z.object({
  rows: z.number(),
  calls: z.number(),
  /** Counts every summary at its longest. */
  inputTokens: z.number(),
  maxOutputTokens: z.number(),
});
export type Estimate = z.infer<typeof estimate>;

/** Fixed when an analysis starts, so that a resumed run cuts the same pages and groups. */
export const plan = analysisLimits.omit({ concurrency: true, batchRows: true }).extend({
  pageBytes: z.number(),
  statisticsTokens: z.number(),
  /** The room for one summary in a reduction's prompt. */
  summaryTokens: z.number(),
  /** The number of rows on each page. */
  pages: z.array(z.number()),
  estimate,
});
export type Plan = z.infer<typeof plan>;

export const analysisAnswer = z.object({
  analysisRef: z.string(),
  /** Where the cited rows are stored. It differs from the request's for a result that a read tool gave. */
  resultRef: z.string(),
  summary: z.string(),
  rowCount: z.number(),
  batchCount: z.number(),
  resumed: z.boolean(),
  callIds: z.array(z.string()),
  citedRows: z.array(z.number()),
  /** Citations of rows that the call had not been shown. They were taken out of the text. */
  rejectedCitations: z.number(),
  /** Rows too long for a page, of which the model saw only the start of each value. */
  clippedRows: z.number(),
});
export type AnalysisAnswer = z.infer<typeof analysisAnswer>;
