import type { Estimate } from '../../analysis/contracts.js';
import { currentLanguage, localize } from '../shell/language.js';

const count = (value: number) => value.toLocaleString(currentLanguage());

export const text = localize({
  title: { en: 'Query result', zh: '查询结果' },
  oneQuery: { en: 'Put the cursor in one query of a SQL file.', zh: '请将光标放在 SQL 文件的一条查询中。' },
  tooLarge: {
    en: 'This file is too large to read whole. Copy the query to a new file.',
    zh: '文件过大，无法整体读取。请把查询复制到新文件中。',
  },
  storing: {
    en: (megabytes: number) => `Storing rows, up to ${count(megabytes)} MB`,
    zh: (megabytes: number) => `正在保存结果，上限 ${count(megabytes)} MB`,
  },
  importTitle: { en: 'Import a result', zh: '导入结果' },
  import: { en: 'Import', zh: '导入' },
  encoding: { en: 'Encoding, such as gbk or windows-1252', zh: '编码，例如 gbk 或 windows-1252' },
  delimiter: { en: 'Field delimiter; \\t is a tab', zh: '字段分隔符；\\t 表示制表符' },
  headerLine: { en: 'The line that names the columns', zh: '列名所在的行' },
  automatic: { en: 'automatic', zh: '自动' },
  notALine: { en: 'Give a line number.', zh: '请输入行号。' },
  chooseResult: { en: 'Which result?', zh: '选择哪个结果？' },
  noneYet: { en: 'No result is stored yet.', zh: '还没有保存的结果。' },
  instruction: {
    en: 'What do you want to know? The rows will be sent to your model.',
    zh: '你想了解什么？结果中的各行将发送给所选模型。',
  },
  analyzing: { en: 'Analyzing', zh: '正在分析' },
  large: { en: 'Start this large analysis?', zh: '开始这项大型分析？' },
  cost: {
    en: ({ rows, calls, inputTokens, maxOutputTokens }: Estimate) =>
      `${count(rows)} rows take ${count(calls)} model calls, with about ${count(inputTokens)} tokens in and at most ${count(maxOutputTokens)} out.`,
    zh: ({ rows, calls, inputTokens, maxOutputTokens }: Estimate) =>
      `${count(rows)} 行需要 ${count(calls)} 次模型调用，输入约 ${count(inputTokens)} token，输出最多 ${count(maxOutputTokens)} token。`,
  },
  start: { en: 'Start', zh: '开始' },
  rows: {
    en: (rows: number) => (rows === 1 ? '1 row' : `${count(rows)} rows`),
    zh: (rows: number) => `${count(rows)} 行`,
  },
  unfinished: { en: 'unfinished', zh: '未完成' },
  deleteResult: { en: 'Delete this result and its analyses?', zh: '删除此结果及其分析？' },
  deleteAnalysis: { en: 'Delete this analysis?', zh: '删除此分析？' },
  delete: { en: 'Delete', zh: '删除' },
});
