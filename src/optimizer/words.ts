import type { Verdict } from '../gate/verdict.js';
import type { Localized } from '../support/language.js';
import type { Candidate, Certainty, IndexReport } from './candidate.js';
import type { Report } from './report.js';
import type { Step } from './request.js';

// The command line, the inspector's page and Markdown share these, so this file imports only types.

export const VERDICT_WORDS: Record<Verdict, Localized> = {
  approved: { en: 'Approved', zh: '已通过' },
  below_threshold: { en: 'Below the threshold', zh: '未达阈值' },
  no_gain: { en: 'No gain', zh: '无收益' },
  functional_risk: { en: 'Functional risk', zh: '存在功能风险' },
  unmeasured: { en: 'Not measured', zh: '未测量' },
  unsupported: { en: 'Not analysed', zh: '无法分析' },
};

export const STATUS_WORDS: Record<Candidate['status'] | IndexReport['status'], Localized> = {
  chosen: { en: 'Chosen', zh: '已采用' },
  pending: { en: 'Waiting', zh: '等待中' },
  unmeasured: { en: 'Not measured', zh: '未测量' },
  conditional: { en: 'Conditional', zh: '有条件' },
  slower: { en: 'No faster', zh: '未更快' },
  not_tried: { en: 'Not tried', zh: '未尝试' },
  rejected: { en: 'Rejected', zh: '已拒绝' },
  refuted: { en: 'Refuted', zh: '已证伪' },
  advice: { en: 'Advice only', zh: '仅作建议' },
  withdrawn: { en: 'Withdrawn', zh: '已撤回' },
};

export const CERTAINTY_WORDS: Record<Certainty['level'], Localized> = {
  rule: { en: 'By rule', zh: '规则保证' },
  tested: { en: 'Tested', zh: '已测试' },
  conditional: { en: 'Conditional', zh: '有条件' },
  untested: { en: 'Not tested', zh: '未测试' },
};

export const RISK_WORDS: Record<keyof Report['risk_assessment'], Localized> = {
  dml: { en: 'DML', zh: 'DML' },
  index: { en: 'Index', zh: '索引' },
  generation: { en: 'Generation', zh: '生成' },
};

export const STEP_WORDS: Record<Step, Localized> = {
  settings: { en: 'Fixing the settings', zh: '确定设置' },
  environment: { en: 'Reading the environment', zh: '读取环境' },
  case_folder: { en: 'Opening the case', zh: '创建案例' },
  baseline: { en: 'Running the original', zh: '运行原语句' },
  table_context: { en: 'Reading the tables', zh: '读取表信息' },
  rule_match: { en: 'Matching rules', zh: '匹配规则' },
  routing: { en: 'Choosing advisors', zh: '选择顾问' },
  advise: { en: 'Gathering candidates', zh: '收集候选方案' },
  precheck: { en: 'Checking candidates', zh: '预检候选方案' },
  execute: { en: 'Testing and timing', zh: '测试并计时' },
  review: { en: 'Reviewing', zh: '评审' },
  next_round: { en: 'Starting another round', zh: '开始下一轮' },
  report: { en: 'Writing the report', zh: '生成报告' },
};

const figure = (value: number, digits: number) => Number(value.toPrecision(digits)).toLocaleString('en');

export const formatRatio = (ratio: number) => `${figure(ratio, ratio < 2 ? 3 : 2)}x`;

export const formatMs = (ms: number) => (ms < 1000 ? `${figure(ms, 3)} ms` : `${figure(ms / 1000, 3)} s`);

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.max(1, Math.floor(Math.log10(bytes) / 3)));
  return `${figure(bytes / 1000 ** power, 2)} ${['kB', 'MB', 'GB'][power - 1]}`;
}

type Answer = Pick<Report, 'verdict' | 'timing' | 'original_sql' | 'optimized_sql' | 'create_index_ddl'>;

/** The answer in a few words. */
export function headlineOf(answer: Answer): Localized {
  const { verdict, timing } = answer;
  if (verdict === 'unsupported') return VERDICT_WORDS.unsupported;
  if (timing) {
    const ratio = formatRatio(timing.speedup);
    return timing.at_least
      ? { en: `At least ${ratio} faster`, zh: `至少加速 ${ratio}` }
      : { en: `${ratio} faster`, zh: `加速 ${ratio}` };
  }
  return answer.optimized_sql === answer.original_sql && answer.create_index_ddl.length === 0
    ? { en: 'Nothing better was found', zh: '未找到更优方案' }
    : { en: 'Likely faster, not measured', zh: '预计更快，但未测量' };
}
