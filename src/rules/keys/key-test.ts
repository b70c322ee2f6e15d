import { columnComputedBy, computedColumnOf } from '../../facts/computed/column.js';
import { isBtree } from '../../facts/cost/access.js';
import type { Facts } from '../../facts/facts.js';
import { filtersOf } from '../../facts/shape.js';
import type { SourceColumn } from '../../facts/sources.js';
import { backquote } from '../../sql/quote.js';
import type { Expression } from '../../sql/tree.js';
import { childrenOf } from '../../sql/walk.js';
import { replace } from '../edit.js';
import type { Gain } from '../rule.js';

/** A filter that no index can serve, and a weaker test that an index on an expression can. */
export interface KeyTest {
  readonly node: Expression;
  /** The column that the filter reads, as a node and as what it names. */
  readonly subject: Expression;
  readonly column: SourceColumn;
  /** The expression, given the SQL of the column. */
  readonly key: (column: string) => string;
  /** What follows the expression in the test. */
  readonly test: string;
}

const keyColumnOf = (facts: Facts, { column, key }: Pick<KeyTest, 'column' | 'key'>) =>
  columnComputedBy(facts, column.source, key(backquote(column.name)));

export function isIndexed(facts: Facts, match: Pick<KeyTest, 'column' | 'key'>): boolean {
  const { source } = match.column;
  const wanted = keyColumnOf(facts, match);
  return source.table!.indexes.some(
    (index) =>
      isBtree(index) &&
      index.parts.some(({ column, expression }) =>
        expression ? columnComputedBy(facts, source, expression) === wanted : column === wanted?.name,
      ),
  );
}

/** Nothing where the engine has no such index, or the test is there already. */
export function gainOfKeyTest(match: KeyTest, facts: Facts): Gain | undefined {
  const wanted = keyColumnOf(facts, match);
  const tested = filtersOf(facts, facts.blockOf(match.node)!).flatMap(childrenOf) as Expression[];
  if (!wanted || tested.some((each) => computedColumnOf(facts, each) === wanted)) return undefined;
  return isIndexed(facts, match) ? 'sure' : 'possible';
}

export const addingKeyTest = ({ node, subject, key, test }: KeyTest, facts: Facts) => [
  replace(facts, node, `${facts.text(node)} AND ${key(facts.text(subject))} ${test}`),
];
