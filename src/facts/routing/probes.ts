import type { Node } from '../../sql/tree.js';
import { isBlock, ownNodes } from '../../sql/walk.js';
import type { Facts } from '../facts.js';
import { isPlainSelect } from '../shape.js';
import type { Source } from '../sources.js';

export const coordinatorOf = (facts: Facts) => facts.context.target.engine.sharding?.coordinator;

/** Whether the coordinator reads a joined table by one remote statement for each outer row. */
export const probesPerRow = (facts: Facts): boolean => !!facts.context.target.engine.sharding?.probesPerRow;

/** Whether a coordinator may read the source once for each row of another table. */
export function isProbed(facts: Facts, { block }: Source): boolean {
  if (!isBlock(block)) return false;
  const joinsSubquery = (node: Node) => node.kind === 'inQuery' && !node.negated;
  const isListed = facts.parentOf(block)?.kind === 'inQuery' && isPlainSelect(block, 'distinct');
  return (
    block.from?.kind === 'join' ||
    isListed ||
    facts.sourcesUsedBy(block).length > 0 ||
    (!!block.where && ownNodes(block.where).some(joinsSubquery))
  );
}

/** Whether the statement has the coordinator send a join's keys in batches, and work out each derived table once. */
export const sendsBatches = ({ statement }: Facts): boolean =>
  statement.settings.some(
    ({ name, value }) => name.toLowerCase() === 'join_cache_level' && Number(value) >= 5,
  );
