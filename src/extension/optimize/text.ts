import { localize } from '../shell/language.js';

export const text = localize({
  noFile: { en: 'Open a SQL file first.', zh: '请先打开一个 SQL 文件。' },
  noStatement: {
    en: 'There is no SELECT, UPDATE, DELETE or INSERT … SELECT here to optimize.',
    zh: '此处没有可优化的 SELECT、UPDATE、DELETE 或 INSERT … SELECT 语句。',
  },
  tooLarge: {
    en: 'This file is too large to read whole (over 5 MB or 200,000 lines). Select the statement, then optimize it.',
    zh: '文件过大（超过 5 MB 或 200,000 行），无法整体读取。请先选中语句再优化。',
  },
  tooMany: {
    en: (count: number, most: number) =>
      `There are ${count} statements here, and the editor takes ${most} at a time. Select fewer, or use the command line.`,
    zh: (count: number, most: number) =>
      `此处有 ${count} 条语句，编辑器一次最多处理 ${most} 条。请减少选择，或使用命令行。`,
  },
  badSetting: {
    en: (reason: string) => `A Shardwise setting is not valid: ${reason}`,
    zh: (reason: string) => `Shardwise 的设置无效：${reason}`,
  },
  optimizing: {
    en: (count: number, all: number) => (all > 1 ? `Optimizing ${count} of ${all}` : 'Optimizing'),
    zh: (count: number, all: number) => (all > 1 ? `正在优化（${count}/${all}）` : '正在优化'),
  },
  clickToCancel: { en: 'Cancel, and stop the query on the server', zh: '取消，并终止服务器上的查询' },
  sampleTitle: {
    en: (count: number, all: number, line: number) =>
      `Sample value ${count} of ${all}, for the statement on line ${line}`,
    zh: (count: number, all: number, line: number) => `第 ${line} 行语句的示例值（${count}/${all}）`,
  },
  samplePrompt: {
    en: (context: string) => `A typical value for “… ${context}”. Quote a number to make it a string.`,
    zh: (context: string) => `请为“… ${context}”输入一个典型值。数字加引号即视为字符串。`,
  },
  roundEnded: {
    en: (round: number, headline: string) => `After round ${round}: ${headline}. Try another round?`,
    zh: (round: number, headline: string) => `第 ${round} 轮结束：${headline}。是否再试一轮？`,
  },
  anotherRound: { en: 'Another Round', zh: '再试一轮' },
  finish: { en: 'Finish', zh: '结束' },
  ambiguous: {
    en: (table: string, files: string) =>
      `${table} is defined differently in ${files}, so it was left out. Name the right file in the setting shardwise.schemaFiles.`,
    zh: (table: string, files: string) =>
      `${files} 对 ${table} 的定义不一致，因此未采用。请在设置 shardwise.schemaFiles 中指定正确的文件。`,
  },
  evidenceFrom: { en: 'Where is the output of EXPLAIN?', zh: 'EXPLAIN 的输出在哪里？' },
  clipboard: { en: 'On the clipboard', zh: '在剪贴板中' },
  clipboardMeans: {
    en: 'As your client printed it: a table, \\G rows, a tree or JSON',
    zh: '客户端输出的原样内容：表格、\\G、树形或 JSON',
  },
  inFile: { en: 'In a file…', zh: '在文件中…' },
  inFileMeans: { en: 'The same, or a table_ctx.json', zh: '同上，或 table_ctx.json' },
  noEvidence: {
    en: 'That is empty, or longer than any plan. Copy the output of EXPLAIN.',
    zh: '内容为空或过长。请复制 EXPLAIN 的输出。',
  },
});
