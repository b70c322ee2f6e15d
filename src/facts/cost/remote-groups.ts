import { sameName, type Index } from '../../catalog/catalog.js';
import type * as tree from '../../sql/tree.js';
import type { Facts } from '../facts.js';
import { coordinatorOf } from '../routing/probes.js';
import { aggregatesOf } from '../shape.js';
import type { SourceColumn } from '../sources.js';
import { COST, isBtree, neededColumns } from './access.js';
import { conditionsOf } from './seeks.js';
import { distinctOf, rowsOf } from './selectivity.js';

/** The coordinator chooses such a walk about this often. */
const CHANCE = 0.5;

interface Walk {
  readonly key: SourceColumn;
  readonly indexes: readonly Index[];
}

/** The indexes that a coordinator may read whole for their order, to group a remote table by `keys` or to count distinct values. */
export function walksOf(
  facts: Facts,
  block: tree.Block,
  keys: readonly (SourceColumn | undefined)[],
): Walk[] {
  if (coordinatorOf(facts) !== 'server' || block.from?.kind !== 'table' || block.from.indexHints.length > 0)
    return [];
  const source = facts.sourceOf(block.from);
  const counted = aggregatesOf(block).flatMap(({ distinct, args }) => (distinct ? args : []));
  return [...keys, ...counted.map((value) => facts.columnOf(value))].flatMap((key) => {
    if (key?.source !== source || conditionsOf(facts, block).seeks.some(({ column }) => column === key))
      return [];
    const leads = (index: Index) => isBtree(index) && sameName(key.name, index.parts[0]!.column ?? '');
    const indexes = source.table?.shards ? source.table.indexes.filter(leads) : [];
    return indexes.length > 0 ? { key, indexes } : [];
  });
}

/** When only the key is read, it skips from group to group with a remote call for each. Otherwise it fetches every row. */
export function costOfWalk(facts: Facts, { key }: Walk): number {
  const skips = neededColumns(facts, key.source).length === 1;
  return CHANCE * (skips ? distinctOf(facts, key) * COST.remoteCall : rowsOf(key.source.table!) * COST.fetch);
}
