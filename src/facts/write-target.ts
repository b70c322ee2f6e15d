import type { Node } from '../sql/tree.js';
import { isQuery } from '../sql/walk.js';
import type { Facts } from './facts.js';
import { isPlainSelect } from './shape.js';
import type { Source } from './sources.js';

export function isWritten(facts: Facts, source: Source): boolean {
  const { block } = source;
  if (block.kind === 'update')
    return block.assignments.some(({ column }) => facts.columnOf(column)?.source === source);
  if (block.kind !== 'delete') return block.kind === 'insert';
  return block.targets.length === 0 || block.targets.some(({ key }) => key === source.name.key);
}

/** Whether a subquery of an UPDATE or DELETE reads one of its tables with no temporary table between. MySQL refuses that. */
export function readsItsOwnTarget(facts: Facts): boolean {
  const { root } = facts.statement;
  if (root.kind !== 'update' && root.kind !== 'delete') return false;
  const written = facts.sourcesOf(root.from).filter((source) => isWritten(facts, source));
  const isTable = (node: Node) => node.kind === 'derived' || node.kind === 'commonTable';
  return facts.sources.some(({ table, node }) => {
    if (!table || !written.some((each) => each.table === table)) return false;
    const queries = facts.ancestorsOf(node).filter(isQuery);
    const holderOf = (query: Node) => facts.parentOf(query)!;
    // The server stores a derived table that names the target itself, but merges one whose subquery does.
    const innermost = queries.findIndex((query) => !isQuery(holderOf(query)));
    return (
      innermost >= 0 &&
      !isTable(holderOf(queries[innermost]!)) &&
      queries.every((query) => !isTable(holderOf(query)) || isPlainSelect(query, 'orderBy'))
    );
  });
}
