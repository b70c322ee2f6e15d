import type { Counterexample } from '../gate/counterexample/outcome.js';
import type { Timing } from '../gate/timing.js';
import type { Verdict } from '../gate/verdict.js';
import type { Language, Localized } from '../support/language.js';
import type { Candidate, IndexReport } from './candidate.js';
import type { Report } from './report.js';

// The words that the inspector, the Markdown export and the command line share. Pages import this file.

export const VERDICT_WORDS: Readonly<Record<Verdict, Localized>> = {
  approved: { en: 'Approved', zh: '通过' },
  below_threshold: { en: 'Below the threshold', zh: '低于阈值' },
  no_gain: { en: 'No gain', zh: '无提升' },
  functional_risk: { en: 'Functional risk', zh: '有功能风险' },
  unmeasured: { en: 'Not measured', zh: '未测量' },
  unsupported: { en: 'Cannot be analysed', zh: '无法分析' },
};

export const STATUS_WORDS: Readonly<Record<Candidate['status'] | IndexReport['status'], Localized>> = {
  chosen: { en: 'Chosen', zh: '已选用' },
  pending: { en: 'Being checked', zh: '检查中' },
  unmeasured: { en: 'Not measured', zh: '未测量' },
  conditional: { en: 'Conditional', zh: '有前提' },
  slower: { en: 'Not the best', zh: '非最优' },
  not_tried: { en: 'Not tried', zh: '未尝试' },
  rejected: { en: 'Rejected', zh: '已拒绝' },
  refuted: { en: 'Different results', zh: '结果不同' },
  advice: { en: 'Advice only', zh: '仅供参考' },
  withdrawn: { en: 'Withdrawn', zh: '已撤回' },
};

export const RISK_WORDS: Readonly<Record<keyof Report['risk_assessment'], Localized>> = {
  dml: { en: 'Rewrite', zh: '改写' },
  index: { en: 'Index', zh: '索引' },
  generation: { en: 'Overall', zh: '整体' },
};

export const SECTION_WORDS = {
  indexes: { en: 'Indexes', zh: '索引' },
  risks: { en: 'Risks', zh: '风险' },
  advice: { en: 'What else would help', zh: '其他建议' },
  others: { en: 'Other candidates', zh: '其他候选方案' },
};

export const ON_EACH_SHARD: Localized = {
  en: 'Run it on every shard, then on the coordinator.',
  zh: '请先在每个分片上执行，再在协调节点上执行。',
};

const EVIDENCE_WORDS: Readonly<Record<Report['evidence']['kind'], Localized>> = {
  none: { en: 'From the statement alone', zh: '仅根据语句本身' },
  ddl: { en: 'From the schema alone', zh: '仅根据表结构' },
  connection: { en: 'Read-only connection', zh: '只读连接' },
  sandbox: { en: 'Sandbox', zh: '沙箱' },
  twin: { en: 'Local twin with synthetic rows', zh: '本地孪生库（合成数据）' },
};

const figure = (value: number) =>
  value.toLocaleString('en', { maximumSignificantDigits: value < 10 ? 2 : 3 });

export const formatSpeedup = (speedup: number): string =>
  `${speedup < 2 ? speedup.toFixed(2) : figure(speedup)}×`;

export const formatMs = (ms: number): string => (ms < 1000 ? `${figure(ms)} ms` : `${figure(ms / 1000)} s`);

export const isRewritten = ({ original_sql, optimized_sql }: Report): boolean =>
  optimized_sql !== original_sql;

/** The answer in a few words. */
export function headlineOf(report: Report, language: Language): string {
  const { verdict, speedup, timing, failed } = report;
  const [rewritten, indexed] = [isRewritten(report), report.create_index_ddl.length > 0];
  const say = (en: string, zh: string) => ({ en, zh })[language];
  if (failed) return say('The run failed', '运行失败');
  if (verdict === 'unsupported') return VERDICT_WORDS.unsupported[language];
  if (speedup !== null && (verdict === 'approved' || verdict === 'below_threshold')) {
    const times = formatSpeedup(speedup);
    return timing?.at_least
      ? say(`At least ${times} faster`, `至少快 ${times}`)
      : say(`${times} faster`, `快 ${times}`);
  }
  const added = report.create_index_ddl.length > 1 ? `${report.create_index_ddl.length} indexes` : 'an index';
  if (rewritten && indexed) return say(`Rewrite it and add ${added}`, '建议改写并添加索引');
  if (rewritten) return say('Rewrite it', '建议改写');
  if (indexed) return say(`Add ${added}`, '建议添加索引');
  if (!report.final) return say('Nothing faster yet', '暂未找到更快的方案');
  if (report.evidence.kind === 'none')
    return say('Nothing found without the tables', '缺少表定义，未找到优化方案');
  if (report.candidates.some(({ status }) => status === 'conditional'))
    return say('A rewrite may help, on one condition', '改写可能有帮助，但有前提');
  const advised = report.indexes.some(({ status }) => status === 'advice');
  return advised ? say('An index may help', '索引可能有帮助') : say('Keep it as it is', '保持原样即可');
}

/** Both times, and how far the rounds disagreed. */
export function spreadOf(timing: Timing, language: Language): string {
  const { original_ms, candidate_ms, low, high, rounds, at_least } = timing;
  const times = `${at_least ? '> ' : ''}${formatMs(original_ms)} → ${formatMs(candidate_ms)}`;
  const [from, to] = [low, high].map(formatSpeedup);
  if (rounds === 1) return { en: `${times}, in one run`, zh: `${times}，单次计时` }[language];
  return {
    en: `${times}, ${from} to ${to} over ${rounds} runs`,
    zh: `${times}，${rounds} 次计时，${from} 至 ${to}`,
  }[language];
}

/** What the answer rests on. It leaves out the host and the account. */
export function evidenceOf({ evidence: { kind, engine, version } }: Report, language: Language): string {
  return `${EVIDENCE_WORDS[kind][language]} · ${[engine, version].filter(Boolean).join(' ')}`;
}

/** Each risk, after the kind of change that brings it. */
export function risksOf({ risk_assessment }: Report, language: Language): string[] {
  return (['dml', 'index', 'generation'] as const).flatMap((source) =>
    risk_assessment[source].map((risk) => `${RISK_WORDS[source][language]}: ${risk}`),
  );
}

export function witnessScript(counterexample: Counterexample | undefined): string {
  return counterexample?.witness.map((statement) => `${statement};`).join('\n') ?? '';
}

/** Undefined while the rewrite binds its values as the original did. */
export function placeholderChangeOf({ placeholders }: Report, language: Language): string | undefined {
  if (!placeholders?.changed) return undefined;
  const [before, after] = [placeholders.original.join(', '), placeholders.optimized.join(', ')];
  return {
    en: `The placeholders changed. The original takes the values ${before}; the rewrite takes ${after}.`,
    zh: `占位符有变化。原语句依次绑定 ${before}；改写后依次绑定 ${after}。`,
  }[language];
}
