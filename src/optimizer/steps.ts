import type { Localized } from '../support/language.js';
import type { Step } from './request.js';

export const STEP_WORDS: Readonly<Record<Step, Localized>> = {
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
