import type { Language } from '../support/language.js';
import type { CheckReport } from './check.js';
import type { IndexCheck, LeftOut, WorkloadReport } from './report.js';

/** What the command line and the editor both say about a workload. */
export const WORDS = {
  totals: {
    en: (calls: string, groups: string, time: string) => `${calls} calls in ${groups} groups took ${time}.`,
    zh: (calls: string, groups: string, time: string) =>
      `${calls} 次调用，分为 ${groups} 组，共耗时 ${time}。`,
  },
  statements: { en: 'Costliest statements', zh: '最耗时的语句' },
  share: { en: 'Share', zh: '占比' },
  total: { en: 'Total', zh: '总耗时' },
  calls: { en: 'Calls', zh: '调用次数' },
  mean: { en: 'Mean', zh: '平均' },
  statement: { en: 'Statement', zh: '语句' },
  indexSet: { en: 'Indexes for the whole workload', zh: '面向整个负载的索引' },
  noIndex: { en: 'No new index is worth its cost.', zh: '没有值得新建的索引。' },
  checked: {
    en: ({ method, groups, estimated_groups: rest }: IndexCheck) =>
      method === 'estimated'
        ? `Estimated, not measured: the cost model checked ${groups} of the groups. On a sandbox or a twin, each index is built and timed against them.`
        : `Timed on ${groups} of the groups${method === 'twin' ? ', on a twin with synthetic rows' : ''}, and none of those is slower with this set.${rest > 0 ? ` Another ${rest} could only be estimated.` : ''}`,
    zh: ({ method, groups, estimated_groups: rest }: IndexCheck) =>
      method === 'estimated'
        ? `仅为估算，未经测量：已用代价模型检查其中 ${groups} 组语句。在沙箱或孪生库上会逐个试建索引并计时。`
        : `已${method === 'twin' ? '用孪生库的合成数据' : ''}对其中 ${groups} 组语句计时，这组索引未使其中任何一组变慢。${rest > 0 ? `另有 ${rest} 组只能估算。` : ''}`,
  },
  maySlow: {
    en: (ranks: readonly number[]) =>
      `It may slow #${ranks.join(', #')}: the server could read it in ORDER BY order, and find the matching rows late.`,
    zh: (ranks: readonly number[]) =>
      `它可能拖慢 #${ranks.join('、#')}：服务器可能按 ORDER BY 的顺序读取它，很晚才找到匹配的行。`,
  },
  saves: {
    en: (share: string, served: string) => `Saves ${share} of the workload's time. Serves ${served}.`,
    zh: (share: string, served: string) => `节省负载总耗时的 ${share}。受益语句：${served}。`,
  },
  onceRewritten: { en: 'once rewritten', zh: '需先改写' },
  leftOut: { en: 'Left out', zh: '未采用' },
  why: {
    en: ({ reason, detail = '' }: LeftOut) =>
      ({
        slows: `It slows #${detail}.`,
        may_slow: `By estimate, it may cost #${detail} more than it saves.`,
        refused: `The server refused it. ${detail}`,
        budget: 'It does not fit the budget.',
        little_gain: 'It adds too little to the set.',
        advice_only: detail,
      })[reason],
    zh: ({ reason, detail = '' }: LeftOut) =>
      ({
        slows: `它会拖慢 #${detail}。`,
        may_slow: `据估算，它给 #${detail} 带来的损失可能超过收益。`,
        refused: `服务器拒绝创建。${detail}`,
        budget: '超出预算。',
        little_gain: '带来的额外收益太小。',
        advice_only: detail,
      })[reason],
  },
  duplicates: { en: 'Duplicate indexes', zh: '重复索引' },
  coveredBy: { en: (name: string) => `${name} does its work.`, zh: (name: string) => `可由 ${name} 代替。` },
  unused: { en: 'Unused indexes', zh: '未使用的索引' },
  unusedSince: {
    en: (time: string) =>
      `This server has not read them since it started, ${time} ago. Another server or a rare job still may.`,
    zh: (time: string) => `该服务器自启动以来（${time}）未读取过它们。其他服务器或低频任务仍可能用到。`,
  },
  shardKeys: { en: 'Share that each shard key sends to one shard', zh: '各候选分片键可路由到单个分片的比例' },
  table: { en: 'Table', zh: '表' },
  key: { en: 'Key', zh: '分片键' },
  time: { en: 'Time', zh: '耗时' },
  current: { en: 'current', zh: '当前' },
};

export function wordsIn(language: Language) {
  const entries = Object.entries(WORDS).map(([key, each]) => [key, each[language]]);
  return Object.fromEntries(entries) as { [Key in keyof typeof WORDS]: (typeof WORDS)[Key]['en'] };
}

export function checkTotals({ files, statements, findings, skipped }: CheckReport): string {
  const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;
  const rest = skipped.length > 0 ? ` ${skipped.length} more could not be checked.` : '';
  return `${counted(findings.length, 'finding')} in ${counted(statements - skipped.length, 'statement')} of ${counted(files, 'file')}.${rest}`;
}

/** Under a day of counting, an index that a nightly job needs looks unused, so people are not told to drop it. */
export const countsLongEnough = ({ uptime_seconds = 0 }: Pick<WorkloadReport, 'uptime_seconds'>) =>
  uptime_seconds >= 86_400;

export const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

export function duration(ms: number): string {
  const units = [
    ['d', 86_400_000],
    ['h', 3_600_000],
    ['min', 60_000],
    ['s', 1000],
  ] as const;
  const [unit, size] = units.find(([, each]) => ms >= 2 * each) ?? ['ms', 1];
  return `${Number((ms / size).toPrecision(3))} ${unit}`;
}

export function servedList(
  serves: readonly { rank: number; speedup: number | null; needs_rewrite: boolean }[],
  onceRewritten: string,
) {
  const notes = serves.map(({ speedup, needs_rewrite }) =>
    [speedup && `${speedup}×`, needs_rewrite && onceRewritten].filter(Boolean),
  );
  return serves
    .map(({ rank }, at) => `#${rank}${notes[at]!.length > 0 ? ` (${notes[at]!.join(', ')})` : ''}`)
    .join(', ');
}
