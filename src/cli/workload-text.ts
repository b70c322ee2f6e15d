import colors from 'picocolors';
import type { Language } from '../support/language.js';
import type { GroupReport, WorkloadReport } from '../workload/report.js';
import { shapeOf } from '../workload/shape.js';
import { countsLongEnough, duration, percent, servedList, wordsIn } from '../workload/words.js';
import { rightAligned } from './columns.js';

const SHOWN_GROUPS = 20;
const indented = (text: string) => text.replace(/^/gm, '     ');

export function workloadText(report: WorkloadReport, language: Language): string {
  const words = wordsIn(language);
  const count = (value: number) => value.toLocaleString('en');
  const section = (title: string, lines: readonly string[]) =>
    lines.length > 0 ? ['', colors.bold(title), ...lines] : [];
  const row = (cells: readonly string[], last: string) =>
    `${cells.map((cell, at) => rightAligned(cell, at === 0 ? 4 : 10)).join('')}  ${last}`;

  function groupLines({ rank, share, total_ms, calls, sample_sql, skipped, alone }: GroupReport) {
    const figures = [
      `#${rank}`,
      percent(share),
      duration(total_ms),
      count(calls),
      duration(total_ms / calls),
    ];
    const rewrite =
      alone && alone.optimized_sql !== sample_sql ? colors.green(alone.optimized_sql) : undefined;
    const notes = [skipped, alone?.summary, rewrite].filter((note) => note !== undefined);
    const shape = shapeOf(sample_sql);
    return [row(figures, shape.length > 100 ? `${shape.slice(0, 99)}…` : shape), ...notes.map(indented)];
  }

  const { index_check: check, indexes, unused_indexes: unused } = report;
  const shown = report.groups.filter(({ rank, alone }) => rank <= SHOWN_GROUPS || alone);
  return [
    words.totals(count(report.calls), count(report.groups.length), duration(report.total_ms)),
    ...section(words.statements, [
      row(['', words.share, words.total, words.calls, words.mean], words.statement),
      ...shown.flatMap(groupLines),
    ]),
    ...section(words.indexSet, [
      ...indexes.flatMap(({ ddl, saves_share, serves, may_slow }) => [
        `${ddl};`,
        indented(words.saves(percent(saves_share), servedList(serves, words.onceRewritten))),
        ...(may_slow.length > 0 ? [indented(colors.yellow(words.maySlow(may_slow)))] : []),
      ]),
      ...(check ? [indexes.length > 0 ? words.checked(check) : words.noIndex] : []),
    ]),
    ...section(
      words.leftOut,
      report.left_out.flatMap((each) => [each.ddl, indented(words.why(each))]),
    ),
    ...section(
      words.duplicates,
      report.duplicate_indexes.map(
        ({ drop_ddl, covered_by = '' }) => `${drop_ddl};  -- ${words.coveredBy(covered_by)}`,
      ),
    ),
    ...section(
      words.unused,
      unused?.length && countsLongEnough(report)
        ? [
            words.unusedSince(duration(1000 * (report.uptime_seconds ?? 0))),
            ...unused.map(({ drop_ddl }) => `${drop_ddl};`),
          ]
        : [],
    ),
    ...section(
      words.shardKeys,
      report.shard_keys.flatMap(({ table, keys }) => [
        row(['', words.calls, words.time], table),
        ...keys.map(({ columns, current, calls_share, time_share }) =>
          row(
            ['', percent(calls_share), percent(time_share)],
            `  ${columns.join(', ')}${current ? ` (${words.current})` : ''}`,
          ),
        ),
      ]),
    ),
    ...report.warnings.map((warning) => `\n${colors.yellow(warning)}`),
  ].join('\n');
}
