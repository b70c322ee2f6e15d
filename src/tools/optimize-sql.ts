import { join } from 'node:path';
import { mapValues } from 'es-toolkit';
import * as z from 'zod';
import { caseFolder, REPORT_FILE } from '../optimizer/cases.js';
import { optimize } from '../optimizer/optimize.js';
import type { Report } from '../optimizer/report.js';
import { evidenceOf, headlineOf, isRewritten, placeholderChangeOf, spreadOf } from '../optimizer/wording.js';
import { clipped, firstOf, lines, saveAnswer } from './answers.js';
import { requestFor, sqlInput } from './sql-input.js';
import { defineTool } from './tool.js';

const DESCRIBED_STATEMENTS = 5;
const LONGEST_SQL = 6000;
const NOTES_OF_A_KIND = 3;

export const optimizeSql = defineTool({
  name: 'optimize_sql',
  title: 'Optimize SQL',
  description:
    "Find the fastest equivalent of a MySQL statement, and indexes for it. With the user's database it checks results and times candidates; without one it advises from DDL. Changes no file and leaves no index behind.",
  local: false,
  input: {
    ...sqlInput,
    indexes: z.boolean().optional().describe('False: rewrite only.'),
    params: z
      .record(z.string(), z.union([z.string(), z.number()]))
      .optional()
      .describe('Sample values for placeholders, by name or position from 1.'),
    candidates: z.array(z.string()).optional().describe('Your own rewrites, to test and time with the rest.'),
  },
  async run({ indexes, params, candidates: proposals, ...input }, context) {
    const { signal, progress } = context;
    const request = await requestFor(input, context);
    const samples = mapValues(params ?? {}, String);
    const statements = request.statements.map((each) => ({
      ...each,
      params: { ...each.params, ...samples },
    }));
    const reports = await optimize(
      { ...request, statements, proposals, settings: { indexes }, model: await context.model() },
      { signal, onProgress: (event) => event.kind === 'step' && progress(event.message), stepsOnly: true },
    );
    const only = reports.length === 1 ? reports[0]!.case_id : undefined;
    const gainsFirst = reports.toSorted((a, b) => Number(b.need_optimization) - Number(a.need_optimization));
    return {
      text: firstOf(
        gainsFirst.map((report) => describe(report, proposals)),
        DESCRIBED_STATEMENTS,
      ).join('\n\n'),
      artifact: only
        ? join(caseFolder(only), REPORT_FILE)
        : await saveAnswer('optimize', { statements: reports }),
      data: { verdicts: reports.map(({ line, verdict, speedup }) => ({ line, verdict, speedup })) },
    };
  },
});

function describe(report: Report, proposals: readonly string[] = []): string {
  const { language, timing, optimized_sql, create_index_ddl } = report;
  const title = `Line ${report.line}: ${headlineOf(report, language)} (verdict ${report.verdict}).`;
  if (report.reason !== undefined) return `${title} ${report.reason}`;
  const notes = (label: string, all: readonly string[]) =>
    lines(...firstOf(all, NOTES_OF_A_KIND).map((note) => `${label}: ${clipped(note, 400)}`));
  // A rule may have proposed the caller's text first.
  const turnedDown = report.candidates.filter(
    ({ origin, status, sql }) => (origin === 'user' || proposals.includes(sql)) && status !== 'chosen',
  );
  const assumptions = report.candidates
    .filter(({ status }) => status === 'conditional')
    .flatMap((candidate) => candidate.assumptions.map(({ text }) => text));
  return lines(
    title,
    lines(evidenceOf(report, language), timing && spreadOf(timing, language)),
    report.summary,
    report.certainty?.text,
    report.evidence.method_reason,
    placeholderChangeOf(report, language),
    // Part of a statement could be taken for the whole.
    isRewritten(report) &&
      `optimized_sql:\n${optimized_sql.length > LONGEST_SQL ? '(too long; see the full answer)' : optimized_sql}`,
    create_index_ddl.length > 0 && lines('create_index_ddl:', ...create_index_ddl.map((ddl) => `${ddl};`)),
    notes(
      'Your candidate',
      turnedDown.map(({ id, status, reason = '' }) => `${id} ${status}. ${reason}`),
    ),
    notes('Another rewrite holds only if the user accepts', [...new Set(assumptions)]),
    notes('Risk', Object.values(report.risk_assessment).flat()),
    notes('Missing', report.missing_context),
    notes(
      'Advice',
      report.advice.map(({ text }) => text),
    ),
    notes('Warning', report.warnings),
  );
}
