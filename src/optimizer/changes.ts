import { diffLines } from 'diff';
import type { Report } from './report.js';

/** The runs of lines that the answer adds, removes or keeps, with no last line break, and the mark that starts each line. */
export function changesOf({ original_sql, optimized_sql }: Report) {
  const changes = diffLines(`${original_sql}\n`, `${optimized_sql}\n`, { stripTrailingCr: true });
  return changes.map((change) => ({
    ...change,
    value: change.value.slice(0, -1),
    mark: change.added ? '+ ' : change.removed ? '- ' : '  ',
  }));
}
