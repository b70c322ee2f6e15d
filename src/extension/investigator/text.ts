import { localize } from '../shell/language.js';

export const text = localize({
  title: { en: 'Source investigation', zh: '源码调查' },
  clone: { en: "Where is the clone of the database's source?", zh: '数据库源码的本地克隆在哪里？' },
  browse: { en: 'Choose a folder…', zh: '选择文件夹…' },
  commit: {
    en: 'The full commit SHA of the version that your server runs',
    zh: '服务器所运行版本的完整提交 SHA',
  },
  question: {
    en: 'One question. Put a message, or anything that the answer must cover, in quotes.',
    zh: '提出一个问题。报错信息或答案必须涵盖的内容请加引号。',
  },
  example: {
    en: 'What does tidb_index_join_batch_size control?',
    zh: 'tidb_index_join_batch_size 控制什么？',
  },
  aboutOperator: {
    en: (operator: string) => `When does the planner choose \`${operator}\`, and how does it run?`,
    zh: (operator: string) => `优化器何时选择 \`${operator}\`，它如何执行？`,
  },
  aboutError: {
    en: (message: string) => `What raises “${message}”?`,
    zh: (message: string) => `什么情况下会报 “${message}”？`,
  },
  investigating: { en: 'Investigating', zh: '正在调查' },
  earlier: { en: 'Open an earlier investigation', zh: '打开以前的调查' },
  noneYet: { en: 'There are no investigations yet.', zh: '还没有调查记录。' },
});
