import { sumBy } from 'es-toolkit';
import type { Target } from '../../engines/engine.js';
import type { Localized } from '../../support/language.js';

interface Filled {
  readonly name: string;
  readonly rows: number;
  readonly real_rows?: number | undefined;
}

const count = (rows: number) => rows.toLocaleString('en');

export function labelOf({ engine, version }: Target, tables: readonly Filled[]): Localized {
  const rows = count(sumBy(tables, (table) => table.rows));
  const server = `${engine.title} ${version ?? ''}`.trim();
  const followed = tables.every(({ real_rows }) => real_rows);
  return {
    en: `Measured on a twin: a local ${server} with ${rows} synthetic rows, ${followed ? 'which follow the statistics' : 'with guessed sizes and spreads'}. The gain on real data will differ.`,
    zh: `在孪生库上测得：本地 ${server}，${rows} 行合成数据，${followed ? '按统计信息生成' : '规模与分布为估计值'}。真实数据上的收益会有所不同。`,
  };
}

export const WARNINGS = {
  sharded: {
    en: 'The twin is one server, so it does not show the cost of asking several shards.',
    zh: '孪生库是单台服务器，无法体现跨分片访问的开销。',
  },
  sqlMode: {
    en: "The twin does not know the real server's sql_mode, and keeps its own.",
    zh: '孪生库不支持真实服务器的 sql_mode，沿用了自身的设置。',
  },
  bare: (table: string, refusal: string) => ({
    en: `The twin's ${table} has only its columns and plain keys. ${refusal}`,
    zh: `孪生库中的 ${table} 仅保留了列和普通索引。${refusal}`,
  }),
  collation: (table: string, collation: string) => ({
    en: `The twin has no collation ${collation}, so ${table} uses the default one.`,
    zh: `孪生库没有排序规则 ${collation}，${table} 改用默认排序规则。`,
  }),
  fewRows: ({ name, rows }: Filled, wanted: number) => ({
    en: `The twin's ${name} holds ${count(rows)} of ${count(wanted)} rows: its constraints or the time limit kept the rest out.`,
    zh: `孪生库中的 ${name} 只有 ${count(rows)} 行（计划 ${count(wanted)} 行）：其余行因约束或时间限制未能写入。`,
  }),
};
