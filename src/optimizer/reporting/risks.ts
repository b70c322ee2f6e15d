import { missingContextOf } from '../../catalog/shard-context.js';
import { shardRoutingOf } from '../../facts/routing/analysis.js';
import { isUniqueOutput } from '../../facts/unique.js';
import { isQuery } from '../../sql/walk.js';
import type { IndexReport } from '../candidate.js';
import type { Case } from '../case.js';
import type { Answer } from '../merge.js';
import { bindsDifferently } from '../placeholders.js';
import type { Report } from '../report.js';
import { inLanguage } from './summary.js';

/** What the rewrite, the indexes and their merging each ask the reader to weigh. */
export function risksOf(
  work: Case,
  answer: Answer,
  indexes: readonly IndexReport[],
): Report['risk_assessment'] {
  const { board, facts, baseline, evidence } = work;
  const { entry, statement } = answer;
  const { root } = facts.statement;
  const isRewritten = statement.sql !== board.original.sql;
  const chosen = indexes.filter(({ status }) => status === 'chosen');
  const withdrawn = indexes.filter(({ status }) => status === 'withdrawn');
  const missing = missingContextOf(work.distributed).join(', ');
  const routes = shardRoutingOf(work.proposer.factsOf(statement.sql))?.tables ?? [];
  const scattered = routes.flatMap(({ table, reach }) =>
    reach === 'all' && chosen.some((index) => index.table === table && index.scope === 'local') ? table : [],
  );
  const isOneRow = baseline?.rows === 1 || (isQuery(root) && isUniqueOutput(facts, root, []));
  const mayReorder =
    isQuery(root) && root.orderBy.length === 0 && !isOneRow && (isRewritten || chosen.length > 0);

  const dml = inLanguage(work, [
    ...(statement.risks ?? []),
    ...(statement.assumptions ?? []).map(({ text }) => text),
    statement.steering && {
      en: 'Its hints pin the plan. Measure it again when the data has changed much.',
      zh: '其提示固定了执行计划。数据大幅变化后请重新测量。',
    },
    bindsDifferently(board.original, statement) && {
      en: 'Its placeholders differ in order or number, so the calling code must change with it.',
      zh: '其占位符的顺序或数量有变，调用代码须随之修改。',
    },
    entry?.confirmation?.outcome === 'undecided' && entry.confirmation.reason,
    entry?.confirmation &&
      evidence.method === 'stand_in' && {
        en: 'The times are those of a stand-in SELECT. The real write can get another plan.',
        zh: '计时来自替身 SELECT。真实的写入可能得到不同的执行计划。',
      },
  ]);
  const index = inLanguage(work, [
    chosen.some(({ measured }) => !measured) && {
      en: 'The indexes were not measured. A sandbox or a twin measures them.',
      zh: '索引未经测量。可在沙箱或孪生库上测量。',
    },
    ...new Set(chosen.map(({ write_cost }) => write_cost)),
    ...[...new Set(scattered)].map((table) => ({
      en: `The index on ${table} is local: each shard does less work, but every shard is still asked.`,
      zh: `${table} 上的索引是本地索引：每个分片的工作量减少，但仍要访问所有分片。`,
    })),
    chosen.some(({ on_each_shard }) => on_each_shard) && {
      en: 'Run the DDL on every shard, then on the coordinator.',
      zh: '请先在每个分片上执行 DDL，再在协调节点上执行。',
    },
    ...indexes.flatMap(({ status, reason }) => (status === 'advice' ? reason : [])),
  ]);
  const generation = inLanguage(work, [
    mayReorder && {
      en: 'There is no ORDER BY, so rows may come in another order.',
      zh: '语句没有 ORDER BY，行的顺序可能不同。',
    },
    isRewritten &&
      Boolean(entry?.indexes.length) && {
        en: 'The rewrite was measured with its indexes. Create them before you deploy it.',
        zh: '改写是与其索引一起测量的。请先创建索引再上线。',
      },
    isRewritten &&
      !entry?.safeBet &&
      !entry?.confirmation && {
        en: 'The rewrite was chosen on an estimate, by a wide margin. Data very unlike the guess could make it no faster.',
        zh: '该改写是依据估算以较大优势选出的。若数据与估计相差悬殊，可能并不更快。',
      },
    ...withdrawn.map(({ name, reason }) => ({
      en: `${name} was withdrawn. ${reason}`,
      zh: `已撤回 ${name}。${reason}`,
    })),
    missing !== '' && {
      en: `Shard evidence is missing for ${missing}, so nothing is assumed about where those rows live.`,
      zh: `缺少 ${missing} 的分片信息，因此不对这些数据的位置作任何假设。`,
    },
    baseline?.timed_out && baseline.fallback_reason,
    entry?.reviewed && entry.reason,
  ]);
  return { dml, index, generation };
}
