import { stepsOf } from '../../engines/plan-steps.js';
import type { PlanStep } from '../../engines/plan.js';
import type { Localized } from '../../support/language.js';
import type { Case } from '../case.js';
import { isOut } from '../entry.js';
import type { Answer } from '../merge.js';
import { formatSpeedup } from '../wording.js';

const count = (rows: number) => Math.round(rows).toLocaleString('en');

export function inLanguage(
  { language }: Case,
  parts: readonly (Localized | string | false | undefined)[],
): string[] {
  return parts.flatMap((part) => (typeof part === 'object' ? part[language] : part || []));
}

export function summaryOf(work: Case, { entry, statement, indexes, timing }: Answer): string {
  const { board, lab } = work;
  const isRewritten = statement.sql !== board.original.sql;
  const tables = [...new Set(indexes.map(({ definition }) => definition.table))].join(', ');
  const gain = timing && formatSpeedup(timing.speedup);
  const tried = board.entries.filter(
    (each) => isOut(each) || each.ms !== null || each.stoppedAtMs > 0,
  ).length;
  const isSame = !isRewritten && indexes.length === 0;
  const isConditional = board.entries.some(({ status }) => status === 'conditional');
  return inLanguage(work, [
    isRewritten && statement.strategy,
    indexes.length > 0 && {
      en: `Add ${indexes.length === 1 ? 'an index' : `${indexes.length} indexes`} on ${tables}.`,
      zh: `在 ${tables} 上添加 ${indexes.length} 个索引。`,
    },
    entry &&
      timing && {
        en: `${indexes.length > entry.indexes.length ? 'The rewrite alone' : 'It'} ran ${timing.at_least ? 'at least ' : ''}${gain} faster${entry.onTwin ? ' on the twin' : ''}.`,
        zh: `${indexes.length > entry.indexes.length ? '仅改写' : ''}${entry.onTwin ? '在孪生库上' : ''}实测${timing.at_least ? '至少' : ''}快 ${gain}。`,
      },
    !timing && !isSame && { en: 'The gain was not measured.', zh: '未测量其提升。' },
    isSame &&
      isConditional && {
        en: 'A rewrite may be faster, if you accept its assumption about the data.',
        zh: '若你接受其对数据的假设，有一个改写可能更快。',
      },
    isSame &&
      !isConditional &&
      (tried > 0 && lab
        ? {
            en: `No candidate was both right and faster; ${tried} ${tried === 1 ? 'was' : 'were'} tried.`,
            zh: `已尝试 ${tried} 个候选方案，没有一个既正确又更快。`,
          }
        : { en: 'Nothing was found that should be faster.', zh: '未找到应当更快的方案。' }),
    work.leftAlone,
  ]).join(' ');
}

/** Where the original's time goes, from its plan, or with none from what the advisors saw. */
export function bottleneckOf(work: Case, { statement, indexes }: Answer): string {
  const { plan, rows, rows_examined, shard_traffic: traffic } = work.baseline ?? {};
  const steps = plan ? stepsOf(plan.root) : [];
  const size = ({ estimated_rows = 0 }: PlanStep) => estimated_rows;
  const [widest] = steps.filter(({ table }) => table !== undefined).sort((a, b) => size(b) - size(a));
  // A measured count is given below, and an estimate under a LIMIT would contradict it.
  const scanned = widest && rows_examined === undefined ? size(widest) : 0;
  // A plan gives a table's alias.
  const name =
    work.facts.sources.find((source) => source.name.text === widest?.table)?.table?.name ?? widest?.table;
  const has = (flag: PlanStep['flags'][number]) => steps.some(({ flags }) => flags.includes(flag));
  const shards =
    traffic?.shards_touched ?? Math.max(0, ...steps.map(({ shards_touched = 0 }) => shards_touched));
  const found = inLanguage(work, [
    (widest?.kind === 'full_scan' || widest?.kind === 'index_scan') && {
      en: `It scans ${name}${scanned > 0 ? ` (about ${count(scanned)} rows)` : ''}.`,
      zh: `扫描 ${name}${scanned > 0 ? `（约 ${count(scanned)} 行）` : ''}。`,
    },
    has('dependent') && { en: 'Part of it runs again for each row.', zh: '其中一部分对每一行重复执行。' },
    (has('filesort') || has('temporary')) && {
      en: 'It sorts or groups rows without an index.',
      zh: '排序或分组未能利用索引。',
    },
    steps.some(({ kind }) => kind === 'shuffle') && {
      en: 'Rows move between shards.',
      zh: '数据在分片间搬运。',
    },
    shards > 1 && { en: `It goes to ${shards} shards.`, zh: `访问 ${shards} 个分片。` },
    traffic && {
      en: `It sends the shards ${count(traffic.remote_statements)} statements and pulls ${count(traffic.rows_pulled)} rows.`,
      zh: `向分片发送 ${count(traffic.remote_statements)} 条语句，取回 ${count(traffic.rows_pulled)} 行。`,
    },
    rows !== undefined &&
      rows_examined !== undefined && {
        en: `It examines ${count(rows_examined)} ${rows_examined === 1 ? 'row' : 'rows'} for a result of ${count(rows)}.`,
        zh: `为得到 ${count(rows)} 行而检查了 ${count(rows_examined)} 行。`,
      },
  ]);
  const expected = [statement.strategy, ...indexes.map(({ hitPath }) => hitPath)].filter(Boolean).join(' ');
  const none = { en: 'None was found.', zh: '未发现瓶颈。' }[work.language];
  return found.join(' ') || expected || none;
}
