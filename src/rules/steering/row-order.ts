import type { Facts } from '../../facts/facts.js';
import { tablesReadBy } from '../../facts/join-graph.js';
import { fixedBy } from '../../facts/unique.js';
import { maySeeItsOwnWrites } from '../sources/inner.js';
import { isOrderFree } from '../writes/joining.js';

/** An UPDATE takes the first of several matches, and its assignments may see those already made to another table. */
function writeIgnoresRowOrder(_: unknown, facts: Facts): boolean {
  const { root } = facts.statement;
  if (root.kind !== 'update' && root.kind !== 'delete') return true;
  const hasOneValue = (root.kind === 'update' ? root.assignments : []).every(({ column, value }) => {
    const { sources } = fixedBy(facts, root, facts.sourcesUsedBy(column));
    return tablesReadBy(facts, root, value).every((source) => sources.has(source));
  });
  const seesItself = facts.sources.some(({ query }) => query && maySeeItsOwnWrites(facts, query));
  return hasOneValue && !seesItself && isOrderFree(facts, root);
}

/** The guards of a rule that changes the order in which rows are met. Comparing a write as a SELECT cannot show that. */
export const ROW_ORDER_GUARDS = { writeIgnoresRowOrder };
