import type * as tree from '../../sql/tree.js';
import { conjuncts, contains, isBlock, joinsOf } from '../../sql/walk.js';
import { cached, type Facts } from '../facts.js';
import { bindingJoins, filtersOf, leavesOf, sidesOf } from '../shape.js';
import type { Source, SourceColumn } from '../sources.js';
import { columnType, sameType } from '../types.js';
import { optionalSide } from '../visible.js';

/** The joins whose condition a row of the source must meet to count. */
const joinsOn = cached((_, { block, node }: Source): readonly tree.Join[] => {
  if (!isBlock(block)) return [];
  const outer = joinsOf(block.from).filter((join) => contains(optionalSide(join) ?? join, node));
  return [...new Set([...bindingJoins(block), ...outer])];
});

/** The terms that a row of the source must meet to count: the block's filters, and the ON that joins it. */
export const termsOn = cached((facts, source: Source): readonly tree.Expression[] => {
  if (!isBlock(source.block)) return [];
  const joined = joinsOn(facts, source).flatMap(({ on }) => conjuncts(on));
  return [...new Set([...filtersOf(facts, source.block), ...joined])];
});

/** The pairs of columns that an IN subquery compares, the outer one first. */
export function comparedBy(facts: Facts, { operand, query }: tree.InQuery): [SourceColumn, SourceColumn][] {
  const outer = (operand.kind === 'row' ? operand.items : [operand]).map((each) => facts.columnOf(each));
  return leavesOf(query).flatMap((leaf) =>
    outer.flatMap((column, position): [SourceColumn, SourceColumn][] => {
      const inner = facts.outputsOf(leaf)[position]?.column;
      return column && inner ? [[column, inner]] : [];
    }),
  );
}

/** The columns that `=` or USING ties this one to, in every row of its source that counts. */
export const equatedWith = cached((facts, column: SourceColumn): readonly SourceColumn[] => {
  const written = termsOn(facts, column.source)
    .flatMap(sidesOf)
    .flatMap(({ subject, operator, other }) =>
      operator === '=' && facts.columnOf(subject) === column ? (facts.columnOf(other) ?? []) : [],
    );
  const shared = joinsOn(facts, column.source)
    .flatMap((join) => facts.sharedColumns(join))
    .flatMap((pair) => (pair.includes(column) ? pair : []));
  return [...written, ...shared].filter(
    (other) => other !== column && sameType(columnType(column), columnType(other)),
  );
});

/** The column and all that a chain of equalities ties it to. */
export function equalTo(facts: Facts, column: SourceColumn): SourceColumn[] {
  const found = new Set([column]);
  for (const each of found) for (const other of equatedWith(facts, each)) found.add(other);
  return [...found];
}

/** The stored columns that a column passes on, through derived tables and views. */
export function originsOf(column: SourceColumn, within: readonly tree.Query[] = []): SourceColumn[] {
  const { body } = column.source;
  if (!body) return column.stored ? [column] : [];
  if (within.includes(body.query)) return [];
  return leavesOf(body.query).flatMap((leaf) => {
    const inner = body.facts.outputsOf(leaf)[column.position]?.column;
    return inner ? originsOf(inner, [...within, body.query]) : [];
  });
}
