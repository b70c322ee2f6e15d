import { StatementError } from '../../database/failures.js';
import { likelyCause } from '../../sql/diagnose.js';
import { lineBreaksIn } from '../../sql/line-breaks.js';
import { SqlError } from '../../sql/sql-error.js';
import { messageOf } from '../../support/errors.js';
import type { Report } from '../report.js';
import type { StatementInput } from '../request.js';

export const NO_TOKENS: Report['tokens'] = { api_calls: 0, input: 0, output: 0, peak: 0, calls: [] };

type Known = Pick<Report, 'language' | 'settings' | 'evidence' | 'case_id'>;

/** The report on a statement that could not be analysed, or whose run failed. */
export function unsupportedReport({ text, line }: StatementInput, error: unknown, known: Known): Report {
  const isTheStatement = error instanceof SqlError || error instanceof StatementError;
  const faultLine = line + (error instanceof SqlError ? lineBreaksIn(text.slice(0, error.offset)) : 0);
  const message = error instanceof SqlError ? error.localized[known.language] : messageOf(error);
  const hint = isTheStatement && likelyCause(text)?.[known.language];
  const reason = `${isTheStatement ? { en: `Line ${faultLine}: `, zh: `第 ${faultLine} 行：` }[known.language] : ''}${message}${hint && !message.includes(hint) ? ` ${hint}` : ''}`;
  return {
    ...{ line, original_sql: text, optimized_sql: text, create_index_ddl: [] },
    ...{ verdict: 'unsupported', speedup: null, applied_rules: [] },
    routing: {
      skills: [],
      needs_dml_rewrite: false,
      needs_index_evidence: false,
      reason,
      missing_context: [],
    },
    ...{ matched_rule_entries: [], candidates: [], missing_context: [] },
    risk_assessment: { dml: [], index: [], generation: [] },
    distributed_context: {
      engine: known.evidence.engine,
      sharded: false,
      tables: [],
      operators: [],
      missing_info: [],
    },
    ...{ tokens: NO_TOKENS, need_optimization: false, performance_bottleneck: '', summary: reason },
    ...{ reason, failed: !isTheStatement, final: true, ...known },
    ...{ before: {}, after: {}, indexes: [], advice: [], rounds: [], warnings: [] },
  };
}
