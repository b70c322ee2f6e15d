import { diffLines } from 'diff';
import type { Report } from './report.js';

/** The runs of lines that the answer adds, removes or keeps, each with the mark that starts its lines in a diff. */
export function changesOf({ original_sql, optimized_sql }: Report) {
  const changes = diffLines(`${original_sql}\n`, `${optimized_sql}\n`, { stripTrailingCr: true });
  return changes.map((change) => ({ ...change, mark: change.added ? '+ ' : change.removed ? '- ' : '  ' }));
}
