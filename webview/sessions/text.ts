import { once } from 'es-toolkit';
import { locale, localize } from '../shared/language.js';

export const text = localize({
  sessionLogs: { en: 'Session logs', zh: '会话日志' },
  thisMachine: { en: 'OpenCode and Shardwise on this machine', zh: '本机的 OpenCode 与 Shardwise' },
  localLogs: { en: "This machine's logs", zh: '本机日志' },
  openLogs: { en: 'Open logs…', zh: '打开日志…' },
  refresh: { en: 'Refresh', zh: '刷新' },
  scan: { en: 'Look for findings', zh: '查找问题' },
  search: { en: 'Search titles, agents, folders and ids', zh: '搜索标题、智能体、目录和 ID' },
  reading: { en: 'Reading…', zh: '正在读取…' },
  noSessions: { en: 'These logs hold no sessions.', zh: '这些日志中没有会话。' },
  noMatch: { en: 'No session matches.', zh: '没有匹配的会话。' },
  listed: {
    en: (count: string) => `Sessions: ${count}. Figures include sub-agents.`,
    zh: (count: string) => `共 ${count} 个会话，数字包含子智能体。`,
  },
  showMore: {
    en: (count: string) => `Show more (${count} left)`,
    zh: (count: string) => `显示更多（还有 ${count} 项）`,
  },
  skipped: {
    en: (count: string) => `Damaged rows or files skipped: ${count}.`,
    zh: (count: string) => `已跳过 ${count} 条损坏的记录或文件。`,
  },
  session: { en: 'Session', zh: '会话' },
  updated: { en: 'Updated', zh: '更新时间' },
  subAgents: { en: 'Sub-agents', zh: '子智能体' },
  calls: { en: 'Calls', zh: '调用' },
  callHeading: { en: 'Call', zh: '调用' },
  tokens: { en: 'Tokens', zh: 'Token' },
  treeTokens: { en: 'Tree tokens', zh: '含子级 token' },
  cost: { en: 'Cost', zh: '费用' },
  treeCost: { en: 'Tree cost', zh: '含子级费用' },
  peakPrompt: { en: 'Peak prompt', zh: '提示词峰值' },
  peakContext: { en: 'Peak context', zh: '上下文峰值' },
  allPrompts: { en: 'All prompts', zh: '提示词合计' },
  cacheShare: { en: 'From cache', zh: '缓存命中' },
  compactions: { en: 'Compactions', zh: '压缩次数' },
  timeline: { en: (span: string) => `Timeline, ${span}`, zh: (span: string) => `时间线，${span}` },
  pause: {
    en: (span: string) => `A pause of ${span}, shortened`,
    zh: (span: string) => `停顿 ${span}（已缩短显示）`,
  },
  allSessions: { en: 'All sessions', zh: '所有会话' },
  follow: { en: 'Follow live', zh: '实时跟踪' },
  setLimits: { en: 'Set limits…', zh: '设置上限…' },
  compare: { en: 'Compare…', zh: '对比…' },
  endCompare: { en: 'End comparison', zh: '结束对比' },
  change: { en: 'Change', zh: '变化' },
  export: { en: 'Export…', zh: '导出…' },
  findings: { en: 'Findings', zh: '发现的问题' },
  waiting: { en: 'waiting', zh: '等待中' },
  orphan: { en: 'orphan', zh: '已遗弃' },
  call: { en: (number: number) => `Call ${number}`, zh: (number: number) => `调用 ${number}` },
  noCalls: { en: 'No model was called.', zh: '没有调用模型。' },
  input: { en: 'Input', zh: '输入' },
  cache_read: { en: 'Cache read', zh: '缓存读取' },
  cache_write: { en: 'Cache write', zh: '缓存写入' },
  output: { en: 'Output', zh: '输出' },
  prompt: { en: 'Prompt', zh: '提示词' },
  context: { en: 'Context', zh: '上下文' },
  time: { en: 'Time', zh: '耗时' },
  notes: { en: 'Notes', zh: '说明' },
  limit: { en: (tokens: string) => `Limit ${tokens}`, zh: (tokens: string) => `上限 ${tokens}` },
  compactsAt: { en: (tokens: string) => `Compacts at ${tokens}`, zh: (tokens: string) => `压缩线 ${tokens}` },
  aboveGraph: { en: ' (above the graph)', zh: '（超出图表范围）' },
  limitUnknown: { en: 'Context limit unknown', zh: '上下文上限未知' },
  noTokens: { en: 'No tokens recorded', zh: '没有 token 记录' },
  graphHelp: {
    en: 'Click a call for its details. Drag to zoom, and double-click to zoom out.',
    zh: '单击调用查看详情；拖动放大，双击还原。',
  },
  graphLabel: {
    en: (calls: number, peak: string) =>
      `Tokens of ${calls} calls; the largest context is ${peak}. The table below has the figures.`,
    zh: (calls: number, peak: string) => `${calls} 次调用的 token 用量，上下文峰值 ${peak}。具体数字见下表。`,
  },
  userMessage: { en: 'user message', zh: '用户消息' },
  grew: {
    en: (tokens: string, cause: string) => `The prompt grew by ${tokens} tokens after: ${cause}`,
    zh: (tokens: string, cause: string) => `提示词增加了 ${tokens} 个 token，来源：${cause}`,
  },
  about: {
    en: (tokens: string) => `about ${tokens} tokens`,
    zh: (tokens: string) => `约 ${tokens} 个 token`,
  },
  system: { en: 'System prompt', zh: '系统提示词' },
  reply: { en: 'Reply', zh: '回复' },
  inherited: { en: 'inherited, not counted', zh: '继承而来，不计入' },
  faded: {
    en: 'Faded calls came with a fork and are not counted',
    zh: '淡色的调用继承自分叉来源，不计入合计',
  },
  retried: { en: 'retried', zh: '已重试' },
  compaction: { en: 'Compaction', zh: '压缩' },
  // Endings of calls.
  open: { en: 'unfinished', zh: '未完成' },
  too_long: { en: 'too long', zh: '过长' },
  timed_out: { en: 'timed out', zh: '超时' },
  cut_short: { en: 'ended early', zh: '提前结束' },
  failed: { en: 'failed', zh: '失败' },
  // Kinds of finding.
  aborted: { en: 'aborted', zh: '已中止' },
  stalled: { en: 'stalled', zh: '停滞' },
  overflow: { en: 'overflow', zh: '溢出' },
  compaction_loop: { en: 'compaction loop', zh: '压缩循环' },
  repeated_read: { en: 'repeated read', zh: '重复读取' },
  duplicate_dispatch: { en: 'duplicate dispatch', zh: '重复派发' },
});

// Made on first use: they are slow to make, and the inspector seldom needs them.
const compact = once(
  () => new Intl.NumberFormat(locale, { notation: 'compact', maximumSignificantDigits: 3 }),
);
const percent = once(() => new Intl.NumberFormat(locale, { style: 'percent' }));
const moment = once(() => new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' }));

export const formatShort = (value: number) => compact().format(value);
export const formatShare = (share: number) => (Number.isFinite(share) ? percent().format(share) : '–');
export const formatMoment = (time: number) =>
  Number.isNaN(new Date(time).getTime()) ? '–' : moment().format(time);

/** Logs give no price for local models, subscriptions and Shardwise's own calls. */
export const formatCost = (dollars: number) =>
  dollars > 0 ? `$${dollars.toFixed(dollars < 1 ? 4 : 2)}` : '–';

export function formatSpan(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  const [value, unit] =
    seconds < 120
      ? [seconds, 'second']
      : seconds < 7200
        ? [seconds / 60, 'minute']
        : [seconds / 3600, 'hour'];
  return value.toLocaleString(locale, {
    style: 'unit',
    unit,
    unitDisplay: 'narrow',
    maximumFractionDigits: 1,
  });
}
