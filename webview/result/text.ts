import { localize } from '../shared/language.js';

export const text = localize({
  title: { en: 'Query result', zh: '查询结果' },
  rowCount: {
    en: (rows: string) => (rows === '1' ? '1 row' : `${rows} rows`),
    zh: (rows: string) => `${rows} 行`,
  },
  ask: { en: 'Ask a question…', zh: '提问…' },
  resume: { en: 'Resume', zh: '继续' },
  stopped: {
    en: (done: string, all: string) =>
      `Unfinished: ${done} of ${all} calls are done, and will not be made again.`,
    zh: (done: string, all: string) => `未完成：${all} 次调用已完成 ${done} 次，已完成的不会重复。`,
  },
  calls: {
    en: (batches: string, calls: string) => `Batches: ${batches}. Model calls: ${calls}.`,
    zh: (batches: string, calls: string) => `${batches} 个批次，${calls} 次模型调用。`,
  },
  rejected: {
    en: (count: string) => `Citations taken out, of rows that the model had not been shown: ${count}.`,
    zh: (count: string) => `已移除 ${count} 处引用：模型并未看到这些行。`,
  },
  clipped: {
    en: (count: string) => `Rows too long for a page, and read only in part: ${count}.`,
    zh: (count: string) => `有 ${count} 行过长，只读取了一部分。`,
  },
  statistics: { en: 'Exact statistics', zh: '精确统计' },
  column: { en: 'Column', zh: '列' },
  count: { en: 'Values', zh: '有值' },
  nulls: { en: 'NULL', zh: 'NULL' },
  distinct: { en: 'Distinct', zh: '不同值' },
  sum: { en: 'Sum', zh: '合计' },
  mean: { en: 'Mean', zh: '平均值' },
  min: { en: 'Least', zh: '最小值' },
  max: { en: 'Greatest', zh: '最大值' },
  notANumber: { en: 'not a number: ', zh: '不是数字：' },
  rows: { en: 'Rows', zh: '数据行' },
  previous: { en: 'Earlier rows', zh: '上一页' },
  next: { en: 'Later rows', zh: '下一页' },
});
