import type { Candidate } from '../../optimizer/candidate.js';
import type { Report } from '../../optimizer/report.js';

/**
 * The SQL that may go into the user's file: the answer's, or that of another candidate that is as sure.
 * The page offers Apply by this, and the host checks it again.
 */
export function appliableSql(report: Report | null | undefined, candidateId?: string): string | undefined {
  if (!report?.final || report.failed) return undefined;
  const candidate = report.candidates.find(({ id }) => id === candidateId);
  const sql = candidateId === undefined ? report.optimized_sql : candidate?.sql;
  if (sql === report.original_sql) return undefined;
  // The report tells how the answer binds its placeholders, but not how the others do.
  return sql === report.optimized_sql || (candidate && isSure(candidate) && !report.placeholders)
    ? sql
    : undefined;
}

function isSure({ status, verdict, origin, certainty }: Candidate): boolean {
  if (!['slower', 'unmeasured'].includes(status) || certainty?.level === 'conditional') return false;
  return origin === 'rules'
    ? verdict !== 'functional_risk'
    : verdict === 'approved' || verdict === 'below_threshold';
}
