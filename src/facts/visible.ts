import { sameName } from '../catalog/catalog.js';
import type { From, Join } from '../sql/tree.js';
import type { Source, SourceColumn } from './sources.js';

/** What part of a FROM clause shows to names. */
export interface Visible {
  readonly sources: readonly Source[];
  /** In the order of `*`. A column that USING or NATURAL shares is here once. */
  readonly columns: readonly SourceColumn[];
}

export const NOTHING: Visible = { sources: [], columns: [] };

/** The equal columns of a USING or NATURAL join, left side first. */
export type SharedColumns = readonly (readonly [SourceColumn, SourceColumn])[];

export function beside(left: Visible, right: Visible): Visible {
  return { sources: [...left.sources, ...right.sources], columns: [...left.columns, ...right.columns] };
}

export function joined(join: Join, left: Visible, right: Visible): Visible & { shared: SharedColumns } {
  const natural = join.style === 'natural';
  if (!natural && !join.using) return { ...beside(left, right), shared: [] };
  const [first, second] = join.type === 'right' ? [right, left] : [left, right];
  const pairs = first.columns.flatMap((column) => {
    const named = natural || join.using!.some(({ text }) => sameName(text, column.name));
    const twin = named && second.columns.find(({ name }) => sameName(name, column.name));
    return twin ? [[column, twin] as const] : [];
  });
  const paired = new Set(pairs.flat());
  const rest = [...first.columns, ...second.columns].filter((column) => !paired.has(column));
  return {
    sources: [...left.sources, ...right.sources],
    columns: [...pairs.map(([column]) => column), ...rest],
    shared: join.type === 'right' ? pairs.map(([one, other]) => [other, one] as const) : pairs,
  };
}

/** The side of a join that may be filled with NULLs. */
export function optionalSide(join: Join): From | undefined {
  return join.type === 'inner' ? undefined : join.type === 'left' ? join.right : join.left;
}
