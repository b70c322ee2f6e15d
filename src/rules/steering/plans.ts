import type { Index } from '../../catalog/catalog.js';
import { Estimator } from '../../facts/cost/estimate.js';
import type { Step } from '../../facts/cost/join-order.js';
import { cached, type Facts } from '../../facts/facts.js';
import type { Source } from '../../facts/sources.js';
import type { TextEdit } from '../../sql/edits.js';
import { quoteName } from '../../sql/quote.js';
import type { Block } from '../../sql/tree.js';
import { joinsOf } from '../../sql/walk.js';
import { addHint, changeTerms, insertAt, keepStars, replaceSpan } from '../edit.js';
import { sourceSql, sqlOf } from '../text.js';

interface BlockPlan {
  readonly node: Block;
  /** The orders that the estimate likes best, each with another first table. */
  readonly orders: readonly (readonly Step[])[];
}

/** A block below this share of the statement's cost is not worth a hint. */
const LEAST_SHARE = 0.1;

const estimated = cached<object, BlockPlan[]>((facts) => {
  const estimator = new Estimator();
  estimator.statement(facts);
  const plans = [...estimator.orders].filter(
    ([block]) => facts.nodes.includes(block) && !isHinted(facts, block),
  );
  const costliest = Math.max(...plans.map(([, { cost }]) => cost));
  return plans
    .filter(([, { cost }]) => cost >= costliest * LEAST_SHARE)
    .sort(([, one], [, other]) => other.cost - one.cost)
    .map(([node, { orders }]) => ({ node, orders }));
});

/** The costly blocks that nobody has steered yet, costliest first. */
export const plansOf = (facts: Facts): BlockPlan[] => estimated(facts, facts);

function isHinted(facts: Facts, block: Block): boolean {
  const hasIndexHint = ({ node }: Source) => node.kind === 'table' && node.indexHints.length > 0;
  const straight = block.modifiers.some(({ key }) => key === 'straight_join');
  return (
    straight ||
    /JOIN_|INDEX/i.test(block.hint ? facts.text(block.hint) : '') ||
    facts.sourcesOf(block.from).some(hasIndexHint)
  );
}

/** A single-table DELETE takes no index hint. */
export function takesIndexHints(facts: Facts, { block, table }: Source): boolean {
  return (
    facts.context.target.features.indexHints &&
    !!table &&
    !(block.kind === 'delete' && block.targets.length === 0)
  );
}

/** The text to put after a table. Empty for no indexes. */
export function indexHintSql(verb: 'FORCE' | 'IGNORE', indexes: readonly Index[]): string {
  const names = indexes.map(({ name, kind }) => (kind === 'primary' ? name : quoteName(name)));
  return names.length > 0 ? ` ${verb} INDEX (${names.join(', ')})` : '';
}

/** Whether `inOrder` can be written for this engine. */
export function canOrder(facts: Facts, block: Block): boolean {
  const { hints, indexHints, cte } = facts.context.target.features;
  const innerOnly = joinsOf(block.from).every(
    (join) => join.type === 'inner' && facts.sharedColumns(join).length === 0,
  );
  const lateral = facts
    .sourcesOf(block.from)
    .some(({ node }) => node.kind !== 'table' && facts.sourcesUsedBy(node).length > 0);
  // JOIN_ORDER came with CTEs, in MySQL 8.0.
  return (hints && cte) || (indexHints && innerOnly && !lateral);
}

/** Makes the server join in this order. `after` is text to put after a table. */
export function inOrder(
  facts: Facts,
  block: Block,
  order: readonly Source[],
  after: (source: Source) => string = () => '',
): TextEdit[] {
  const { hints, cte } = facts.context.target.features;
  if (hints && cte) {
    const names = order.map((source) => sourceSql(facts, source)).join(', ');
    return [
      addHint(facts, block, `JOIN_ORDER(${names})`),
      ...order.map((source) => insertAt(source.node.end, after(source))),
    ];
  }
  const add = joinsOf(block.from).flatMap(({ on }) => (on ? sqlOf(facts, on) : []));
  const tables = order.map((source) => facts.text(source.node) + after(source)).join(' STRAIGHT_JOIN ');
  return [
    ...keepStars(facts, block),
    replaceSpan(block.from!, tables),
    ...changeTerms(facts, block, { add }),
  ];
}
