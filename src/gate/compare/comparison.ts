import type { ColumnKind, ResultColumn } from '../../database/columns.js';
import type { Localized } from '../../support/language.js';

export type Comparison =
  | { readonly outcome: 'same'; readonly reason?: undefined }
  | { readonly outcome: 'different' | 'undecided'; readonly reason: Localized };

export const SAME: Comparison = { outcome: 'same' };

export function different(en: string, zh: string): Comparison {
  return { outcome: 'different', reason: { en, zh } };
}

export function undecided(en: string, zh: string): Comparison {
  return { outcome: 'undecided', reason: { en, zh } };
}

export const DISAGREES_WITH_ITSELF = undecided(
  'The original gives different results from one run to the next, so there is nothing fixed to compare with.',
  '原语句每次运行的结果都不同，没有可供比较的固定结果。',
);

/** Kinds that carry the same values in the same spelling. Any difference of scale shows in the values. */
const FAMILY: Partial<Record<ColumnKind, ColumnKind>> = { integer: 'decimal', float: 'double' };

/** Compares what an application sees besides the rows: the columns' number, names and types. */
export function compareColumns(
  original: readonly ResultColumn[],
  candidate: readonly ResultColumn[],
): Comparison {
  if (original.length !== candidate.length) {
    return different(
      `It returns ${candidate.length} columns, and the original ${original.length}.`,
      `返回 ${candidate.length} 列，而原语句返回 ${original.length} 列。`,
    );
  }
  for (const [position, { name, kind }] of original.entries()) {
    const other = candidate[position]!;
    if (other.name !== name) {
      return different(`The column ${name} is named ${other.name}.`, `列 ${name} 的名称变为 ${other.name}。`);
    }
    if (
      (FAMILY[kind] ?? kind) !== (FAMILY[other.kind] ?? other.kind) &&
      kind !== 'null' &&
      other.kind !== 'null'
    ) {
      return different(
        `The column ${name} changes type from ${kind} to ${other.kind}.`,
        `列 ${name} 的类型由 ${kind} 变为 ${other.kind}。`,
      );
    }
  }
  return SAME;
}
