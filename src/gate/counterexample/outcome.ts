import * as z from 'zod';
import type { Localized } from '../../support/language.js';

const resultTable = z.object({
  columns: z.array(z.string()),
  rows: z.array(z.array(z.string().nullable())),
  /** The statement failed on these rows. */
  error: z.string().optional(),
});
export type ResultTable = z.infer<typeof resultTable>;

/** A tiny generated database on which two statements disagree. It holds no real row. */
export const counterexampleSchema = z.object({
  /** INSERT statements, with no semicolons, after any SET that they need. None when the statements disagree on empty tables. */
  witness: z.array(z.string()),
  tables: z.array(resultTable.extend({ name: z.string() })),
  /** What the placeholders stood for, as literals, by name or position. */
  parameters: z.record(z.string(), z.string()).optional(),
  /** For a write: the rows that it leaves or, with no sandbox, those that it touches. */
  original: resultTable,
  candidate: resultTable,
});
export type Counterexample = z.infer<typeof counterexampleSchema>;

export interface SearchOutcome {
  readonly result: 'different' | 'no_difference_found' | 'undecided';
  /** How many generated databases both statements ran on. */
  readonly trials: number;
  /** On how many of those a statement gave something else than on empty tables. */
  readonly trialsWithRows: number;
  readonly reason?: Localized | undefined;
  readonly counterexample?: Counterexample | undefined;
  /** This statement is not valid against the schema. The result is then `undecided`. */
  readonly invalid?: 'original' | 'candidate' | undefined;
  /** Real tables, on a sandbox or a local server, could decide what this search could not. */
  readonly needsTables?: boolean | undefined;
}

/** Ends a search as `undecided`. */
export class Undecided extends Error {
  constructor(
    readonly reason: Localized,
    readonly detail: Pick<SearchOutcome, 'invalid' | 'needsTables'> = {},
  ) {
    super(reason.en);
  }
}

export const REASONS = {
  fewRows: {
    en: 'Too few generated databases made either statement return or change rows.',
    zh: '使语句返回或改变行的生成数据库太少。',
  },
  nonDeterministic: {
    en: 'The results differ only where the first statement itself depends on the order in which rows are read.',
    zh: '仅当第一条语句本身的结果取决于行的读取顺序时，两者的结果才不同。',
  },
  planDependent: {
    en: 'The results differ only under some plans, or only when rows are read in some orders.',
    zh: '仅在某些执行计划或某些行读取顺序下，两者的结果才不同。',
  },
  smallerLimit: {
    en: 'The results differ when LIMIT and OFFSET are made small, and no database was found that shows it at their real size.',
    zh: '缩小 LIMIT 与 OFFSET 后结果不同，但未找到能在实际大小下体现差异的数据库。',
  },
  needsTables: {
    en: 'These statements can be compared only on real tables. Use a sandbox or a local server.',
    zh: '这两条语句只能在真实的表上比较。请使用沙箱或本地服务器。',
  },
  placeholders: {
    en: 'The statements have different placeholders, so it is not known which stand for the same value.',
    zh: '两条语句的占位符不同，无法确定哪些代表同一个值。',
  },
  columnCount: { en: 'They return different numbers of columns.', zh: '两者返回的列数不同。' },
  oneFails: { en: 'One of them fails on these rows.', zh: '其中一条语句在这些行上执行失败。' },
  otherRows: { en: 'They return different rows.', zh: '两者返回的行不同。' },
  otherOrder: { en: 'They return the same rows in a different order.', zh: '两者返回的行相同，但顺序不同。' },
  otherEffect: { en: 'They leave different rows behind.', zh: '两者执行后留下的行不同。' },
} satisfies Record<string, Localized>;
