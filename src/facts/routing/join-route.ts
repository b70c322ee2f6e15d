import type { Node } from '../../sql/tree.js';
import { isExpression, isQuery, ownNodes } from '../../sql/walk.js';
import type { Facts } from '../facts.js';
import { sidesOf } from '../shape.js';
import type { Source, SourceColumn } from '../sources.js';
import { columnType, sameType } from '../types.js';
import { optionalSide } from '../visible.js';
import { onlyValueOf, type Text } from './key-values.js';
import { comparedBy, equalTo, originsOf } from './links.js';
import type { JoinRoute } from './routing.js';
import { isSingle, shardKeysOf } from './table-route.js';

/** Two uses of stored tables that a condition compares. */
interface Link {
  readonly left: Source;
  readonly right: Source;
  /** The stored columns that are equated. */
  readonly columns: (readonly [SourceColumn, SourceColumn])[];
}

export function linksOf(facts: Facts): Link[] {
  const links: Link[] = [];
  function add(one: SourceColumn, other: SourceColumn, equated: boolean): void {
    if (one.source === other.source) return;
    const [first, second] = one.source.node.start < other.source.node.start ? [one, other] : [other, one];
    for (const left of originsOf(first)) {
      for (const right of originsOf(second).filter(({ source }) => source !== left.source)) {
        let link = links.find((each) => each.left === left.source && each.right === right.source);
        if (!link) links.push((link = { left: left.source, right: right.source, columns: [] }));
        if (!equated || link.columns.some((pair) => pair[0] === left && pair[1] === right)) continue;
        link.columns.push([left, right]);
      }
    }
  }
  for (const node of facts.nodes) {
    if (node.kind === 'join') for (const pair of facts.sharedColumns(node)) add(...pair, true);
    if (node.kind === 'inQuery') for (const pair of comparedBy(facts, node)) add(...pair, true);
    if (node.kind !== 'comparison' && node.kind !== 'between') continue;
    const [side] = sidesOf(node);
    const [one, other] = side ? [facts.columnOf(side.subject), facts.columnOf(side.other)] : [];
    // One arm of an OR does not tie the tables together.
    const equated = side?.operator === '=' && !isAlternative(facts, node);
    const [first, ...rest] = ownNodes(node).flatMap((each) => facts.columnOf(each) ?? []);
    if (one && other) add(one, other, equated);
    else for (const column of rest) add(first!, column, false);
  }
  return links;
}

function isAlternative(facts: Facts, node: Node): boolean {
  const parent = facts.parentOf(node);
  return parent?.kind === 'and'
    ? isAlternative(facts, parent)
    : parent?.kind === 'or' || parent?.kind === 'not';
}

/** Whether rows of two tables with equal shard keys live on one shard. */
export function sharePlacement(one: Source, other: Source): boolean {
  const group = one.table?.shards?.colocation_group;
  const [keys, others] = [shardKeysOf(one), shardKeysOf(other)];
  return (
    keys.length > 0 &&
    keys.length === others.length &&
    (one.table === other.table || (!!group && group === other.table?.shards?.colocation_group)) &&
    keys.every((key, at) => sameType(columnType(key), columnType(others[at]!)))
  );
}

/** No shard can tell alone that a copied row has no partner, as an outer join or a subquery on the split table asks. */
function needsEveryShard(facts: Facts, copied: Source, split: Source): boolean {
  const path = [split.node, ...facts.ancestorsOf(split.node)];
  const aroundCopied = new Set(facts.ancestorsOf(copied.node));
  return path.some((node, at) => {
    const parent = path[at + 1];
    const isOptional = parent?.kind === 'join' && optionalSide(parent) === node;
    return !aroundCopied.has(node) && (isOptional || (isExpression(node) && isQuery(path[at - 1]!)));
  });
}

function movementOfSingles(facts: Facts, left: Source, right: Source): JoinRoute['movement'] {
  const [one, other] = [left, right].map(({ table }) => table!.shards!.colocation_group);
  if (one && other) return one === other ? 'colocated' : 'moved';
  const together = left.table === right.table || facts.context.target.engine.sharding?.keepsSinglesTogether;
  return together ? 'colocated' : 'unknown';
}

/** Where the rows of two linked tables meet. */
export function movementOf(text: Text, { left, right, columns }: Link): JoinRoute['movement'] {
  const { facts } = text;
  const kindOf = ({ table }: Source) => {
    const { shard_key_source: source = 'missing', distribution_marker: marker } = table?.shards ?? {};
    if (source === 'no_shard_key') return isSingle(marker) ? marker! : 'missing';
    return source === 'missing' || source === 'broadcast' ? source : 'sharded';
  };
  const kinds = [kindOf(left), kindOf(right)];
  if (kinds.includes('missing')) return 'unknown';
  if (kinds.includes('coordinator')) return kinds[0] === kinds[1] ? 'colocated' : 'moved';
  if (kinds.includes('broadcast')) {
    const [copied, split] = kinds[0] === 'broadcast' ? [left, right] : [right, left];
    return kinds.includes('sharded') && needsEveryShard(facts, copied, split) ? 'moved' : 'broadcast';
  }
  if (kinds.includes('single'))
    return kinds[0] === kinds[1] ? movementOfSingles(facts, left, right) : 'moved';

  const only = (column: SourceColumn) => onlyValueOf(text, column)?.text;
  const meet = (key: SourceColumn, other?: SourceColumn) =>
    !!other &&
    (columns.some((pair) => pair[0] === key && pair[1] === other) ||
      equalTo(facts, key).includes(other) ||
      equalTo(facts, other).includes(key) ||
      (only(key) !== undefined && only(key) === only(other)));
  if (!shardKeysOf(left).every((key, at) => meet(key, shardKeysOf(right)[at]))) return 'moved';
  if (sharePlacement(left, right)) return 'colocated';
  // A key that was confirmed with no group says nothing of where its values go.
  const unplaced = [left, right].some(
    ({ table }) => table!.shards!.shard_key_source === 'dba_confirmed' && !table!.shards!.colocation_group,
  );
  return unplaced ? 'unknown' : 'moved';
}
