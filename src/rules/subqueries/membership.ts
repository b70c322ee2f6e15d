import type { Facts } from '../../facts/facts.js';
import type { TextEdit } from '../../sql/edits.js';
import type { Block, Expression, Node, Query } from '../../sql/tree.js';
import { conjuncts, contains, findAll, unwrap } from '../../sql/walk.js';
import { insertAt, replaceSpan } from '../edit.js';
import { nameMaker } from '../text.js';

/** Any spelling of IN, NOT IN, EXISTS or NOT EXISTS. */
export interface Membership {
  /** With the NOTs around it. */
  readonly node: Expression;
  readonly negated: boolean;
  /** What is looked for among the query's rows. None for EXISTS. */
  readonly operands: readonly Expression[];
  readonly query: Query;
  readonly host: Block;
}

export function membershipsOf(facts: Facts): Membership[] {
  return facts.nodes.flatMap((found) => {
    if (found.kind !== 'exists' && found.kind !== 'inQuery' && found.kind !== 'quantified') return [];
    const spelling = found.kind === 'quantified' ? `${found.operator} ${found.quantifier}` : '= ANY';
    const host = facts.blockOf(found);
    if (!host || (spelling !== '= ANY' && spelling !== '<> ALL')) return [];
    // In a row of totals, MariaDB gives a subquery the last group's values and IN a NULL.
    if (host.kind === 'select' && host.rollup && !['where', 'on'].includes(facts.placeOf(found)!)) return [];
    let negated = spelling === '<> ALL' || (found.kind === 'inQuery' && found.negated);
    let node: Expression = found;
    for (let parent = facts.parentOf(node); parent?.kind === 'not'; parent = facts.parentOf(node)) {
      node = parent;
      negated = !negated;
    }
    const operands =
      found.kind === 'exists' ? [] : found.operand.kind === 'row' ? found.operand.items : [found.operand];
    return { node, negated, operands, query: unwrap(found.query), host };
  });
}

export const isTopLevel = ({ node, host }: Membership): boolean => conjuncts(host.where).includes(node);

/** Whether the server is free to run it as a join in either order, with no help. */
export function becomesSemiJoin(facts: Facts, membership: Membership): boolean {
  const { engine, features } = facts.context.target;
  const { negated, operands } = membership;
  // MySQL learned to do so for EXISTS and for the negations soon after it gained LATERAL.
  const known = features.lateral || (!negated && operands.length > 0);
  // Anywhere inside an UPDATE or DELETE, it often makes none.
  const writes = ['update', 'delete'].includes(facts.statement.root.kind);
  return !engine.sharded && !writes && known && isTopLevel(membership);
}

/** Renames the tables inside `within` that would hide those which `moved` reads, so that it can be written there. */
export function makingRoomFor(facts: Facts, within: Node, moved: readonly Node[]): TextEdit[] {
  const needed = moved.flatMap((node) => facts.sourcesUsedBy(node)).map(({ name }) => name.key);
  const name = nameMaker(facts);
  return facts.sources.flatMap((source) => {
    if (!contains(within, source.node) || !needed.includes(source.name.key)) return [];
    const alias = name(`inner_${source.name.text}`);
    const { node } = source;
    const columns = findAll(within, 'column').filter((column) => facts.columnOf(column)?.source === source);
    const stars = findAll(within, 'star').filter(
      (star) => facts.blockOf(star) === source.block && star.table?.key === source.name.key,
    );
    const unaliased = node.kind === 'table' && !node.alias;
    return [
      unaliased
        ? insertAt(node.partitions.length > 0 ? node.end : node.name.end, ` ${alias}`)
        : replaceSpan(source.name, alias),
      ...columns.flatMap(({ schema, table }) =>
        table ? replaceSpan({ start: (schema ?? table).start, end: table.end }, alias) : [],
      ),
      ...stars.map(({ table }) => replaceSpan(table!, alias)),
    ];
  });
}
