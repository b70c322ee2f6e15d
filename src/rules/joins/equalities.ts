import { sameName } from '../../catalog/catalog.js';
import type { Facts } from '../../facts/facts.js';
import { laterUsesOf } from '../../facts/join-graph.js';
import { sidesOf } from '../../facts/shape.js';
import type { Source, SourceColumn } from '../../facts/sources.js';
import { columnType, sameType } from '../../facts/types.js';
import { keysOf } from '../../facts/unique.js';
import type { Expression } from '../../sql/tree.js';

/** A term that equates a column of one table with a column of the same type in another. */
interface Equality {
  readonly term: Expression;
  readonly own: SourceColumn;
  readonly other: SourceColumn;
}

export function equalitiesOf(facts: Facts, source: Source, terms: readonly Expression[]): Equality[] {
  return terms.flatMap((term) =>
    sidesOf(term).flatMap((sides) => {
      const [own, other] = [facts.columnOf(sides.subject), facts.columnOf(sides.other)];
      const joins = sides.operator === '=' && own?.source === source && other && other.source !== source;
      return joins && sameType(columnType(own), columnType(other)) ? { term, own, other } : [];
    }),
  );
}

/** The equalities by which another table's foreign key finds its one row of `parent`. */
export function foreignKeyTo(
  facts: Facts,
  parent: Source,
  terms: readonly Expression[],
): Equality[] | undefined {
  const equalities = equalitiesOf(facts, parent, terms);
  const isWhole = parent.node.kind === 'table' && parent.node.partitions.length === 0;
  // A shard checks only its own rows.
  if (!parent.table || !isWhole || facts.context.target.engine.sharded) return undefined;
  const found = [...new Set(equalities.map(({ other }) => other.source))].flatMap((child) =>
    (child.table?.foreignKeys ?? [])
      .filter((key) => facts.context.catalog.using(child.table!.schema).find(key.parent) === parent.table)
      .map(({ columns, parentColumns }) =>
        columns.map((name, at) =>
          equalities.find(
            ({ own, other }) =>
              other.source === child && sameName(other.name, name) && sameName(own.name, parentColumns[at]!),
          ),
        ),
      ),
  );
  return found.find(
    (links): links is Equality[] =>
      links.every(Boolean) &&
      keysOf(facts, parent).some((key) => key.every((column) => links.some((link) => link!.own === column))),
  );
}

/** Whether a SELECT reads both of two equal columns, though ROLLUP may make only one of them NULL. */
export function isRolledUpApart(facts: Facts, one: SourceColumn, other: SourceColumn): boolean {
  const { block } = one.source;
  const isRead = (column: SourceColumn) =>
    laterUsesOf(facts, column.source).some((use) => use.column === column);
  return block.kind === 'select' && block.rollup && isRead(one) && isRead(other);
}
