import { localize } from '../shell/language.js';

export const text = localize({
  copied: { en: 'Copied', zh: '已复制' },
  keyOf: {
    en: (table: string) => `What is ${table} sharded by?`,
    zh: (table: string) => `${table} 按什么分片？`,
  },
  severalColumns: { en: 'Several columns…', zh: '多个列…' },
  columnsPrompt: {
    en: 'The columns of the shard key, in order, with commas between',
    zh: '按顺序输入分片键的各列，用逗号分隔',
  },
  noSuchColumn: {
    en: (name: string) => `There is no column "${name}".`,
    zh: (name: string) => `没有名为“${name}”的列。`,
  },
  broadcast: { en: 'Nothing: every shard has a copy', zh: '不分片：每个分片都有副本' },
  single: { en: 'Nothing: it is on one shard', zh: '不分片：只在一个分片上' },
  whichGlobal: {
    en: 'Tick the indexes that are global. The rest are local.',
    zh: '勾选全局索引，其余视为本地索引。',
  },
  keySaved: {
    en: (file: string) => `Saved in ${file}. Commit it to share it with your team.`,
    zh: (file: string) => `已保存到 ${file}。提交该文件即可与团队共享。`,
  },
  needsFolder: {
    en: 'Save the SQL file first. Shard keys are kept in a file beside it.',
    zh: '请先保存 SQL 文件。分片键保存在它旁边的文件中。',
  },
});
