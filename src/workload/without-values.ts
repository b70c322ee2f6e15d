import { omit } from 'es-toolkit';
import type { GroupReport, WorkloadReport } from './report.js';
import { shapeOf } from './shape.js';

export type SharedReport = ReturnType<typeof withoutValues>;

/** A report for a reader that may not see the logged values. Any message that can quote a statement is left out. */
export function withoutValues(report: WorkloadReport) {
  return {
    ...report,
    groups: report.groups.map(groupWithoutValues),
    indexes: report.indexes.map((index) => omit(index, ['hit_path'])),
    left_out: report.left_out.map((each) => (each.reason === 'refused' ? omit(each, ['detail']) : each)),
  };
}

function groupWithoutValues({ sample_sql, skipped, alone, ...figures }: GroupReport) {
  return {
    ...figures,
    fingerprint: shapeOf(sample_sql),
    analysable: skipped === undefined,
    alone: alone && {
      verdict: alone.verdict,
      speedup: alone.speedup,
      case_id: alone.case_id,
      rewrite_fingerprint: alone.optimized_sql === sample_sql ? undefined : shapeOf(alone.optimized_sql),
    },
  };
}
