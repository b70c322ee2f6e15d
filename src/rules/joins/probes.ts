import { isDeterministic } from '../../facts/deterministic.js';
import type { Facts } from '../../facts/facts.js';
import { needsOf, sourcesIn, type Part } from '../../facts/join-graph.js';
import type { Block } from '../../sql/tree.js';
import { bodyOf, bodySql } from '../restate.js';
import { leadsAnIndex } from '../subqueries/correlation.js';
import { sidesOf } from '../../facts/shape.js';
import { equalitiesOf } from './equalities.js';

/** Whether a part can be written as a subquery of the other tables: it starts with a table that needs none of them. */
export function standsAsSubquery(facts: Facts, { members }: Part): boolean {
  const own = sourcesIn(members);
  return members.every(({ from, sources }) =>
    needsOf(facts, { from, sources }).every((each) => own.includes(each)),
  );
}

export const isRepeatable = (facts: Facts, { members, terms }: Part): boolean =>
  [...terms, ...members.flatMap(({ from, on = [] }) => [from, ...on])].every((node) =>
    isDeterministic(facts, node),
  );

/** Whether an index finds a part's rows from a row of the other tables. */
export function isReachedByIndex(facts: Facts, { members, terms }: Part): boolean {
  const own = sourcesIn(members);
  return members.some(({ sources, on }) =>
    equalitiesOf(facts, sources[0]!, on ?? terms).some(
      ({ term, own: column, other }) =>
        !own.includes(other.source) &&
        sidesOf(term).some(
          ({ subject }) => facts.columnOf(subject) === column && leadsAnIndex(facts, subject),
        ),
    ),
  );
}

/** That a part has a row. The server may turn EXISTS back into a join, but runs the `perRow` form as written. */
export function hasRowSql(facts: Facts, block: Block, part: Part, perRow = false): string {
  const query = `SELECT 1 ${bodySql(facts, bodyOf(facts, block, part))}`;
  return perRow ? `(${query} LIMIT 1) IS NOT NULL` : `EXISTS (${query})`;
}
